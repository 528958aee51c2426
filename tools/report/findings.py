"""What one round says about each item."""

from collections import Counter, defaultdict
from enum import StrEnum
from typing import NamedTuple

from reader.core.catalogue import Item
from reader.core.ranking.recommendation import Recommendation
from reader.core.stop import Stop
from reader.storage.backup import Backup
from reader.storage.record import Record
from reader.tap import Reader
from reader.venue import Venue
from tagformat.errors import UnusableTagError
from tools.report.flows import find_flows
from tools.tables.catalogue import check_url

_RANKED = 10


class Condition(StrEnum):
    """The most urgent first."""

    DAMAGED = "damaged"
    MISSING = "missing"
    WORN = "worn"
    SOUND = "sound"


class Row(NamedTuple):
    number: int
    item: Item
    link: str | None
    record: Record | None
    condition: Condition
    visits: int | None
    """None if the tag could not be read."""
    recommendations: list[Recommendation]
    """For a visitor whose first stop this is."""

    @property
    def advice(self) -> str:
        if not self.record:
            return "The round did not reach this tag. Check that it is still in place."
        if self.condition is Condition.WORN:
            used = f"{min(1, self.record.wear):.0%}"
            return f"It has used an estimated {used} of its rated life. Replace it, and restore its counts."
        if self.condition is Condition.DAMAGED:
            return str(UnusableTagError(self.record.state, self.record.detail))
        return ""


class Cluster(NamedTuple):
    name: str
    items: int
    visits: int


class Findings:
    def __init__(self, backup: Backup) -> None:
        self.backup, self.catalogue = backup, backup.venue.catalogue
        self.rows = _rows(backup)
        """By item number, without retired items."""
        self.flows = find_flows(backup)
        self.visits = {number: row.visits for number, row in self.rows.items() if row.visits is not None}
        """Of the tags that could be read."""
        self.total = sum(self.visits.values())
        self.ranked = [self.rows[n] for n in sorted(self.visits, key=lambda number: -self.visits[number])]
        self.recommended_by = Counter(found.item for row in self.ranked for found in row.recommendations)
        """How many tags recommend each item id."""

    @property
    def most_visited(self) -> list[Row]:
        return [row for row in self.ranked[: min(_RANKED, (len(self.ranked) + 1) // 2)] if row.visits]

    @property
    def least_visited(self) -> list[Row]:
        """The quietest first. None of them is among the most visited."""
        rest = self.ranked[len(self.most_visited) :] if self.total else []
        return sorted(rest, key=lambda row: self.visits[row.number])[:_RANKED]

    @property
    def unvisited(self) -> int:
        return sum(not visits for visits in self.visits.values())

    @property
    def problems(self) -> list[Row]:
        urgent = [condition for condition in Condition if condition is not Condition.SOUND]
        return [row for condition in urgent for row in self.rows.values() if row.condition is condition]

    @property
    def conditions(self) -> dict[Condition, int]:
        found = Counter(row.condition for row in self.rows.values())
        return {condition: found[condition] for condition in Condition}

    @property
    def clusters(self) -> list[Cluster]:
        """Busiest first, of the tags that could be read."""
        members = defaultdict(list)
        for number, visits in self.visits.items():
            members[self.rows[number].item.cluster].append(visits)
        clusters = [Cluster(name, len(visits), sum(visits)) for name, visits in members.items()]
        return sorted(clusters, key=lambda cluster: -cluster.visits)


def _rows(backup: Backup) -> dict[int, Row]:
    venue, worn, rows = backup.venue, set(backup.worn), {}
    reader = Reader(venue)
    for number in venue.catalogue.active:
        record = backup.records.get(number)
        condition = Condition.DAMAGED if record else Condition.MISSING
        visits, found = None, []
        if record and record.counts:
            head = record.head
            condition = Condition.WORN if number in worn else Condition.SOUND
            visits, found = head.visits, reader.recommend([Stop(number, head)])
        item, link = venue.catalogue.items[number], _web_link(venue, number)
        rows[number] = Row(number, item, link, record, condition, visits, found)
    return rows


def _web_link(venue: Venue, number: int) -> str | None:
    """A backup may come from anywhere, so its catalogue's links are checked again."""
    link = venue.link(number)
    try:
        check_url(link or "")
    except ValueError:
        return None
    return link
