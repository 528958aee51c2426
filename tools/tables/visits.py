"""Reads a log of who stopped at which item, and puts it in the order of play."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagformat.messages import Message, Remedy, Step
from tools.tables import roles, wide_logs
from tools.tables.columns import Column, Times
from tools.tables.errors import quoted
from tools.tables.grids import Limits
from tools.tables.headers import Role, check_header, find_header
from tools.tables.incomplete import without_incomplete_rows
from tools.tables.opening import open_grids
from tools.tables.options import TableOptions
from tools.tables.returns import EVENT, with_event_column, without_returns
from tools.tables.table import Table, chunks, read_columns
from tools.tables.times import DAY_S, in_seconds, looks_like_time, read_times

LIMITS = Limits(rows=20_000_000, megabytes=1_000)

_LATER_EVENT = re.compile("due|return|renew|expir", re.IGNORECASE)
_SORTED_SHARE = 0.95
_SORTED_BY_CHANCE = 0.01


class LoggedVisit(NamedTuple):
    visitor: str
    items: list[str]
    """Every stop in order, returns included."""


@dataclass(frozen=True)
class VisitLog:
    visits: list[LoggedVisit]
    """By their start, with ties in file order."""
    rows: int
    items: list[str]
    """The distinct items, in order of first appearance in the file."""

    def summary(self) -> str:
        returns = self.rows - sum(len(set(visit.items)) for visit in self.visits)
        return (
            f"{self.rows:,} rows: {len(self.visits):,} visitors, {len(self.items):,} items, "
            f"{returns:,} returns to an item"
        )


@dataclass(frozen=True)
class Stops:
    """A log as columns, with a row for each stop, in the order of play."""

    table: Table = field(repr=False)
    """The usable rows, in the file's order."""
    rows: NDArray[np.intp]
    """Each stop's place in `table`."""
    visitors: Column
    """By row of `table`, after any splitting."""
    times: Times | None
    """By row of `table`, as `read_times` gives them."""
    skipped: int

    @property
    def starts(self) -> NDArray[np.intp]:
        """The first stop of each visit."""
        return np.flatnonzero(np.diff(self.visitors.codes[self.rows], prepend=-1))

    def visit_log(self) -> VisitLog:
        items, starts = self.table.columns["item"], self.starts
        stops = np.array(items.texts, object)[items.codes[self.rows]].tolist()
        spans = pairwise([*starts.tolist(), len(stops)])
        visits = [
            LoggedVisit(self.visitors.texts[code], stops[start:stop])
            for code, (start, stop) in zip(
                self.visitors.codes[self.rows[starts]].tolist(), spans, strict=True
            )
        ]
        return VisitLog(visits, len(stops), items.texts)


def read_visits(
    path: str | PathLike[str], options: TableOptions | None = None, known: Collection[str] | None = None
) -> VisitLog:
    """`known` has the catalogue's ids. Rows with other items are skipped if they are few."""
    return read_stops(Path(path), options or TableOptions(), known).visit_log()


def read_stops(
    path: Path,
    options: TableOptions,
    known: Collection[str] | None,
    more: Sequence[Role] = (),
    *,
    exact_times: bool = False,
    names: Mapping[str, str] | None = None,
) -> Stops:
    """`more` are further columns to read. With `exact_times`, a date that can be read in two ways is an
    error even where the order is the same. `names` is what `ids_by_name` gives."""
    wanted = [
        role._replace(values=known, names=names or {}) if role.name == "item" else role
        for role in roles.VISITS
    ]
    whole = _read_table(path, options, known, [*wanted, *more])
    table = without_incomplete_rows(whole, ("visitor", "item"), known)
    visitors, items = table.ids("visitor"), table.ids("item")
    # The pauses between times matter for splitting. Otherwise only their order does.
    is_exact = exact_times or options.split_after_s
    times = read_times(table, np.asarray if is_exact else partial(_play_order, visitors.codes))
    if times is None or not (times % DAY_S).any():
        _refuse_overlooked_times(table)
    if options.split_after_s:
        visitors = _split_at_pauses(visitors, in_seconds(table, times), options.split_after_s)
    order = _play_order(visitors.codes, times)
    visit_numbers = np.cumsum(np.diff(visitors.codes[order], prepend=-1) != 0)
    if options.baskets:
        order = order[_shuffled(visit_numbers, _ranks(items.texts)[items.codes[order]])]
    elif options.baskets is None:
        _refuse_sorted_baskets(
            table, visit_numbers, items.codes[order], None if times is None else times[order]
        )
    if times is None and not options.baskets:
        table.note("with no time column, the rows are played in file order.")
    return Stops(table, order, visitors, times, len(whole.row_numbers) - len(order))


