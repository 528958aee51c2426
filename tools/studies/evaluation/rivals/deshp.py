"""Deshpande and Karypis's conditional probability, the first paper's central rival."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from emulator.measures import Ints
from tools.studies.evaluation.rivals.base import RowSums
from tools.studies.evaluation.rivals.pairs import Scores, for_shared_visits
from tools.studies.evaluation.trial import Trial

_TINY = 1e-30
_GROUPS = 128


class DeshpSetting(NamedTuple):
    by_length: bool
    """Whether a visit counts 1 over the root of its length."""
    alpha: float
    entries: int | None


class Deshp(RowSums):
    SETTINGS = tuple(
        DeshpSetting(by_length, alpha, entries)
        for entries, by_length, alpha in product((None, 20), (False, True), (0.0, 0.25, 0.5))
    )
    MAY_TUNE_ON_SAMPLE = True

    def __init__(self, trial: Trial, settings: Sequence[DeshpSetting] | None = None) -> None:
        super().__init__(trial, settings)
        self._by_length = sorted({setting.by_length for setting in self.settings})
        self._channels = [self._by_length.index(setting.by_length) for setting in self.settings]
        self.counts = for_shared_visits(trial, len(self._by_length))
        self._alphas = np.array([[setting.alpha] for setting in self.settings])
        self._damping = np.ones((len(self.settings), trial.items), np.float32)
        """1 / F^alpha."""

    def learn(self, visit: Ints) -> None:
        super().learn(visit)
        self._damping[:, visit] = self.visitors[visit] ** -self._alphas
        items = np.sort(visit)
        cells = self.counts.cells(items[:, None], items)
        for counts, by_length in zip(self.counts.counts, self._by_length, strict=True):
            counts[cells] += max(1, len(visit)) ** -0.5 if by_length else 1

    def rows(self, counts: Scores, columns: Ints) -> Scores:
        rows = counts if len(self.settings) == 1 else counts.take(self._channels, 1)
        rows *= self._damping.take(columns, 1)
        # The settings that cut a row short come last.
        if entries := self.settings[-1].entries:
            cut = rows[:, [setting.entries for setting in self.settings].index(entries) :]
            row, column, values = _largest(cut.reshape(-1, len(columns)), entries)
            cut[:] = 0
            cut[(*np.divmod(row, cut.shape[1]), column)] = values
        rows *= 1 / np.maximum(np.einsum("isc->is", rows), _TINY)[..., None]
        return rows

    def matrix(self) -> tuple[Ints, Scores]:
        """The items by popularity, and the whole model in that order: by item, setting and item."""
        order = np.argsort(-self.visitors, stable=True)
        return order, self.rows(self.counts.rows(order, order, np.argsort(order)), order)


def _largest(rows: Scores, entries: int) -> tuple[Ints, Ints, Scores]:
    """The row, column and value of so many positive entries in each row. Of equals, the first are taken."""
    width = rows.shape[1]
    # The largest of each group of columns are quick to find, and set a bar that few other entries pass.
    tops = (
        rows[:, : width - width % _GROUPS].reshape(len(rows), -1, _GROUPS).max(1) if width > _GROUPS else rows
    )
    bar = np.maximum(np.sort(tops)[:, -min(entries, width), None], _TINY)
    row, column = np.divmod(np.flatnonzero(rows >= bar), width)
    values = rows[row, column]
    # Positive floats sort as their bits do.
    order = np.argsort((row << 32) - values.view(np.int32), stable=True)
    kept = order[np.arange(len(row)) - row.searchsorted(row) < entries]
    return row[kept], column[kept], values[kept]
