"""Reads ratings: any table with a user, an item and a rating, or a MovieLens or Netflix Prize data set."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tools.tables import movielens, netflix, roles
from tools.tables.columns import Column, Times
from tools.tables.grids import Limits
from tools.tables.incomplete import without_incomplete_rows
from tools.tables.movielens import Film, Person
from tools.tables.numbers import read_numbers
from tools.tables.options import TableOptions
from tools.tables.table import read_table
from tools.tables.times import read_times

LIMITS = Limits(rows=40_000_000, megabytes=1_000)


@dataclass(frozen=True, eq=False)
class RatingsTable:
    """One entry for each pair of a user and an item, in file order."""

    users: NDArray[np.int32]
    """Indexes into `user_ids`."""
    items: NDArray[np.int32]
    """Indexes into `item_ids`."""
    values: NDArray[np.float32]
    times: Times | None
    user_ids: list[str]
    item_ids: list[str]
    repeats: int
    """Rows dropped. Of the rows for one pair the latest is kept: by time, then by place in the file."""
    people: dict[str, Person]
    """By user id, where the data set describes its users."""
    films: dict[str, Film]
    """By item id, where the data set describes its items."""

    def __len__(self) -> int:
        return len(self.values)

    def summary(self) -> str:
        repeats = f"; {self.repeats:,} earlier ratings of the same pairs dropped" if self.repeats else ""
        return f"{len(self):,} ratings: {len(self.user_ids):,} users, {len(self.item_ids):,} items{repeats}"


def read_ratings(path: str | PathLike[str], options: TableOptions | None = None) -> RatingsTable:
    path, options = Path(path), options or TableOptions()
    times: Times | None
    if netflix_files := netflix.rating_files(path):
        users, items, values, times = netflix.read(netflix_files, options)
        people, films = {}, netflix.films(path, options)
    else:
        file = movielens.ratings_file(path)
        table = movielens.read_headless(file, LIMITS, options) or read_table(
            file, roles.RATINGS, LIMITS, options
        )
        table = without_incomplete_rows(table, ("user", "item", "rating"))
        users, items = table.ids("user"), table.ids("item")
        values, times = read_numbers(table, "rating").astype(np.float32), read_times(table)
        people, films = movielens.people(file, options), movielens.films(file, options)
    kept = _latest_of_each_pair(users, items, times)
    return RatingsTable(
        users=users.codes[kept],
        items=items.codes[kept],
        values=values[kept],
        times=None if times is None else times[kept],
        user_ids=users.texts,
        item_ids=items.texts,
        repeats=len(kept) - int(np.count_nonzero(kept)),
        people=people,
        films=films,
    )


def _latest_of_each_pair(users: Column, items: Column, times: Times | None) -> NDArray[np.bool_]:
    pairs = users.codes.astype(np.int64) * len(items.texts) + items.codes
    kept = np.ones(len(pairs), bool)
    ordered = np.sort(pairs)  # Far quicker than the stable sort below, which most files never need.
    if (ordered[1:] == ordered[:-1]).any():
        order = np.lexsort((pairs,) if times is None else (times, pairs))
        kept[order[:-1][ordered[1:] == ordered[:-1]]] = False
    return kept
