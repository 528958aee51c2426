"""What is popular now: each item's touches for each day on show, with older days faded.

A tag's touch counter says how often it was touched, and not by how many people. One phone can touch a tag
again and again. So an item's own figure is used only from FEWEST_TOUCHES on, and all the quieter items are
given their common mean.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reader.core.ranking.item_table import Floats, Ints

FEWEST_TOUCHES = 20
HALF_LIFE_DAYS = 30
_TOUCHES_FOR_A_TREND = 10
"""Recent days that had this many touches count as much as the item's whole life."""
_SHORTEST_SHOW_DAYS = 1


class TouchCounts(NamedTuple):
    """Columns with a row for each time that an item was read, in any order."""

    item: ArrayLike
    day: ArrayLike
    """In days from any fixed date, such as `date.toordinal()`. Fractions are welcome."""
    touches: ArrayLike
    """Of its whole life until then, by phones and lent devices together."""


class Shows(NamedTuple):
    """Columns with a row for each span that an item was on show. An item's spans must not overlap."""

    item: ArrayLike
    first_day: ArrayLike
    last_day: ArrayLike
    """Infinity while it is still on show."""


def steady_touches(touches: Sequence[int]) -> NDArray[np.float32] | None:
    """`recent_touches` from one count for each item, where all have been on show equally long."""
    items, ones = np.arange(len(touches)), np.ones(len(touches))
    return recent_touches(len(items), TouchCounts(items, ones, touches), Shows(items, 0 * ones, ones))


def recent_touches(items: int, counts: TouchCounts, shows: Shows) -> NDArray[np.float32] | None:
    """For `Evidence.touches`. None until some item has had FEWEST_TOUCHES."""
    item, day, so_far = np.asarray(counts.item, np.intp), *np.array([counts.day, counts.touches], float)
    order = np.lexsort((so_far, day, item))
    item, day, so_far = item[order], day[order], so_far[order]
    if so_far.max(initial=0) < FEWEST_TOUCHES:
        return None
    # Each reading ends a period, which began at the same item's reading before it.
    is_first = np.diff(item, prepend=-1) != 0
    touches, days = (
        np.where(is_first, running, np.diff(running, prepend=0)).clip(0)
        for running in (so_far, _days_on_show(items, item, day, shows))
    )
    fade = _mean_fade(day.max() - day, days)
    lifetime, lifetime_days, recent, recent_days = (
        np.bincount(item, values, items) for values in (touches, days, touches * fade, days * fade)
    )
    is_busy = lifetime >= FEWEST_TOUCHES
    is_quiet = ~is_busy & (lifetime_days > 0)
    lifetime_days = lifetime_days.clip(_SHORTEST_SHOW_DAYS)
    usual = lifetime.clip(1) / lifetime_days
    recent_days = np.maximum(recent_days, recent / lifetime.clip(1) * _SHORTEST_SHOW_DAYS)
    daily = (recent + _TOUCHES_FOR_A_TREND) / (recent_days + _TOUCHES_FOR_A_TREND / usual)
    daily[is_quiet] = lifetime[is_quiet].sum() / lifetime_days[is_quiet].sum().clip(1)
    # An item that no round has reached yet is taken for an ordinary one.
    is_known = is_busy | is_quiet
    daily[~is_known] = np.median(daily[is_known])
    return np.asarray(daily * recent_days.max(), np.float32)


def _days_on_show(items: int, item: Ints, day: Floats, shows: Shows) -> Floats:
    """For each reading, sorted by item: the days that its item had been on show until then."""
    shown, bounds = np.asarray(shows.item, np.intp), item.searchsorted(np.arange(items + 1))
    # Every span is set beside every reading of its item.
    lengths = np.diff(bounds)[shown]
    span = np.arange(len(shown)).repeat(lengths)
    reading = np.arange(len(span)) + (bounds[shown + 1] - lengths.cumsum())[span]
    first, last = (np.asarray(column, float)[span] for column in (shows.first_day, shows.last_day))
    return np.asarray(
        np.bincount(reading, (np.minimum(last, day[reading]) - first).clip(0), len(item)), float
    )


def _mean_fade(days_ago: Floats, length: Floats) -> Floats:
    """The mean of the fade over a period that ended so many days ago."""
    decay = np.log(2) / HALF_LIFE_DAYS
    spread = (decay * length).clip(1e-9)
    fade: Floats = np.exp(-decay * days_ago) * -np.expm1(-spread) / spread
    return fade
