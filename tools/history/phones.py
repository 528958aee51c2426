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

from tools.history.facts import DAY, OldReading, Reading
from tools.history.life import Life, Point, Tally

_FAILED_TAPS_A_VISIT = 1
_OTHER_TOUCHES_A_VISIT_BEFORE_0_3 = 5
"""Earlier releases also read a tag whenever a visitor came back to it."""
_NOTHING = Point(0, True, 0, 0, 0, 0, 0, None, ())


@dataclass(slots=True)
class _Stretch:
    start: Point
    points: list[Point]
    """Any sightings, and the point that ends it."""
    unreported_visits: int
    most: int
    least: int = 0
    shortfall: int = 0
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
    stretches, start, points = list[_Stretch](), _NOTHING, list[Point]()
    for point in life.points:
        points.append(point)
        if point.is_exact or point is life.points[-1]:
            gain, touches = point.visits - start.visits, point.unexplained - start.unexplained
            stretches.append(_Stretch(start, points, gain, touches))
            start, points = point, []
    # A report has no dates. It is set against the latest stretches that it can be about.
    reports = sorted(_reports(life))
    for until, taps, _ in reports:
        for stretch in reversed(stretches):
            covered = max(0, min(taps, stretch.unreported_visits, until - stretch.start.visits))
            stretch.unreported_visits, taps = stretch.unreported_visits - covered, taps - covered
            if not taps:
                break
    for stretch in stretches:
        end = stretch.points[-1]
        each = (
            _OTHER_TOUCHES_A_VISIT_BEFORE_0_3 if isinstance(end.latest, OldReading) else _FAILED_TAPS_A_VISIT
        )
        surely = stretch.most - (end.doubtful - stretch.start.doubtful) - each * stretch.unreported_visits
        stretch.least, stretch.shortfall = max(0, surely), max(0, -surely) * _has_counter(stretch.start)
    for until, _, failed in reports:
        off_least = off_most = failed
        for stretch in reversed(stretches) if failed else ():
            if stretch.start.visits <= until:
                least, most = max(0, stretch.least - off_least), max(0, stretch.most - off_most)
                off_least, off_most = off_least - stretch.least + least, off_most - stretch.most + most
                stretch.least, stretch.most = least, most
    return stretches


def _reports(life: Life) -> Iterator[Tally]:
    """What each of a device's reports adds to its one before."""
    for tallies in life.tallies.values():
        ordered = sorted(tallies, key=lambda tally: (tally.taps + tally.other_touches, tally.until))
        for old, new in pairwise([Tally(0, 0, 0), *ordered]):
            yield Tally(new.until, max(0, new.taps - old.taps), max(0, new.other_touches - old.other_touches))


def _has_counter(point: Point) -> bool:
    return isinstance(point.latest, Reading) and point.latest.touches is not None
