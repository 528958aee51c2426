"""Simulated visitors for any catalogue, and how well the tags guide them."""

from collections.abc import Callable, Collection
from random import Random
from typing import NamedTuple

import numpy as np

from emulator.measures import mark
from emulator.replay import replay
from emulator.store import Tags
from emulator.user_model import UserModel
from reader.core.catalogue import Catalogue
from reader.core.ranking.evidence import NO_EVIDENCE, Evidence
from reader.core.ranking.item_table import ItemTable
from reader.core.ranking.recommendation import NONE
from reader.core.ranking.totals import Totals

Visits = Callable[[int, int], list[list[int]]]
"""From a number of visitors and a seed to the item numbers of each visit. No visit has a return."""

TOP = 3
_TASTES = 4
_OWN_TASTE_ODDS = 8.0
_SAME_CLUSTER_ODDS = 2.0
_IN_SIGHT = 24
_STOPS = (3, 9)
_CURVE_POINTS = 40
_FEWEST_IN_A_POINT = 10


class Wanderers:
    """Invented habits. The next stop is likelier if it is near, in the same cluster, popular, or to taste."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._table, self._active = ItemTable(catalogue), catalogue.active
        weights = UserModel(len(self._active)).weights
        self._entry_odds = weights.cumsum().tolist()
        self._appeal = dict(zip(self._active, weights.tolist(), strict=True))
        tastes = Random(0).choices(range(_TASTES), k=len(self._active))
        self._taste = dict(zip(self._active, tastes, strict=True))
        self._views: dict[int, dict[int, float]] = {}

    def visits(self, count: int, seed: int) -> list[list[int]]:
        rng = Random(seed)
        return [self._walk(rng) for _ in range(count)]

    def _walk(self, rng: Random) -> list[int]:
        walk = rng.choices(self._active, cum_weights=self._entry_odds)
        taste = self._taste[walk[0]]
        for _ in range(rng.randint(*_STOPS) - 1):
            odds = {
                item: pull * (_OWN_TASTE_ODDS if self._taste[item] == taste else 1)
                for item, pull in self._view_from(walk[-1]).items()
                if item not in walk
            }
            if not odds:
                break
            walk += rng.choices(list(odds), list(odds.values()))
        return walk

    def _view_from(self, here: int) -> dict[int, float]:
        if here not in self._views:
            cluster = self._table.cluster
            self._views[here] = {
                item: self._appeal[item]
                * (_SAME_CLUSTER_ODDS if cluster[item] == cluster[here] else 1)
                / (rank + _IN_SIGHT / 3)
                for rank, item in enumerate(self._in_sight(here))
            }
        return self._views[here]

    def _in_sight(self, here: int) -> list[int]:
        """Nearest first. Without coordinates, the catalogue's order is an aisle that runs both ways."""
        if self._table.placed[here]:
            return [
                item for item in self._table.neighbours(np.array([here]))[0].tolist() if item in self._appeal
            ]
        place = self._active.index(here)
        aisle = self._active[max(0, place - _IN_SIGHT) : place + _IN_SIGHT + 1]
        return sorted(aisle, key=lambda item: abs(item - here))[1 : _IN_SIGHT + 1]


class Checkpoint(NamedTuple):
    visitors: int
    hit: float
    """Over the latest half of those visitors, and at least ten."""


class Crowd:
    """Walks through some tags, on their real bytes. It goes where it likes, whatever is recommended."""

    def __init__(
        self,
        tags: Tags,
        visits: Visits,
        avoid: Collection[int] = (),
        totals: Totals | None = None,
        evidence: Evidence = NO_EVIDENCE,
    ) -> None:
        """`avoid` names the items whose tags cannot be read. All share one reader with these `totals`."""
        self._snapshots = [totals] if totals else []
        self._tags, self._visits, self._avoid, self._evidence = tags, visits, avoid, evidence
        # Running totals, after each visitor.
        self._hits, self._scored = [0], [0]

    @property
    def visitors(self) -> int:
        return len(self._hits) - 1

    def send(self, count: int) -> list[list[int]]:
        """Let more visitors through, and give their walks."""
        numbers = self._tags.venue.catalogue.numbers
        drawn = self._visits(count, self.visitors)
        walks = [[number for number in walk if number not in self._avoid] for walk in drawn]
        for walk, taps in zip(
            walks, replay(self._tags, walks, TOP, self._snapshots, evidence=self._evidence), strict=True
        ):
            lists = np.full((len(taps[:-1]), TOP), NONE, np.intp)
            for row, tap in zip(lists, taps, strict=False):
                row[: len(tap.recommendations)] = [numbers[found.item] for found in tap.recommendations]
            self._hits.append(self._hits[-1] + int(mark([walk], lists).hit.sum()))
            self._scored.append(self._scored[-1] + len(lists))
        return walks

    def curve(self) -> list[Checkpoint]:
        """The hit rate as the crowd grew, at points spread evenly on a logarithmic axis."""
        if not self.visitors:
            return []
        ends = np.geomspace(min(_FEWEST_IN_A_POINT, self.visitors), self.visitors, _CURVE_POINTS)
        points = []
        for end in dict.fromkeys(ends.round().astype(int).tolist()):
            start = max(0, min(end // 2, end - _FEWEST_IN_A_POINT))
            if scored := self._scored[end] - self._scored[start]:
                points.append(Checkpoint(end, (self._hits[end] - self._hits[start]) / scored))
        return points
