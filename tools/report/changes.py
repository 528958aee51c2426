"""What changed between two rounds. It goes by lifetime visits, which are exact and never fade."""

from enum import StrEnum
from math import sqrt
from typing import NamedTuple

from reader.core.catalogue import Item
from tools.report.findings import Condition, Findings, Row

# Standard errors. Among a few hundred items, chance alone takes about one this far.
_CLEAR_SHIFT = 3.0
# Below this many expected visits on either side, the normal approximation does not hold.
_LEAST_EXPECTED = 5


class Event(StrEnum):
    ADDED = "added"
    RETIRED = "retired"
    REPLACED = "tag replaced"
    RESET = "count went back"
    LOST = "no longer read"
    FOUND = "read again"


class Change(NamedTuple):
    item: Item
    before: int | None
    now: int | None
    gained: int | None
    """None where it cannot be known. After a replacement it is the least that it can be."""
    events: list[Event]
    first_before: Item | None
    """What the tag recommended first."""
    first_now: Item | None

    @property
    def recommends_another(self) -> bool:
        return bool(self.first_before and self.first_now and self.first_before.id != self.first_now.id)


class Shift(NamedTuple):
    """An item's share of all visits up to the earlier round, and of those since."""

    item: Item
    before: float
    since: float


class Changes:
    def __init__(self, earlier: Findings, latest: Findings) -> None:
        self.since = earlier.backup.made
        numbers = sorted(earlier.rows.keys() | latest.rows.keys())
        self.rows = [_change(number, earlier, latest) for number in numbers]
        self.gained = sum(change.gained or 0 for change in self.rows)

    @property
    def is_complete(self) -> bool:
        """Whether `gained` is every visit since, and not merely those that can be vouched for."""
        return all(change.gained is not None and Event.REPLACED not in change.events for change in self.rows)

    @property
    def busiest(self) -> list[Change]:
        return sorted((change for change in self.rows if change.gained), key=lambda row: -(row.gained or 0))

    def with_event(self, event: Event) -> list[Change]:
        return [change for change in self.rows if event in change.events]

    @property
    def shifts(self) -> list[Shift]:
        """Those too large for chance, from the greatest rise to the greatest fall."""
        steady = [(row.item, row.before or 0, row.gained or 0) for row in self.rows if _is_steady(row)]
        all_before, all_since = sum(row[1] for row in steady), sum(row[2] for row in steady)
        if not all_before or not all_since:
            return []
        shifts = []
        for item, before, since in steady:
            pooled = (before + since) / (all_before + all_since)
            error = sqrt(pooled * (1 - pooled) * (1 / all_before + 1 / all_since))
            shift = Shift(item, before / all_before, since / all_since)
            enough = pooled * min(all_before, all_since) >= _LEAST_EXPECTED
            if enough and abs(shift.since - shift.before) > _CLEAR_SHIFT * error:
                shifts.append(shift)
        return sorted(shifts, key=lambda shift: shift.before - shift.since)


def _is_steady(change: Change) -> bool:
    return change.gained is not None and not change.events


def _change(number: int, earlier: Findings, latest: Findings) -> Change:
    old, new = earlier.rows.get(number), latest.rows.get(number)
    before, now = earlier.visits.get(number), latest.visits.get(number)
    # An item that returns from retirement brings its old count, so only a new number starts from nothing.
    start = 0 if number >= len(earlier.catalogue) else before
    gained = now - start if now is not None and start is not None and now >= start else None
    item = (latest if number < len(latest.catalogue) else earlier).catalogue.items[number]
    return Change(item, before, now, gained, _events(old, new), _first(old, earlier), _first(new, latest))


def _events(old: Row | None, new: Row | None) -> list[Event]:
    if not old or not new:
        return [Event.RETIRED if old else Event.ADDED]
    unread = (Condition.MISSING, Condition.DAMAGED)
    happened = {
        Event.REPLACED: old.record and new.record and old.record.uid != new.record.uid,
        Event.RESET: old.visits is not None and new.visits is not None and new.visits < old.visits,
        Event.LOST: old.condition not in unread and new.condition in unread,
        Event.FOUND: old.condition in unread and new.condition not in unread,
    }
    return [event for event, did in happened.items() if did]


def _first(row: Row | None, findings: Findings) -> Item | None:
    if not row or not row.recommendations:
        return None
    return findings.catalogue.items[findings.catalogue.number(row.recommendations[0].item)]
