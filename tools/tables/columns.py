"""Builds columns from cells, a chunk of rows at a time.

A column is kept as its distinct texts and a code for each row. Logs repeat themselves so much that this
saves most of the memory, and every later check runs once for a text instead of once for a row.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tools.tables.cells import clean

Times = NDArray[np.float64]


class Column(NamedTuple):
    texts: list[str]
    """Distinct, in order of first appearance."""
    codes: NDArray[np.int32]

    def cells(self) -> list[str]:
        return [self.texts[code] for code in self.codes.tolist()]

    def where(self, test: Callable[[str], object]) -> NDArray[np.bool_]:
        """Which rows have a text that passes the test."""
        return np.array([bool(test(text)) for text in self.texts], bool)[self.codes]

    def only(self, rows: NDArray[np.bool_]) -> "Column":
        """The column without the other rows, and without the texts that only they had."""
        used, firsts, codes = np.unique(self.codes[rows], return_index=True, return_inverse=True)
        order = np.argsort(firsts)
        texts = [self.texts[code] for code in used[order].tolist()]
        return Column(texts, np.argsort(order).astype(np.int32)[codes])

    def mapped(self, change: Callable[[str], str]) -> "Column":
        changed = list(map(change, self.texts))
        if changed == self.texts:
            return self
        code_of: dict[str, int] = {}
        recoded = np.array([code_of.setdefault(text, len(code_of)) for text in changed], np.int32)
        return Column(list(code_of), recoded[self.codes])


class Coder:
    def __init__(self) -> None:
        self._code_of: defaultdict[str, int] = defaultdict(count().__next__)
        self._codes = array("i")

    def add(self, cells: Sequence[str]) -> None:
        self._codes.fromlist(list(map(self._code_of.__getitem__, cells)))

    def times(self) -> Times | None:
        """The cells as numbers, if that is how they were kept. Otherwise they are left to `column`."""
        return None

    def column(self) -> Column:
        return Column(list(self._code_of), np.asarray(self._codes)).mapped(clean)


class TimeCoder(Coder):
    """Times seldom repeat, so the two forms that machines write go straight to numbers.

    Those are whole numbers and ISO 8601. At the first cell of another form it becomes a plain Coder.
    """

    def __init__(self) -> None:
        super().__init__()
        self._convert: Callable[[str], float] | None = None
        self._numbers: array[float] | None = array("d")
        self._chunks: list[str] = []

    def add(self, cells: Sequence[str]) -> None:
        if self._numbers is not None:
            try:
                self._convert = self._convert or _converter_like(cells[0])
                self._numbers.fromlist(list(map(self._convert, cells)))
                self._chunks.append("\0".join(cells))
                return
            except (ValueError, TypeError, OverflowError):
                self._numbers = None
                for chunk in self._chunks:
                    super().add(chunk.split("\0"))
        super().add(cells)

    def times(self) -> Times | None:
        return None if self._numbers is None else np.asarray(self._numbers)


def _converter_like(first: str) -> Callable[[str], float]:
    if first[4:5] != "-":
        return int
    parse = datetime.fromisoformat
    # Subtracting raises TypeError if only some of the times have a zone.
    epoch = datetime(1970, 1, 1, tzinfo=UTC if parse(first).tzinfo else None)
    return lambda cell: (parse(cell) - epoch).total_seconds()
