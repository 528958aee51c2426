"""A batch of taps to rank for, and the heads that their visitors have read, as arrays.

Ranking never changes a count, so any number of taps, of any number of visits, can be ranked in one go.
A reader ranks a batch of one.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from reader.core import ageing
from reader.core.ranking.site import Floats, Ints, Site
from reader.core.stop import Stop
from tagformat.head import PACE_MODULUS, Head
from tagformat.scales import CARRIED, COUNTS, NEXT_PARTS

Which = Literal["all", "last", "all but last"]
_COUNTS: Floats = np.array(COUNTS, float)
# By the top twelve bits of a slot's counts.
_AFTER: Floats = np.tile(np.array(CARRIED, float), NEXT_PARTS + 1)
_STRAIGHT_AFTER: Floats = _AFTER * (np.arange(len(_AFTER)) // len(CARRIED) / NEXT_PARTS)
_NEVER = np.iinfo(np.int32).max


class Taps:
    """`walks` lists each visit's taps in order, returns included. A *row* is one reading of one tag."""

    def __init__(
        self, site: Site, walks: Sequence[Sequence[Stop]], which: Which, lags: int, same_cluster: bool
    ) -> None:
        self.site, self._same_cluster = site, same_cluster
        numbers, heads, _ = zip(*chain.from_iterable(walks), strict=True)
        lengths = np.fromiter(map(len, walks), np.intp)
        ends, every = lengths.cumsum(), np.arange(len(heads))
        items = np.minimum(np.fromiter(numbers, np.intp), site.nothing)
        # When each visit first met each item, as one flat table.
        met = np.full((len(walks), site.nothing + 1), _NEVER, np.int32)
        self._met = met.ravel()
        starts = (np.arange(len(walks)) * (site.nothing + 1)).repeat(lengths)
        np.minimum.at(self._met, starts + items, every.astype(np.int32))
        firsts = np.flatnonzero(self._met[starts + items] == every)
        met[:, site.closed] = -1

        asked = ends - 1 if which == "last" else every if which == "all" else np.delete(every, ends - 1)
        self.here = items[asked]
        self._asked, self._starts = asked[:, None], starts[asked, None]
        firsts_before = firsts.searchsorted(asked)
        self.depth = firsts_before - firsts.searchsorted((ends - lengths).repeat(lengths)[asked])
        """How many items the visitor saw before this tap."""
        lag = np.arange(lags)
        self.is_read = lag <= self.depth[:, None]
        earlier = firsts.take(firsts_before[:, None] - lag, mode="clip")
        rows = np.where(self.is_read & (lag > 0), earlier, self._asked)
        is_used = np.zeros(len(heads), bool)
        is_used[rows] = True
        self.rows = (is_used.cumsum() - 1)[rows]
        """For each tap: its own row, then those of the visitor's earlier stops, latest first."""
        used = np.flatnonzero(is_used)
        self._row_times, self._row_starts, self._row_items = used[:, None], starts[used, None], items[used]
        self._decode([heads[row] for row in used.tolist()])

    def _decode(self, heads: list[Head]) -> None:
        self.visits = np.fromiter([head.visits for head in heads], np.intp)
        self.pace = (self.visits - np.fromiter([head.pace_base for head in heads], np.intp)) % PACE_MODULUS
        shapes, bodies = [head.shape for head in heads], [head.body for head in heads]
        if shapes.count(shapes[0]) == len(shapes):
            del shapes[1:]
        else:
            width = max(map(len, bodies))
            bodies = [body.ljust(width, b"\0") for body in bodies]
        pairs = np.frombuffer(b"".join(bodies), "<u4").reshape(len(heads), -1, 3)
        counts = np.concatenate([pairs[..., 0], pairs[..., 2]], 1, dtype=np.intp)
        keys = np.concatenate([pairs[..., 1] & 0xFFFF, pairs[..., 1] >> 16], 1, dtype=np.intp)
        # Small catalogues leave many slots empty on every tag.
        columns = np.flatnonzero(counts.any(0))
        if len(columns) < counts.shape[1]:
            counts, keys = counts.take(columns, 1), keys.take(columns, 1)
        self._buckets, ways, mask = np.array([(*shape[:2], shape.item_mask) for shape in shapes]).T[..., None]
        self._bucket = columns % pairs.shape[1] * 2 // ways
        items = np.minimum((keys & mask) * self._buckets + self._bucket, self.site.nothing)
        self.items: Ints = np.where(counts, items, self.site.nothing)
        """The item in each slot of each row."""
        self.ratio_codes, self._counts = (keys & ~mask) >> 10, counts

    def before(self) -> Floats:
        return _COUNTS.take(self._counts & 1023)

    def just_before(self) -> Floats:
        return _COUNTS.take(self._counts >> 10 & 1023)

    def after(self) -> tuple[Floats, Floats]:
        """Those who went to each item later, and those who went straight there."""
        codes = self._counts >> 20
        return _AFTER.take(codes), _STRAIGHT_AFTER.take(codes)

    def weights(self, half_life: int | None) -> Floats:
        """The visits that each slot's counts stand for."""
        visits = self.visits[:, None]
        young = not half_life or self.visits.max() < half_life
        weights = visits if young else ageing.weight(visits, self._bucket, self._buckets, half_life)
        return np.asarray(weights, float)

    def worth_a_look(self) -> NDArray[np.bool_]:
        """For each slot of each row, whether its item could be recommended at that row's tap."""
        unseen = self._met.take(self._row_starts + self.items) > self._row_times
        return self._in_cluster(unseen, self.items, self._row_items)

    def allowed(self, items: Ints, tap: int | None = None) -> NDArray[np.bool_]:
        """Which of some items, a row of them for each tap or for the one named, may be recommended."""
        taps = slice(None) if tap is None else slice(tap, tap + 1)
        unseen = self._met.take(self._starts[taps] + items) > self._asked[taps]
        return self._in_cluster(unseen, items, self.here[taps])

    def _in_cluster(self, allowed: NDArray[np.bool_], items: Ints, here: Ints) -> NDArray[np.bool_]:
        if self._same_cluster:
            cluster = self.site.cluster[here, None]
            allowed &= (self.site.cluster[items] == cluster) | (cluster < 0)
        return allowed
