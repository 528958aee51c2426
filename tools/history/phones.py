"""How many of the touches that tags have counted were visitors' own phones.

A chip counts whatever reads it. Visits and the staff's touches are known, and are taken off. What is left is
phones, and lent devices' taps that failed and were tried again. A device reports those in its snapshot. Until
it has, each of its visits is taken to hide up to one such touch, so phones are a range.

The sums go stretch by stretch, from one reading by staff to the next, so that doubt stays where it arose.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from tools.history.facts import DAY, OldReading, Reading
from tools.history.life import Life, Point, Tally
from tools.history.reported import NEAR_DAYS

_FAILED_TAPS_A_VISIT = 1
_OTHER_TOUCHES_A_VISIT_BEFORE_0_3 = 5
"""Earlier releases also read a tag whenever a visitor came back to it."""
_NOTHING = Point(0, True, 0, 0, 0, 0, 0, None, ())


class _Report(NamedTuple):
    """What one of a device's reports adds to its one before."""

    since: int
    until: int
    """The item's visits at the two."""
    taps: int
    failed: int
    at: int

    def may_have_failed_between(self, start: Point, end: Point) -> bool:
        """Failed taps add no visit. So they can also be from where the item gained none, or from after the
        device's last counted tap, up to about the day of the report."""
        if start.visits >= self.until:
            return start.at < self.at - NEAR_DAYS * DAY or end.at // DAY <= self.at // DAY
        is_reached = end.visits > self.since or end.visits == self.until
        return is_reached or start.visits == end.visits == self.since

    def came_just_after(self, start: Point) -> bool:
        """Then its failed taps are taken to be from before `start`, as far as they fit there."""
        return start.visits >= self.until and 0 <= self.at // DAY - start.at // DAY <= NEAR_DAYS


@dataclass(slots=True)
class _Stretch:
    start: Point
    points: list[Point]
    """Any sightings, and the point that ends it."""
    most: int
    least: int
    shortfall: int
    """How many more touches its unreported visits could have explained."""


def estimate_phones(lives: Collection[Life]) -> None:
    """Fill in `phones` and `phones_most` of every point. Both never fall along a life."""
    by_life = [_stretches(life) for life in lives if life.counts_touches]
    # Failed taps fall unevenly among the items, so phones must also show in the sum of one day's readings.
    surplus = Counter[int]()
    for stretches in by_life:
        for stretch in stretches:
            surplus[stretch.points[-1].at // DAY] += stretch.least - stretch.shortfall
    for stretches in by_life:
        for stretch in stretches:
            start, least = stretch.start, stretch.least if surplus[stretch.points[-1].at // DAY] > 0 else 0
            for point in stretch.points:
                touches = point.unexplained - start.unexplained
                point.phones = start.phones + min(least, touches)
                point.phones_most = start.phones_most + min(max(least, stretch.most), touches)


def _stretches(life: Life) -> list[_Stretch]:
    stretches, start, points, reports = list[_Stretch](), _NOTHING, list[Point](), list(_reports(life))
    surely = 0
    for point in life.points:
        points.append(point)
        if point.is_exact or point is life.points[-1]:
            surely = _surely_phones(start, point, reports, did_not_fit=max(0, -surely))
            most, shortfall = point.unexplained - start.unexplained, max(0, -surely) * _has_counter(start)
            stretches.append(_Stretch(start, points, most, max(0, surely), shortfall))
            start, points = point, []
    # Each failed tap comes off the upper end once, in the latest stretch that it can be from.
    for report in reports:
        failed = report.failed
        for stretch in reversed(stretches) if failed else ():
            if report.may_have_failed_between(stretch.start, stretch.points[-1]):
                off = min(failed, stretch.most - stretch.least)
                stretch.most, failed = stretch.most - off, failed - off
    return stretches


def _surely_phones(start: Point, end: Point, reports: list[_Report], did_not_fit: int) -> int:
    """A report has no dates. Its taps count here only if they fit nowhere else, and its failed ones if they
    could be from here. The stretch before had `did_not_fit` fewer touches than failed taps could explain."""
    unreported, failed, just_after = end.visits - start.visits, 0, 0
    for report in reports:
        inside = min(report.until, end.visits) - max(report.since, start.visits)
        outside = report.until - report.since - inside
        unreported -= max(0, min(inside, report.taps - outside))
        if report.failed and report.may_have_failed_between(start, end):
            failed += report.failed
        elif report.failed and report.came_just_after(start):
            just_after += report.failed
    each = _OTHER_TOUCHES_A_VISIT_BEFORE_0_3 if isinstance(end.latest, OldReading) else _FAILED_TAPS_A_VISIT
    touches = end.unexplained - start.unexplained - (end.doubtful - start.doubtful)
    return touches - failed - min(just_after, did_not_fit) - each * max(0, unreported)


def _reports(life: Life) -> Iterator[_Report]:
    for tallies in life.tallies.values():
        ordered = sorted(tallies, key=lambda tally: (tally.taps + tally.other_touches, tally.until))
        for old, new in pairwise([Tally(0, 0, 0), *ordered]):
            taps, failed = max(0, new.taps - old.taps), max(0, new.other_touches - old.other_touches)
            if new.gaps != old.gaps:
                taps = 0  # They may be among the visits that the tag lost.
            # Earlier releases told of a tag's visits without saying whose taps they were.
            yield _Report(min(old.until, new.until) if old.taps else 0, new.until, taps, failed, new.at)


def _has_counter(point: Point) -> bool:
    return isinstance(point.latest, Reading) and point.latest.touches is not None
