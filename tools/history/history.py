"""All that follows from a place's facts. Nothing here records anything."""

from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from reader.venue import Venue
from tagformat.image import Counters
from tools.history.dates import as_datetime
from tools.history.facts import Dated, DeviceReported, LogDropped, LogLearnt, RoundBegun, RoundEnded, Topic
from tools.history.item_counts import ItemCounts
from tools.history.life import Life, Point
from tools.history.listings import Listings
from tools.history.phones import estimate_phones
from tools.history.register import Register
from tools.history.reported import Reported, reported_spans
from tools.history.store import FactStore


class Round(NamedTuple):
    """The latest time that staff set out to check every tag."""

    begun: int
    ended: int | None
    left: list[int]
    """The items whose tags it has yet to reach."""


class LearntLog(NamedTuple):
    id: str
    name: str
    learnt: datetime
    data: bytes


class DeviceReport(NamedTuple):
    name: str
    pack_made: datetime


class VenueHistory:
    """Each part is worked out when it is first asked for, and is not brought up to date after that."""

    def __init__(self, venue: Venue, store: FactStore) -> None:
        self.venue, self.store = venue, store

    @cached_property
    def lives(self) -> dict[int, Life]:
        """By item number, for each item of whose tags anything is known."""
        items = len(self.venue.catalogue)
        lives = {n: Life(facts) for n, facts in self.store.by_item(Topic.COUNTS) if n < items}
        estimate_phones(lives.values())
        return lives

    def life(self, number: int) -> Life:
        return self.lives.get(number) or Life()

    @cached_property
    def reported(self) -> list[Reported]:
        return reported_spans(self.lives.values())

    @cached_property
    def register(self) -> Register:
        return Register(self.store)

    @cached_property
    def listings(self) -> Listings:
        return Listings(self.store)

    @property
    def has_visitors(self) -> bool:
        """Whether a reader or a phone is known to have touched any tag."""
        return any(point.visits or point.phones_most for life in self.lives.values() if (point := life.now))

    @property
    def last_news(self) -> int:
        """The date of the latest reading, sighting or check. 0 if there is none."""
        dates = (
            max(life.findings.checked_at, life.now.at if life.now else 0) for life in self.lives.values()
        )
        return max(dates, default=0)

    def counts_at(self, point: Point | None) -> ItemCounts | None:
        """None where there are no counters to go by, or the backup that they came in left them out."""
        if point and point.latest and (data := self.store.content(point.latest.counts)):
            return ItemCounts(self.store, point.latest, data, point.lost)
        return None

    def whole_counters(self, life: Life) -> Counters | None:
        """What a restore writes, and what lists rest on: the counts of all the item's tags."""
        counts = self.counts_at(life.now)
        return counts.whole(self.venue.settings.half_life, life.reading) if counts else None

    @cached_property
    def tagged(self) -> list[int]:
        """The items in the catalogue that have a tag or, where no tag was written from here, may have one."""
        catalogue, registered = self.venue.catalogue, self.register.tags
        knows_all = any(tag.flashed_for for tag in registered.values())
        return [
            number
            for number in catalogue.active
            if number in registered
            or number in self.lives
            or not (knows_all or number in catalogue.never_open)
        ]

    @cached_property
    def _venue_facts(self) -> list[Dated]:
        return self.store.facts(Topic.VENUE)

    @cached_property
    def round(self) -> Round | None:
        begun = ended = None
        for at, _, fact in self._venue_facts:
            if isinstance(fact, RoundBegun):
                begun, ended = at, None
            elif isinstance(fact, RoundEnded):
                ended = at
        if begun is None:
            return None
        left = (
            []
            if ended
            else [number for number in self.tagged if self.life(number).findings.checked_at < begun]
        )
        # Its last tags may have been checked one by one, or replaced.
        return Round(begun, None if left else ended or self.last_news or begun, left)

    @cached_property
    def logs(self) -> list[LearntLog]:
        """Those that were learnt and not taken out again, oldest first."""
        learnt: dict[str, LearntLog] = {}
        for at, _, fact in self._venue_facts:
            if isinstance(fact, LogLearnt) and (data := self.store.content(fact.data)):
                learnt.setdefault(fact.id, LearntLog(fact.id, fact.name, as_datetime(at), data))
            elif isinstance(fact, LogDropped):
                learnt.pop(fact.id, None)
        return list(learnt.values())

    @property
    def devices(self) -> list[tuple[DeviceReport, datetime]]:
        """Each device's latest report, and when it came in."""
        latest = {
            fact.name: (DeviceReport(fact.name, as_datetime(fact.pack_made)), as_datetime(at))
            for at, _, fact in self._venue_facts
            if isinstance(fact, DeviceReported)
        }
        return list(latest.values())
