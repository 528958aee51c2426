"""The sheets of a workbook (xlsx, xls, xlsb, ods) as grids of text."""

import datetime
import re
import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from tools.tables.errors import TableError, listed
from tools.tables.grids import HEAD_ROWS, Grid, Limits, Row
from tools.tables.options import TableOptions

_MAX_CELLS = 50_000_000
_EXACT_DIGITS = 15
_STYLES = "xl/styles.xml"
_DIMENSION = re.compile(rb'<dimension ref="(?:[A-Z]+\d+:)?([A-Z]{1,3})(\d{1,9})"')


def sheet_grids(path: Path, limits: Limits, options: TableOptions) -> list[Grid]:
    try:
        merges, pads_numbers = True, False
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                _check_unpacked_size(path, archive, limits)
                merges = "content.xml" not in archive.namelist()  # calamine has none for ods.
                styles = archive.read(_STYLES) if _STYLES in archive.namelist() else b""
                pads_numbers = bool(re.search(rb'formatCode="00+"', styles))
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = _names(path, book, options)
            sheets = [book.get_sheet_by_name(name, load_merged_cells=merges) for name in names]
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
        UnicodeError,
    ) as error:
        raise _unreadable(path, error) from None
    if not sheets:
        raise TableError(str(path), "all of its sheets are hidden. Name one with --sheet NAME.")
    return [_Sheet(path, sheet, merges, pads_numbers).grid() for sheet in sheets]


def _unreadable(path: Path, error: Exception) -> TableError:
    cause = f"this cannot be opened as a workbook ({error}). Save it as xlsx or CSV, without a password."
    return TableError(str(path), cause)


def _check_unpacked_size(path: Path, archive: zipfile.ZipFile, limits: Limits) -> None:
    parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".bin"))]
    limits.check_size(path, sum(part.file_size for part in parts), "unpacked, the workbook")
    for part in parts:
        with archive.open(part) as file:
            corner = _DIMENSION.search(file.read(4096))
        # calamine lays out the whole rectangle up to the last cell, however empty it is.
        if corner and _column_number(corner[1]) * int(corner[2]) > _MAX_CELLS:
            raise TableError(
                str(path),
                f"a sheet reaches as far as cell {(corner[1] + corner[2]).decode()}. "
                "Delete the rows and columns that are not part of the table, or save it as CSV.",
            )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _names(path: Path, book: CalamineWorkbook, options: TableOptions) -> list[str]:
    if not options.sheets:
        return [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    wanted = {name.casefold() for name in options.sheets}
    if names := [name for name in book.sheet_names if name.casefold() in wanted]:
        return names
    raise TableError(
        str(path), f"--sheet names none of its sheets, which are {listed(book.sheet_names, 20)}."
    )


class _Sheet:
    """Gives the cells as a person sees them, where that differs from the value stored."""

    def __init__(self, path: Path, sheet: CalamineSheet, merges: bool, pads_numbers: bool) -> None:
        self._path, self._sheet, self._pads_numbers = path, sheet, pads_numbers
        self._left = sheet.start[1] if sheet.start else 0
        # A cell merged down several rows, such as a room beside its items, holds for each of them.
        self._as_above: defaultdict[int, list[int]] = defaultdict(list)
        for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
            for row in range(top + 1, min(bottom, sheet.total_height) + 1):
                self._as_above[row].append(left)

    def grid(self) -> Grid:
        head: list[Row] = list(islice(self._stored_rows(), HEAD_ROWS))
        return Grid(str(self._path), head, self._rows_after, None, self._sheet.name)

    def _stored_rows(self) -> Iterator[list[str]]:
        above: list[str] = []
        if not self._sheet.start:
            return
        rows: Iterator[Sequence[object]] = self._sheet.iter_rows(preserve_errors=True)
        for index, values in enumerate(rows):
            cells = [""] * self._left + [value if type(value) is str else _text(value) for value in values]
            for column in self._as_above.get(index, ()):
                if column < len(above):
                    cells[column] = above[column]
            yield (above := cells)

    def _rows_after(self, skip: int) -> Iterator[Row]:
        padded = _padded_numbers(self._path, self._sheet.name) if self._pads_numbers else {}
        for index, cells in islice(enumerate(self._stored_rows()), skip, None):
            for column, digits in padded.get(index, ()):
                if column < len(cells) and cells[column].isdecimal():
                    cells[column] = cells[column].zfill(digits)
            yield cells


def _padded_numbers(path: Path, sheet_name: str) -> dict[int, list[tuple[int, int]]]:
    """By row, the columns and widths of the numbers that a format such as 000 shows as 007."""
    import openpyxl  # Far slower than calamine, which does not give number formats.

    padded = defaultdict(list)
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            sheet: Any = openpyxl.load_workbook(file, read_only=True, data_only=True)[sheet_name]
            sheet.reset_dimensions()  # Some programs state too small a size, and openpyxl would stop there.
            for cell in chain.from_iterable(sheet.iter_rows()):
                if cell.value is not None and cell.data_type == "n" and not cell.number_format.strip("0"):
                    padded[cell.row - 1].append((cell.column - 1, len(cell.number_format)))
    except Exception as error:  # openpyxl has no error of its own for a damaged file.
        raise _unreadable(path, error) from None
    return padded


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        # A spreadsheet has lost the last digits of a longer number, and an id must not pass as exact.
        return str(int(value)) if abs(value) < 10**_EXACT_DIGITS else f"{value:.16E}"
    if isinstance(value, datetime.timedelta):
        return _text(value.total_seconds())
    return value.value if isinstance(value, CellError) else str(value)
