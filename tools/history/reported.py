"""How much of a venue's use the devices have reported, span by span.

A snapshot also tells something of the items that it has no news of: that device counted nobody there. That
says much if the devices that reported made all the visits that the tags gained, and little if they made few.
"""

from collections import Counter
from collections.abc import Collection
from datetime import timedelta
from functools import lru_cache
from typing import NamedTuple

from tools.history.dates import local_day, midnight
from tools.history.facts import DAY
from tools.history.life import Life

NEAR_DAYS = 3
"""News from so many days on either side of a month's turn stands for the turn."""
_FEWEST_VISITS = 10
"""A device that reports a trial tap or two does not speak for the venue."""
_QUARTER_HOUR = DAY // 96
"""Every time zone's days begin at one."""


class Reported(NamedTuple):
    """The time from one day of merges to the next."""

    start: int
    end: int
    share: float
    """Of the visits that the tags gained in it, the part that the reporting devices counted themselves."""


def reported_spans(lives: Collection[Life]) -> list[Reported]:
    taps, gains = Counter[int](), Counter[int]()
    for life in lives:
        for at, new_taps in life.reported_taps:
            taps[stands_for(at)] += new_taps
    for life in lives if taps else ():
        known = 0
        for point in life.points:
            gains[stands_for(point.at)] += point.visits - known
            known = point.visits
    spans, start, gained = [], 0, 0
    for end in sorted({*taps, *gains}):
        gained += gains[end]
        if taps[end]:
            spans.append(Reported(start, end, min(1, taps[end] / max(gained, _FEWEST_VISITS))))
            start, gained = end, 0
    return spans


def stands_for(at: int) -> int:
    """The turn of a month, if one is near. Otherwise the end of the day."""
    return _stands_for(at // _QUARTER_HOUR)


@lru_cache(4096)
def _stands_for(quarter_hour: int) -> int:
    day = local_day(quarter_hour * _QUARTER_HOUR)
    later = day + timedelta(NEAR_DAYS)
    return midnight(later.replace(day=1) if later.day <= 2 * NEAR_DAYS else day + timedelta(1))
