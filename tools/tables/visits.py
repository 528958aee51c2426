"""Reads a log of who stopped at which item, and puts it in the order of play."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from os import PathLike
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tools.tables import roles
from tools.tables.columns import Times
from tools.tables.errors import quoted
from tools.tables.grids import Limits
from tools.tables.options import TableOptions
from tools.tables.table import Table, read_table
from tools.tables.times import DAY_S, looks_like_time, read_times

LIMITS = Limits(rows=20_000_000, megabytes=1_000)


class Visit(NamedTuple):
    visitor: str
    items: list[str]
    """Every stop in order, returns included."""


class UnknownItem(NamedTuple):
    item: str
    first_row: int
    rows: int


@dataclass(frozen=True)
class VisitLog:
    visits: list[Visit]
    """By their start, with ties in file order."""
    _table: Table = field(repr=False, compare=False)

    @property
    def rows(self) -> int:
        return len(self._table.row_numbers)

    @property
    def items(self) -> list[str]:
        """The distinct items, in order of first appearance in the file."""
        return self._table.columns["item"].texts

    @property
    def repeats(self) -> int:
        """The rows on which a visitor returns to an item."""
        return self.rows - sum(len(set(visit.items)) for visit in self.visits)

    def summary(self) -> str:
        return (
            f"{self.rows:,} rows: {len(self.visits):,} visitors, {len(self.items):,} items, "
            f"{self.repeats:,} returns to an item"
        )

    def unknown_items(self, known: Iterable[str]) -> list[UnknownItem]:
        """The items that are not among the known ids, in file order."""
        if not (unknown := set(self.items).difference(known)):
            return []
        _, firsts, counts = np.unique(
            self._table.columns["item"].codes, return_index=True, return_counts=True
        )
        every = map(UnknownItem, self.items, self._table.row_numbers[firsts].tolist(), counts.tolist())
        return [entry for entry in every if entry.item in unknown]

    def require_known(self, known: Iterable[str]) -> None:
        """Raise a TableError that lists the items which a catalogue lacks, if there are any."""
        ids = list(known)
        if not (unknown := self.unknown_items(ids)):
            return
        first = unknown[0]
        cause = f"the item {quoted(first.item)} is not in the catalogue"
        if alike := [id_ for id_ in ids if _loosely(id_) == _loosely(first.item)]:
            cause += f", which has {quoted(alike[0])}: ids are text, and must be spelt alike"
        if len(unknown) > 1:
            others = ", ".join(f"{quoted(entry.item)} (row {entry.first_row})" for entry in unknown[1:6])
            cause += f". Nor are {len(unknown) - 1:,} more, such as {others}"
        raise self._table.header.error(
            f"{cause}. Mend the log or the catalogue, or name the column of ids with --column item=HEADING.",
            first.first_row,
        )


def read_visits(path: str | PathLike[str], options: TableOptions | None = None) -> VisitLog:
    table = read_table(path, roles.VISITS, LIMITS, options)
    visitors, items = table.people("visitor"), table.ids("item")
    times = read_times(table, partial(_play_order, visitors.codes))
    if times is None or not (times % DAY_S).any():
        _refuse_overlooked_times(table)
    if times is None:
        table.options.note(
            f"{table.header.grid.source}: with no time column, the rows are played in file order."
        )
    order = _play_order(visitors.codes, times)
    stops = np.array(items.texts, object)[items.codes[order]].tolist()
    played = visitors.codes[order]
    starts = np.flatnonzero(np.diff(played, prepend=-1))
    spans = pairwise([*starts.tolist(), len(stops)])
    visits = [
        Visit(visitors.texts[code], stops[start:stop])
        for code, (start, stop) in zip(played[starts].tolist(), spans, strict=True)
    ]
    return VisitLog(visits, table)


def _play_order(visitors: NDArray[np.int32], times: Times | None) -> NDArray[np.intp]:
    """The rows by time, then gathered into visits, each of which takes the place of its earliest row."""
    by_time = np.arange(len(visitors)) if times is None else np.argsort(times, kind="stable")
    start = np.full(visitors.max() + 1, len(visitors))
    np.minimum.at(start, visitors[by_time], np.arange(len(visitors)))
    return by_time[np.argsort(start[visitors[by_time]], kind="stable")]


def _refuse_overlooked_times(table: Table) -> None:
    """Going by the file's order would be a silent misread if the times are there under another heading."""
    if "time" in table.header.positions or "time" in dict(table.options.columns):
        return
    header = table.header
    row = int(table.row_numbers[0])
    cells = header.grid.head[row - 1] if row <= len(header.grid.head) else ()
    for at in header.unused():
        if at < len(cells) and looks_like_time(cells[at].strip()):
            raise header.error(
                f"no column is headed 'time', but column {at + 1} has {quoted(cells[at])}. Order the rows by "
                f"it with --column time={at + 1}, or go by the file's order with --column time=.",
                row,
            )


def _loosely(id_: str) -> str:
    return id_.casefold().removesuffix(".0").lstrip("0")
