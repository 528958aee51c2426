"""Paths: how many visitors had one item as their next new stop after another.

A return to an item is not counted, so a visitor who taps A, B, A, C adds to the path from B to C. A path is
therefore no proof of a step. It is counted on the tag where it ends, and each tag's counts fade at that tag's
own pace. So a count is first turned into a share of the taps that it stands for, and then scaled to the
item's taps.

A large venue has millions of entries, so tags are taken some thousands at a time, in arrays with a row for
each tag and a column for each slot.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reader.core import ageing
from tagformat import head_arrays
from tagformat.head import Head
from tagformat.head_arrays import EMPTY, Words, decode_slots
from tagformat.layout import Shape
from tools.history.item_counts import ItemCounts
from tools.history.periods import Count
from tools.report.moments import Moment

FEWEST_WALKS = 3
"""A rarer path could show one person's route, so no report has it."""
# Halving rounds counts, which would drown a difference of fewer taps than this.
_FEWEST_TAPS_AFTER_HALVING = 8
_TAGS_AT_ONCE = 2_000
_Floats = NDArray[np.float64]


class Flow(NamedTuple):
    start: int
    end: int
    walks: int
    share: float
    """Of the taps at `end`, those by visitors whose latest new item was `start`."""
    is_estimate: bool


class _Tag(NamedTuple):
    item: int
    head: Head
    taps: int
    """Those of the item's taps that this tag accounts for."""
    then: Head | None
    """The same tag at the period's start, if it has counted without a break since."""


