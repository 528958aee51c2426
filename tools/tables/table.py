"""The one table reader: a file and the roles wanted go in, and coded columns come out."""

import csv
from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tools.tables.cells import NO_VALUE, check_id
from tools.tables.columns import Coder, Column, TimeCoder, Times
from tools.tables.errors import TableError, quoted
from tools.tables.grids import Limits, Row, text_grids
from tools.tables.headers import Header, Role, find_header
from tools.tables.options import TableOptions

# Few enough rows to stay in the processor's cache, and under the garbage collector's threshold.
_CHUNK_ROWS = 256
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

T = TypeVar("T")


class Table(NamedTuple):
    header: Header
    options: TableOptions
    row_numbers: NDArray[np.int32]
    columns: dict[str, Column]
    times: dict[str, Times]
    """The columns of times that needed no more than a `TimeCoder`. They are not among `columns`."""

    def row_of(self, role: str, text: str) -> int:
        """The first row that has this text."""
        column = self.columns[role]
        return int(self.row_numbers[np.argmax(column.codes == column.texts.index(text))])

    def error(self, role: str, text: str, cause: str) -> TableError:
        """An error about a cell. The cause goes on from "the item '007'"."""
        return self.header.error(f"the {role} {quoted(text)} {cause}", self.row_of(role, text))

    def convert(self, role: str, converter: Callable[[str], T]) -> list[T]:
        """Each distinct text converted. The converter raises ValueError with a cause, as for `error`."""
        values: list[T] = []
        texts = self.columns[role].texts
        try:
            values.extend(map(converter, texts))
        except ValueError as cause:
            raise self.error(role, texts[len(values)], str(cause)) from None
        return values

    def filled(self, role: str, advice: str = "") -> Column:
        """A column that may have no empty cell."""
        if "" in self.columns[role].texts:
            cause = f"the {role} is empty. Fill it in, or delete the row{advice}."
            raise self.header.error(cause, self.row_of(role, ""))
        return self.columns[role]

    def ids(self, role: str) -> Column:
        column = self.filled(role)
        self.convert(role, check_id)
        return column

    def people(self, role: str) -> Column:
        """Ids, of which none may be a database's word for "unknown": that would make one person of many."""
        column = self.ids(role)
        for text in NO_VALUE.intersection(column.texts):
            raise self.error(role, text, "stands for a missing value. Fill it in, or delete those rows.")
        return column


def read_table(
    path: str | PathLike[str], roles: Sequence[Role], limits: Limits, options: TableOptions | None
) -> Table:
    path, options = Path(path), options or TableOptions()
    limits.check_file(path)
    with path.open("rb") as file:
        is_workbook = file.read(4) in _WORKBOOK_MAGIC
    if is_workbook:
        from tools.tables.workbooks import sheet_grids

        grids = sheet_grids(path, limits, options)
    else:
        grids = text_grids(path, limits, options)
    return read_columns(find_header(grids, roles, options), roles, limits, options)


def read_columns(header: Header, roles: Sequence[Role], limits: Limits, options: TableOptions) -> Table:
    coders = {
        role.name: TimeCoder() if role.is_time else Coder() for role in roles if role.name in header.positions
    }
    row_numbers = array("i")
    for numbers, cells in _chunks(header):
        row_numbers.extend(numbers)
        if len(row_numbers) > limits.rows:
            raise header.error(f"the limit is {limits.rows:,} rows.", row_numbers[limits.rows])
        for role, coder in coders.items():
            coder.add(cells[header.positions[role]])
    if not row_numbers:
        raise header.error("there are no rows under the header.", header.row)
    times = {
        role: values
        for role, coder in coders.items()
        if isinstance(coder, TimeCoder) and (values := coder.times()) is not None
    }
    columns = {role: coder.column() for role, coder in coders.items() if role not in times}
    return Table(header, options, np.asarray(row_numbers), columns, times)


def _chunks(header: Header) -> Iterator[tuple[Sequence[int], list[Row]]]:
    """The data, as the numbers of some rows and their cells by column."""
    rows, width = header.grid.rows_after(header.row), len(header.headings)
    key = next(iter(header.positions.values()))
    first = header.row + 1
    while True:
        chunk: list[Row] = []
        try:
            chunk.extend(islice(rows, _CHUNK_ROWS))
        except csv.Error as error:
            cause = f'a quotation mark is out of place ({error}). Inside a quoted cell, write it twice: "".'
            raise header.error(cause, first + len(chunk)) from None
        if not chunk:
            return
        numbers = range(first, first + len(chunk))
        first += len(chunk)
        cells: list[Row] = list(zip(*chunk, strict=True)) if set(map(len, chunk)) == {width} else []
        if cells and all(map(str.strip, cells[key])) and header.headings[key] not in cells[key]:
            yield numbers, cells
        elif kept := dict(_tidied(header, numbers, chunk)):
            yield list(kept), list(zip(*kept.values(), strict=True))


def _tidied(header: Header, numbers: range, chunk: list[Row]) -> Iterator[tuple[int, Row]]:
    """The slow way, for a chunk with empty, short or long rows, or with the header once more."""
    width = len(header.headings)
    headings = [header.headings[at].strip() for at in header.positions.values()]
    for number, row in zip(numbers, chunk, strict=True):
        if any(cell.strip() for cell in row[width:]):
            raise header.error(
                f"the row has {len(row)} cells and the header has {width}, so its columns may have shifted. "
                f"Put quotation marks around a cell that has {header.grid.separator!r} in it.",
                number,
            )
        cells = [*row[:width], *[""] * (width - len(row))]
        wanted = [cells[at].strip().removeprefix("\ufeff") for at in header.positions.values()]
        is_remark = width > 1 and len(row) == 1 and row[0].startswith(("# ", "```"))
        if any(wanted) and wanted != headings and not is_remark:
            yield number, cells
