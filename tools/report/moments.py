"""The venue at one moment, and how much each item was used until then, or between two."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Self

from reader.venue import Venue
from tagformat.chips import chip_named
from tagformat.sampling import is_sampled
from tools.history.history import VenueHistory
from tools.history.item_counts import ItemCounts
from tools.history.life import Life
from tools.history.periods import Count, Level, Shows, count_between, level_at, level_at_turn


class Moment:
    def __init__(
        self,
        history: VenueHistory,
        at: int,
        level_of: Callable[[Life, Shows], Level | None],
        venue: Venue | None = None,
    ) -> None:
        """`venue` is the venue as it was then, where a backup tells."""
        self.history, self.at, self._venue = history, at, venue
        self.levels: dict[int, Level] = {}
        for number, life in history.lives.items():
            level = level_of(life, history.listings.shows(number, 0))
            if level and life.findings.unread and level.point is life.now and life.findings.checked_at <= at:
                # Its tag has been found unreadable since, and may have counted more.
                level = level._replace(is_exact=False) if level.visits or level.phones_most else None
            if level:
                self.levels[number] = level
        self._counts: dict[int, ItemCounts | None] = {}

    @classmethod
    def of_backup(cls, history: VenueHistory, at: int, venue: Venue) -> Self:
        return cls(history, at, lambda life, shows: level_at(life, at, shows, history.reported), venue)

    @classmethod
    def of_turn(cls, history: VenueHistory, midnight: int, shown_as: int | None = None) -> Self:
        return cls(
            history,
            shown_as or midnight,
            lambda life, shows: level_at_turn(life, midnight, shows, history.reported),
        )

    @cached_property
    def venue(self) -> Venue:
        if self._venue:
            return self._venue
        present = self.history.venue
        used = max((number for number, level in self.levels.items() if level.visits), default=-1)
        return replace(
            present, catalogue=self.history.listings.catalogue_at(self.at, present.catalogue, used + 1)
        )

    def is_active(self, number: int) -> bool:
        """An item that has never been on show is not. Its name may be a secret, and a report gets mailed."""
        catalogue = self.venue.catalogue
        return number < len(catalogue) and not (number in catalogue.retired or number in catalogue.never_open)

    @property
    def active(self) -> list[int]:
        return list(filter(self.is_active, range(len(self.venue.catalogue))))

    def counts(self, number: int) -> ItemCounts | None:
        if number not in self._counts:
            level = self.levels.get(number)
            self._counts[number] = self.history.counts_at(level and level.point)
        return self._counts[number]

    @cached_property
    def is_from_readers(self) -> bool:
        """Whether most of what is known comes from devices, and so lags behind the tags."""
        return 2 * sum(level.point.is_exact for level in self.levels.values()) < len(self.levels)


def lifetime_counts(moment: Moment) -> dict[int, Count]:
    """By item number. Retired items are left out."""
    levels = moment.levels
    return {n: _count(None, levels[n], from_first_tap=True) for n in _active_or_used(moment) if n in levels}


def _active_or_used(moment: Moment) -> list[int]:
    """A closed item's tag counts whoever reaches it, and the totals must have those visits."""
    return [
        number
        for number in moment.venue.catalogue.active
        if moment.is_active(number)
        or ((level := moment.levels.get(number)) and level.visits + level.phones_most)
    ]


def period_counts(start: Moment | None, end: Moment) -> dict[int, Count]:
    """Since `start` or the first tap. It has every item that was in use, and of which there is news."""
    counts, catalogue = {}, end.venue.catalogue
    for number, level in end.levels.items():
        before = start.levels.get(number) if start else None
        count = _count(before, level, from_first_tap=not start)
        has_news = level.is_exact or level.is_shared_out or not before
        if number < len(catalogue) and (
            count.taps or count.phones_most or (has_news and end.is_active(number))
        ):
            counts[number] = count
    return counts


def _count(start: Level | None, end: Level, *, from_first_tap: bool) -> Count:
    count, latest = count_between(start, end, from_first_tap=from_first_tap), end.point.latest
    samples = latest and is_sampled(latest.visits, chip_named(latest.chip).endurance)
    return count._replace(is_estimate=True) if samples else count