def _read_table(
    path: Path, options: TableOptions, known: Collection[str] | None, wanted: Sequence[Role]
) -> Table:
    """A table with one row for each stop, whichever way the file is laid out."""
    grids = open_grids(path, LIMITS, options)
    header = find_header(grids, wanted, options)
    if wide_logs.has_numbered_stops(header, known):
        return wide_logs.read_numbered_stops(header, wanted, LIMITS, options)
    if options.visit_per_row:
        return wide_logs.read_listed_stops(grids, header, wanted, LIMITS, options)
    check_header(header, wanted, options)
    header = with_event_column(header)
    table = without_returns(read_columns(header, chunks(header), [*wanted, EVENT], LIMITS, options))
    wide_logs.refuse_overlooked_stops(table, known)
    return table


def _play_order(visitors: NDArray[np.int32], times: Times | None) -> NDArray[np.intp]:
    """The rows by time, then gathered into visits, each of which takes the place of its earliest row."""
    by_time = np.arange(len(visitors)) if times is None else np.argsort(times, kind="stable")
    start = np.full(visitors.max() + 1, len(visitors))
    np.minimum.at(start, visitors[by_time], np.arange(len(visitors)))
    return by_time[np.argsort(start[visitors[by_time]], kind="stable")]


def _split_at_pauses(people: Column, seconds: Times, pause_s: float) -> Column:
    """A visitor for each visit. A person's second visit goes by `NAME (2)`."""
    order = np.lexsort((seconds, people.codes))
    starts = (np.diff(people.codes[order], prepend=-1) != 0) | (np.diff(seconds[order], prepend=0) >= pause_s)
    codes = np.empty_like(people.codes)
    codes[order] = np.cumsum(starts) - 1
    names, visits = [], Counter[int]()
    for person in people.codes[order][starts].tolist():
        visits[person] += 1
        names.append(people.texts[person] + f" ({visits[person]})" * (visits[person] > 1))
    return Column(names, codes)


def _shuffled(visits: NDArray[np.intp], item_ranks: NDArray[np.intp]) -> NDArray[np.intp]:
    """An order that is random inside each visit, and the same however the file had sorted its lines."""
    by_id = np.lexsort((item_ranks, visits))
    return by_id[np.lexsort((np.random.default_rng(0).random(len(visits)), visits))]


def _ranks(keys: list[str]) -> NDArray[np.intp]:
    return np.argsort(sorted(range(len(keys)), key=keys.__getitem__))


def _refuse_sorted_baskets(
    table: Table, visits: NDArray[np.intp], items: NDArray[np.int32], times: Times | None
) -> None:
    """A till sorts a basket's lines, and tags would learn that order as if people had walked it."""
    steps = (np.diff(visits) == 0) & (np.diff(items) != 0)
    untimed = steps if times is None else steps & (np.diff(times) == 0)
    headed = roles.BASKET_HEADING.search(table.header.headings[table.positions["visitor"]])
    if untimed.sum() <= steps.sum() / 2 or (times is None and not headed):
        return
    # n lines fall into id order by chance once in n! times.
    lines = np.bincount(visits[1:][untimed]) + 1
    if sum(math.lgamma(count + 1) for count in lines.tolist()) < -math.log(_SORTED_BY_CHANCE):
        return
    ids = table.columns["item"].texts
    by_number = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), id_.casefold()) for id_ in ids]
    for keys in (ids, [id_.casefold() for id_ in ids], by_number):
        rising = (np.diff(_ranks(keys)[items])[untimed] > 0).mean()
        if max(rising, 1 - rising) >= _SORTED_SHARE:
            raise table.header.error(
                Message(
                    "the lines of each visit are in the order of their ids, which looks like sorting, "
                    "not like the order of the stops.",
                    Remedy(Step.READ_AS_BASKETS, "say that they have no order, as in baskets or loans"),
                    Remedy(Step.READ_IN_ORDER, "say that visitors really went in this order"),
                )
            )


def _refuse_overlooked_times(table: Table) -> None:
    """Going by the file's order would be a silent misread if the times are there under another heading."""
    options, header = table.options, table.header
    if "time" in table.positions or "time" in dict(options.columns) or options.visit_per_row:
        return
    row = int(table.row_numbers[0])
    cells = header.grid.head[row - 1] if row <= len(header.grid.head) else ()
    for at in table.unused():
        if at >= len(cells) or _LATER_EVENT.search(header.headings[at]):
            continue
        if looks_like_time(cells[at].strip(), or_day="date" not in table.positions):
            raise header.error(
                Message(
                    f"no column is headed 'time', but column {at + 1} has {quoted(cells[at])}.",
                    Remedy(Step.CHOOSE_COLUMN, "order the rows by it", "time"),
                    Remedy(Step.CHOOSE_NO_COLUMN, "go by the file's order", "time"),
                ),
                row,
                "time",
            )
