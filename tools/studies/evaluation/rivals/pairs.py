"""Counts for pairs of items: a matrix for a small catalogue, and only the log's pairs for a large one."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from emulator.measures import Ints
from tools.studies.evaluation.trial import Trial

Scores = NDArray[np.float32]
_MOST_ITEMS_FOR_A_MATRIX = 4_500


class PairCounts(ABC):
    counts: Scores
    """By channel and cell, starting at zero."""

    @abstractmethod
    def cells(self, items: Ints, others: Ints) -> Ints:
        """Where in `counts` some pairs are."""

    def candidates(self, items: Ints) -> Ints | None:
        """The items that share a cell with any of these, with repeats. None if that may well be all."""
        return None

    def rows(self, items: Ints, columns: Ints, column_of: Ints, spare_channels: int = 0) -> Scores:
        """By item, channel and column, with no count of an item with itself.

        `columns` must hold the items and all their candidates, and `column_of` gives their places in it.
        """
        rows = np.zeros((len(items), len(self.counts) + spare_channels, len(columns)), np.float32)
        self._fill(rows, items, columns, column_of)
        rows[np.arange(len(items)), :, column_of[items]] = 0
        return rows

    @abstractmethod
    def _fill(self, rows: Scores, items: Ints, columns: Ints, column_of: Ints) -> None: ...


def for_shared_visits(trial: Trial, channels: int) -> PairCounts:
    """With a cell for every two items that share a visit."""
    if trial.items <= _MOST_ITEMS_FOR_A_MATRIX:
        return DensePairs(trial.items, channels)
    return SparsePairs(trial.pairs(), channels)


class DensePairs(PairCounts):
    def __init__(self, items: int, channels: int) -> None:
        self._matrices = np.zeros((channels, items, items), np.float32)
        self.counts = self._matrices.reshape(channels, -1)

    def cells(self, items: Ints, others: Ints) -> Ints:
        return items * self._matrices.shape[1] + others

    def _fill(self, rows: Scores, items: Ints, columns: Ints, column_of: Ints) -> None:
        for channel, matrix in enumerate(self._matrices):
            rows[:, channel] = matrix.take(items, 0).take(columns, 1, mode="wrap")


class SparsePairs(PairCounts):
    def __init__(self, cells: sparse.sparray, channels: int) -> None:
        cells = cells.tocsr()
        cells.sum_duplicates()
        self._sizes: Ints = np.diff(cells.indptr)
        self.counts = np.zeros((channels, cells.nnz), np.float32)
        self._keys = np.arange(len(self._sizes), dtype=np.uint32).repeat(self._sizes) << 16
        self._keys |= cells.indices.astype(np.uint32)
        self._others = np.split(cells.indices, cells.indptr[1:-1])
        self._rows = np.split(self.counts, cells.indptr[1:-1], axis=1)

    def cells(self, items: Ints, others: Ints) -> Ints:
        return self._keys.searchsorted((items << 16 | others).astype(np.uint32))

    def candidates(self, items: Ints) -> Ints | None:
        if self._sizes[items].sum() > 2 * len(self._sizes):
            return None
        return np.concatenate([self._others[item] for item in items.tolist()])

    def _fill(self, rows: Scores, items: Ints, columns: Ints, column_of: Ints) -> None:
        for row, item in zip(rows, items.tolist(), strict=True):
            places = column_of.take(self._others[item])
            for channel, counts in enumerate(self._rows[item]):
                row[channel][places] = counts
