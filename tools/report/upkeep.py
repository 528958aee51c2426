"""The state of the tags, as far as it is known.

Only a staff round can tell that a tag is sound: readers say nothing of a tag that is gone, locked or dead.
So counts from readers go with the findings of the last round, for as long as those still hold.
"""

from collections import Counter
from enum import StrEnum
from typing import NamedTuple

from msgspec.structs import replace

from reader.storage.backup import Backup, Survey
from reader.storage.record import WORN, Problem, Record
from tagformat.errors import UnusableTagError
from tools.report.counts import is_active
from tools.staff.backing_up import advice_for


class Condition(StrEnum):
    """The most urgent first."""

    DAMAGED = "damaged"
    UNPROVEN = "unproven"
    LOCKED = "locked"
    FAILING = "failing"
    MISSING = "missing"
    WORN = "worn"
    INFLATED = "inflated"
    SILENT = "silent"
    UNRESTORED = "unrestored"
    ALTERED = "altered"
    UNPROTECTED = "unprotected"
    UNCHECKED = "unchecked"
    """No fault is known, and no round has looked at it in its present state."""
    SOUND = "sound"

    @property
    def is_fault(self) -> bool:
        return self not in (Condition.UNCHECKED, Condition.SOUND)


# The other problems end when the tag counts a visitor again.
_LASTING = (Problem.INFLATED, Problem.MISLED, Problem.ALTERED, Problem.UNPROTECTED)


class TagState(NamedTuple):
    number: int
    record: Record | None
    conditions: list[Condition]
    """The most urgent first."""

    @property
    def condition(self) -> Condition:
        return self.conditions[0]

    @property
    def advice(self) -> str:
        if self.condition is Condition.MISSING:
            return "The round did not reach this tag. Check that it is still in place."
        if self.record and not self.record.counts:
            return str(UnusableTagError(self.record.state, self.record.detail))
        return " ".join(advice_for(self.record)) if self.record else ""


class Upkeep:
    def __init__(self, backup: Backup, last_round: Backup | None = None) -> None:
        """`last_round` is the latest staff round before a backup that is not itself one."""
        self.survey = backup.survey
        self.last_round = None if backup.survey is Survey.TESTED else last_round
        self.tags = {n: _state(n, backup, self.last_round) for n in backup.venue.catalogue.active}
        found, order = Counter(tag.condition for tag in self.tags.values()), list(Condition)
        self.conditions = {condition: found[condition] for condition in order if found[condition]}
        """How many tags have each as their most urgent one."""
        faulty = (tag for tag in self.tags.values() if tag.condition.is_fault)
        self.faulty = sorted(faulty, key=lambda tag: order.index(tag.condition))

    @property
    def most_worn(self) -> tuple[float, int] | None:
        """The share of its life that the most used tag has spent, and its item."""
        return max(((tag.record.wear, n) for n, tag in self.tags.items() if tag.record), default=None)


def _state(number: int, backup: Backup, last_round: Backup | None) -> TagState:
    is_checked = backup.survey is not Survey.READERS
    record = backup.records.get(number) if is_checked else backup.best(number)
    if record and last_round and not is_checked:
        # Readers' records repeat what some round once found. Only the last round's findings are current.
        record = replace(record, problems=())
    if last_round and is_active(last_round, number):
        found = last_round.records.get(number)
        is_unchanged = _reading(backup.best(number)) == _reading(last_round.best(number))
        if is_unchanged and not is_checked:
            record, is_checked = found, True
        elif record and found and record.uid == found.uid and record.visits >= found.visits:
            record = record.with_problems(*(p for p in found.problems if is_unchanged or p in _LASTING))
    if not record:
        return TagState(number, None, [Condition.MISSING if is_checked else Condition.UNCHECKED])
    return TagState(
        number, record, _faults(record) or [Condition.SOUND if is_checked else Condition.UNCHECKED]
    )


def _reading(record: Record | None) -> tuple[str, int] | None:
    return (record.uid, record.visits) if record else None


def _faults(record: Record) -> list[Condition]:
    if not record.counts:
        return [Condition.DAMAGED]
    found = {Condition.INFLATED if each is Problem.MISLED else Condition(each) for each in record.problems}
    if record.wear >= WORN:
        found.add(Condition.WORN)
    if record.lost:
        found.add(Condition.UNRESTORED)
    return [condition for condition in Condition if condition in found]
