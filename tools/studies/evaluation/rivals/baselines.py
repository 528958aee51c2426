"""Lists that anyone could give."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from emulator.measures import Ints
from tools.studies.evaluation.rivals.base import Rival
from tools.studies.evaluation.rivals.pairs import Scores
from tools.studies.evaluation.trial import Trial


class Popularity(Rival):
    """Every score is a tie, and popularity breaks ties."""

    def candidates(self, visit: Ints) -> Ints | None:
        return visit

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
