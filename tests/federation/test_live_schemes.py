"""The paper's schemes over Zenoh, against a centralised solver written the plain way."""

import statistics
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from federation import neighbours
from federation.errors import InvalidError
from federation.neighbours import K, Neighbours
from federation.ratings import Ratings, positions
from federation.store import Store


def profiles_of(rows):
    profiles = defaultdict(dict)
    for user, item, value in rows:
        profiles[user][item] = value
    return profiles


def pearson(one, other):
    both = sorted(one.keys() & other.keys())
    try:
        return statistics.correlation([one[item] for item in both], [other[item] for item in both]), len(both)
    except statistics.StatisticsError:
        return 0, len(both)


def central(profiles, user, item, weight):
    """`weight(other)` is the similarity of `user` to another."""
    raters = [other for other in profiles if other != user and item in profiles[other]]
    weights = {other: round(weight(other), 9) for other in raters}
    least = sorted([*weights.values(), *[0] * K], reverse=True)[K - 1]
    kept = {other: value for other, value in weights.items() if value >= least and value > 0}
    mean = {who: statistics.fmean(profiles[who].values()) if profiles[who] else 3 for who in [user, *kept]}
    deviation = sum(value * (profiles[other][item] - mean[other]) for other, value in kept.items())
    return min(5, max(1, mean[user] + deviation / (sum(kept.values()) or 1)))


def held_out(seed, users=150, items=7):
    """Few items and whole stars make many similarities tie, also at the K-th place."""
    rng = np.random.default_rng(seed)
    rows = [(f"u{u}", f"i{i}", float(rng.integers(1, 6))) for u in range(users) for i in range(items)]
    rows = [rows[place] for place in rng.permutation(len(rows))[: int(0.85 * len(rows))]]
    return rows[25:], [(user, item) for user, item, _ in rows[:25]] + [("u0", "unknown"), ("stranger", "i0")]


def ask(clients, home, pairs, scheme):
    found = {}
    for place in {home(*pair) for pair in pairs}:
        theirs = [pair for pair in pairs if home(*pair) == place]
        answer = clients[place].predict_pairs(theirs, scheme=scheme, deadline_s=120)
        assert not answer.partial
        found |= {pair: one.rating for pair, one in zip(theirs, answer.predictions, strict=True)}
    return [found[pair] for pair in pairs]


@pytest.mark.parametrize("repositories", range(1, 17))
@settings(max_examples=1, phases=[Phase.generate])
@given(seed=st.integers(0, 2**32))
def test_without_the_floor_geographical_equals_centralised(federate, repositories, seed):
    train, pairs = held_out([seed, repositories])
    rng = np.random.default_rng([seed, repositories, 1])
    homes = defaultdict(lambda: int(rng.integers(repositories)))
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        stores = [Store(Path(folder) / f"r{home}.db", create=True) for home in range(repositories)]
        for home, store in enumerate(stores):
            store.add(row for row in train if homes[row[0]] == home)
        clients = federate(stack, stores, schemes=("geographical",), floor=1)
        found = ask(clients, lambda user, _: homes[user], pairs, "geographical")
    everyone = profiles_of(train)
    expected = [
        central(everyone, user, item, lambda other, user=user: pearson(everyone[user], everyone[other])[0])
        for user, item in pairs
    ]
    assert found == pytest.approx(expected, abs=1e-8)


