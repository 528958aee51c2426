"""A venue's use, month by month."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tools.history.history import VenueHistory
from tools.history.periods import Count
from tools.report.moments import Moment, period_counts
from tools.report.months import Month
from tools.report.usage import Usage
from tools.report.visitors import Visitors

# So that a month stands beside the same month of the year before.
_MONTHS_SHOWN = 13


class MonthsUse(NamedTuple):
    month: Month
    use: Count
    visitors: Visitors
    days: float | None
    whole_counts: Mapping[int, Count]
    """Of the items of which nothing may be missing. Only the last two months keep these."""

    @property
    def per_day(self) -> float | None:
        """Taps and phone touches together. Periods differ in length, so this is what compares."""
        return self.use.popularity / self.days if self.days else None


def find_trend(
    history: VenueHistory, months: Sequence[Month], current: Usage | None = None
) -> list[MonthsUse]:
    """Oldest first. `current` is the last month's usage, if that is known."""
    if len(months) < 2:
        return []
    shown, trend = months[-_MONTHS_SHOWN:], []
    start = None if shown[0].start is None else Moment.of_turn(history, shown[0].start)
    for month in shown:
        if current and month is shown[-1]:
            usage = current
        else:
            end = Moment.of_turn(history, month.end, month.known_until)
            usage, start = Usage(period_counts(start, end), end, start), end
        counts = usage.counts.items() if month in shown[-2:] else ()
        whole = {number: count for number, count in counts if not count.is_partial}
        trend.append(MonthsUse(month, usage.total, usage.visitors, usage.days, whole))
    return trend
