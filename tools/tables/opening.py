"""Opens a table's file as grids: the ways in which it might be rows of text cells.

A text file has a grid for each separator, and a workbook has one for each sheet. The header decides
between them (see `headers`).
"""

from pathlib import Path

from tools.tables.errors import TableError
from tools.tables.file_kinds import kind_of_file
from tools.tables.grids import EXPORT_ADVICE, Grid, Limits, read_text, text_grid
from tools.tables.options import TableOptions
from tools.tables.workbooks import sheet_grids

_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SEPARATORS = (",", ";", "\t", "|", "::")


def open_grids(path: Path, limits: Limits, options: TableOptions) -> list[Grid]:
    limits.check_file(path)
    with path.open("rb") as file:
        start = file.read(1024)
    if start.startswith(_WORKBOOK_MAGIC):
        return sheet_grids(path, limits, options)
    if kind := kind_of_file(start):
        raise TableError(path.name, f"this is {kind}, which tagtrail does not read. {EXPORT_ADVICE}")
    # As UTF-8, because a stream over a str takes four bytes a character.
    text = read_text(path, limits, options).encode()
    return [text_grid(path.name, text, separator) for separator in _SEPARATORS]
