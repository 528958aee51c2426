"""An item's figures at any moment, and between two. Each item's total is a curve that never falls.

Staff do their rounds near the turn of a month, on either side of it. So a moment takes the item's nearest
reading if there is one within three days, and otherwise shares the gap between two readings out by days on
show. Days count for less where devices have reported on them, and had no news of the item (reported.py).
One month ends where the next begins, so the months add up to the lifetime.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from math import inf
from operator import attrgetter
from typing import NamedTuple

from tools.history.facts import DAY
from tools.history.life import Life, Point
from tools.history.reported import NEAR_DAYS, Reported, stands_for

Shows = Iterable[tuple[int, float]]
"""The spans in which an item was on show. They are only looked at where a gap has to be shared out."""
ALWAYS: Shows = ((0, inf),)
_HOUR = DAY // 24
_AT = attrgetter("at")


class Level(NamedTuple):
    """An item's lifetime figures at a moment."""

    visits: int
    phones: int
    phones_most: int
    point: Point
    """The one that it is, or else the next or the last."""
    is_exact: bool = False
    is_shared_out: bool = False
    """It lies between two points, and may be too high as well as too low."""


class Count(NamedTuple):
    taps: int
    """Visitors whom the venue's readers counted at the item. The tables call them its visits."""
    phones: int = 0
    """How often visitors' own phones touched it, at least."""
    phones_most: int = 0
    is_estimate: bool = False
    is_partial: bool = False
    """Whether there may have been taps that nothing tells of."""

    @property
    def popularity(self) -> int:
        return self.taps + self.phones


def level_at_turn(
    life: Life, midnight: int, shows: Shows = ALWAYS, reported: Sequence[Reported] = ()
) -> Level | None:
    """At the turn of a month. None if nothing was known of the item by then."""
    points = life.points
    start = bisect_left(points, midnight - NEAR_DAYS * DAY, key=_AT)
    end = bisect_left(points, midnight + NEAR_DAYS * DAY, start, key=_AT)
    if end - start == 1:
        return _level(points[start])
    if near := points[start:end]:
        # A reading goes before a sighting, and of one day's readings the last stands.
        return _level(
            min(reversed(near), key=lambda point: (not point.is_exact, *_days_from(midnight, point)))
        )
    return _between(points, start, midnight, shows, reported)


def level_at(
    life: Life, moment: int, shows: Shows = ALWAYS, reported: Sequence[Reported] = ()
) -> Level | None:
    """As a backup that was made at this moment has it. Later readings only fill in what it had missed."""
    end = bisect_left(life.points, moment + 1, key=_AT)
    if end and life.points[end - 1].at >= moment - NEAR_DAYS * DAY:
        return _level(life.points[end - 1])
    return _between(life.points, end, moment, shows, reported)


def _days_from(midnight: int, point: Point) -> tuple[float, int]:
    """To the noon of its day. Of two days that are equally near, the earlier comes first."""
    day = (point.at - midnight) // DAY
    return abs(day + 0.5), day


def _level(point: Point) -> Level:
    return Level(point.visits, point.phones, point.phones_most, point, point.is_exact)


def _between(
    points: list[Point], index: int, moment: int, shows: Shows, reported: Sequence[Reported]
) -> Level | None:
    """The moment lies before the point with this index, and after the one before it."""
    if not index:
        return None
    before = points[index - 1]
    if index == len(points):
        return _level(before)._replace(is_exact=False)
    days_after = (points[index].at - moment) // DAY
    that_day = points[index : bisect_left(points, moment + (days_after + 1) * DAY, index, key=_AT)]
    after = max(reversed(that_day), key=lambda point: point.is_exact)
    # In whole hours, so that the moment of a merge does not matter.
    first, last = before.at // _HOUR * _HOUR, -(-after.at // _HOUR) * _HOUR
    spans = [(max(start, first), min(end, last)) for start, end in shows if start < last and end > first]
    spans = [(start, end) for start, end in spans if end > start] or [(first, last)]

    def shown(since: int, until: int) -> float:
        return sum(max(0, min(end, until) - max(start, since)) for start, end in spans)

    quiet = [each for each in reported if first < each.end < stands_for(after.at)]

    def unreported(until: int) -> float:
        return shown(first, until) - sum(
            each.share * shown(each.start, min(each.end, until)) for each in quiet
        )

    share = shown(first, moment) / shown(first, last)
    # Devices tell nothing of phones at a tag that they never touched.
    phones = before.phones + round(share * (after.phones - before.phones))
    phones_most = before.phones_most + round(share * (after.phones_most - before.phones_most))
    if before.visits == after.visits and after.is_exact and before.gaps == after.gaps:
        return Level(before.visits, phones, phones_most, after, is_exact=True)
    if quiet and unreported(last) >= _HOUR:
        if unreported(moment) < _HOUR:
            return Level(before.visits, phones, phones_most, before)
        share = unreported(moment) / unreported(last)
    visits = before.visits + round(share * (after.visits - before.visits))
    return Level(visits, phones, phones_most, after, is_shared_out=True)


def count_between(start: Level | None, end: Level, *, from_first_tap: bool = False) -> Count:
    """`start` is None if nothing was known of the item when the period began."""
    if not start:
        is_guess = end.is_shared_out or (bool(end.point.guesses) and not from_first_tap)
        return Count(*end[:3], is_guess, not end.is_exact or bool(end.point.gaps))
    taps, phones = end.visits - start.visits, end.phones - start.phones
    # A start that is too low makes the period too high.
    is_guess = end.is_shared_out or end.point.guesses > start.point.guesses or not start.is_exact
    # So if it finds no tap after such a start, there was none.
    is_start_sure = start.is_exact or not (taps or start.is_shared_out)
    is_partial = not end.is_exact or not is_start_sure or end.point.gaps > start.point.gaps
    return Count(
        taps, phones, max(phones, end.phones_most - start.phones_most), is_guess and taps > 0, is_partial
    )
