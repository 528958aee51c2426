"""The paper's algorithms, on tags with no limit and on the roomiest tags there are.

The paper counts every pair of stops, which takes the reader's UPDATE minutes on a log of long visits. So the
roomy tags are modelled here on arrays, a visit at a time. A test holds the model close to the reader's code.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from emulator.bare_heads import roomy_shape
from emulator.measures import Ints
from reader.core.ranking.item_table import Bools
from reader.core.update import ADMISSION_ODDS
from tagformat.scales import RATIO_ONE, RATIO_STEPS_PER_DOUBLING, RATIOS
from tools.studies.evaluation.rivals.base import Rival
from tools.studies.evaluation.rivals.pairs import Scores, for_shared_visits
from tools.studies.evaluation.trial import Trial

_RATIOS = np.array(RATIOS, np.float32)
_BEFORE, _JUST_BEFORE, _HEAVINESS, _ESTIMATE = _FIGURES = range(4)


class PaperRow(NamedTuple):
    name: str


class Paper(Rival):
    """Figure 3 in real numbers, the same from a tag's slots, and a draw from those."""

    SETTINGS = tuple(map(PaperRow, ("alg", "alg-tags", "prob")))

    def __init__(self, trial: Trial) -> None:
        super().__init__(trial)
        self._exact, self._rng = for_shared_visits(trial, 1), np.random.default_rng(0)
        self._before = np.zeros(self._exact.counts.shape[1], np.float32)
        self._shape = roomy_shape(trial.items)
        self._occupants = np.zeros((trial.items, self._shape.slots), np.int32)
        """By tag and slot: the item's number plus 1, or 0 for an empty slot."""
        self._figures = np.zeros((self._occupants.size, len(_FIGURES)), np.float32)

    def learn(self, visit: Ints) -> None:
        super().learn(visit)
        # Pairs in rising order of both items lie closest in memory.
        order = visit.argsort()
        here_at, earlier_at = (order[each] for each in np.nonzero(order[:, None] > order))
        here, earlier = visit[here_at], visit[earlier_at]
        cells, ratios = self._exact.cells(here, earlier), self.visitors[earlier] / self.visitors[here]
        before = self._before[cells] = self._before[cells] + 1
        self._exact.counts[0][cells] = (1 + ratios) * before
        codes = np.rint(RATIO_ONE + RATIO_STEPS_PER_DOUBLING * np.log2(ratios)).astype(np.intp)
        self._update_slots(here, earlier, here_at == earlier_at + 1, _RATIOS.take(codes, mode="clip"))

    def _find(self, tags: Ints, items: Ints) -> tuple[Ints, Scores]:
        """Each item's slot on its tag, or else the first of its bucket. Also its figures, or zeros."""
        slots = tags * self._shape.slots + items % self._shape.buckets * 2
        slots += self._occupants.take(slots + 1) == items + 1
        return slots, self._figures.take(slots, 0) * (self._occupants.take(slots) == items + 1)[:, None]

    def _update_slots(self, here: Ints, earlier: Ints, straight: Bools, ratios: Scores) -> None:
        (slots, new), (_, carried) = self._find(here, earlier), self._find(earlier, here)
        new[:, _BEFORE] += 1
        new[:, _JUST_BEFORE] += straight
        both = new + carried
        new[:, _HEAVINESS] = both[:, _BEFORE] + both[:, _JUST_BEFORE]
        new[:, _ESTIMATE] = (1 + ratios) * new[:, _BEFORE]
        is_newcomer, heaviness = new[:, _BEFORE] == 1, self._figures[:, _HEAVINESS]
        slots += is_newcomer & (heaviness[slots | 1] < heaviness[slots])
        ours, lightest = new[:, _HEAVINESS], heaviness[slots]
        wins = (ours > lightest) | (self._rng.random(len(slots)) * lightest < ADMISSION_ODDS * ours)
        kept = np.flatnonzero(wins | ~is_newcomer)
        self._occupants.put(slots[kept], earlier[kept] + 1)
        self._figures[slots[kept]] = new[kept]

    def candidates(self, visit: Ints) -> Ints | None:
        return self._exact.candidates(visit)

    def scores(self, stops: Ints, columns: Ints) -> Iterator[Scores]:
        for piece in self.pieces(stops, columns):
            rows = self._exact.rows(piece, columns, self.column_of, spare_channels=2)
            occupants = self._occupants[piece]
            filled = np.flatnonzero(occupants)
            taps, slots = np.divmod(filled, self._shape.slots)
            estimates = self._figures[:, _ESTIMATE][piece[taps] * self._shape.slots + slots]
            places = (3 * taps + 1) * len(columns) + self.column_of.take(occupants.take(filled) - 1)
            draws = self._rng.standard_exponential(len(places), np.float32) + 1e-12
            rows.put(places, estimates)
            rows.put(places + len(columns), np.sqrt(estimates) / draws)
            yield rows
