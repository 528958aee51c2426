"""A first-order chain over the steps of a visit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from emulator.measures import Ints
from tools.studies.evaluation.rivals.base import RowSums
from tools.studies.evaluation.rivals.pairs import Scores, SparsePairs
from tools.studies.evaluation.trial import Trial

_BACKWARD, _PRIOR = 0.1, 5


class MarkovSetting(NamedTuple):
    fraction: float


class Markov(RowSums):
    SETTINGS = tuple(map(MarkovSetting, (0.0, 0.3, 0.6)))
    TUNED_FOR = "next_stop"
    MAY_TUNE_ON_SAMPLE = True

    def __init__(self, trial: Trial, settings: Sequence[MarkovSetting] | None = None) -> None:
        super().__init__(trial, settings)
        self.kept = np.array(self.settings, np.float32)
        # The step from one visit's end to the next one's start only costs an empty cell.
        ends = (trial.stops[:-1], trial.stops[1:])
        steps = sparse.csr_array((np.ones(len(ends[0]), bool), ends), shape=(trial.items, trial.items))
        # Whole tenths, so that equal counts stay equal.
        self.counts = SparsePairs(steps + steps.T, 1)

    def learn(self, visit: Ints) -> None:
        super().learn(visit)
        self.counts.counts[0][self.counts.cells(visit[:-1], visit[1:])] += 1 / _BACKWARD
        self.counts.counts[0][self.counts.cells(visit[1:], visit[:-1])] += 1

    def rows(self, counts: Scores, columns: Ints) -> Scores:
        counts *= 1 / (np.einsum("isc->is", counts)[..., None] + _PRIOR / _BACKWARD)
        return counts if len(self.settings) == 1 else counts.repeat(len(self.settings), 1)
