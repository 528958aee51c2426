"""All that ties each tag that was read to each other item.

Counts of visitors come from three places: the slots of the tag itself, the snapshot's rows of other tags that
mention it, and any ledgers. Each of them can only miss visitors, so where two know of one pair the larger
count is taken. Learnt logs and likeness come prepared.
"""

from collections.abc import Iterator, Mapping
from enum import IntEnum, auto
from typing import Any, NamedTuple

import numpy as np

from reader.core import ageing
from reader.core.ranking.evidence import Table
from reader.core.ranking.item_table import Floats, Ints
from reader.core.ranking.lookup import Lookup
from reader.core.ranking.tap_batch import TapBatch
from reader.core.ranking.totals import Facts
from tagformat import head_arrays
from tagformat.head import EPOCHS
from tagformat.scales import RATIO_ONE, RATIO_STEPS_PER_DOUBLING

_PRIOR_VISITS = 5.0
"""Added to a tag's visits, so that one visitor of one is not taken for a certainty."""
_PRIOR_PACE = 20.0
"""Paces below this say less than lifetime visits do."""
_PACE_DOUBT = 1.5
"""The factor by which paces must differ from lifetime visits before they are believed."""


class Channel(IntEnum):
    """The figures of one tie, from the tag that was read to another item."""

    AFTER = 0
    """The share of the tag's visitors who went to the item later. The next three are shares too."""
    STRAIGHT_AFTER = auto()
    BEFORE = auto()
    JUST_BEFORE = auto()
    LEARNT = auto()
    """The share of learnt visits with the tag's item that had the other too."""
    LEARNT_STRAIGHT = auto()
    WORDS = auto()
    """Likeness by names and descriptions."""
    LABELS = auto()
    """Likeness by maker, keywords, kind and period."""
    IN_SLOT = auto()
    """1 if the tag itself has an entry for the item."""
    LOG_PACE = auto()
    """For an item in a slot: the binary logarithm of its recent visits, as the tag has heard of them."""


class Pairs(NamedTuple):
    """What one source knows. It names no pair twice, unless through two copies of a work."""

    readings: Ints
    items: Ints
    values: Mapping[Channel, Any]


