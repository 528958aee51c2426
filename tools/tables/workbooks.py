"""The sheets of a workbook (xlsx, xls, xlsb, ods) as grids of text."""

import datetime
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from tagformat.messages import Message, Step
from tools.tables.errors import TableError, listed
from tools.tables.grids import EXPORT_ADVICE, HEAD_ROWS, Grid, Limits, Row
from tools.tables.options import TableOptions
from tools.tables.sheet_xml import ODS_CONTENT, SheetFacts, cell_name, ods_facts, xlsx_facts

_EXACT_DIGITS = 15
# A sheet may span this many cells, and so many more for each one that has a value.
_FREE_CELLS, _CELLS_A_VALUE = 1_000_000, 20
_OTHER_ARCHIVES = {
    "word/document.xml": "a Word document",
    "Index/Document.iwa": "an Apple Numbers or Pages file",
}
_DAMAGE = (
    CalamineError,
    ParseError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    OSError,
    RuntimeError,
    UnicodeError,
)


def sheet_grids(path: Path, limits: Limits, options: TableOptions) -> list[Grid]:
    try:
        with ExitStack() as stack:
            archive = stack.enter_context(zipfile.ZipFile(path)) if zipfile.is_zipfile(path) else None
            is_ods = archive is not None and ODS_CONTENT in archive.namelist()
            if archive:
                _check_archive(path, archive, limits)
            if archive and is_ods:  # calamine loads all of its sheets on opening it.
                _check_reach(path, ods_facts(archive))
            book = stack.enter_context(CalamineWorkbook.from_filelike(stack.enter_context(path.open("rb"))))
            names = _names(path, book, options)
            facts = xlsx_facts(archive, names) if archive else {}
            for found in facts.values():
                _check_reach(path, found)
            merges = not is_ods  # calamine has none for ods.
            sheets = [book.get_sheet_by_name(name, load_merged_cells=merges) for name in names]
    except _DAMAGE as error:
        cause = f"this cannot be opened as a workbook ({error}). Save it as xlsx or CSV, without a password."
        raise TableError(path.name, cause) from None
    if not sheets:
        raise TableError(path.name, Message("all of its sheets are hidden. Unhide one.", Step.CHOOSE_SHEET))
    return [_Sheet(path, sheet, merges, facts.get(sheet.name, SheetFacts())).grid() for sheet in sheets]


def _check_archive(path: Path, archive: zipfile.ZipFile, limits: Limits) -> None:
    names = archive.namelist()
    if ODS_CONTENT not in names and not any(name.startswith("xl/") for name in names):
        kind = next((kind for part, kind in _OTHER_ARCHIVES.items() if part in names), "a zip archive")
        raise TableError(path.name, f"this is {kind}, which tagtrail does not read. {EXPORT_ADVICE}")
    parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".bin", ".rels"))]
    limits.check_size(path, sum(part.file_size for part in parts), "unpacked, the workbook")


def _check_reach(path: Path, facts: SheetFacts) -> None:
    if facts.lowest[0] * facts.rightmost[0] > _FREE_CELLS + _CELLS_A_VALUE * facts.cells:
        corners = dict.fromkeys((cell_name(*facts.lowest), cell_name(*reversed(facts.rightmost))))
        raise TableError(
            path.name,
            f"a sheet is nearly empty, but reaches as far as cell {' and cell '.join(corners)}. "
            "Delete what is not part of the table, or save it as CSV.",
        )


def _names(path: Path, book: CalamineWorkbook, options: TableOptions) -> list[str]:
    if not options.sheets:
        return [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    wanted = {name.casefold() for name in options.sheets}
    if names := [name for name in book.sheet_names if name.casefold() in wanted]:
        return names
    raise TableError(
        path.name,
        Message(
            f"none of its sheets has the name that was chosen. It has {listed(book.sheet_names, 20)}.",
            Step.CHOOSE_SHEET,
        ),
    )


class _Sheet:
    """Gives the cells as a person sees them, where that differs from the value stored."""

    def __init__(self, path: Path, sheet: CalamineSheet, merges: bool, facts: SheetFacts) -> None:
        self._path, self._sheet, self._padded = path, sheet, facts.padded
        self._left = sheet.start[1] if sheet.start else 0
        # A cell merged down several rows, such as a room beside its items, holds for each of them.
        self._as_above: defaultdict[int, list[int]] = defaultdict(list)
        for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
            for row in range(top + 1, min(bottom, sheet.total_height) + 1):
                self._as_above[row].append(left)

    def grid(self) -> Grid:
        head: list[Row] = list(islice(self._stored_rows(), HEAD_ROWS))
        return Grid(self._path.name, head, self._rows_after, None, self._sheet.name)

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
        for index, cells in islice(enumerate(self._stored_rows()), skip, None):
            for column, digits in self._padded.get(index, ()):
                if column < len(cells) and cells[column].isdecimal():
                    cells[column] = cells[column].zfill(digits)
            yield cells


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        # A spreadsheet has lost the last digits of a longer number, and an id must not pass as exact.
        return str(int(value)) if abs(value) < 10**_EXACT_DIGITS else f"{value:.16E}"
    if isinstance(value, datetime.timedelta):
        return _text(value.total_seconds())
    return value.value if isinstance(value, CellError) else str(value)
