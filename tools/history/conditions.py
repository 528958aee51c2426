"""The state of each tag, and what staff should do about it.

Only staff can tell that a tag is sound: devices say nothing of a tag that is gone, locked or dead.
"""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from tagformat.errors import State, UnusableTagError
from tagformat.messages import Message, Remedy, Step
from tagformat.text import counted
from tools.history.facts import Problem
from tools.history.history import VenueHistory
from tools.history.life import Life

WORN = 0.8
"""The share of its life from which a tag is listed for replacement."""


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
    """No fault is known, and staff have not looked at it in its present state."""
    SOUND = "sound"

    @property
    def is_fault(self) -> bool:
        return self not in (Condition.UNCHECKED, Condition.SOUND)


_ADVICE = {
    Problem.LOCKED: Message("It refuses to be written, so it counts nobody. Replace it."),
    Problem.FAILING: Message("It does not keep what is written to it. Replace it."),
    Problem.UNPROVEN: Message(
        "It does not know its password, so it may be a copy, and its counts are not used."
    ),
    Problem.INFLATED: Message(
        "It gained more visits than is possible.", Remedy(Step.ROLL_BACK, "roll it back")
    ),
    Problem.MISLED: Message("It holds impossible figures for other items.", Remedy(Step.MEND, "mend them")),
    Problem.SILENT: Message(
        "It gained no visit while its neighbours were busy. Check that visitors can reach it."
    ),
    Problem.ALTERED: Message(
        "Its link is not the one that it was given.", Remedy(Step.FLASH_ITEM, "put it right")
    ),
    Problem.UNPROTECTED: Message(
        "It has no password.", Remedy(Step.FLASH, "give it one, and keep its counts")
    ),
    Problem.MISSING: Message("The last round did not find this tag. Check that it is still in place."),
}

LIST_ADVICE = {
    "missed": Message("The round has not found them."),
    "damaged": Message("", Remedy(Step.MEND, "mend them")),
    "worn": Message("Replace them."),
    "locked": Message("They count nobody. Replace them."),
    "silent": Message(
        "They gained no visit while their neighbours were busy. Check that visitors can reach them."
    ),
    "inflated": Message("Visitors can't have made their counts.", Remedy(Step.MEND, "mend them")),
    "unproven": Message("They don't know their passwords, and may be copies. Look at them."),
    "altered": Message(
        "Their links are not the ones that they were given.", Remedy(Step.FLASH_ITEM, "mend each")
    ),
    "unprotected": Message("", Remedy(Step.FLASH, "give them a password, and keep their counts")),
    "unrestored": Message(
        "They were replaced or rolled back.", Remedy(Step.MEND, "add their earlier visits")
    ),
}
_LIST_OF = {Condition.FAILING: "worn", Condition.MISSING: "missed"}


class TagState(NamedTuple):
    number: int
    life: Life
    conditions: list[Condition]
    """The most urgent first."""

    @property
    def condition(self) -> Condition:
        return self.conditions[0]

    @property
    def tag(self) -> tuple[str, str] | None:
        """Its UID and its chip."""
        life = self.life
        known = life.findings.unread or life.reading or (life.now and life.now.latest)
        return (known.uid, known.chip) if known and known.uid else None

    @property
    def state(self) -> State:
        return self.life.findings.unread.state if self.life.findings.unread else State.OURS


def state_of(number: int, life: Life) -> TagState:
    faults = _faults(life)
    is_read = life.now is not None and life.now.is_exact
    return TagState(number, life, faults or [Condition.SOUND if is_read else Condition.UNCHECKED])


def _faults(life: Life) -> list[Condition]:
    if life.findings.is_damaged:
        return [Condition.DAMAGED]
    found = {
        Condition.INFLATED if each is Problem.MISLED else Condition(each) for each in life.findings.problems
    }
    if (life.wear or 0) >= WORN:
        found.add(Condition.WORN)
    if life.lost_visits:
        found.add(Condition.UNRESTORED)
    return [condition for condition in Condition if condition in found] if found else []


def advice_for(life: Life) -> Message:
    """A sentence or two for each thing that staff should do about the item's tag. Empty if there is none."""
    if (unread := life.findings.unread) and life.findings.is_damaged:
        return UnusableTagError(unread.state, unread.detail).message
    advice = (
        [_ADVICE[problem] for problem in Problem if problem in life.findings.problems]
        if life.findings.problems
        else []
    )
    if (wear := life.wear or 0) >= WORN:
        advice.append(Message(f"It has used {wear:.0%} of its life: replace it."))
    if life.lost_visits:
        lacks = f"It lacks {counted(life.lost_visits, 'earlier visit')}."
        advice.append(Message(lacks, Remedy(Step.MEND, "give them back")))
    return joined(advice)


def joined(messages: Iterable[str]) -> Message:
    """What they found, and then their remedies."""
    parts = [Message(each) for each in messages if each]
    return Message(
        " ".join(part.found for part in parts if part.found),
        *(each for part in parts for each in part.remedies),
    )


def lists_of(history: VenueHistory) -> dict[str, list[int]]:
    """The items whose tags need attention, under the names in LIST_ADVICE."""
    lists: dict[str, set[int]] = {name: set() for name in LIST_ADVICE}
    for number in history.venue.catalogue.active:
        for condition in _faults(history.lives[number]) if number in history.lives else ():
            lists[_LIST_OF.get(condition, condition.value)].add(number)
    return {name: sorted(numbers) for name, numbers in lists.items()}
