"""The one table reader: a file and the roles wanted go in, and coded columns come out."""

import csv
from array import array
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tagformat.messages import Message, Remedy, Step
from tools.tables.by_name import as_ids
from tools.tables.cells import NO_VALUE, check_id
from tools.tables.choosing import choose_columns
from tools.tables.columns import Coder, Column, TimeCoder, Times
from tools.tables.errors import TableError, quoted, role_words
from tools.tables.grids import MAX_LINE, Limits, Row
from tools.tables.headers import MAX_COLUMNS, VISIT_PER_ROW, Header, Role, check_header, find_header
from tools.tables.opening import open_grids
from tools.tables.options import TableOptions

# Few enough rows to stay in the processor's cache, and under the garbage collector's threshold.
_CHUNK_ROWS = 256

T = TypeVar("T")
Chunk = tuple[Sequence[int], Mapping[int, Row]]
"""The numbers of some rows, and their cells by the position of the column."""


class Table(NamedTuple):
    header: Header
    options: TableOptions
    positions: dict[str, int]
    """The column of each role that has one."""
    row_numbers: NDArray[np.int32]
    columns: dict[str, Column]
    times: dict[str, Times]
    """The columns of times that needed no more than a `TimeCoder`. They are not among `columns`."""

    def cells(self, role: str) -> list[str]:
        """One for each row. They are all empty if the role has no column."""
        return self.columns[role].cells() if role in self.columns else [""] * len(self.row_numbers)

    def only(self, rows: NDArray[np.bool_]) -> "Table":
        if rows.all():
            return self
        if not rows.any():
            raise self.header.error("there are no rows under the header.", self.header.row)
        return self._replace(
            row_numbers=self.row_numbers[rows],
            columns={role: column.only(rows) for role, column in self.columns.items()},
            times={role: times[rows] for role, times in self.times.items()},
        )

    def unused(self) -> list[int]:
        return sorted(set(range(len(self.header.headings))) - set(self.positions.values()))

    def note(self, message: str) -> None:
        self.options.note(Message(message).after(f"{self.header.grid.source}: "))

    def row_of(self, role: str, text: str) -> int:
        """The first row that has this text."""
        column = self.columns[role]
        return int(self.row_numbers[np.argmax(column.codes == column.texts.index(text))])

    def with_origin(self, role: str, text: str) -> Message:
        """The text, and then which column the role has, and how to change that."""
        message, column = Message(text), self.header.column_name(self.positions[role])
        remedies = [*message.remedies, Remedy(Step.CHOOSE_COLUMN, "choose another column", role)]
        if role not in ("item", "visitor", "user", "rating"):
            remedies.append(Remedy(Step.CHOOSE_NO_COLUMN, "use none", role))
        return Message(f"{message.found} The {role_words(role)} is read from {column}.", *remedies)

    def error(self, role: str, text: str, cause: str, row: int | None = None) -> TableError:
        """An error about a cell. The cause goes on from "the item '007'" or, if it is empty, "the item"."""
        subject = f"the {role_words(role)} {quoted(text)} " if text else f"the {role_words(role)} "
        message = self.with_origin(role, Message(cause).after(subject))
        return self.header.error(message, row or self.row_of(role, text), role)

    def convert(self, role: str, converter: Callable[[str], T]) -> list[T]:
        """Each distinct text converted. The converter raises ValueError with a cause, as for `error`."""
        values: list[T] = []
        texts = self.columns[role].texts
        try:
            values.extend(map(converter, texts))
        except ValueError as cause:
            raise self.error(role, texts[len(values)], str(cause)) from None
        return values

    def filled(self, role: str) -> Column:
        """A column that may have no empty cell."""
        if "" in self.columns[role].texts:
            raise self.error(role, "", "is empty. Fill it in, or delete the row.")
        return self.columns[role]

    def ids(self, role: str) -> Column:
        self.convert(role, check_id)
        return self.filled(role)


def is_usable(text: str, values: Container[str] | None = None) -> bool:
    """Whether a cell is among these values or, without any, is neither empty nor a word for "unknown"."""
    return text in values if values is not None else bool(text) and text not in NO_VALUE


def read_table(path: Path, roles: Sequence[Role], limits: Limits, options: TableOptions) -> Table:
    header = find_header(open_grids(path, limits, options), roles, options)
    check_header(header, roles, options)
    return read_columns(header, chunks(header), roles, limits, options)


