"""Writes CSV that is safe to open in a spreadsheet."""

import csv
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from reader.storage.files import drafting

FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(path: str | PathLike[str], header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write UTF-8 with the byte order mark that Excel needs. Numbers stay numbers, and None is empty.

    Text that a spreadsheet would take for a formula gets an apostrophe in front, which our reader drops.
    """
    with (
        drafting(Path(path), public=True) as draft,
        draft.open("w", encoding="utf-8-sig", newline="") as file,
    ):
        # All text is quoted, so that a spreadsheet that splits at semicolons cannot start a cell inside it.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(defused, header))
        writer.writerows(map(defused, row) for row in rows)


def defused(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell
