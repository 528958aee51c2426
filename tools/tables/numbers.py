"""Numbers with a decimal point or a decimal comma, and with or without thousands marked."""

import re

import numpy as np
from numpy.typing import NDArray

from tagformat.messages import Message, Remedy, Step
from tools.tables.options import DecimalMark
from tools.tables.table import Table

_LARGEST = 1e38  # Ratings are kept in 32 bits.
_GAPS = " \u00a0\u202f\u2009'\u2019"


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{thousands}{_GAPS}]\d{{3}})+|\d+|(?=[{decimal}]\d)"
    return re.compile(rf"[-+\u2212]?(?:{whole})(?:[{decimal}]\d*)?(?:[eE][-+]?\d+)?")


_PATTERNS: dict[DecimalMark, re.Pattern[str]] = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}
_TO_PLAIN = {
    "point": str.maketrans("\u2212", "-", _GAPS + ","),
    "comma": str.maketrans("\u2212,", "-.", _GAPS + "."),
}


def is_number(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in _PATTERNS.values())


def read_numbers(table: Table, role: str) -> NDArray[np.float64]:
    """The number in each row. One decimal mark holds for the whole column."""
    column = table.filled(role)
    mark = table.options.decimal or _decimal_mark(table, role)
    return np.array(table.convert(role, lambda text: _number(text, mark)))[column.codes]


def _number(text: str, mark: DecimalMark) -> float:
    if not _PATTERNS[mark].fullmatch(text):
        raise ValueError(
            f"is not a number with a decimal {mark}. Use one mark in the whole column."
            if is_number(text)
            else "is not a number."
        )
    if abs(value := float(text.translate(_TO_PLAIN[mark]))) > _LARGEST:
        raise ValueError("is too large.")
    return value


def _decimal_mark(table: Table, role: str) -> DecimalMark:
    """The mark of the first number that can be read in one way only."""
    marked = [text for text in table.columns[role].texts if "." in text or "," in text]
    for text in marked:
        marks = [mark for mark, pattern in _PATTERNS.items() if pattern.fullmatch(text)]
        if len(marks) == 1:
            return marks[0]
    doubtful = [text for text in marked if is_number(text)]
    # Where commas separate the cells, and in a workbook's numbers, a point is a decimal point.
    if not doubtful or (table.header.grid.separator in (",", None) and "," not in "".join(doubtful)):
        return "point"
    raise table.error(
        role,
        doubtful[0],
        Message("may have decimals or thousands.", Remedy(Step.CHOOSE_DECIMAL, "say which")),
    )
