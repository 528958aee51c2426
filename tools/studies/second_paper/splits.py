"""Which ratings are held out, and which repository each belongs to."""

import numpy as np

from federation.errors import InvalidError
from federation.ratings import Array
from tools.tables.ratings import RatingsTable


def hold_out(count: int, seed: int) -> tuple[Array, Array]:
    """Training and test rows. The test set is the first tenth of a seeded permutation of the file."""
    if count < 10:
        raise InvalidError(f"holding out a tenth needs at least 10 ratings, and there are {count}")
    order = np.random.default_rng(seed).permutation(count)
    return order[count // 10 :], order[: count // 10]


def by_user(data: RatingsTable, repositories: int, seed: int) -> Array:
    """Each rating's repository, when users are dealt out at random."""
    homes = np.random.default_rng([seed, 1]).permutation(len(data.user_ids)) % repositories
    return homes[data.users]


def by_topic(data: RatingsTable, repositories: int, seed: int) -> Array:
    """Each rating's repository, when an item takes one of its genres and genres are packed by load.

    Without genres, each item is a topic of its own.
    """
    rng = np.random.default_rng([seed, 2])
    topics = []
    for item in data.item_ids:
        genres = data.films[item].genres if item in data.films else ()
        topics.append(genres[rng.integers(len(genres))] if genres else "" if data.films else item)
    of_rating = np.unique(topics, return_inverse=True)[1][data.items]
    sizes = np.bincount(of_rating)
    homes, loads = np.zeros(len(sizes), int), np.zeros(repositories, int)
    for topic in np.argsort(-sizes, kind="stable"):
        homes[topic] = loads.argmin()
        loads[homes[topic]] += sizes[topic]
    placed: Array = homes[of_rating]
    return placed
