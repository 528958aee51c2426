"""How a venue was used, in its whole life or in a period: totals, rankings, paths and visitors."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from reader.storage.backup import Backup
from tools.report.counts import Count, is_active, period_counts
from tools.report.flows import Flow, find_flows
from tools.report.visitors import Visitors, estimate_visitors

_RANKED = 10
_LEAST_DAYS_FOR_A_RATE = 1


class Cluster(NamedTuple):
    name: str
    items: int
    use: Count


def add_up(counts: list[Count]) -> Count:
    taps, phones, estimates, partial = zip(Count(0, 0), *counts, strict=True)
    return Count(sum(taps), sum(phones), any(estimates), any(partial))


class Usage:
    def __init__(self, counts: Mapping[int, Count], latest: Backup, earlier: Backup | None = None) -> None:
        """`counts` cover the time from `earlier`, or from the first tap, to `latest`."""
        self.counts, self.latest, self.earlier = counts, latest, earlier
        self.catalogue = latest.venue.catalogue
        self.unknown = sum(number not in counts for number in self.catalogue.active)
        """How many items in the catalogue have no count."""
        total = add_up(list(counts.values()))
        # A retired item whose tag was not read again has no count either, and may have had taps.
        left = (n for n in self.catalogue.retired if earlier and is_active(earlier, n) and n not in counts)
        has_gaps = bool(self.unknown) or (not latest.emulated and next(left, None) is not None)
        self.total = total._replace(is_partial=total.is_partial or has_gaps)

    @cached_property
    def ranked(self) -> list[int]:
        """The most popular first."""
        return sorted(self.counts, key=lambda number: -self.counts[number].popularity)

    @property
    def most_visited(self) -> list[int]:
        best = self.ranked[: min(_RANKED, (len(self.ranked) + 1) // 2)]
        return [number for number in best if self.counts[number].popularity]

    @cached_property
    def quietest_first(self) -> list[int]:
        """Of the items that were there throughout, since one that came or went had less time."""
        ends = [backup for backup in (self.earlier, self.latest) if backup]
        steady = (number for number in self.counts if all(is_active(backup, number) for backup in ends))
        return sorted(steady, key=lambda number: self.counts[number].popularity)

    @property
    def least_visited(self) -> list[int]:
        """None of them is among the most visited."""
        most = set(self.most_visited)
        return [number for number in self.quietest_first if number not in most][:_RANKED] if most else []

    @cached_property
    def unvisited(self) -> int:
        return sum(not count.popularity for count in self.counts.values())

    @cached_property
    def clusters(self) -> list[Cluster]:
        """Busiest first."""
        members = defaultdict(list)
        for number, count in self.counts.items():
            members[self.catalogue.items[number].cluster].append(count)
        clusters = [Cluster(name, len(counts), add_up(counts)) for name, counts in members.items()]
        return sorted(clusters, key=lambda cluster: -cluster.use.popularity)

    @cached_property
    def _all_flows(self) -> list[Flow]:
        return find_flows(self.counts, self.latest, self.earlier)

    @cached_property
    def flows(self) -> list[Flow]:
        """Busiest first."""
        shown = {*self.counts, *self.catalogue.active}
        return [flow for flow in self._all_flows if flow.walks > 0 and flow.start in shown]

    @cached_property
    def visitors(self) -> Visitors:
        """Those who used the venue's readers. Someone who comes on two days is two visitors."""
        # Lifetime totals leave some items out, at which many visits may have begun.
        every = self.counts if self.earlier else period_counts(None, self.latest)
        left_out = {number: count for number, count in every.items() if number not in self.counts}
        return estimate_visitors(every, self._all_flows + find_flows(left_out, self.latest), self.latest)

    @property
    def days(self) -> float | None:
        """The period's length, if it has a start and is long enough for a daily rate to mean anything."""
        days = (self.latest.made - self.earlier.made).total_seconds() / 86_400 if self.earlier else 0
        return days if days >= _LEAST_DAYS_FOR_A_RATE else None
