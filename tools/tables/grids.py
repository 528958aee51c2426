"""A grid is a table's rows of text cells, numbered as a spreadsheet shows them. Here are those of text."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from tools.tables.errors import TableError, quoted
from tools.tables.options import TableOptions
from tools.tables.text import decode_text

HEAD_ROWS = 50
"""The header is looked for in this many rows."""

MAX_LINE = 1_000_000
"""The most bytes in a line, and the most characters in a cell."""
EXPORT_ADVICE = "Export the records from its program as CSV or xlsx."

_UNIT_SEPARATOR = "\x1f"
_EMPTY_LINES_ALLOWED = 1 << 20  # A spreadsheet can save every row that it has.

Row = Sequence[str]


class Limits(NamedTuple):
    rows: int
    megabytes: int

    def check_size(self, path: Path, size: int, what: str = "the file") -> None:
        if size > self.megabytes * 1e6:
            raise TableError(
                path.name, f"{what} has {size / 1e6:,.1f} MB, and the limit is {self.megabytes:,} MB."
            )

    def check_file(self, path: Path) -> None:
        if not path.is_file():
            raise TableError(path.name, "this is not a file." if path.exists() else "there is no such file.")
        self.check_size(path, path.stat().st_size)


class Grid(NamedTuple):
    file: str
    head: list[Row]
    rows_after: Callable[[int], Iterator[Row]]
    """All but the first so many rows. They may raise csv.Error."""
    separator: str | None
    sheet: str | None = None

    @property
    def source(self) -> str:
        """As messages name it."""
        return self.file if self.sheet is None else f"{self.file}, sheet {quoted(self.sheet)}"


def read_text(path: Path, limits: Limits, options: TableOptions) -> str:
    limits.check_file(path)
    text = decode_text(path, path.read_bytes(), options).removeprefix("\ufeff")
    if (lines := text.count("\n")) > limits.rows + _EMPTY_LINES_ALLOWED:
        raise TableError(path.name, f"the file has {lines:,} lines, and the limit is {limits.rows:,} rows.")
    return text


def _line_longer_than(limit: int, text: bytes) -> int | None:
    """The number of the first line with more bytes than this."""
    start = 0
    while start + limit < len(text):
        end = max(text.rfind(line_end, start, start + limit + 1) for line_end in (b"\n", b"\r"))
        if end < 0:
            return text.count(b"\n", 0, start) + 1
        start = end + 1
    return None


def text_grid(source: str, text: bytes, separator: str, *, quotes: bool = True) -> Grid:
    if line := _line_longer_than(MAX_LINE, text):
        raise TableError(source, "the line is over the limit of 1 MB. Shorten its longest cell.", line)
    head: list[Row] = []
    # The rows before a fault may hold the header. Reading the rest then reports the fault.
    with suppress(csv.Error, UnicodeDecodeError):
        head.extend(islice(_text_rows(text[: 1 << 20], separator, quotes, 0, strict=False), HEAD_ROWS))
    return Grid(source, head, partial(_text_rows, text, separator, quotes), separator)


def _text_rows(text: bytes, separator: str, quotes: bool, skip: int, *, strict: bool = True) -> Iterator[Row]:
    if len(separator) > 1:  # The csv module splits at single characters only.
        text, separator = text.replace(separator.encode(), _UNIT_SEPARATOR.encode()), _UNIT_SEPARATOR
    csv.field_size_limit(max(MAX_LINE, csv.field_size_limit()))
    lines = io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    reader = partial(csv.reader, lines, delimiter=separator, quoting=quoting, skipinitialspace=True)
    for _ in islice(reader(), skip):
        pass
    # Strict, because a quote that is never closed would otherwise swallow the rows after it.
    return reader(strict=strict)
