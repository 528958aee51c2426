import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from federation import cohorts, limits
from federation.errors import InvalidError, StoreError
from federation.store import Added, Store


def raters(count, item="a", start=0):
    return [(f"u{user}", item, 3.0) for user in range(start, start + count)]


def shared(store):
    return list(store.ratings(shared_only=True))


def test_ids_stay_text(stored):
    rows = [
        ("007", "007", 1.0),
        ("7", "7", 2.0),
        ("'; DROP TABLE ratings; --", "東京\0/*", 3.0),
        ("7", "1e3", 4.0),
    ]
    assert sorted(Store(stored("s?#%", rows).path).ratings()) == sorted(rows)


def test_the_last_of_repeated_ratings_wins_and_all_are_accounted_for(stored):
    store = stored("s", [("u", "a", 1), ("u", "b", 2)])
    added = store.add([("u", "a", 1), ("u", "b", 3), ("u", "c", 4), ("u", "c", 5)])
    assert added == Added(new=1, changed=1, unchanged=1, repeated=1)
    assert list(store.ratings()) == [("u", "a", 1), ("u", "b", 3), ("u", "c", 5)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("u", "a", 6), "outside the scale of 1 to 5"),
        (("u", "a", float("nan")), "outside the scale"),
        (("u", "a", "4"), "must be a number"),
        ((7, "a", 4), "must be text"),
        (("u", "", 4), "1 to 200 characters"),
        (("u", "a" * 201, 4), "1 to 200 characters"),
        (("\ud800", "a", 4), "not valid Unicode"),
    ],
)
def test_one_bad_row_stores_nothing(stored, row, message):
    store = stored("s")
    with pytest.raises(InvalidError, match=message):
        store.add([("fine", "a", 3), row])
    assert store.totals().ratings == 0


@pytest.mark.parametrize("limit", ["MAX_RATINGS", "MAX_ITEMS"])
def test_past_a_limit_nothing_changes(stored, monkeypatch, limit):
    store = stored("s", [("u", "a", 1)])
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InvalidError, match="the limit is 2"):
        store.add([("u", "a", 5), ("u", "b", 1), ("u", "c", 1)])
    assert list(store.ratings()) == [("u", "a", 1)]


def test_a_forgotten_user_is_in_no_file(stored, planted, tmp_path):
    store = stored("s", planted())
    with closing(sqlite3.connect(store.path)) as other_process:
        other_process.execute("SELECT count(*) FROM ratings").fetchall()  # Keeps the log file in being.
        store.add(
            [("erase-me", f"{item:03}", 2) for item in range(9)], {"erase-me": {"occupation": "cooper"}}
        )
        assert store.forget("erase-me") == 9
        left = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert b"erase-me" not in left and b"cooper" not in left
    assert store.totals().ratings == len(planted())


def test_other_files_are_refused_and_left_alone(tmp_path, stored):
    (tmp_path / "ratings.csv").write_text("user,item,rating\n" * 50)
    with closing(sqlite3.connect(tmp_path / "other.db")) as db:
        db.execute("CREATE TABLE mine (x)")
    with closing(sqlite3.connect(stored("newer").path)) as db:
        db.execute("PRAGMA user_version = 2")
    for name, message in (
        ("ratings.csv", "not a database"),
        ("other.db", "not a ratings"),
        ("newer.db", "version 2"),
    ):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(StoreError, match=message):
            Store(tmp_path / name, create=True)
        assert (tmp_path / name).read_bytes() == before


def test_a_store_keeps_its_scale_and_has_one_server(stored):
    store = stored("s", [("u", "a", 0)], scale=(0, 10))
    with pytest.raises(InvalidError, match="has the scale 0 to 10"):
        Store(store.path, create=True, scale=(1, 5))
    with store.claimed(), pytest.raises(StoreError, match="already being served"), store.claimed():
        pass


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))", 3),
        ("store._revise = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)", -9),
        ("store._revise = lambda *_, **__: signal.default_int_handler(2, None)", 4),
    ],
    ids=["full disk", "kill -9", "Ctrl-C"],
)
def test_a_fault_during_a_load_loses_nothing(stored, fault, status):
    path = stored("s", raters(7)).path
    script = f"""
import os, pathlib, resource, signal, sys
from federation import store
{fault}
try:
    store.Store(pathlib.Path(sys.argv[1])).add((f"u{{n}}", "a", 5) for n in range(20_000))
except store.StoreError:
    sys.exit(3)
except KeyboardInterrupt:
    sys.exit(4)
"""
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == status
    assert shared(Store(path)) == raters(7)
    assert Store(path).add(raters(1, "b")).new == 1


def test_ratings_are_shared_five_at_a_time(stored):
    store, sizes, revisions = stored("s"), [], set()
    for row in raters(11):
        store.add([row])
        sizes.append(len(shared(store)))
        revisions.add(store.setting("shared_revision"))
    assert sizes == [0, 0, 0, 0, 5, 5, 5, 5, 5, 10, 10]
    assert len(revisions) == 3


def test_a_load_shares_all_ratings_of_an_item_that_has_five(stored):
    assert shared(stored("s", raters(9) + raters(4, "rare"))) == raters(9)


def test_a_deletion_withdraws_a_cohort_which_returns_with_the_next(stored):
    store = stored("s", raters(10))
    store.forget("u0")
    assert len(shared(store)) == 5
    store.add(raters(4, start=10))
    assert len(shared(store)) == 5
    store.add(raters(1, start=14))
    assert len(shared(store)) == 14


def test_changing_the_floor_regroups(stored):
    store = stored("s", raters(6) + raters(2, "rare"))
    for floor, size in ((1, 8), (7, 0), (5, 6)):
        store.set_floor(floor)
        assert len(shared(store)) == size


@given(st.lists(st.sampled_from([cohorts.FRESH, cohorts.RESTING]), max_size=60), st.integers(2, 6))
def test_every_cohort_has_enough_fresh_ratings_and_stays_small(states, floor):
    assigned = cohorts.assign(states, floor, 1)
    fresh = Counter(now for was, now in zip(states, assigned, strict=True) if was == cohorts.FRESH)
    for cohort in set(assigned) - {cohorts.FRESH, cohorts.RESTING}:
        assert floor <= fresh[cohort] <= assigned.count(cohort) < 3 * floor


@settings(max_examples=20)
@given(st.lists(st.tuples(st.sampled_from("++-~"), st.integers(1, 7)), min_size=8, max_size=20))
def test_no_two_of_an_items_sums_differ_by_fewer_than_five_users(steps):
    with tempfile.TemporaryDirectory() as folder:
        store, arrived, history = Store(Path(folder) / "s.db", create=True), 0, {frozenset()}
        for action, number in steps:
            present = [user for user, _, _ in store.ratings()]
            if action == "+" or not present:
                store.add(raters(number, start=arrived))
                arrived += number
            elif action == "-":
                store.forget(present[number % len(present)])
            else:
                store.add([(present[number % len(present)], "a", 1 + number / 2)])
            history.add(frozenset(shared(store)))
    for one, other in combinations(history, 2):
        assert len({user for user, _, _ in one ^ other}) >= 5