def read_columns(
    header: Header, data: Iterable[Chunk], roles: Sequence[Role], limits: Limits, options: TableOptions
) -> Table:
    """Read every column that could play a role, and keep those that do."""
    timed = {role.name for role in roles if role.is_time}
    coders: dict[int, Coder] = {at: TimeCoder() for role in timed for at in header.candidates.get(role, ())}
    coders |= {at: Coder() for role, ranks in header.candidates.items() if role not in timed for at in ranks}
    row_numbers = array("i")
    for numbers, cells in data:
        row_numbers.extend(numbers)
        if len(row_numbers) > limits.rows:
            raise header.error(f"the limit is {limits.rows:,} rows.", row_numbers[limits.rows])
        for at, coder in coders.items():
            coder.add(cells[at])
    if not row_numbers:
        raise header.error("there are no rows under the header.", header.row)
    times = {at: values for at, coder in coders.items() if (values := coder.times()) is not None}
    columns = {at: coder.column() for at, coder in coders.items() if at not in times}
    for role in roles:
        if role.names and (candidates := header.candidates.get(role.name)):
            for at, column in as_ids(role, {at: columns[at] for at in candidates}).items():
                columns[at] = column
                options.note(
                    f"{header.grid.source}: items are found by their names, in {header.column_name(at)}."
                )

    def usable_rows(role: Role, at: int) -> int:
        if at in times:
            return len(row_numbers)
        usable = columns[at].where(lambda text: is_usable(text, role.values))
        for other in header.candidates.get(role.excused_by, ()):
            usable |= columns[other].where(bool)
        beside = [columns[other].where(bool) for other in header.candidates.get(role.full_beside, ())]
        return int((usable & np.any(beside, axis=0) if np.any(beside) else usable).sum())

    positions = choose_columns(header, roles, usable_rows, options.note)
    table = Table(
        header,
        options,
        positions,
        np.asarray(row_numbers),
        {role: columns[at] for role, at in positions.items() if at in columns},
        {role: times[at] for role, at in positions.items() if at in times},
    )
    if table.times or len(set(positions.values())) == len(coders):
        return table
    return table.only(np.any([column.where(bool) for column in table.columns.values()], axis=0))


def numbered_rows(header: Header) -> Iterator[tuple[range, list[Row]]]:
    """The rows under the header, a few at a time."""
    rows, first = header.grid.rows_after(header.row), header.row + 1
    while True:
        chunk: list[Row] = []
        try:
            for row in islice(rows, _CHUNK_ROWS):
                if len(row) > MAX_COLUMNS:
                    cause = f"the row has {len(row):,} cells, and the limit is {MAX_COLUMNS:,}."
                    raise header.error(cause, first + len(chunk))
                chunk.append(row)
        except csv.Error as error:
            cause = f'a quotation mark is out of place ({error}). Inside a quoted cell, write it twice: "".'
            # The csv module has one class for all its errors. Only this one quotes the limit.
            if str(csv.field_size_limit()) in str(error):
                cause = (
                    f"a cell is over the limit of {MAX_LINE:,} characters. Shorten it, or close its quotes."
                )
            raise header.error(cause, first + len(chunk)) from None
        if not chunk:
            return
        yield range(first, first + len(chunk)), chunk
        first += len(chunk)


def chunks(header: Header, more: Iterable[int] = ()) -> Iterator[Chunk]:
    """The cells of the columns that could play a role, and of some more."""
    wanted = sorted({at for ranks in header.candidates.values() for at in ranks}.union(more))
    for numbers, rows in numbered_rows(header):
        cells = list(zip(*rows, strict=True)) if set(map(len, rows)) == {len(header.headings)} else []
        # One column without a gap shows that no row is empty or is the header once more.
        if cells and any(
            all(map(str.strip, cells[at])) and header.headings[at] not in cells[at] for at in wanted
        ):
            yield numbers, {at: cells[at] for at in wanted}
        elif kept := dict(_tidied(header, wanted, numbers, rows)):
            yield list(kept), dict(zip(wanted, zip(*kept.values(), strict=True), strict=True))


def _tidied(header: Header, wanted: list[int], numbers: range, rows: list[Row]) -> Iterator[tuple[int, Row]]:
    """The slow way, for a chunk with empty, short or long rows, or with the header once more."""
    width = len(header.headings)
    headings = [header.headings[at].strip() for at in wanted]
    for number, row in zip(numbers, rows, strict=True):
        if "".join(row[width:]).strip():
            cause = (
                f"the row has {len(row)} cells and the header has {width}, so its columns may have shifted. "
                f"Put quotation marks around a cell that has {header.grid.separator!r} in it."
            )
            raise header.error(Message(cause, *[VISIT_PER_ROW] * ("visitor" in header.candidates)), number)
        cells = [row[at].strip().removeprefix("\ufeff") if at < len(row) else "" for at in wanted]
        is_remark = width > 1 and len(row) == 1 and row[0].startswith(("# ", "```"))
        if any(cells) and cells != headings and not is_remark:
            yield number, cells
