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
        self._sizes: Ints = np.diff(cells.indptr)
        self.counts = np.zeros((channels, cells.nnz), np.float32)
        """By channel and cell."""
        self._keys = np.arange(len(self._sizes), dtype=np.uint32).repeat(self._sizes) << 16
        self._keys |= cells.indices.astype(np.uint32)
        self._others = np.split(cells.indices, cells.indptr[1:-1])
        self._rows = np.split(self.counts, cells.indptr[1:-1], axis=1)

    def candidates(self, items: Ints) -> Ints | None:
        """The items that share a cell with any of these, with repeats. None if that may well be all."""
        if self._sizes[items].sum() > 2 * len(self._sizes):
            return None
        return np.concatenate([self._others[item] for item in items.tolist()])

    def cells(self, items: Ints, others: Ints) -> Ints:
        """Where in `counts` some pairs are."""
        return self._keys.searchsorted((items << 16 | others).astype(np.uint32))

    def rows(self, items: Ints, column_of: Ints, columns: int, spare_channels: int = 0) -> Scores:
        """Dense rows, by item, channel and column, with no count of an item with itself.

        `column_of` must place the items and all their candidates.
        """
        rows = np.zeros((len(items), len(self.counts) + spare_channels, columns), np.float32)
        for row, item in zip(rows, items.tolist(), strict=True):
            places = column_of.take(self._others[item])
            for channel, counts in zip(row, self._rows[item], strict=False):
                channel[places] = counts
        rows[np.arange(len(items)), :, column_of[items]] = 0
        return rows
