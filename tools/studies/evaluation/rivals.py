"""The baselines, and what a server that sees every earlier visit would recommend."""

from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from scipy import sparse

from emulator.measures import Ints
from tools.studies.evaluation.pairs import PairCounts, Scores
from tools.studies.evaluation.rival import Rival, RowSums
from tools.studies.evaluation.trial import Trial

_TINY = 1e-30
_GROUPS = 128


class Random(Rival):
    """The paper's `rnd`: any items not yet visited."""

    def __init__(self, trial: Trial) -> None:
        super().__init__(trial)
        self._rng, self._drawn = np.random.default_rng(0), np.arange(trial.items)

    def candidates(self, visit: Ints) -> Ints | None:
        items = self.trial.items
        self._drawn = self._rng.choice(items, min(items, len(visit) + self.trial.top), replace=False)
        return self._drawn

    def scores(self, stops: Ints, columns: Ints) -> Iterator[Scores]:
        # The popular items among the columns were not drawn, and must not win.
        drawn = np.zeros(self.trial.items, np.float32)
        drawn[self._drawn] = 1
        for piece in self.pieces(stops, columns):
            yield self._rng.random((len(piece), 1, len(columns)), np.float32) + drawn[columns]


class ExactAlg(RowSums):
    """The paper's Figure 3 in real numbers, with no limit on a tag."""

    kept = np.zeros((1, 1), np.float32)

    def __init__(self, trial: Trial) -> None:
        super().__init__(trial)
        self.counts = PairCounts(trial.pairs(), 2)

    def learn(self, visit: Ints) -> None:
        super().learn(visit)
        visitors = self.visitors[visit]
        for place in range(1, len(visit)):
            (before, estimates), cells = self.counts.cells(visit[place], visit[:place])
            before[cells] += 1
            estimates[cells] = (1 + visitors[:place] / visitors[place]) * before[cells]

    def rows(self, counts: Scores, columns: Ints) -> Scores:
        return counts[:, 1:].copy()


class DeshpSetting(NamedTuple):
    by_length: bool
    """Whether a visit counts 1 over the root of its length."""
    alpha: float
    entries: int | None


_ALPHAS, _ENTRIES = (0.0, 0.25, 0.5), 20


class Deshp(RowSums):
    """Deshpande and Karypis's conditional probability."""

    SETTINGS = tuple(
        DeshpSetting(by_length, alpha, entries)
        for entries, by_length, alpha in product((None, _ENTRIES), (False, True), _ALPHAS)
    )

    def __init__(self, trial: Trial) -> None:
        super().__init__(trial)
        self.counts = PairCounts(trial.pairs(), 2)
        self._damping = np.ones((len(_ALPHAS), trial.items), np.float32)
        """1 / F^alpha."""

    def learn(self, visit: Ints) -> None:
        super().learn(visit)
        self._damping[:, visit] = self.visitors[visit] ** -np.array(_ALPHAS)[:, None]
        for item in visit.tolist():
            (plain, by_length), cells = self.counts.cells(item, visit)
            plain[cells] += 1
            by_length[cells] += len(visit) ** -0.5

    def rows(self, counts: Scores, columns: Ints) -> Scores:
        whole = (counts[:, :, None] * self._damping.take(columns, 1)).reshape(len(counts), -1, len(columns))
        each = whole.shape[1]
        rows = np.zeros((len(counts), 2 * each, len(columns)), np.float32)
        np.multiply(whole, 1 / np.maximum(np.einsum("isc->is", whole), _TINY)[..., None], out=rows[:, :each])
        row, column, values = _largest(whole.reshape(-1, len(columns)), _ENTRIES)
        rows[row // each, each + row % each, column] = values / np.bincount(row, values)[row]
        return rows

    def matrix(self) -> tuple[Ints, Scores]:
        """The items by popularity, and the whole model in that order: by item, setting and item."""
        order = np.argsort(-self.visitors, stable=True)
        return order, self.rows(self.counts.rows(order, np.argsort(order), len(order)), order)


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


class MarkovSetting(NamedTuple):
    fraction: float


class Markov(RowSums):
    """A first-order chain over the steps of a visit."""

    SETTINGS = tuple(map(MarkovSetting, (0.0, 0.3, 0.6)))
    TUNED_FOR = "next_stop"
    kept = np.array(SETTINGS, np.float32)
    _BACKWARD, _PRIOR = 0.1, 5

    def __init__(self, trial: Trial) -> None:
        super().__init__(trial)
        # The step from one visit's end to the next one's start only costs an empty cell.
        ends = (trial.stops[:-1], trial.stops[1:])
        steps = sparse.csr_array((np.ones(len(ends[0]), bool), ends), shape=(trial.items, trial.items))
        self.counts = PairCounts(steps + steps.T, 2)

    def learn(self, visit: Ints) -> None:
        super().learn(visit)
        for step in pairwise(visit.tolist()):
            for direction, (here, there) in enumerate((step, step[::-1])):
                counts, cell = self.counts.cells(here, there)
                counts[direction, cell] += 1

    def rows(self, counts: Scores, columns: Ints) -> Scores:
        steps = counts[:, :1] + self._BACKWARD * counts[:, 1:]
        steps /= steps.sum(2, keepdims=True) + self._PRIOR
        return steps.repeat(len(self.SETTINGS), 1)


RIVALS: dict[str, type[Rival]] = {
    "alg": ExactAlg, "rnd": Random, "popularity": Rival, "deshp": Deshp, "markov": Markov,
}  # fmt: skip
