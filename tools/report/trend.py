"""A venue's use, month by month."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from reader.storage.backup import Backup
from reader.storage.envelope import StaffFileError
from reader.storage.kept_backups import KeptBackup
from tools.report.counts import Count, period_counts
from tools.report.months import Month
from tools.report.usage import Usage
from tools.report.visitors import Visitors

# So that a month stands beside the same month of the year before.
_MONTHS_SHOWN = 13


class Point(NamedTuple):
    month: Month
    use: Count
    visitors: Visitors
    days: float | None

    @property
    def per_day(self) -> float | None:
        """Taps and phone touches together. Periods differ in length, so this is what compares."""
        return self.use.popularity / self.days if self.days else None


def find_trend(months: Sequence[Month], current: Usage | None = None) -> list[Point]:
    """Oldest first, without months whose backups are damaged. `current` is the last one's, if known."""
    if len(months) < 2:
        return []
    shown = months[-_MONTHS_SHOWN:]
    points = list(_points(shown[:-1] if current else shown))
    return [*points, _point(shown[-1], current)] if current else points


def _points(months: Sequence[Month]) -> Iterator[Point]:
    """Only two backups are in memory at a time."""
    loaded: dict[KeptBackup | None, Backup] = {}
    for month in months:
        with suppress(StaffFileError):
            loaded = {kept: loaded.get(kept) or kept.load() for kept in (month.start, month.end) if kept}
            earlier, latest = loaded.get(month.start), loaded[month.end]
            yield _point(month, Usage(period_counts(earlier, latest), latest, earlier))


def _point(month: Month, usage: Usage) -> Point:
    return Point(month, usage.total, usage.visitors, usage.days)
