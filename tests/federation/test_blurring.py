"""A partner compares what it receives before and after an erasure."""

import secrets
from itertools import combinations_with_replacement
from random import Random

import numpy as np
import pytest

from federation.factors import Counts, Fit


@pytest.fixture(autouse=True)
def seeded_secrets(monkeypatch):
    monkeypatch.setattr(secrets, "token_bytes", Random(0).randbytes)


@pytest.fixture
def venue(stored):
    """100 users, who each rated 12 of `items` items."""

    def make(items=50):
        rng = np.random.default_rng(0)
        rated = {
            f"u{user}": {f"{item:03}" for item in rng.choice(items, 12, replace=False)} for user in range(100)
        }
        rows = [(user, item, float(rng.integers(1, 6))) for user in rated for item in sorted(rated[user])]
        return stored("s", rows), rated

    return make


def received(store, model):
    """For each item: its raters, its sum, and its gradient under a model that the partner sends again."""
    shared = store.shared()
    counts, sums = Counts.of(shared), model.round_sums(shared)
    assert [model.items[column] for column in sums.columns] == counts.items
    return {
        item: (counts.raters[n], counts.sums[n], sums.gradients[n]) for n, item in enumerate(counts.items)
    }


@pytest.mark.parametrize(
    "suspicion",
    [
        lambda before, after: before[0] - after[0],
        lambda before, after: before[1] - after[1],
        lambda before, after: np.linalg.norm(before[2] - after[2]),
    ],
    ids=["counts that fall", "sums that fall", "gradients that move"],
)
def test_what_changes_most_is_not_what_the_erased_person_rated(venue, suspicion):
    store, rated = venue()
    model, right = Fit([Counts.of(store.shared())], store.scale).model, []
    after = received(store, model)
    for user in list(rated)[:20]:
        store.forget(user)
        before, after = after, received(store, model)
        guessed = sorted(before, key=lambda item: -suspicion(before[item], after[item]))[:12]
        right.append(len(rated[user].intersection(guessed)))
    # Exact sums give 12 of 12, and guessing blindly gives 2.9.
    assert np.mean(right) < 4.5 and max(right) < 9


def test_an_erasure_changes_how_much_everybody_counts(venue):
    store, _ = venue()
    before = store.shared().weights
    assert (store.shared().weights == before).all()
    store.forget("u0")
    assert np.mean(np.abs(store.shared().weights - before[1:]) > 0.05) > 0.8


@pytest.mark.parametrize(("items", "kept"), [(15, 1), (50, 1), (120, 0.85)])
def test_erasing_a_fifth_of_the_users_leaves_the_others_ratings_shared(venue, items, kept):
    """With 120 items, an item has 10 raters on average, and many come near the floor."""
    store, rated = venue(items)
    for user in list(rated)[:20]:
        store.forget(user)
        assert store.totals().shared >= kept * store.totals().ratings


def test_the_counts_do_not_fix_a_cohorts_ratings(stored):
    """Each reply fits many sets of five ratings, even one in which all five agree."""
    cohorts = {
        f"{number}-{copy}": values
        for number, values in enumerate(combinations_with_replacement(range(1, 6), 5))
        for copy in range(12)
    }
    rows = [
        (f"{item}-{n}", item, value) for item, values in cohorts.items() for n, value in enumerate(values)
    ]
    counts, fitting = Counts.of(stored("s", rows).shared()), {}
    assert vars(counts).keys() == {"items", "raters", "sums"}
    for item, mean in zip(counts.items, counts.sums / counts.raters, strict=True):
        fitting.setdefault(mean, set()).add(cohorts[item])
    assert min(map(len, fitting.values())) >= 3
