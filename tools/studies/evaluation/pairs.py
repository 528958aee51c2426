"""Counts for pairs of items, in memory that follows the pairs which a log has."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from emulator.measures import Ints

Scores = NDArray[np.float32]


class PairCounts:
    """A sparse matrix with a few counts in each cell. Its cells are laid out once and start at zero."""

    def __init__(self, cells: sparse.sparray, channels: int) -> None:
        cells = cells.tocsr()
        cells.sum_duplicates()
        self._others = np.split(cells.indices, cells.indptr[1:-1])
        self._counts = np.split(np.zeros((channels, cells.nnz), np.float32), cells.indptr[1:-1], axis=1)
        self.sizes: Ints = np.diff(cells.indptr)

    def others(self, items: Ints) -> Ints:
        """The items that share a cell with any of these, with repeats."""
        return np.concatenate([self._others[item] for item in items.tolist()])

    def cells(self, item: int, others: Ints | int) -> tuple[Scores, Ints]:
        """An item's counts, by channel and cell, to be changed in place, and where some others' cells are."""
        known = self._others[item]
        return self._counts[item], known.searchsorted(np.asarray(others, known.dtype)).astype(np.intp)

    def rows(self, items: Ints, column_of: Ints, columns: int) -> Scores:
        """Dense rows, by item, channel and column, with no count of an item with itself.

        `column_of` must place the items and all of `others(items)`.
        """
        rows = np.zeros((len(items), len(self._counts[0]), columns), np.float32)
        for row, item in zip(rows, items.tolist(), strict=True):
            places = column_of.take(self._others[item])
            for channel, counts in zip(row, self._counts[item], strict=True):
                channel[places] = counts
        rows[np.arange(len(items)), :, column_of[items]] = 0
        return rows
