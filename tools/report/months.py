"""The months that a history can report on."""

from datetime import date, timedelta
from statistics import median_low
from typing import NamedTuple

from tools.history.dates import as_datetime, in_words, local_day, midnight
from tools.history.facts import DAY
from tools.history.history import VenueHistory
from tools.history.periods import level_at_turn
from tools.history.reported import NEAR_DAYS
from tools.history.store import now


class Month(NamedTuple):
    first_day: date
    is_first: bool
    """The first month has all that the tags had counted by its end."""
    known_until: int
    """Its last moment or, while no news has come from near its end, the latest news."""

    @property
    def id(self) -> str:
        """Such as `2027-01`."""
        return f"{self.first_day:%Y-%m}"

    @property
    def start(self) -> int | None:
        return None if self.is_first else midnight(self.first_day)

    @property
    def end(self) -> int:
        return midnight(_next_month(self.first_day))

    @property
    def is_whole(self) -> bool:
        return not self.is_first and self.known_until == self.end - 1

    @property
    def name(self) -> str:
        return f"{self.first_day:%B %Y}" if self.is_whole else span(self.start, self.known_until)


def list_months(history: VenueHistory) -> list[Month]:
    """Oldest first. Every visit that is known falls in one of them."""
    lives = [life for life in history.lives.values() if life.points]
    if not lives:
        return []
    opening, news = min((life.points[0] for life in lives), key=lambda point: point.at), history.last_news
    first, last = local_day(opening.at).replace(day=1), _month_closed_at(news)
    # Visits that a month's first days found on the tags are from the month before.
    if last >= first and any(life.points[0].visits for life in lives if life.points[0].at < _settled(first)):
        first = _month_closed_at(opening.at)
    last = max(first, last)
    ends = ((level_at_turn(life, midnight(_next_month(last))), life.points[-1]) for life in lives)
    if any(level and level[:3] != (point.visits, point.phones, point.phones_most) for level, point in ends):
        last = _next_month(last)
    months, day = [], first
    while day <= last:
        end = midnight(_next_month(day))
        is_closed = news >= end - NEAR_DAYS * DAY and day != first
        months.append(Month(day, day == first, end - 1 if is_closed else min(news, end - 1)))
        day = _next_month(day)
    return months


def latest_month(history: VenueHistory, months: list[Month]) -> Month:
    """That of the last merge, or by which most tags were last read. Checking a few tags begins no month."""
    lives = [life for number in history.tagged if (life := history.life(number)).points]
    read = median_low(life.read_at for life in lives) if lives else 0
    merged = max((life.points[-1].at for life in lives if not life.points[-1].is_exact), default=0)
    newest = _month_closed_at(min(now(), max(read, merged) or history.last_news))
    return next((month for month in reversed(months) if month.first_day <= newest), months[0])


def _settled(first_day: date) -> int:
    return midnight(first_day) + NEAR_DAYS * DAY


def _month_closed_at(at: int) -> date:
    """News from a month's first days closes the month before."""
    return local_day(at - NEAR_DAYS * DAY).replace(day=1)


def _next_month(first: date) -> date:
    return (first + timedelta(days=31)).replace(day=1)


def day(at: int) -> str:
    return in_words(local_day(at))


def span(start: int | None, end: int) -> str:
    if start is None:
        return f"Up to {day(end)}"
    first, last = (as_datetime(at).astimezone() for at in (start, end))
    if first.date() == last.date():
        return f"{day(end)}, {first:%H:%M} to {last:%H:%M}"
    opening = day(start) if first.year != last.year else f"{first.day} {first:%B}"
    return f"{opening} to {day(end)}"
