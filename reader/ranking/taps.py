"""A batch of taps to rank for, and the heads that their visitors have read, as arrays.

Ranking never changes a count, so any number of taps, of any number of visits, can be ranked in one go.
A reader ranks a batch of one.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from reader import ageing
from reader.history import Stop
from reader.ranking.site import Floats, Ints, Site
from tagformat.layout import PAIR_BYTES
from tagformat.scales import CARRIED, COUNTS, NEXT_PARTS

Which = Literal["all", "last", "all but last"]
_COUNTS: Floats = np.array(COUNTS, float)
_CARRIED = np.array(CARRIED, float)
_NEVER = np.iinfo(np.int32).max


class Taps:
    """`walks` lists each visit's taps in order, returns included. A *row* is one reading of one tag."""

    def __init__(
        self, site: Site, walks: Sequence[Sequence[Stop]], which: Which, lags: int, same_cluster: bool
    ) -> None:
        self.site, self._same_cluster = site, same_cluster
        stops = [stop for walk in walks for stop in walk]
        lengths = np.array([len(walk) for walk in walks])
        ends = lengths.cumsum()
        walk = np.arange(len(walks)).repeat(lengths)
        numbers = np.array([stop.item for stop in stops])
        items, every = np.minimum(numbers, site.nothing), np.arange(len(stops))
        # When each visit first met each item.
        self._met = np.full((len(walks), site.nothing + 1), _NEVER, np.int32)
        np.minimum.at(self._met, (walk, items), every)
        is_first = self._met[walk, items] == every
        firsts = np.flatnonzero(is_first)
        firsts_before = is_first.cumsum() - is_first

        self.asked = ends - 1 if which == "last" else every if which == "all" else np.delete(every, ends - 1)
        self.walk, self.here = walk[self.asked], items[self.asked]
        self.depth = firsts_before[self.asked] - firsts_before[ends - lengths][self.walk]
        """How many items the visitor saw before this tap."""
        lag = np.arange(lags)
        self.is_read = lag <= self.depth[:, None]
        rows = firsts.take(firsts_before[self.asked, None] - lag, mode="clip")
        rows[:, 0] = self.asked
        rows = np.where(self.is_read, rows, self.asked[:, None])
        oldest = rows.min()
        self.rows = rows - oldest
        """For each tap: its own row, then those of the visitor's earlier stops, latest first."""
        self.row_items = items[oldest:]
        self._decode(stops[oldest:])

    def _decode(self, stops: list[Stop]) -> None:
        heads = [stop.head for stop in stops]
        width = max(len(head.body) for head in heads)
        bodies = b"".join([head.body.ljust(width, b"\0") for head in heads])
        header = np.array([(head.visits, head.pace, *head.shape[:2]) for head in heads])
        self.visits, self.pace = header[:, 0], header[:, 1]
        self._buckets = header[:, 2:3]
        self._bucket = np.arange(width // PAIR_BYTES * 2) // header[:, 3:4]
        words = np.frombuffer(bodies, "<u4").reshape(len(heads), -1, 3)
        self._counts = words[:, :, ::2].reshape(len(heads), -1).astype(np.intp)
        keys = np.frombuffer(bodies, "<u2").reshape(len(heads), -1, 6)[:, :, 2:4].reshape(len(heads), -1)
        items = np.minimum((keys & 1023) * self._buckets + self._bucket, self.site.nothing)
        self.items: Ints = np.where(self._counts, items, self.site.nothing)
        """The item in each slot of each row."""
        self.ratio_codes = keys >> 10

    def before(self) -> Floats:
        return _COUNTS.take(self._counts & 1023)

    def just_before(self) -> Floats:
        return _COUNTS.take(self._counts >> 10 & 1023)

    def after(self) -> tuple[Floats, Floats]:
        """Those who went to each item later, and those who went straight there."""
        after = _CARRIED.take(self._counts >> 20 & 127)
        return after, after * (self._counts >> 27) * (1 / NEXT_PARTS)

    def weights(self, half_life: int | None) -> Floats:
        """The visits that each slot's counts stand for."""
        visits = self.visits[:, None]
        young = not half_life or self.visits.max() < half_life
        weights: Floats = visits if young else ageing.weight(visits, self._bucket, self._buckets, half_life)
        return weights

    def allowed(self, items: Ints, tap: int | None = None) -> NDArray[np.bool_]:
        """Which of some items, a row of them for each tap or for the one named, may be recommended."""
        site, taps = self.site, slice(None) if tap is None else slice(tap, tap + 1)
        met = self._met.ravel()[self.walk[taps, None] * (site.nothing + 1) + items]
        allowed: NDArray[np.bool_] = (met > self.asked[taps, None]) & site.open[items]
        if self._same_cluster:
            cluster = site.cluster[self.here[taps], None]
            allowed &= (site.cluster[items] == cluster) | (cluster < 0)
        return allowed
