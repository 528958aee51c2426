"""Turns a file into grids: the ways in which it might be rows of text cells.

A text file has a grid for each separator, and a workbook has one for each sheet. The header decides
between them (see `headers`). Rows are numbered as a spreadsheet shows them.
"""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from charset_normalizer import from_bytes

from tools.tables.errors import TableError
from tools.tables.options import TableOptions

HEAD_ROWS = 50
"""The header is looked for in this many rows."""

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_SEPARATORS = (",", ";", "\t", "|", "::")
_UNIT_SEPARATOR = "\x1f"

Row = Sequence[str]


class Grid(NamedTuple):
    source: str
    """The file and the sheet, as messages name them."""
    head: list[Row]
    rows_after: Callable[[int], Iterator[Row]]
    """All but the first so many rows. They may raise csv.Error."""
    separator: str | None
    """None for a sheet."""


def read_utf8(path: Path, options: TableOptions) -> bytes:
    """A text file in UTF-8, which takes less memory than a str in a stream does."""
    encodings = [options.encoding] if options.encoding else _ENCODINGS
    match = from_bytes(
        path.read_bytes(), cp_isolation=encodings, threshold=1, preemptive_behaviour=False
    ).best()
    if match is None:
        tried = options.encoding or "UTF-8, UTF-16 or Windows-1252"
        raise TableError(
            str(path),
            f"this is neither a workbook nor text in {tried}. "
            "Save it as CSV UTF-8, or name its encoding with --encoding.",
        )
    return str(match).removeprefix("\ufeff").encode()


def text_grids(path: Path, options: TableOptions) -> list[Grid]:
    text = read_utf8(path, options)
    return [text_grid(str(path), text, separator) for separator in _SEPARATORS]


def text_grid(source: str, text: bytes, separator: str, *, quotes: bool = True) -> Grid:
    head: list[Row] = []
    try:
        head.extend(islice(_text_rows(text[: 1 << 20], separator, quotes, 0, strict=False), HEAD_ROWS))
    except (csv.Error, UnicodeDecodeError):
        pass  # The rows before the fault may hold the header. Reading the rest then reports the fault.
    return Grid(source, head, partial(_text_rows, text, separator, quotes), separator)


def _text_rows(text: bytes, separator: str, quotes: bool, skip: int, *, strict: bool = True) -> Iterator[Row]:
    if len(separator) > 1:  # The csv module splits at single characters only.
        text, separator = text.replace(separator.encode(), _UNIT_SEPARATOR.encode()), _UNIT_SEPARATOR
    lines = io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")
    quoting = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    reader = partial(csv.reader, lines, delimiter=separator, quoting=quoting, skipinitialspace=True)
    for _ in islice(reader(), skip):
        pass
    # Strict, because a quote that is never closed would otherwise swallow the rows after it.
    return reader(strict=strict)
