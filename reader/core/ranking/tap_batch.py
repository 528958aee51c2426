"""A batch of taps to rank for, and the heads that their visitors have read, as arrays.

Ranking never changes a count, so any number of taps, of any number of visits, can be ranked in one go.
A reader ranks a batch of one.

Three things are numbered from 0 through the whole batch:

    a stop      each stop of each walk, one walk after another. Its number serves as its time.
    a tap       a stop that wants a list.
    a reading   a stop whose head some tap needs: the tap's own, or a first visit shortly before it.

A *lag* counts back from a tap: 0 is the tag in hand, and 1 is the latest new item before it. Take two walks,
A B C and D E, with lists wanted at C, D and E, and two lags:

    stop        0  1  2  3  4          tap   here   depth   readings   is_read
    item        A  B  C  D  E          0     C      2       1 0        yes yes
    reading     -  0  1  2  3          1     D      0       2 2        yes no
    tap         -  -  0  1  2          2     E      1       3 2        yes yes

What is worked out once for a reading thus serves every tap that looks back at it. A lag from before the walk
began repeats the tap's own reading, so that it can be looked up like any other, and `is_read` masks it.
Arrays of items have a row for each tap, and short rows are filled up with `table.no_item`.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from reader.core.ranking.item_table import UNKNOWN, Bools, Floats, Ints
from reader.core.ranking.lookup import Lookup
from reader.core.ranking.prepared import Prepared
from reader.core.ranking.totals import Facts, Totals
from reader.core.settings import Settings
from reader.core.stop import Stop
from tagformat.head_arrays import Slots, decode_slots

_NEVER = np.iinfo(np.int32).max
_BATCH_TAPS = 300
"""Few enough to stay in the processor's cache."""


class Walk(NamedTuple):
    """One visit, or its beginning."""

    stops: Sequence[Stop]
    """In order, returns included."""
    asked: range
    """The places in `stops` that want a list."""
    totals: Totals | None = None
    """The snapshot of the visitor's reader."""

    @classmethod
    def at_end(cls, stops: Sequence[Stop], totals: Totals | None = None) -> "Walk":
        return cls(stops, range(len(stops) - 1, len(stops)), totals)

    @classmethod
    def before_end(cls, stops: Sequence[Stop], totals: Totals | None = None) -> "Walk":
        """With the taps that can be scored: those that have a later stop."""
        return cls(stops, range(len(stops) - 1), totals)


class Group(NamedTuple):
    """Walks in a row that share a snapshot."""

    totals: Totals
    taps: slice
    readings: slice
    stops: slice


