"""All that is known about the way between each tag that was read and each other item.

It comes from three places: the slots of the tag itself, the snapshot's rows of other tags that mention it,
and any ledgers. Each of them can only miss visitors, so where two know of one pair the larger count is taken.
"""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from reader.core import ageing
from reader.core.ranking.item_table import Floats, Ints
from reader.core.ranking.lookup import Lookup
from reader.core.ranking.tap_batch import TapBatch
from reader.core.ranking.totals import Facts
from tagformat import head_arrays
from tagformat.head_arrays import Words
from tagformat.scales import RATIO_ONE, RATIO_STEPS_PER_DOUBLING

_PRIOR_VISITS = 5.0
"""Added to a tag's visits, so that one visitor of one is not taken for a certainty."""
_PRIOR_PACE, _PACE_DOUBT = 20.0, 1.5


class Channel(IntEnum):
    """The first four are shares of the tag's visitors."""

    AFTER = 0
    STRAIGHT_AFTER = 1
    BEFORE = 2
    JUST_BEFORE = 3
    IN_SLOT = 4
    """1 if the tag itself has an entry for the item."""
    LOG_PACE = 5
    """For an item in a slot: the binary logarithm of its recent visits, as the tag has heard of them."""


class Pairs(NamedTuple):
    readings: Ints
    items: Ints
    values: Floats
    """By channel and pair."""