class Paths:
    """Into the items of `counts`, in the time that those cover."""

    def __init__(self, counts: Mapping[int, Count], end: Moment, start: Moment | None = None) -> None:
        self._counts, self._plain = counts, set[int]()
        self._items, self._half_life = len(end.venue.catalogue), end.venue.settings.half_life
        self.explained, self.dropped = np.zeros(self._items), np.zeros(self._items)
        """By item: its taps that a path leads to, and a generous guess at those whose path was dropped."""
        self._common: list[tuple[NDArray[np.intp], NDArray[np.uint16], _Floats]] = []
        by_shape: dict[Shape, list[_Tag]] = defaultdict(list)
        for item, count in counts.items():
            if count.taps and (new := end.counts(item)):
                for tag in self._tags(item, count, new, start.counts(item) if start else None):
                    by_shape[tag.head.shape].append(tag)
            else:
                self.dropped[item] = count.taps
        for shape, tags in by_shape.items():
            for first in range(0, len(tags), _TAGS_AT_ONCE):
                self._add(shape, tags[first : first + _TAGS_AT_ONCE])

    def flows(self) -> list[Flow]:
        """Busiest first."""
        walks = defaultdict[tuple[int, int], float](float)
        for columns in self._common:
            for end, start, times in zip(*(column.tolist() for column in columns), strict=True):
                walks[start, end] += times
        flows = (
            Flow(start, end, round(times), times / self._counts[end].taps, end not in self._plain)
            for (start, end), times in walks.items()
        )
        return sorted(
            (flow for flow in flows if flow.walks >= FEWEST_WALKS), key=lambda flow: (-flow.walks, *flow[:2])
        )

    def _tags(self, item: int, count: Count, new: ItemCounts, old: ItemCounts | None) -> Iterator[_Tag]:
        """An item's latest taps, shared among its present tag and earlier ones that were not restored."""
        then = old.head if old and old.uid == new.uid and new.visits - old.visits == count.taps else None
        if new.head.exact and (then or new.visits == count.taps) and not count.is_estimate:
            self._plain.add(item)
        yield _Tag(item, new.head, min(count.taps, new.visits), then)
        taps = count.taps - new.visits
        for counters, visits in reversed(new.lost_counters) if taps > 0 else ():
            if taps > 0:
                yield _Tag(item, counters.head, min(taps, visits), None)
                taps -= visits

    def _add(self, shape: Shape, tags: Sequence[_Tag]) -> None:
        items, taps = np.array([tag.item for tag in tags]), np.array([tag.taps for tag in tags], float)
        heads = [tag.head for tag in tags]
        slots = decode_slots(heads)
        ages = np.array([not head.exact for head in heads])[:, None]
        came, out_of = (
            head_arrays.just_before(slots.counts).astype(float),
            self._out_of(heads, slots.items, ages),
        )
        aged = np.flatnonzero(ages)
        dropped = self._dropped_share(shape, slots.counts[aged], out_of[aged])
        np.add.at(self.dropped, items[aged], taps[aged] * dropped)
        is_path = came > 0
        if rows := [row for row, tag in enumerate(tags) if tag.then]:
            since = self._since(
                [tags[row] for row in rows], slots.items[rows], came[rows], out_of[rows], ages[rows]
            )
            came[rows], out_of[rows] = since
        # Rounding can leave less than nothing, which stays in so that the sum of the shares is unbiased.
        shares = np.divide(came, out_of, out=np.zeros_like(came), where=is_path & (out_of > 0))
        walks = shares.clip(max=1) * taps[:, None]
        np.add.at(self.explained, items, walks.sum(axis=1))
        # The floor holds for what the tag counted too, so that one walk is never scaled up past it.
        row, column = np.nonzero(is_path & (came >= FEWEST_WALKS))
        self._common.append((items[row], slots.items[row, column], walks[row, column]))

    def _out_of(self, heads: Sequence[Head], items: NDArray[np.uint16], ages: NDArray[np.bool_]) -> _Floats:
        """How many visitors each head's counts of these items are out of."""
        facts = np.array([(head.visits, head.writers, head.shape.buckets) for head in heads])
        visits, writers, buckets = facts.T[..., None]
        faded = ageing.faded_visitors(
            writers if self._half_life else visits, items % buckets, buckets, self._half_life
        )
        return np.asarray(np.where(ages, faded, visits), float)

    def _since(
        self,
        tags: Sequence[_Tag],
        items: NDArray[np.uint16],
        came: _Floats,
        out_of: _Floats,
        ages: NDArray[np.bool_],
    ) -> tuple[_Floats, _Floats]:
        """`came` and `out_of`, less what is left in them of the counts at the period's start."""
        starts = [tag.then for tag in tags if tag.then]
        old_slots, old_out_of = decode_slots(starts), self._out_of(starts, items, ages)
        # Find each entry's old count, by a key that holds its row and its item.
        rows = np.arange(len(tags))[:, None] * (EMPTY + 1)
        old_keys = (rows + old_slots.items).ravel()
        order = old_keys.argsort()
        place = order[old_keys.searchsorted(rows + items, sorter=order).clip(max=len(order) - 1)]
        old_came = head_arrays.just_before(old_slots.counts).ravel()[place] * (
            old_keys[place] == rows + items
        )
        left = np.ones(items.shape)
        if self._half_life:
            # Each halving takes a little less than a half-life off what the counts are out of.
            writes = np.array(
                [tag.head.writers - start.writers for tag, start in zip(tags, starts, strict=True)]
            )
            halvings = np.ceil(((old_out_of + writes[:, None] - out_of) / self._half_life).round(6))
            left = np.where(ages, 0.5**halvings, 1)
        left = left * ((left == 1) | (out_of - left * old_out_of >= _FEWEST_TAPS_AFTER_HALVING))
        return came - left * old_came, out_of - left * old_out_of

    def _dropped_share(self, shape: Shape, counts: Words, out_of: _Floats) -> _Floats:
        """Supposes that each item left out of a full bucket is as common as the bucket's rarer entries."""
        by_bucket = len(out_of), shape.buckets, shape.ways
        counts, out_of = counts.reshape(by_bucket), out_of.reshape(by_bucket)[..., 0]
        lower_quartile = np.sort(head_arrays.just_before(counts))[..., shape.ways // 4]
        each = np.maximum(lower_quartile, head_arrays.before(counts).min(axis=2) / 2)
        members = -((np.arange(shape.buckets) - self._items) // shape.buckets)
        left_out = (members - shape.ways).clip(0) * counts.all(axis=2)
        share: _Floats = (left_out * each / out_of.clip(1)).sum(axis=1)
        return share


def is_first_stop_only(counts: ItemCounts | None) -> bool:
    """Whether none of an item's visitors had tapped another before, so that none had one to return to."""
    if not counts or counts.lost or not counts.head.exact:
        return False
    return not any(entry.before for entry in counts.head.entries())
