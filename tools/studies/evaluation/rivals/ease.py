"""Steck's EASE: each item is regressed on all the others, in closed form."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from emulator.measures import Ints
from tagformat.errors import TagtrailError
from tools.studies.evaluation.rivals.base import Rival
from tools.studies.evaluation.rivals.pairs import Scores
from tools.studies.evaluation.trial import Trial

REFITS = 25
_MOST_ITEMS, _QUICK_ITEMS = 10_000, 1_500


class EaseSetting(NamedTuple):
    ridge: int


class Ease(Rival):
    """Its matrices are dense, so they cover only the items that the log has."""

    SETTINGS = (EaseSetting(50), EaseSetting(500))

    def __init__(self, trial: Trial, settings: Sequence[EaseSetting] | None = None) -> None:
        super().__init__(trial, settings)
        visited = np.unique(trial.stops)
        if len(visited) > _MOST_ITEMS:
            raise TagtrailError(
                f"EASE takes up to {_MOST_ITEMS:,} items, and this log has {len(visited):,}. Leave it out."
            )
        # The last place is for all the other items, and stays zero.
        self._place_of, size = np.full(trial.items, len(visited)), len(visited) + 1
        self._place_of[visited] = np.arange(len(visited))
        self._gram, self._visits = np.zeros((size, size), np.float32), 0
        self._model = np.zeros((size, len(self.settings), size), np.float32)

    @classmethod
    def is_slow_on(cls, trial: Trial) -> bool:
        return len(np.unique(trial.stops)) > _QUICK_ITEMS

    def learn(self, visit: Ints) -> None:
        super().learn(visit)
        places = self._place_of[visit]
        self._gram[places[:, None], places] += 1
        self._visits += 1
        if self._visits % max(1, len(self.trial) // REFITS) == 0:
            identity = np.eye(len(self._gram), dtype=np.float32)
            for index, (ridge,) in enumerate(self.settings):
                inverse = np.linalg.inv(self._gram + ridge * identity)
                self._model[:, index] = identity - inverse / inverse.diagonal()

    def scores(self, stops: Ints, columns: Ints) -> Iterator[Scores]:
        previous = np.zeros((len(self.settings), len(columns)), np.float32)
        for piece in self.pieces(stops, columns):
            sums = self._model[self._place_of[piece]].take(self._place_of[columns], 2).cumsum(0) + previous
            previous = sums[-1].copy()
            yield sums
