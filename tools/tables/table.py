"""The one table reader: a file and the roles wanted go in, and coded columns come out.

A column is kept as its distinct texts and a code for each row. Logs repeat themselves so much that this
saves most of the memory, and every later check runs once for a text instead of once for a row.
"""

import csv
import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from os import PathLike
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tools.tables.errors import TableError, quoted
from tools.tables.grids import Row, text_grids
from tools.tables.headers import Header, Role, find_header
from tools.tables.options import TableOptions
from tools.tables.writing import FORMULA_STARTS

MAX_ID_CHARACTERS = 200

# Few enough rows to stay in the processor's cache, and under the garbage collector's threshold.
_CHUNK_ROWS = 256
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ROUNDED_ID = re.compile(r"\d([.,]\d+)?E\+\d\d")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|#{3,})")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")

T = TypeVar("T")


class Limits(NamedTuple):
    rows: int
    megabytes: int


class Column(NamedTuple):
    texts: list[str]
    """Distinct, in order of first appearance."""
    codes: NDArray[np.int32]

    def cells(self) -> list[str]:
        return [self.texts[code] for code in self.codes.tolist()]


class Table(NamedTuple):
    header: Header
    options: TableOptions
    row_numbers: NDArray[np.int32]
    columns: dict[str, Column]
    integers: dict[str, NDArray[np.int64]]
    """The columns of roles with `many_numbers` that did turn out to hold whole numbers only."""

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
        self.convert(role, _check_id)
        return column


def read_table(
    path: str | PathLike[str], roles: Sequence[Role], limits: Limits, options: TableOptions | None
) -> Table:
    path, options = Path(path), options or TableOptions()
    check_file(path, limits)
    with path.open("rb") as file:
        is_workbook = file.read(4) in _WORKBOOK_MAGIC
    if is_workbook:
        from tools.tables.workbooks import sheet_grids

        grids = sheet_grids(path, options)
    else:
        grids = text_grids(path, options)
    return read_columns(find_header(grids, roles, options), roles, limits, options)


def check_file(path: Path, limits: Limits) -> None:
    if not path.is_file():
        raise TableError(str(path), "this is not a file." if path.exists() else "there is no such file.")
    if (megabytes := path.stat().st_size / 1e6) > limits.megabytes:
        raise TableError(
            str(path), f"the file has {megabytes:,.1f} MB, and the limit is {limits.megabytes:,} MB."
        )


def read_columns(header: Header, roles: Sequence[Role], limits: Limits, options: TableOptions) -> Table:
    coders = {role.name: Coder(role.many_numbers) for role in roles if role.name in header.positions}
    row_numbers = array("i")
    for numbers, cells in _chunks(header):
        row_numbers.extend(numbers)
        if len(row_numbers) > limits.rows:
            raise header.error(f"the limit is {limits.rows:,} rows.", row_numbers[limits.rows])
        for role, coder in coders.items():
            coder.add(cells[header.positions[role]])
    if not row_numbers:
        raise header.error("there are no rows under the header.", header.row)
    return Table(
        header,
        options,
        np.asarray(row_numbers),
        {role: coder.column() for role, coder in coders.items() if coder.integers is None},
        {role: np.asarray(coder.integers) for role, coder in coders.items() if coder.integers is not None},
    )


class Coder:
    """Builds a column from its cells, a chunk at a time."""

    def __init__(self, many_numbers: bool = False) -> None:
        self.integers = array("q") if many_numbers else None
        self._code_of: defaultdict[str, int] = defaultdict(count().__next__)
        self._codes = array("i")

    def add(self, cells: Sequence[str]) -> None:
        if self.integers is not None:
            try:
                self.integers.fromlist(list(map(int, cells)))
                return
            except (ValueError, OverflowError):
                cells, self.integers = [*map(str, self.integers), *cells], None
        self._codes.fromlist(list(map(self._code_of.__getitem__, cells)))

    def column(self) -> Column:
        texts, codes = list(self._code_of), np.asarray(self._codes)
        cleaned = list(map(_clean, texts))
        if cleaned == texts:
            return Column(texts, codes)
        code_of: dict[str, int] = {}
        recoded = np.array([code_of.setdefault(text, len(code_of)) for text in cleaned], np.int32)
        return Column(list(code_of), recoded[codes])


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
        if any(wanted) and wanted != headings:
            yield number, cells


def _clean(cell: str) -> str:
    """A cell without padding, and without the wrappings that make a spreadsheet keep it as text."""
    text = cell.strip()
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.strip("\ufeff\u200b\u200e\u200f").strip())
    if text.startswith('="') and text.endswith('"') and text.count('"') == 2:
        return text[2:-1].strip()
    if text.startswith("'") and (text[1:].isdigit() or text[1:].lstrip().startswith(FORMULA_STARTS)):
        return text[1:].lstrip()
    return text


def _check_id(text: str) -> None:
    if len(text) > MAX_ID_CHARACTERS:
        raise ValueError(f"has {len(text):,} characters, and the limit for an id is {MAX_ID_CHARACTERS}.")
    if text.isalnum():
        return
    if _CONTROL.search(text):
        raise ValueError("has a line break or another control character in it. Is a quotation mark astray?")
    if _ROUNDED_ID.fullmatch(text):
        raise ValueError(
            "is a long id that a spreadsheet has rounded. Format the column as text and refill it."
        )
    if _SPREADSHEET_ERROR.fullmatch(text):
        raise ValueError("is a spreadsheet's error, not an id. Mend the cell, or delete the row.")