@given(seed=st.integers(0, 2**32), repositories=st.integers(1, 16))
def test_merged_neighbourhoods_equal_the_pooled_one_however_users_are_spread(seed, repositories):
    """The same property without the network, which allows many more examples."""
    train, pairs = held_out(seed)
    users, items = [user for user, _ in pairs], [item for _, item in pairs]
    active = Ratings.of(train, sorted(set(users))).between(0, len(set(users)))

    def sums(parts):
        found = []
        for held in map(Ratings.of, parts):
            weights = neighbours.as_weights(neighbours.pearson(held, active)[0])
            targets = positions(users, active.users), positions(items, held.items)
            found.append(Neighbours.find(held, held.user_sums / held.user_counts, weights, *targets, floor=1))
        thresholds = neighbours.thresholds([local.best() for local in found], len(pairs))
        return np.sum([local.sums(thresholds) for local in found], axis=0)

    rng = np.random.default_rng(seed)
    homes = rng.choice(repositories, 150, p=rng.dirichlet([0.5] * repositories))
    parts = [[row for row in train if homes[int(row[0][1:])] == home] for home in range(repositories)]
    assert sums(parts) == pytest.approx(sums([train]), abs=1e-12)


def test_pre_filtering_and_shrinking_equal_their_centralised_forms(stack, stored, federate, monkeypatch):
    monkeypatch.setattr(neighbours, "_CELLS_AT_ONCE", 200)
    monkeypatch.setattr("federation.partner_calls.USERS_PER_REQUEST", 4)
    train, pairs = held_out(1)
    pairs.pop()
    everyone, kinds = profiles_of(train), {"age": 7, "occupation": 5, "gender": 2}
    traits = {
        user: {trait: str(int(user[1:]) % count) for trait, count in kinds.items()} for user in everyone
    }
    stores = [stored(f"r{n}", [row for row in train if int(row[0][1:]) % 3 == n], traits) for n in range(3)]
    clients = federate(stack, stores, schemes=(*kinds, "shrunk"), floor=1)
    for scheme in (*kinds, "shrunk"):
        expected = []
        for user, item in pairs:

            def weight(other, user=user, scheme=scheme):
                similarity, overlap = pearson(everyone[user], everyone[other])
                if scheme == "shrunk":
                    return similarity * overlap / (overlap + 50)
                return similarity * (traits[user][scheme] == traits[other][scheme])

            expected.append(central(everyone, user, item, weight))
        assert ask(clients, lambda user, _: int(user[1:]) % 3, pairs, scheme) == pytest.approx(
            expected, abs=1e-6
        )


def test_the_topical_schemes_equal_their_definitions(stack, stored, federate):
    train, pairs = held_out(2, users=60, items=16)
    parts = [[row for row in train if int(row[1][1:]) % 2 == home] for home in range(2)]
    clients = federate(
        stack,
        [stored("even", parts[0]), stored("odd", parts[1])],
        schemes=("topical", "topical-pooled"),
        floor=1,
    )
    pairs = [(user, item) for user, item in pairs[:-2] if int(item[1:]) % 2 == 0]
    here, there, everyone = profiles_of(parts[0]), profiles_of(parts[1]), profiles_of(train)
    published, pooled = [], []
    for user, item in pairs:
        remote = {other: pearson(there[user], there[other]) for other in everyone if other != user}
        local = {other: pearson(here[user], here[other]) for other in remote}
        named = [other for other in remote if remote[other][0] > 1e-9]
        assert len(named) <= K
        published.append(central(here, user, item, {o: local[o][0] * (o in named) for o in local}.get))
        weights = {
            o: (np.prod(local[o]) + np.prod(remote[o])) / (local[o][1] + remote[o][1] + 50) for o in local
        }
        pooled.append(central(everyone, user, item, weights.get))
    assert ask(clients, lambda *_: 0, pairs, "topical") == pytest.approx(published, abs=1e-6)
    assert ask(clients, lambda *_: 0, pairs, "topical-pooled") == pytest.approx(pooled, abs=1e-5)
    with pytest.raises(InvalidError, match="id of a stored user"):
        clients[0].predict({"i0": 3}, ["i2"], scheme="topical", deadline_s=20)


def test_a_papers_scheme_lists_top_items(stack, stored, federate, planted):
    (client,) = federate(stack, [stored("only", planted())], schemes=("geographical",))
    answer = client.top({"000": 5, "001": 1, "002": 4}, 4, scheme="geographical", deadline_s=20)
    assert {one.item for one in answer.predictions} == {"004", "006", "008", "010"}
