"""New and changed ratings reach partners only together with other people's."""

import tempfile
from itertools import pairwise
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from federation.store import Store


def raters(count, item="a", start=0, value=3.0):
    return [(f"u{user}", item, value) for user in range(start, start + count)]


def shared(store):
    return set(store.shared().ratings)


def test_a_load_shares_all_ratings_of_an_item_that_has_five(stored):
    assert shared(stored("s", raters(9) + raters(4, "rare"))) == set(raters(9))


def test_one_person_who_completes_twelve_cohorts_shows_nothing(stored):
    items = [f"{item:03}" for item in range(12)]
    store = stored("s", [row for item in items for row in raters(4, item)] + raters(5, "other", start=10))
    before = store.setting("shared_revision"), shared(store)
    store.add([("newcomer", item, 5) for item in items[:6]])
    for item in items[6:]:
        store.add([("newcomer", item, 5)])
    assert (store.setting("shared_revision"), shared(store)) == before
    store.add(raters(5, "other", start=20))
    assert store.totals().shared == store.totals().ratings


def test_a_changed_rating_keeps_its_old_value_in_the_sums_until_its_cohort_forms(stored):
    store = stored("s", raters(10))
    revision = store.setting("shared_revision")
    store.add(raters(1, value=5.0))
    assert (store.setting("shared_revision"), shared(store)) == (revision, set(raters(10)))
    store.add(raters(5, start=10))
    assert shared(store) == set(store.ratings())


def test_an_erased_person_does_not_count_towards_a_release(stored):
    store = stored("s", raters(4))
    for user in range(4, 9):
        store.add(raters(2, start=10 * user))
        store.forget(f"u{10 * user}"), store.forget(f"u{10 * user + 1}")
    assert not shared(store)


def test_changing_the_floor_regroups(stored):
    store = stored("s", raters(6) + raters(2, "rare"))
    for floor, size in ((1, 8), (7, 0), (5, 6)):
        store.set_floor(floor)
        assert len(shared(store)) == size


@settings(max_examples=15, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(st.integers(0, 12), st.integers(1, 4), st.sampled_from(["a", "b", "abc"])), min_size=15
    )
)
def test_an_items_sums_never_change_by_fewer_than_five_people(steps):
    with tempfile.TemporaryDirectory() as folder:
        store, history = Store(Path(folder) / "s.db", create=True), [set()]
        for step, (start, count, items) in enumerate(steps):
            store.add([row for item in items for row in raters(count, item, start, 1 + step % 5)])
            history.append(shared(store))
    for earlier, later in pairwise(history):
        for item in "abc":
            assert len({user for user, rated, _ in earlier ^ later if rated == item}) not in range(1, 5)
