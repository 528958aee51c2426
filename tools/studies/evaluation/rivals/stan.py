"""STAN, after Garg and others: the earlier visits that are most like this one vote for their items."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from reader.core.ranking.item_table import Floats, Ints
from tools.studies.evaluation.rivals.base import Rival
from tools.studies.evaluation.rivals.pairs import Scores
from tools.studies.evaluation.trial import Trial

_VOTERS = 200
_BEHIND = 0.3
"""What an item counts if the voter saw it before the latest item that the two visits share."""
_QUICK_COMPARISONS = 1_000_000_000


class StanSetting(NamedTuple):
    keep: float
    reach: float


class Stan(Rival):
    SETTINGS = tuple(StanSetting(*values) for values in product((0.3, 0.7), (1.5, 6.0)))
    TUNED_FOR = "hit"

    def __init__(self, trial: Trial, settings: Sequence[StanSetting] | None = None) -> None:
        super().__init__(trial, settings)
        self._learnt = 0
        self._visit_of = np.arange(len(trial)).repeat(trial.lengths)
        # A visit of one stop has nothing to vote for, and must not take a voter's place.
        self._gain = (trial.lengths > 1) / np.sqrt(trial.lengths.clip(1))
        by_item = np.argsort(trial.stops, stable=True)
        self._stops_at = np.split(by_item, np.bincount(trial.stops, minlength=trial.items).cumsum())
        """For each item, where in the log's stops it is. Only the first `visitors` of them have happened."""

    @classmethod
    def is_slow_on(cls, trial: Trial) -> bool:
        """Each tap is compared with every earlier visit."""
        return len(trial) * int(trial.taps.sum()) > _QUICK_COMPARISONS

    def learn(self, visit: Ints) -> None:
        super().learn(visit)
        self._learnt += 1

    def scores(self, stops: Ints, columns: Ints) -> Iterator[Scores]:
        likeness = {setting.keep: np.zeros(self._learnt) for setting in self.settings}
        latest_shared = np.zeros(self._learnt, np.intp)
        for piece in self.pieces(stops, columns):
            scores = np.zeros((len(piece), len(self.settings), len(columns)), np.float32)
            for row, item in zip(scores, piece.tolist(), strict=True):
                places = self._stops_at[item][: self.visitors[item]]
                sharing, votes = self._visit_of[places], {}
                latest_shared[sharing] = places
                for keep, alike in likeness.items():
                    alike *= keep
                    alike[sharing] += self._gain[sharing]
                    votes[keep] = self._votes(alike, latest_shared)
                for setting_scores, (keep, reach) in zip(row, self.settings, strict=True):
                    voted, weights, gaps = votes[keep]
                    setting_scores[:] = np.bincount(voted, weights * np.exp(-gaps / reach), len(columns))
            yield scores

    def _votes(self, likeness: Floats, latest_shared: Ints) -> tuple[Ints, Floats, Ints]:
        """For each stop of each voter: its item's column, its weight, and its gap from the shared item."""
        voters = np.flatnonzero(likeness)
        if len(voters) > _VOTERS:
            alike = likeness[voters]
            bar = np.partition(alike, -_VOTERS)[-_VOTERS]
            # Of equals, the newest.
            voters = np.concatenate([voters[alike == bar], voters[alike > bar]])[-_VOTERS:]
        lengths = self.trial.lengths[voters]
        places = np.arange(lengths.sum()) + (self.trial.bounds[voters + 1] - lengths.cumsum()).repeat(lengths)
        gaps = places - latest_shared[voters].repeat(lengths)
        weights = likeness[voters].repeat(lengths) * np.where(gaps < 0, _BEHIND, 1)
        return self.column_of[self.trial.stops[places]], weights, np.abs(gaps)
