"""Ratings in memory: three parallel arrays, so that size follows the number of ratings."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from federation.messages import Array

Row = tuple[str, str, float]
"""User, item, rating."""


@dataclass(frozen=True, eq=False)
class Ratings:
    """`values[n]` is what `users[rows[n]]` gave `items[columns[n]]`. No pair appears twice."""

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

    def matrix(self, values: Array) -> Any:
        """Users by items, with one stored entry for each rating, even where its value is zero."""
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


@dataclass(frozen=True)
class Question:
    """Predict what the user in row `rows[n]` of `profiles` would give `items[n]`."""

    profiles: Ratings
    rows: Array
    items: list[str]


def positions(wanted: Iterable[str], among: Sequence[str]) -> Array:
    """The index of each wanted id, or -1."""
    index = {name: position for position, name in enumerate(among)}
    return np.fromiter((index.get(name, -1) for name in wanted), np.int32)
