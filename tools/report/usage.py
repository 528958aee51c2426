"""How a venue was used, in its whole life or in a period: totals, rankings, paths and visitors."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from tools.history.facts import DAY
from tools.history.periods import Count
from tools.report.flows import Flow, Paths
from tools.report.moments import Moment, period_counts
from tools.report.visitors import Visitors, estimate_visitors

_RANKED = 10
_LEAST_DAYS_FOR_A_RATE = 1


class Cluster(NamedTuple):
    name: str
    items: int
    use: Count


def add_up(counts: list[Count]) -> Count:
    taps, phones, phones_most, estimates, partial = zip(Count(0), *counts, strict=True)
    return Count(sum(taps), sum(phones), sum(phones_most), any(estimates), any(partial))


class Usage:
    def __init__(self, counts: Mapping[int, Count], end: Moment, start: Moment | None = None) -> None:
        """`counts` cover the time from `start`, or from the first tap, to `end`."""
        self.counts, self.end, self.start = counts, end, start
        self.catalogue = end.venue.catalogue
        self.unknown = sum(number not in counts and end.is_active(number) for number in end.history.tagged)
        """How many items with a tag have no count."""
        total = add_up(list(counts.values()))
        # An item that was retired without a last reading may have had taps.
        gone = (end.levels.get(n) for n in self.catalogue.retired if start and start.is_active(n))
        has_gaps = bool(self.unknown) or any(level and not level.is_exact for level in gone)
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
        """One that came or went had less time, and one with "at least" so many taps may have had far more."""
        shown = (moment.venue.catalogue.on_show for moment in (self.start, self.end) if moment)
        steady = set(self.counts).intersection(*shown).difference(self.with_lost_taps)
        known = (
            n
            for n, count in self.counts.items()
            if n in steady and (count.is_estimate or not count.is_partial)
        )
        return sorted(known, key=lambda number: self.counts[number].popularity)

    @cached_property
    def with_lost_taps(self) -> list[int]:
        """The items whose tags were lost, damaged or rolled back, with taps that nobody may have read."""

        def gaps(moment: Moment | None, number: int) -> int:
            return level.point.gaps if moment and (level := moment.levels.get(number)) else 0

        return [number for number in self.counts if gaps(self.end, number) > gaps(self.start, number)]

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
    def _with_retired(self) -> Mapping[int, Count]:
        """Lifetime totals leave retired items out, at which many visits may have begun."""
        return self.counts if self.start or not self.catalogue.retired else period_counts(None, self.end)

    @cached_property
    def _paths(self) -> Paths:
        return Paths(self._with_retired, self.end, self.start)

    @cached_property
    def flows(self) -> list[Flow]:
        """Busiest first."""
        shown = {*self.counts, *self.catalogue.active}
        return [flow for flow in self._paths.flows() if flow.start in shown and flow.end in self.counts]

    @cached_property
    def visitors(self) -> Visitors:
        """Those who used the venue's readers. Someone who comes on two days is two visitors."""
        return estimate_visitors(self._with_retired, self._paths)

    @property
    def days(self) -> float | None:
        """The period's length, if it has a start and is long enough for a daily rate to mean anything."""
        days = (self.end.at - self.start.at) / DAY if self.start else 0
        return days if days >= _LEAST_DAYS_FOR_A_RATE else None
