"""About how many visitors made the taps.

Every tap of a visit but the first is counted as the end of one path. So the taps that no path explains are
first taps, and there is one for each visit. A full tag drops its rarest paths, whose taps then pass for first
ones. That makes the figure an upper bound, and a generous guess at what was dropped gives a lower one.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from reader.core import ageing
from tagformat.head import Entry, Head
from tools.history.periods import Count
from tools.report.flows import Flow, taps_by_tag
from tools.report.moments import Moment

_NARROW_RANGE = 1.15


class Visitors(NamedTuple):
    least: int
    most: int

    @property
    def estimate(self) -> int | None:
        """None if the tags have dropped too many paths for one figure to be fair."""
        return self.most if self.most <= _NARROW_RANGE * self.least else None


def estimate_visitors(counts: Mapping[int, Count], flows: Iterable[Flow], end: Moment) -> Visitors:
    explained: dict[int, float] = defaultdict(float)
    for flow in flows:
        explained[flow.end] += flow.share
    items, half_life = len(end.venue.catalogue), end.venue.settings.half_life
    most = doubtful = 0.0
    for number, count in counts.items():
        if count.taps and not end.counts(number):
            # Its paths are not known, so any of its taps may have been a first one.
            most, doubtful = most + count.taps, doubtful + count.taps
        elif count.taps and (record := end.counts(number)):
            # Rounding can take one tag's share below zero. Cutting that off would bias the sum upwards.
            first_taps = 1 - explained[number]
            most += count.taps * first_taps
            if first_taps > 0:
                parts = taps_by_tag(record, count.taps)
                dropped = sum(taps * _dropped_share(head, items, half_life) for head, taps in parts)
                doubtful += min(count.taps * first_taps, dropped)
    # Nobody is counted twice at one item.
    busiest = max((count.taps for count in counts.values()), default=0)
    return Visitors(max(busiest, round(most - doubtful)), max(busiest, round(most)))


def _dropped_share(head: Head, items: int, half_life: int | None) -> float:
    """Supposes that each item without a slot in a full bucket is as common as the bucket's rarer entries."""
    if head.exact:
        return 0.0
    buckets, ways = head.shape.buckets, head.shape.ways
    by_bucket: dict[int, list[Entry]] = defaultdict(list)
    for entry in head.entries():
        by_bucket[entry.item % buckets].append(entry)
    share = 0.0
    for index, entries in by_bucket.items():
        if len(entries) == ways and (left_out := len(range(index, items, buckets)) - ways) > 0:
            lower_quartile = sorted(entry.just_before for entry in entries)[ways // 4]
            each = max(lower_quartile, min(entry.before for entry in entries) / 2)
            share += left_out * each / ageing.basis(head, index, half_life)
    return share
