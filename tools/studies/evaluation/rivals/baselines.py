"""Lists that anyone could give, and the paper's own on tags with no limit."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from emulator.measures import Ints
from tagformat.scales import RATIOS
from tools.studies.evaluation.rivals.base import Rival
from tools.studies.evaluation.rivals.pairs import PairCounts, Scores
from tools.studies.evaluation.trial import Trial

_RATIOS = np.array(RATIOS)
_RATIO_BOUNDS = np.sqrt(_RATIOS[:-1] * _RATIOS[1:])
_NOISE = 1_000_000


class Popularity(Rival):
    """Every score is a tie, and popularity breaks ties."""

    def scores(self, stops: Ints, columns: Ints) -> Iterator[Scores]:
        return (np.zeros((len(piece), 1, len(columns)), np.float32) for piece in self.pieces(stops, columns))


class Random(Rival):
    """The paper's `rnd`: any items not yet visited."""

    def __init__(self, trial: Trial, settings: Sequence[Any] | None = None) -> None:
        super().__init__(trial, settings)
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


class PaperRow(NamedTuple):
    name: str


class Paper(Rival):
    """Figure 3 with every N_ir: in real numbers, with the ratio rounded as a tag does, and drawn by lot."""

    SETTINGS = tuple(map(PaperRow, ("alg", "alg-tags", "prob")))

    def __init__(self, trial: Trial) -> None:
        super().__init__(trial)
        self._estimates, self._rng = PairCounts(trial.pairs(), 2), np.random.default_rng(0)
        self._before = np.zeros(self._estimates.counts.shape[1], np.float32)
        # Items come in the order of sqrt(R) / E, with E exponential, or of R / E squared. Each tap takes a
        # stretch of these draws, which is much quicker than drawing afresh.
        draws = (self._rng.exponential(size=_NOISE + trial.items) ** -2).astype(np.float32)
        self._draws = np.lib.stride_tricks.sliding_window_view(draws, trial.items)

    def learn(self, visit: Ints) -> None:
        super().learn(visit)
        # In rising order of both items, in which the cells are found soonest.
        order = visit.argsort()
        here, earlier = (visit[order][each] for each in np.nonzero(order[:, None] > order))
        cells, ratios = self._estimates.cells(here, earlier), self.visitors[earlier] / self.visitors[here]
        before = self._before[cells] = self._before[cells] + 1
        self._estimates.counts[0][cells] = (1 + ratios) * before
        self._estimates.counts[1][cells] = (1 + _RATIOS[_RATIO_BOUNDS.searchsorted(ratios)]) * before

    def candidates(self, visit: Ints) -> Ints | None:
        return self._estimates.candidates(visit)

    def scores(self, stops: Ints, columns: Ints) -> Iterator[Scores]:
        for piece in self.pieces(stops, columns):
            rows = self._estimates.rows(piece, self.column_of, len(columns), spare_channels=1)
            draws = self._draws[self._rng.integers(_NOISE, size=len(piece)), : len(columns)]
            np.multiply(rows[:, 1], draws, out=rows[:, 2])
            yield rows
