"""How a caller follows a staff round and stops it. The command line and the console both go through this."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from reader.core.catalogue import Item
from reader.storage.place import EMULATOR, Place
from reader.venue import Venue
from tagformat.chips import Chip
from tagformat.errors import TagtrailError
from tagformat.messages import Message


class RequestError(TagtrailError):
    """What was asked for does not go together. Nothing was done."""


class TagOutcome(StrEnum):
    """What became of one tag."""

    FLASHED = "flashed"
    ERASED = "erased"
    READ = "read"
    RESTORED = "restored"
    UPDATED = "updated"
    REKEYED = "rekeyed"
    UNCHANGED = "unchanged"
    OPEN = "open"
    """It has no password to change."""
    KEPT = "kept"
    """It keeps its own counts, although the backup has more."""
    RESERVED = "reserved"
    """Its item is newer than the backup that the folder was made from."""
    DAMAGED = "damaged"
    UNPROTECTED = "unprotected"
    """It has lost its password, and takes no new one."""
    REFUSED = "refused"
    CUT = "cut"
    """The contact broke off, so it has to be presented again."""


class Served(NamedTuple):
    """A tag has had its turn."""

    uid: str
    chip: Chip
    outcome: TagOutcome
    item: Item | None
    note: Message
    """Its remedies say what staff could ask for, so that a tag that was left alone is served after all."""
    needs_attention: bool
    done: int
    total: int


class Waiting(NamedTuple):
    """A real reader waits for a tag."""

    item: Item | None
    text: Message
    done: int
    total: int


Event = Served | Waiting | Message
"""A message is anything else that the person at the reader should know."""


@dataclass(frozen=True)
class Control:
    reader: str = EMULATOR
    report: Callable[[Event], object] = lambda event: None
    """It is called in the thread that runs the round."""
    stop: threading.Event = field(default_factory=threading.Event)
    """Set it from any thread. The round ends in good order after the tag at hand, and can be resumed."""
    count: int | None = None
    """End the round after this many items."""
    confirm_date: bool = False
    """Staff have confirmed today's date, which does not fit the history."""

    @property
    def is_rehearsal(self) -> bool:
        return self.reader == EMULATOR

    def say(self, text: str) -> None:
        self.report(Message(text))


class Summary(NamedTuple):
    venue: Venue
    place: Place
    served: list[Served]
    left: list[int]
    """The numbers of the items whose tags the round still waits for."""
    unfinished: bool
    """Work is left, and neither `count` nor a request to finish was the cause."""


def name_of(item: Item) -> str:
    return f"{item.id} ({item.name})"
