"""A partner watches which items vanish at an erasure, and which of them ever come back."""

import secrets
import shutil
from importlib.util import find_spec
from random import Random

import numpy as np
import pytest

from federation.store import Store


@pytest.fixture(autouse=True)
def seeded_secrets(monkeypatch):
    monkeypatch.setattr(secrets, "token_bytes", Random(0).randbytes)


@pytest.fixture
def venue(stored):
    """400 items with 5 to 8 raters each among 100 users, of whom `heavy` rated a quarter."""
    rng, rated = np.random.default_rng(0), {}
    for item in range(400):
        raters = [f"u{user}" for user in rng.choice(99, 5 + item % 4, replace=False)]
        for user in ["heavy", *raters[1:]] if item < 100 else raters:
            rated.setdefault(user, set()).add(f"{item:03}")
    return stored("s", [(user, item, 3.0) for user in rated for item in sorted(rated[user])]), rated


def shared_items(store):
    return set(store.shared().ratings.items)


def vanishing(forget, listed, users):
    """For each user, the items that went at their erasure and were still away after the last."""
    seen = [listed()]
    for user in users:
        forget(user)
        seen.append(listed())
    return {user: seen[n].difference(*seen[n + 1 :]) for n, user in enumerate(users)}


def test_most_items_that_stay_away_were_not_the_erased_persons(venue):
    store, rated = venue
    users = [f"u{user}" for user in range(16)]
    gone = vanishing(store.forget, lambda: shared_items(store), users)
    theirs = sum(len(gone[user] & rated[user]) for user in users[:10])
    assert 0 < theirs < sum(len(gone[user]) for user in users[:10]) / 3


def test_a_heavy_rater_shows_neither_at_their_erasure_nor_at_the_next(venue):
    store, rated = venue
    gone = vanishing(store.forget, lambda: shared_items(store), ["heavy", *(f"u{n}" for n in range(6))])
    for items in (gone["heavy"], gone["u0"] | gone["u1"]):
        assert len(items & rated["heavy"]) < len(items) / 2


@pytest.mark.skipif(not find_spec("zenoh"), reason="needs the federation extra")
def test_a_live_partner_sees_no_item_come_back(stack, venue, stored, federate, planted):
    store, rated = venue
    partner, ours = federate(stack, [stored("partner", planted(items=2)), store])
    items = sorted(set().union(*rated.values()))

    def listed():
        answer = partner.predict({}, items, fresh=True, deadline_s=60)
        assert not answer.stale and not answer.partial
        return {one.item for one in answer.predictions if one.basis != "unknown-item"}

    gone = vanishing(ours.forget, listed, ["heavy", *(f"u{n}" for n in range(6))])
    assert 0 < len(gone["heavy"] & rated["heavy"]) < len(gone["heavy"]) / 2
    assert listed() == set(items).difference(*gone.values())


def test_an_item_goes_by_chance_even_if_the_person_rated_no_rare_one(stored):
    rows = [(f"u{user}", "common", 3) for user in range(30)]
    store = stored("s", rows + [(f"u{user}", f"rare-{item}", 3) for item in range(30) for user in range(5)])
    store.forget("u29")
    assert "common" in shared_items(store) and 10 < len(shared_items(store)) < 28


def test_every_withdrawn_item_returns_with_its_next_cohort_and_no_sooner(venue):
    store, _ = venue
    items = shared_items(store)
    store.forget("heavy")
    left = shared_items(store)
    store.add([(f"new-{user}", item, 4) for user in range(4) for item in items])
    store.add([(f"other-{user}", "another", 4) for user in range(5)])
    assert shared_items(store) == left | {"another"}
    store.add([(f"new-{user}", item, 5) for user in range(5) for item in items])
    assert shared_items(store) == items | {"another"}


def test_another_floor_brings_none_back(venue):
    store, _ = venue
    store.forget("heavy")
    left = shared_items(store)
    for floor in (3, 7, 5):
        store.set_floor(floor)
        assert shared_items(store) <= left
    assert shared_items(store) == left


def test_a_restored_backup_withdraws_the_same_items_again(venue, tmp_path):
    store, _ = venue
    backup = Store(shutil.copy(store.path, tmp_path / "backup.db"))
    for one in (store, backup):
        for user in ("u1", "heavy", "u2"):
            one.forget(user)
    assert shared_items(store) == shared_items(backup)


def test_a_changed_rating_that_waits_still_counts_towards_the_floor(stored):
    store = stored("s", [(f"u{user}", "a", 3) for user in range(12)])
    store.add([(f"u{user}", "a", 5) for user in range(4)])
    for user in (11, 10):
        store.forget(f"u{user}")
    assert store.totals().shared == 10