class Ties:
    def __init__(self, taps: TapBatch) -> None:
        self._taps, self._half_life = taps, taps.settings.half_life
        clocks = np.array([(head.shape.buckets, head.pace, head.writers, head.epoch) for head in taps.heads])
        self._buckets, self.pace, self._writers, self._epochs = clocks.T
        if not self._half_life:
            self.pace = self._writers = taps.visits
        self.basis = self._basis(self._writers, taps.tags, self._buckets)
        """By reading: about how many visitors its counts are out of."""
        self.own = self._from_slots()
        """The pairs that the tags hold themselves."""
        learnt = self._from_table(
            taps.prepared.paired, together=Channel.LEARNT, straight=Channel.LEARNT_STRAIGHT
        )
        alike = self._from_table(taps.prepared.alike, words=Channel.WORDS, labels=Channel.LABELS)
        self._merge([self.own, *self._from_snapshots(), *self._from_ledgers(), learnt, alike])

    def _merge(self, sources: list[Pairs]) -> None:
        table = self._taps.table
        readings = np.concatenate([source.readings for source in sources])
        items = table.shown_as.take(np.concatenate([source.items for source in sources]))
        # A reading past the last stands for the lags from before a visit began, and has no ties.
        self._stride, numbers = len(table.numbers), np.arange(len(items))
        cells, real = readings * self._stride + items, np.flatnonzero(items != table.no_item)
        self._tie_of = Lookup((len(self._taps.heads) + 1) * self._stride, cells[real], real, len(items))
        firsts = self._tie_of[cells]
        self.values = np.zeros((len(Channel), len(items) + 1))
        """By channel and pair. A tie's figures are at the first pair that names it. The last is no tie."""
        start = 0
        for source in sources:
            ties, start = firsts[start : start + len(source.items)], start + len(source.items)
            for channel, values in source.values.items():
                np.maximum.at(self.values[channel], ties, values)
        self.values[:, -1] = 0
        self.ties = np.flatnonzero(firsts == numbers)
        """Where in `values` each tie is. `readings` and `items` are its two ends."""
        self.readings, self.items = readings[self.ties], items[self.ties]

    def by_lag(self, items: Ints) -> Floats:
        """For a row of items for each tap: their ties to its readings, by channel, lag, tap and item."""
        taps = self._taps
        readings = np.where(taps.is_read, taps.readings, len(taps.heads)).T[:, :, None]
        return self.values.take(self._tie_of[readings * self._stride + items], 1)

    def visitors(self, shares: Floats, readings: Ints) -> Floats:
        """The counts that these readings' shares stand for."""
        return shares * (self.basis[readings] + _PRIOR_VISITS)

    def _basis(self, writers: Ints, items: Ints, buckets: Ints) -> Floats:
        """How many visitors a tag's counts about an item are out of."""
        if not self._half_life or writers.max(initial=0) < self._half_life:
            return writers.astype(float)
        return np.asarray(ageing.faded_visitors(writers, items % buckets, buckets, self._half_life), float)

    def _from_table(self, table: Table, **channels: Channel) -> Pairs:
        rows = table[self._taps.tags]
        readings, places = np.nonzero(rows["item"] != self._taps.table.no_item)
        entries = rows[readings, places]
        values = {channel: entries[field].astype(float) for field, channel in channels.items()}
        return Pairs(readings, entries["item"].astype(np.intp), values)

    def _from_slots(self) -> Pairs:
        taps, slots = self._taps, self._taps.slots
        filled = np.flatnonzero(slots.items < taps.table.no_item)
        readings, items = filled // slots.items.shape[1], slots.items.take(filled).astype(np.intp)
        counts = slots.counts.take(filled)
        basis = self._basis(self._writers.take(readings), items, self._buckets.take(readings))
        per_visitor = 1 / (basis + _PRIOR_VISITS)
        log_ratios = (slots.ratio_codes.take(filled) - float(RATIO_ONE)) / RATIO_STEPS_PER_DOUBLING
        values = {
            Channel.AFTER: head_arrays.after(counts) * per_visitor,
            Channel.STRAIGHT_AFTER: head_arrays.straight_after(counts) * per_visitor,
            Channel.BEFORE: head_arrays.before(counts) * per_visitor,
            Channel.JUST_BEFORE: head_arrays.just_before(counts) * per_visitor,
            Channel.IN_SLOT: 1.0,
            Channel.LOG_PACE: log_ratios + np.log2(self.pace + 1.0).take(readings),
        }
        return Pairs(readings, items, values)

    def _from_snapshots(self) -> Iterator[Pairs]:
        """Those who came to another tag from here are those who went there from here."""
        taps, found = self._taps, []
        for group in taps.groups:
            places, tags, counts = group.totals.mentions(taps.tags[group.readings])
            found.append((places + group.readings.start, tags, counts, group.totals.facts.take(tags, 1)))
        if not found:
            return
        readings, tags, counts, facts = (np.concatenate(each, -1) for each in zip(*found, strict=True))
        per_visitor = 1 / (self.basis.take(readings) + _PRIOR_VISITS)
        if self._half_life:
            per_visitor *= self._conversion(readings, Facts(*facts))
        values = {
            Channel.AFTER: np.minimum(head_arrays.before(counts) * per_visitor, 1),
            Channel.STRAIGHT_AFTER: np.minimum(head_arrays.just_before(counts) * per_visitor, 1),
        }
        yield Pairs(readings, tags, values)

    def _conversion(self, readings: Ints, theirs: Facts) -> Floats:
        """Turns another tag's count into one on the scale of the tag that was read.

        Tags age at their own speeds. A count over its tag's basis is a share of that tag's visitors, and
        how much busier that tag is makes it a share of ours. Lifetime visits say best how much busier,
        unless paces that follow one clock clearly disagree. While neither tag has aged, the factor is 1.
        """
        our_visits = self._taps.visits.take(readings)
        lifetime = theirs.visits / np.maximum(our_visits, 1)
        recent = (theirs.pace + _PRIOR_PACE * lifetime) / (self.pace.take(readings) + _PRIOR_PACE)
        busier = lifetime.clip(recent / _PACE_DOUBT, recent * _PACE_DOUBT)
        behind = (self._epochs.take(readings) - theirs.epoch.astype(np.intp)) % EPOCHS
        busier = np.where(np.minimum(behind, EPOCHS - behind) <= ageing.NEAR_EPOCHS, busier, lifetime)
        writers, buckets = theirs.writers.astype(np.intp), theirs.buckets.astype(np.intp)
        their_basis = self._basis(writers, self._taps.tags.take(readings), buckets)
        factor = busier * self.basis.take(readings) / np.maximum(their_basis, 1)
        return np.where(np.maximum(theirs.visits, our_visits) < self._half_life, 1, factor)

    def _from_ledgers(self) -> Iterator[Pairs]:
        taps = self._taps
        for group in taps.groups:
            # Ledgers count for life, so they can't be set beside counts that age.
            if (ledgers := group.totals.ledgers) and not self._half_life:
                for channel, index in ((Channel.BEFORE, ledgers.came_from), (Channel.AFTER, ledgers.went_to)):
                    places, items, counts = index.rows_of(taps.tags[group.readings])
                    readings = places + group.readings.start
                    shares = np.minimum(counts / (self.basis.take(readings) + _PRIOR_VISITS), 1)
                    yield Pairs(readings, items, {channel: shares})
