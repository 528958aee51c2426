"""Logs with one visit to a row, read as if they had one stop to a row."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, compress

from tagformat.messages import Message
from tools.tables.cells import clean
from tools.tables.grids import Grid, Limits, Row
from tools.tables.headers import VISIT_PER_ROW, Header, Role, check_header
from tools.tables.headings import numbered_series
from tools.tables.options import TableOptions
from tools.tables.table import Chunk, Table, chunks, numbered_rows, read_columns

_BETWEEN_STOPS = re.compile(r"[;,|→]|[-=]*>")
_TICKED, _UNTICKED = {"1", "x", "y", "yes", "t", "true"}, {"", "0", "n", "no", "f", "false", "?"}


def stops_in(cell: str, known: Collection[str] | None) -> list[str]:
    """The items in a cell, which may list several, as in `a; b`, `a > b` or `['a', 'b']`."""
    text = clean(cell)
    if known and text in known:
        return [text]
    stops = [clean(stop).strip("'\"") for stop in _BETWEEN_STOPS.split(text.strip("[]{}"))]
    if len(stops) == 1 and all(word in known if known else word.isdigit() for word in text.split()):
        stops = text.split()
    return list(filter(None, stops))


def has_numbered_stops(header: Header, known: Collection[str] | None) -> bool:
    """Whether the likeliest columns of items are a series, such as `Item 1` and `Item 2`."""
    ranks = header.candidates.get("item", {})
    likeliest = min(ranks, key=ranks.__getitem__, default=None)
    cells = {*(known or ()), *chain.from_iterable(header.grid.head[header.row :])}
    return any(
        likeliest in series.values() and cells.isdisjoint(header.headings[at] for at in series.values())
        for series in numbered_series(header.headings)
    )


def read_numbered_stops(
    header: Header, roles: Sequence[Role], limits: Limits, options: TableOptions
) -> Table:
    """Each series of columns is stacked into one of them. Any other cell holds for every stop of its row."""
    series_of = {at: series for series in numbered_series(header.headings) for at in series.values()}
    candidates = {}
    for role, ranks in header.candidates.items():
        surest_last = sorted(ranks, key=lambda at: (ranks[at], at), reverse=True)
        one_of_each = {min(series_of[at].values()) if at in series_of else at: at for at in surest_last}
        candidates[role] = {at: ranks[at] for at in one_of_each.values()}
    items = [at for at in candidates["item"] if at in series_of]
    stops = sorted({number for at in items for number in series_of[at]})
    wanted = {at for ranks in candidates.values() for at in ranks}
    row_column = len(header.headings)

    def stacked(data: Iterable[Chunk]) -> Iterator[Chunk]:
        for numbers, cells in data:
            blank = [""] * len(numbers)
            cells = {**cells, row_column: list(map(str, numbers))}
            by_stop = {
                at: [
                    cells.get(series_of[at].get(stop, -1), blank) if at in series_of else cells[at]
                    for stop in stops
                ]
                for at in (*wanted, row_column)
            }
            long = {
                at: list(chain.from_iterable(zip(*columns, strict=True))) for at, columns in by_stop.items()
            }
            used = [any(map(str.strip, row)) for row in zip(*(long[at] for at in items), strict=True)]
            if any(used):
                kept = {at: list(compress(column, used)) for at, column in long.items()}
                yield list(map(int, kept[row_column])), kept

    candidates.setdefault("visitor", {row_column: 0})
    long_header = header._replace(headings=[*header.headings, ""], candidates=candidates)
    check_header(long_header, roles, options)
    members = [member for at in wanted for member in series_of.get(at, {}).values()]
    table = read_columns(long_header, stacked(chunks(header, members)), roles, limits, options)
    table.note("read with one visit to a row, and its stops in numbered columns.")
    return table.only(table.columns["item"].where(bool))


def read_listed_stops(
    grids: Sequence[Grid], header: Header, roles: Sequence[Role], limits: Limits, options: TableOptions
) -> Table:
    """For `--visit-per-row`: a row's cells are its stops, apart from its visitor and its time."""
    known = next(role.values for role in roles if role.name == "item")
    given = {role: min(ranks, key=ranks.__getitem__) for role, ranks in header.candidates.items() if ranks}
    headed_by_items = {
        at: cell for at, cell in enumerate(map(clean, header.headings)) if cell in (known or ())
    }
    ticks = {clean(row[at]).lower() for row in header.sample for at in headed_by_items if at < len(row)}
    has_ticks = bool(ticks) and ticks <= _TICKED | _UNTICKED
    is_data = headed_by_items or not given or any(map(str.isdigit, header.headings))
    if header.row and is_data and not has_ticks:
        header = Header(max(grids, key=lambda grid: sum(map(len, grid.head))), 0, ())
        given = {role: int(at) - 1 for role, at in options.columns if at.isdecimal() and role in given}
    skipped = {*range(given.pop("item", 0)), *given.values()}
    if known and not has_ticks:
        skipped |= _columns_without_items(header, known)

    def stops_of(row: Row) -> Iterable[str]:
        if has_ticks:
            return [item for at, item in headed_by_items.items() if _cell(row, at).lower() in _TICKED]
        return (stop for at, cell in enumerate(row) if at not in skipped for stop in stops_in(cell, known))

    def stacked() -> Iterator[Chunk]:
        for numbers, rows in numbered_rows(header):
            long = [
                (number, str(number), stop, *(_cell(row, at) for at in given.values()))
                for number, row in zip(numbers, rows, strict=True)
                for stop in stops_of(row)
            ]
            if long:
                repeated, *columns = zip(*long, strict=True)
                yield repeated, dict(enumerate(columns))

    # The row's number stands for its visitor, unless a later column gives one.
    names = ["visitor", "item", *given]
    long_header = header._replace(headings=names, candidates={role: {at: 0} for at, role in enumerate(names)})
    return read_columns(long_header, stacked(), roles, limits, options)


def _cell(row: Row, at: int) -> str:
    return row[at].strip() if at < len(row) else ""


def _columns_without_items(header: Header, known: Collection[str]) -> set[int]:
    """Those that the first rows all fill, but never with an item, such as a receipt's number or total."""
    rows = [row for row in header.grid.head[header.row :] if any(row)]
    return {
        at
        for at in range(min(map(len, rows), default=0))
        if all(_cell(row, at) and not any(stop in known for stop in stops_in(row[at], known)) for row in rows)
    }


def refuse_overlooked_stops(table: Table, known: Collection[str] | None) -> None:
    """Where each visitor has one row, playing one cell of it would drop the other stops unseen."""
    header, item = table.header, table.positions["item"]
    if len(table.columns["visitor"].texts) < len(table.row_numbers) or len(table.row_numbers) < 2:
        return
    rows = header.grid.head[header.row :]
    ids = set(known or table.columns["item"].texts)
    for at in (item, *table.unused()):
        listed = [stops_in(row[at], known) for row in rows if _cell(row, at)]
        if at == item:
            found = sum(len(stops) > 1 for stops in listed) > len(listed) / 4
        else:
            found = sum(not ids.isdisjoint(stops) for stops in listed) > len(listed) / 2
        if found:
            raise header.error(
                Message(
                    f"each visitor has one row, and {header.column_name(at)} seems to hold further stops.",
                    VISIT_PER_ROW,
                ),
                header.row or None,
            )