class PairCounts:
    def __init__(self, taps: TapBatch) -> None:
        self._taps, self._half_life = taps, taps.settings.half_life
        self._buckets = np.array([head.shape.buckets for head in taps.heads])
        self.pace = np.array([head.pace for head in taps.heads]) if self._half_life else taps.visits
        """By reading: the tag's recent visits."""
        self._writers = np.array([head.writers for head in taps.heads]) if self._half_life else taps.visits
        self.weight = self._weight(self._writers, taps.tags, self._buckets)
        """By reading: about how many visits its counts stand for."""
        self.own = self._from_slots()
        """The pairs that the tags hold themselves."""
        parts = [self.own, *self._from_snapshots(), *self._from_ledgers()]
        readings, items, values = (np.concatenate(each, -1) for each in zip(*parts, strict=True))
        items = taps.table.shown_as.take(items)

        # Each reading and item is given the first of its pairs. A last pair of zeros stands for none.
        self._stride, numbers = len(taps.table.numbers), np.arange(len(items))
        cells, real = readings * self._stride + items, np.flatnonzero(items != taps.table.no_item)
        self._pair_of = Lookup((len(taps.heads) + 1) * self._stride, cells.take(real), real, len(items))
        self._values = np.concatenate([values, np.zeros((len(Channel), 1))], 1)
        firsts = self._pair_of[cells]
        doubles, kept = np.flatnonzero(firsts < numbers), np.flatnonzero(firsts == numbers)
        shares = self._values[: Channel.IN_SLOT]
        for channel in shares:
            np.maximum.at(channel, firsts.take(doubles), channel.take(doubles))
        self.merged = Pairs(readings.take(kept), items.take(kept), shares.take(kept, 1))
        """Each pair once, with its four shares."""

    def faded(self, items: Ints, fades: Floats) -> Floats:
        """For a row of items for each tap: sums over its readings, by channel, fade, tap and item."""
        taps = self._taps
        # Lags from before the visit began get a reading past the last, which has no pairs.
        readings = np.where(taps.is_read, taps.readings, len(taps.heads)).T[:, :, None]
        pairs = self._pair_of[readings * self._stride + items].reshape(len(readings), -1)
        sums: Floats = fades @ self._values.take(pairs, 1)
        return sums.reshape(len(Channel), len(fades), *items.shape)

    def visitors(self, shares: Floats, readings: Ints) -> Floats:
        """The counts that these readings' shares stand for."""
        return shares * (self.weight[readings] + _PRIOR_VISITS)

    def _weight(self, writers: Ints, items: Ints, buckets: Ints) -> Floats:
        """How many visitors a tag's counts about an item are out of."""
        if not self._half_life or writers.max(initial=0) < self._half_life:
            return writers.astype(float)
        return np.asarray(ageing.weight(writers, items % buckets, buckets, self._half_life), float)

    def _from_slots(self) -> Pairs:
        taps, slots = self._taps, self._taps.slots
        filled = np.flatnonzero(slots.items < taps.table.no_item)
        readings, items = filled // slots.items.shape[1], slots.items.take(filled).astype(np.intp)
        counts: Words = slots.counts.take(filled)
        weights = self._weight(self._writers.take(readings), items, self._buckets.take(readings))
        values, scale = np.ones((len(Channel), len(items))), 1 / (weights + _PRIOR_VISITS)
        unpackers = head_arrays.after, head_arrays.straight_after, head_arrays.before, head_arrays.just_before
        for channel, unpack in enumerate(unpackers):
            np.multiply(unpack(counts), scale, out=values[channel])
        log_ratios = (
            slots.ratio_codes.take(filled) / RATIO_STEPS_PER_DOUBLING - RATIO_ONE / RATIO_STEPS_PER_DOUBLING
        )
        values[Channel.LOG_PACE] = np.maximum(log_ratios + np.log2(self.pace + 1.0).take(readings), 0)
        return Pairs(readings, items, values)

    def _from_snapshots(self) -> Iterator[Pairs]:
        taps, found = self._taps, []
        for totals, _, span, _ in taps.groups:
            places, tags, counts = totals.mentions(taps.tags[span])
            found.append((places + span.start, tags, counts, totals.facts.take(tags, 1)))
        if not found:
            return
        readings, tags, counts, facts = (np.concatenate(each, -1) for each in zip(*found, strict=True))
        scale = 1 / (self.weight.take(readings) + _PRIOR_VISITS)
        if self._half_life:
            scale *= self._conversion(readings, Facts(*facts))
        values = np.zeros((len(Channel), len(tags)))
        np.minimum(head_arrays.before(counts) * scale, 1, out=values[Channel.AFTER])
        np.minimum(head_arrays.just_before(counts) * scale, 1, out=values[Channel.STRAIGHT_AFTER])
        yield Pairs(readings, tags, values)

    def _conversion(self, readings: Ints, theirs: Facts) -> Floats:
        """Turns another tag's count into one on the scale of the tag that was read.

        Tags age at their own speeds. A count over its tag's weight is a share of that tag's visitors, and
        how much busier that tag is makes it a share of ours. Lifetime visits say best how much busier,
        unless recent paces clearly disagree. While neither tag has aged, the factor is 1.
        """
        our_visits = self._taps.visits.take(readings)
        lifetime = theirs.visits / np.maximum(our_visits, 1)
        recent = (theirs.pace + _PRIOR_PACE * lifetime) / (self.pace.take(readings) + _PRIOR_PACE)
        busier = lifetime.clip(recent / _PACE_DOUBT, recent * _PACE_DOUBT)
        writers, buckets = theirs.writers.astype(np.intp), theirs.buckets.astype(np.intp)
        their_weight = self._weight(writers, self._taps.tags.take(readings), buckets)
        factor = busier * self.weight.take(readings) / np.maximum(their_weight, 1)
        return np.where(np.maximum(theirs.visits, our_visits) < self._half_life, 1, factor)

    def _from_ledgers(self) -> Iterator[Pairs]:
        taps = self._taps
        for totals, _, span, _ in taps.groups:
            # Ledgers count for life, so they can't be set beside counts that age.
            if totals.ledgers and not self._half_life:
                indexes = {Channel.BEFORE: totals.ledgers.came_from, Channel.AFTER: totals.ledgers.went_to}
                for channel, index in indexes.items():
                    places, items, counts = index.rows_of(taps.tags[span])
                    readings, values = places + span.start, np.zeros((len(Channel), len(items)))
                    values[channel] = np.minimum(counts / (self.weight.take(readings) + _PRIOR_VISITS), 1)
                    yield Pairs(readings, items, values)
