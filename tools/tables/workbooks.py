"""The sheets of a workbook (xlsx, xls, xlsb, ods) as grids of text."""

import datetime
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from tools.tables.errors import TableError, listed
from tools.tables.grids import HEAD_ROWS, Grid, Row
from tools.tables.options import TableOptions


def sheet_grids(path: Path, options: TableOptions) -> list[Grid]:
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = [
                book.get_sheet_by_name(name, load_merged_cells=False) for name in _names(path, book, options)
            ]
    except CalamineError as error:
        raise TableError(str(path), f"this workbook cannot be opened ({error}). Save it as CSV.") from None
    return [
        Grid(
            f"{path}, sheet {sheet.name!r}",
            list(islice(_rows(sheet, 0), HEAD_ROWS)),
            partial(_rows, sheet),
            None,
        )
        for sheet in sheets
    ]


def _names(path: Path, book: CalamineWorkbook, options: TableOptions) -> list[str]:
    if not options.sheets:
        return [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    wanted = {name.casefold() for name in options.sheets}
    if names := [name for name in book.sheet_names if name.casefold() in wanted]:
        return names
    raise TableError(
        str(path), f"--sheet names none of its sheets, which are {listed(book.sheet_names, 20)}."
    )


def _rows(sheet: CalamineSheet, skip: int) -> Iterator[Row]:
    for row in islice(sheet.iter_rows(), skip, None):
        yield list(map(_text, row))


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime.timedelta):
        return _text(cell.total_seconds())
    return str(cell)
