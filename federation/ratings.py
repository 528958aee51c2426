"""Ratings in memory: three parallel arrays, so that size follows the number of ratings."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Row = tuple[str, str, float]
"""User, item, rating."""
_USERS_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class Ratings:
    """`values[n]` is what `users[rows[n]]` gave `items[columns[n]]`. A store's have no pair twice."""

    users: list[str]
    items: list[str]
    rows: Array
    columns: Array
    values: Array

    @classmethod
    def of(cls, ratings: Iterable[Row], users: Sequence[str] = ()) -> "Ratings":
        """`users` come first and in that order, whether or not they have ratings."""
        user_rows = {user: row for row, user in enumerate(users)}
        item_columns: dict[str, int] = {}
        rows, columns, values = array("i"), array("i"), array("d")
        for user, item, value in ratings:
            rows.append(user_rows.setdefault(user, len(user_rows)))
            columns.append(item_columns.setdefault(item, len(item_columns)))
            values.append(value)
        return cls(list(user_rows), list(item_columns), *map(np.asarray, (rows, columns, values)))

    def __iter__(self) -> Iterator[Row]:
        users = map(self.users.__getitem__, self.rows.tolist())
        return zip(
            users, map(self.items.__getitem__, self.columns.tolist()), self.values.tolist(), strict=True
        )

    def by_user(self) -> Iterator[tuple[str, Array, Array]]:
        """Each user who has ratings, with their columns and values. Of repeated pairs, the last counts."""
        pairs = self.rows.astype(np.int64) * len(self.items) + self.columns
        last = len(pairs) - 1 - np.unique(pairs[::-1], return_index=True)[1]
        for places in np.split(last, np.flatnonzero(np.diff(self.rows[last])) + 1):
            if len(places):
                yield self.users[self.rows[places[0]]], self.columns[places], self.values[places]

    def matrix(self, values: Array) -> Any:
        """Users by items, with one stored entry for each rating, even where its value is zero."""
        from scipy import sparse  # Slow to import, and no client needs it.

        shape = len(self.users), len(self.items)
        return sparse.csr_array((values, (self.rows, self.columns)), shape=shape)

    def on(self, items: list[str]) -> "Ratings":
        """The same users' ratings of these items, with columns in this order."""
        columns = positions(self.items, items)[self.columns]
        kept = columns >= 0
        return Ratings(self.users, items, self.rows[kept], columns[kept], self.values[kept])

    def between(self, start: int, stop: int) -> "Ratings":
        """The users in rows `start` to `stop`."""
        kept = (start <= self.rows) & (self.rows < stop)
        return Ratings(
            self.users[start:stop], self.items, self.rows[kept] - start, self.columns[kept], self.values[kept]
        )

    @cached_property
    def user_counts(self) -> Array:
        return np.bincount(self.rows, minlength=len(self.users))

    @cached_property
    def user_sums(self) -> Array:
        return np.bincount(self.rows, self.values, minlength=len(self.users))


class UserBlocks:
    """The ratings of a model's items as sparse matrices, each of few enough users to work on at once."""

    def __init__(self, ratings: Ratings, items: list[str]) -> None:
        self.items, known = items, ratings.on(items)
        self.user_counts = known.user_counts
        used = np.bincount(known.columns, minlength=len(items)) > 0
        self.columns = np.flatnonzero(used)
        """The items that have ratings. Only they get a column, so one visitor doesn't pay for all items."""
        matrix = known.matrix(known.values)[:, self.columns]
        self.blocks: list[tuple[slice, Any, Array]] = []
        """Some users, a matrix with 1 for each of their ratings, and those ratings in the matrix's order."""
        for start in range(0, len(ratings.users), _USERS_AT_ONCE):
            users = slice(start, start + _USERS_AT_ONCE)
            mask = matrix[users]
            values, mask.data = mask.data, np.ones(mask.nnz, np.float32)
            self.blocks.append((users, mask, values))


@dataclass(frozen=True)
class Question:
    """Predict what the user in row `rows[n]` of `profiles` would give `items[n]`."""

    profiles: Ratings
    rows: Array
    items: list[str]


@dataclass(frozen=True)
class Estimates:
    """Unclipped ratings, and a word for what each is based on."""

    ratings: Array
    basis: Array


def positions(wanted: Iterable[str], among: Sequence[str]) -> Array:
    """The index of each wanted id, or -1."""
    index = dict(zip(among, count()))
    return np.fromiter(map(index.get, wanted, repeat(-1)), np.int32)
