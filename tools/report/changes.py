"""What changed between two moments: in the catalogue, on the tags, and in where visitors went."""

from collections.abc import Mapping
from enum import StrEnum
from functools import cached_property
from math import sqrt
from typing import NamedTuple

from reader.core.catalogue import Item
from reader.core.ranking.evidence import Evidence
from reader.core.ranking.recommendation import Recommendation
from tagformat.sampling import weight_at
from tools.history.periods import Count
from tools.report.first_lists import first_lists
from tools.report.moments import Moment, lifetime_counts
from tools.report.usage import Usage

# Standard errors. Among a few hundred items, chance alone takes about one this far.
_CLEAR_SHIFT = 3.0
# Below this many expected taps on either side, the normal approximation does not hold.
_LEAST_EXPECTED = 5
# About half a metre of latitude, and a hundredth of a plan's side. Less is a spreadsheet's rounding.
_MOVE_DEGREES, _MOVE_ON_PLAN = 5e-6, 0.01


class Event(StrEnum):
    ADDED = "added"
    RETURNED = "back from retirement"
    RETIRED = "retired"
    RENAMED = "renamed"
    NEW_ID = "id changed"
    MOVED = "moved"
    REPLACED = "tag replaced"
    RESET = "count went back"
    LOST = "no longer read"
    FOUND = "read again"


# After any other event, the item's two counts do not compare.
_HARMLESS = {Event.RENAMED, Event.NEW_ID, Event.MOVED}


class ItemChange(NamedTuple):
    number: int
    item: Item
    was: Item | None
    """The item as it was at the start."""
    events: list[Event]
    before: int | None = None
    now: int | None = None
    gained: Count | None = None
    first_before: Recommendation | None = None
    first_now: Recommendation | None = None
    recommends_another: bool = False


class Shift(NamedTuple):
    """An item's share of all taps up to the start, and of those since."""

    item: Item
    before: float
    since: float


class Changes:
    def __init__(
        self, usage: Usage, earlier: Moment, lists: Mapping[int, list[Recommendation]], evidence: Evidence
    ) -> None:
        """`lists` are the first lists at the period's end."""
        latest = self._latest = usage.end
        then, now = earlier.venue.catalogue, latest.venue.catalogue
        before, after, old_lists = (
            lifetime_counts(earlier),
            lifetime_counts(latest),
            first_lists(earlier, evidence),
        )
        # An item that never reached a tag gives its number back when it is retired.
        kept = {
            number: item
            for number, item in enumerate(then.items)
            if now.is_same_item(number, item.id) and number not in then.never_open
        }
        gone = ((number, then.items[number]) for number in earlier.active if number not in kept)
        self.rows = [ItemChange(number, item, item, [Event.RETIRED]) for number, item in gone]
        for number in sorted({*kept.keys() - then.retired, *latest.active, *usage.counts}):
            was = kept.get(number)
            old = next(iter(old_lists.get(number, ())), None) if was else None
            new = next(iter(lists.get(number, ())), None)
            change = ItemChange(
                number,
                now.items[number],
                was,
                _events(number, was, earlier, latest),
                before[number].taps if was and number in before else None,
                after[number].taps if number in after else None,
                usage.counts.get(number),
                old,
                new,
                recommends_another=bool(old and new and not now.is_same_item(now.number(new.item), old.item)),
            )
            self.rows.append(change)

    def with_event(self, event: Event) -> list[ItemChange]:
        return [change for change in self.rows if event in change.events]

    @cached_property
    def shifts(self) -> list[Shift]:
        """Those too large for chance, from the greatest rise to the greatest fall."""
        steady = [
            (row, row.before, row.gained.taps)
            for row in self.rows
            if row.gained
            and not row.gained.is_partial
            and row.before is not None
            and _HARMLESS.issuperset(row.events)
        ]
        all_before, all_since = sum(row[1] for row in steady), sum(row[2] for row in steady)
        if not all_before or not all_since:
            return []
        shifts = []
        for row, before, since in steady:
            record = self._latest.counts(row.number)
            # A tag that samples counts in steps, which chance moves further.
            step = weight_at(record.visits, record.chip.endurance) if record else 1
            pooled = (before + since) / (all_before + all_since)
            error = sqrt(step * pooled * (1 - pooled) * (1 / all_before + 1 / all_since))
            shift = Shift(row.item, before / all_before, since / all_since)
            enough = pooled * min(all_before, all_since) >= _LEAST_EXPECTED * step
            if enough and abs(shift.since - shift.before) > _CLEAR_SHIFT * error:
                shifts.append(shift)
        return sorted(shifts, key=lambda shift: shift.before - shift.since)


def _events(number: int, was: Item | None, earlier: Moment, latest: Moment) -> list[Event]:
    was_active, is_still_active = bool(was) and earlier.is_active(number), latest.is_active(number)
    if not was or not was_active or not is_still_active:
        happened = {
            Event.ADDED: not was,
            Event.RETURNED: bool(was) and is_still_active,
            Event.RETIRED: not is_still_active and (was_active or not was),
        }
        return [event for event, did in happened.items() if did]
    item, levels = (
        latest.venue.catalogue.items[number],
        (earlier.levels.get(number), latest.levels.get(number)),
    )
    old, new = (level and level.point.latest for level in levels)
    # Readers know only the tags that visitors tapped, so their silence means nothing.
    are_rounds = not (earlier.is_from_readers or latest.is_from_readers)
    was_read, is_read = (bool(level and level.is_exact) for level in levels)
    happened = {
        Event.RENAMED: was.name != item.name,
        Event.NEW_ID: was.id != item.id,
        Event.MOVED: _has_moved(was, item),
        Event.REPLACED: bool(old and new and old.uid != new.uid),
        Event.RESET: bool(old and new and new.visits < old.visits),
        Event.LOST: are_rounds
        and was_read
        and not is_read
        and bool(latest.history.life(number).findings.unread),
        Event.FOUND: are_rounds and is_read and not was_read,
    }
    return [event for event, did in happened.items() if did]


def _has_moved(was: Item, item: Item) -> bool:
    """A place that was left blank before, or is now, is no move."""
    if any(old and new and old != new for old, new in ((was.cluster, item.cluster), (was.floor, item.floor))):
        return True
    coordinates = (
        (was.lat, item.lat, _MOVE_DEGREES),
        (was.lon, item.lon, _MOVE_DEGREES),
        (was.x, item.x, _MOVE_ON_PLAN),
        (was.y, item.y, _MOVE_ON_PLAN),
    )
    return any(old is not None and new is not None and abs(new - old) > far for old, new, far in coordinates)
