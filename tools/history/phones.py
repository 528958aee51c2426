"""How many of the touches that tags have counted were visitors' own phones.

A chip counts whatever reads it. Visits and the staff's touches are known, and are taken off. What is left is
phones, and lent devices' taps that failed and were tried again. A device reports those in its snapshot. Until
it has, each of its visits is taken to hide up to one such touch, so phones are a range.
"""

from collections.abc import Collection

from tools.history.life import Life


def estimate_phones(lives: Collection[Life]) -> None:
    """Fill in `phones` and `phones_most` of every point. Both never fall along a life."""
    touched = [life for life in lives if life.counts_touches]
    # Failed taps fall unevenly among the items, so one item's surplus alone is no proof of a phone.
    are_phones = sum(_surplus(life) for life in touched) > 0
    for life in touched:
        reported, unreported = _failed_taps(life)
        last, most = life.points[-1], 0
        least = last.unexplained if are_phones else 0
        # Devices' reports have no dates, so their failed taps are spread as the visits are.
        for point in reversed(life.points):
            share = point.visits / last.visits if last.visits else 1
            surely = point.unexplained - point.doubtful - round((reported + unreported) * share)
            point.phones = least = max(0, min(least, surely))
            point.phones_most = point.unexplained - round(reported * share)
        for point in life.points:
            point.phones_most = most = max(most, point.phones_most)


def _failed_taps(life: Life) -> tuple[int, int]:
    """Those that devices have reported, and the most that they are taken to have left unreported."""
    taps, other_touches = map(sum, zip((0, 0), *life.tallies.values(), strict=True))
    # Where devices know of more taps than the tags do, the tags have lost visits, and kept their touches.
    return other_touches, abs(life.metered_visits - taps)


def _surplus(life: Life) -> int:
    last, (reported, unreported) = life.points[-1], _failed_taps(life)
    return max(0, last.unexplained - last.doubtful - reported) - unreported