class TapBatch:
    def __init__(self, prepared: Prepared, settings: Settings, walks: Sequence[Walk], lags: int) -> None:
        table = self.table = prepared.table
        self.prepared, self.settings, self.walks = prepared, settings, walks
        stops = list(chain.from_iterable(walk.stops for walk in walks))
        numbers = np.array([stop.item for stop in stops], np.intp)
        items, every = np.minimum(numbers, table.no_item), np.arange(len(stops))
        lengths = np.array([len(walk.stops) for walk in walks])
        starts = lengths.cumsum() - lengths
        asked = np.concatenate(
            [
                np.arange(walk.asked.start, walk.asked.stop) + start
                for walk, start in zip(walks, starts, strict=True)
            ]
        )
        # From a walk and a work to the place in `stops` at which they first met.
        offsets = (np.arange(len(walks)) * len(table.numbers)).repeat(lengths)
        self._met = Lookup(len(walks) * len(table.numbers), offsets + table.work[items], every, _NEVER)
        firsts = np.flatnonzero(self._met[offsets + table.work[items]] == every)

        self.here = items[asked]
        self._tap_times, self._tap_offsets = asked[:, None], offsets[asked, None]
        firsts_before = firsts.searchsorted(asked)
        self.depth = firsts_before - firsts.searchsorted(starts.repeat(lengths)[asked])
        """How many items the visitor saw before this tap."""
        lag = np.arange(min(lags, self.depth.max(initial=0) + 1))
        self.is_read = lag <= self.depth[:, None]
        """By tap and lag: False where the visit was not yet that long."""
        earlier = firsts.take(firsts_before[:, None] - lag, mode="clip")
        times = np.where(self.is_read & (lag > 0), earlier, self._tap_times)
        is_used = np.zeros(len(stops), bool)
        is_used[times] = True
        self.readings = (is_used.cumsum() - 1)[times]
        """By tap and lag: its own reading, then those of the visitor's earlier stops, latest first."""
        used = np.flatnonzero(is_used)
        self._reading_times, self._reading_offsets = used, offsets[used]
        self.tags = items[used]
        """The item of each reading."""
        self.heads = [stops[time].head for time in used.tolist()]
        self.visits = np.array([head.visits for head in self.heads], np.intp)
        self._stop_items, self._stop_offsets = items, offsets
        self.groups = list(self._groups(starts + lengths, asked, used))

    def _groups(self, ends: Ints, asked: Ints, used: Ints) -> Iterator[Group]:
        all_bounds = [
            [0, *places.tolist()] for places in (asked.searchsorted(ends), used.searchsorted(ends), ends)
        ]
        first = 0
        for totals, walks in groupby(walk.totals for walk in self.walks):
            last = first + len(list(walks))
            if totals and totals.rows:
                totals.prepare(self.table.no_item)
                yield Group(totals, *(slice(bounds[first], bounds[last]) for bounds in all_bounds))
            first = last

    @cached_property
    def slots(self) -> Slots:
        """By reading and slot."""
        return decode_slots(self.heads)

    def facts(self, items: Ints, taps: slice | Ints = slice(None)) -> Facts:
        """What the snapshots say of some items, a row of them for each tap."""
        numbers = np.arange(len(self.here))[taps]
        items = np.broadcast_to(items, (len(numbers), items.shape[1]))
        found: Floats = np.zeros((len(Facts._fields), *items.shape))
        bounds = numbers.searchsorted([(span.start, span.stop) for _, span, *_ in self.groups]).tolist()
        for group, (start, stop) in zip(self.groups, bounds, strict=True):
            found[:, start:stop] = group.totals.facts.take(items[start:stop], 1)
        return Facts(*found)

    def snapshots(self) -> Iterator[tuple[Totals | None, slice]]:
        """All the taps, in runs that share a snapshot or have none."""
        start = 0
        for totals, taps, *_ in self.groups:
            if start < taps.start:
                yield None, slice(start, taps.start)
            yield totals, taps
            start = taps.stop
        if start < len(self.here):
            yield None, slice(start, len(self.here))

    def visits_to_the_rest(self) -> Floats:
        """For each tap, as a column: the visits that its snapshot has for all the items not yet seen."""
        items, offsets = self._stop_items, self._stop_offsets
        whole, by_stop = np.zeros((len(self.here), 1)), np.zeros(len(items))
        for totals, taps, _, stops in self.groups:
            visits = Facts(*totals.facts).visits
            whole[taps], by_stop[stops] = visits.sum(), visits[items[stops]]
        firsts = np.unique(offsets + items, return_index=True)[1]
        seen_before = np.bincount(firsts + 1, by_stop[firsts], len(items) + 1).cumsum()
        walk_began = offsets.searchsorted(self._tap_offsets)
        return np.asarray(whole - (seen_before[self._tap_times + 1] - seen_before[walk_began]))

    def allowed(self, items: Ints, taps: slice | Ints = slice(None)) -> Bools:
        """Which of some items, a row of them for each tap, may be recommended."""
        table = self.table
        unseen = self._met[self._tap_offsets[taps] + table.work.take(items)] > self._tap_times[taps]
        unseen &= table.open.take(items)
        if self.settings.same_cluster:
            cluster = table.cluster[self.here[taps], None]
            unseen &= (table.cluster[items] == cluster) | (cluster == UNKNOWN)
        return unseen

    def allowed_when_read(self, readings: Ints, items: Ints) -> Bools:
        """Whether each item was still unseen at the time of its reading."""
        met = self._met[self._reading_offsets.take(readings) + self.table.work.take(items)]
        unseen: Bools = met > self._reading_times.take(readings)
        if self.settings.same_cluster:
            cluster = self.table.cluster[self.tags[readings]]
            unseen &= (self.table.cluster[items] == cluster) | (cluster == UNKNOWN)
        return unseen


def batches(prepared: Prepared, settings: Settings, walks: Iterable[Walk], lags: int) -> Iterator[TapBatch]:
    """The taps that are asked about, in order. A long walk is spread over several batches."""
    batch, size = [], 0
    for stops, asked, totals in walks:
        for start in range(0, len(asked), _BATCH_TAPS):
            piece = asked[start : start + _BATCH_TAPS]
            batch.append(Walk(stops[: piece.stop], piece, totals))
            size += len(piece)
            if size >= _BATCH_TAPS:
                yield TapBatch(prepared, settings, batch, lags)
                batch, size = [], 0
    if batch:
        yield TapBatch(prepared, settings, batch, lags)
