"""Paths: how many visitors had one item as their next new stop after another.

A return to an item is not counted, so a visitor who taps A, B, A, C adds to the path from B to C. A path is
therefore no proof of a step. It is counted on the tag where it ends, and each tag's counts fade at that tag's
own pace. So a count is first turned into a share of the taps that it stands for, and then scaled to the
item's taps.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import ceil
from typing import NamedTuple

from reader.core import ageing
from tagformat.head import Head
from tools.history.item_counts import ItemCounts
from tools.history.periods import Count
from tools.report.moments import Moment

FEWEST_WALKS = 3
# Halving rounds counts, which would drown a difference of fewer taps than this.
_FEWEST_TAPS_AFTER_HALVING = 8


class Flow(NamedTuple):
    start: int
    end: int
    walks: int
    share: float
    """Of the taps at `end`, those by visitors whose latest new item was `start`."""
    is_estimate: bool
    counted: float
    """The walks that tags hold of it, from which an estimate is scaled up."""


def find_flows(counts: Mapping[int, Count], end: Moment, start: Moment | None = None) -> list[Flow]:
    """Into the items of `counts`, in the time that those cover. Busiest first. Some have no walks."""
    half_life = end.venue.settings.half_life
    flows: list[Flow] = []
    for to, count in counts.items():
        if count.taps and (new := end.counts(to)):
            old = start.counts(to) if start else None
            is_continuous = old and old.uid == new.uid and new.visits - old.visits == count.taps
            then = old.head if old and is_continuous else None
            is_plain = new.head.exact and bool(then or new.visits == count.taps) and not count.is_estimate
            walks, counted = defaultdict[int, float](float), defaultdict[int, float](float)
            for head, taps in taps_by_tag(new, count.taps):
                for item, came, share in _shares(head, then if head is new.head else None, half_life):
                    walks[item] += share * taps
                    counted[item] += came
            flows += (
                Flow(n, to, round(w), w / count.taps, not is_plain, counted[n]) for n, w in walks.items()
            )
    return sorted(flows, key=lambda flow: (-flow.walks, flow.start, flow.end))


def taps_by_tag(counts: ItemCounts, taps: int) -> Iterator[tuple[Head, int]]:
    """An item's latest taps, shared out among its present tag and any earlier ones that were not restored."""
    yield counts.head, min(taps, counts.visits)
    taps -= counts.visits
    for counters, visits in reversed(counts.lost_counters) if taps > 0 else ():
        if taps > 0:
            yield counters.head, min(taps, visits)
            taps -= visits


def _shares(head: Head, start: Head | None, half_life: int | None) -> Iterator[tuple[int, float, float]]:
    """Where the tag's visitors came from: the item, their count, and their share.

    With `start`, what is left of the counts from then is taken off.
    """
    half_life = None if head.exact else half_life
    for entry in head.entries():
        if not entry.just_before:
            continue
        came, basis = float(entry.just_before), ageing.basis(head, entry.item, half_life)
        if start:
            old, old_basis = start.get(entry.item), ageing.basis(start, entry.item, half_life)
            # Each halving takes a little less than a half-life off the basis.
            faded = old_basis + head.writers - start.writers - basis
            left = 0.5 ** ceil(round(faded / half_life, 6)) if half_life else 1
            if left == 1 or basis - left * old_basis >= _FEWEST_TAPS_AFTER_HALVING:
                came, basis = came - left * (old.just_before if old else 0), basis - left * old_basis
        # Rounding can leave less than nothing, which stays in so that the sum of the shares is unbiased.
        if basis > 0:
            yield entry.item, came, min(1.0, came / basis)


def is_first_stop_only(counts: ItemCounts | None) -> bool:
    """Whether none of an item's visitors had tapped another before, so that none had one to return to."""
    if not counts or counts.lost or not counts.head.exact:
        return False
    return not any(entry.before for entry in counts.head.entries())
