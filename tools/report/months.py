"""The months that a venue's dated backups can report on.

Staff do their round near the turn of the month, on either side of it. A month runs from the backup that
closed the month before to its own closing backup, so that every tap falls in exactly one month.
"""

from datetime import date, datetime, timedelta
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from reader.storage.kept_backups import KeptBackup, kept_backups

_CLOSING_DAYS = 3
"""A backup on one of a month's first days can close the month before."""


class Month(NamedTuple):
    first_day: date
    start: KeptBackup | None
    """None for the first month, which has all that the tags had counted by its end."""
    end: KeptBackup

    @property
    def id(self) -> str:
        """Such as `2027-01`."""
        return f"{self.first_day:%Y-%m}"

    @property
    def name(self) -> str:
        """The month's own name if its backups lie near its two ends, or else the days that it covers."""
        first = self.first_day
        ends = ((self.start, first), (self.end, _next_month(first)))
        if all(kept and abs(_distance(_local_day(kept.made), turn)) <= _CLOSING_DAYS for kept, turn in ends):
            return f"{first:%B %Y}"
        return span(self.start.made if self.start else None, self.end.made)


def list_months(folder: Path, *, emulated: bool) -> list[Month]:
    """Oldest first. A month with no backup is left out, and the next one covers it. It opens no backup."""
    kept = kept_backups(folder, emulated=emulated)
    # A day's last backup stands for it, since a round that was interrupted leaves a partial one.
    by_day = {_local_day(each.made): each for each in kept}
    months: list[Month] = []
    for first, days in groupby(by_day, lambda day: _month_of(day, min(by_day), max(by_day))):
        turn = _next_month(first)
        closing = min(days, key=lambda day: abs(_distance(day, turn)))
        months.append(Month(first, months[-1].end if months else None, by_day[closing]))
    return months


def _month_of(day: date, earliest: date, latest: date) -> date:
    """The first day of the month that a backup can close."""
    first = day.replace(day=1)
    # A venue's very first backups, in a month's first days, belong to that month until there is a later one.
    if day.day <= _CLOSING_DAYS and (earliest < first or (latest - first).days >= _CLOSING_DAYS):
        return (first - timedelta(days=1)).replace(day=1)
    return first


def _distance(day: date, turn: date) -> float:
    """In days, from the midnight that begins `turn` to the noon of `day`."""
    return (day - turn).days + 0.5


def _next_month(first: date) -> date:
    return (first + timedelta(days=31)).replace(day=1)


def _local_day(moment: datetime) -> date:
    return moment.astimezone().date()


def day(moment: datetime) -> str:
    local = _local_day(moment)
    return f"{local.day} {local:%B %Y}"


def span(start: datetime | None, end: datetime) -> str:
    if not start:
        return f"Up to {day(end)}"
    first, last = _local_day(start), _local_day(end)
    if first == last:
        return f"{day(end)}, {start.astimezone():%H:%M} to {end.astimezone():%H:%M}"
    opening = day(start) if first.year != last.year else f"{first.day} {first:%B}"
    return f"{opening} to {day(end)}"
