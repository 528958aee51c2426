"""The kinds of fact. The store gives each its date.

Facts are stored as arrays, led by the kind's number. So a kind keeps its number for good, and a new field
goes last, with a default.
"""

from enum import IntEnum, StrEnum
from typing import Annotated, ClassVar, NamedTuple

import msgspec

from tagformat.errors import State

DAY = 86_400_000_000
"""Dates are whole microseconds since 1970."""
NO_ITEM = -1
UNKNOWN = -1
"""The generation of a password that has not been tried."""

_Count = Annotated[int, msgspec.Meta(ge=0)]


class Topic(IntEnum):
    """Facts of one topic are read together."""

    VENUE = 0
    COUNTS = 1
    REGISTER = 2
    CATALOGUE = 3


class Problem(StrEnum):
    """What staff can find wrong with a tag, other than damage."""

    LOCKED = "locked"
    """It refuses to be written, so it counts nobody."""
    FAILING = "failing"
    """It accepts a write and does not keep it, as a worn-out tag does."""
    UNPROVEN = "unproven"
    """It was given a password and does not know it, so it may be a copy. Nothing is learnt from it."""
    INFLATED = "inflated"
    """Its visits have grown by more than visitors could have added."""
    MISLED = "misled"
    """Its figures for other items are far above what its own visits and their tags allow."""
    SILENT = "silent"
    """It gained no visit while its neighbours were busy."""
    ALTERED = "altered"
    """Its link is not the one that it was given."""
    UNPROTECTED = "unprotected"
    """It has no password, although its chip can have one and nobody chose to leave it open."""
    MISSING = "missing"
    """Staff ended a round without finding it."""


class Occasion(IntEnum):
    """Why staff read a tag."""

    IN_PASSING = 0
    CHECK = 1
    """They also tried its password and a write."""
    WRITTEN = 2
    """They had just written it."""


class _Fact(msgspec.Struct, array_like=True, frozen=True, gc=False, omit_defaults=True):
    topic: ClassVar[Topic] = Topic.VENUE


class _TagFact(_Fact, frozen=True):
    topic: ClassVar[Topic] = Topic.COUNTS
    item: _Count
    uid: str


class Reading(_TagFact, frozen=True, tag=1):
    """Staff read these counts on this tag."""

    chip: str
    visits: _Count
    counts: bytes
    """The id under which the store keeps the counters."""
    touches: _Count | None = None
    """The chip's own count of the times that anything read it. None if it keeps none."""
    staff_touches: _Count = 0
    """Those of them that staff made, and that no earlier fact tells of."""
    occasion: Occasion = Occasion.IN_PASSING
    problems: tuple[Problem, ...] = ()


class Write(_TagFact, frozen=True, tag=2):
    """Staff began to give this tag so many visits. Only the next reading tells whether they succeeded."""

    visits: _Count


class StaffTouch(_TagFact, frozen=True, tag=3):
    """Staff touched this tag so many more times."""

    times: _Count


class Finding(_TagFact, frozen=True, tag=4):
    """A check found this wrong with the item's tag."""

    chip: str
    problems: tuple[Problem, ...] = ()
    state: State = State.OURS
    detail: str = ""


class Sighting(_TagFact, frozen=True, tag=5):
    """A device had seen this, at some time before it reported. The fields are those of its `Seen`."""

    chip: str
    visits: _Count
    counts: bytes
    device: str = ""
    unconfirmed: bool = False
    counter: tuple[_Count, _Count] | None = None
    taps: _Count = 0
    other_touches: _Count = 0


class Part(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """Earlier counters of an item, and how many of their visits its present tag lacks."""

    chip: str
    counts: bytes
    visits: _Count


class OldReading(Reading, frozen=True, tag=6):
    """A reading by a release before 0.3.0. That kept no writes or staff touches, but only sums of them."""

    inherited: int | None = None
    """All the visits that had been written onto this tag, if known."""
    lost: tuple[Part, ...] = ()
    unexplained: int | None = None
    """The touches of all the item's tags that were neither visits nor the staff's."""
    wear: float = 0.0
    is_dated: bool = True
    """False for one that was made at some unknown time before its date."""


class FlashedFor(NamedTuple):
    """What of the venue, besides its link, a tag was laid out for."""

    open_venue: bool
    has_ledger: bool
    item_limit: int


class RegisteredTag(_TagFact, frozen=True, tag=7):
    """From now on this tag carries this item, and no other. The item has no other tag."""

    topic: ClassVar[Topic] = Topic.REGISTER
    chip: str
    frame: bytes
    """The NDEF frame that it was given."""
    generation: int | None = UNKNOWN
    """Of its password. None if it has none."""
    left_open: bool = False
    """Staff chose to give it no password."""
    flashed_for: FlashedFor | None = None
    """None if it was not written by this venue's staff."""

    @property
    def has_password(self) -> bool:
        """Whether it is known to have been given one."""
        return self.generation not in (None, UNKNOWN)


class ReleasedTag(_TagFact, frozen=True, tag=8):
    """This tag no longer carries this item."""

    topic: ClassVar[Topic] = Topic.REGISTER


class Listing(_Fact, frozen=True, tag=9):
    """From now on the catalogue says this of an item. Its other details are not kept from the past."""

    topic: ClassVar[Topic] = Topic.CATALOGUE
    item: _Count
    retired: bool
    closed: bool
    id: str
    name: str
    cluster: str = ""
    floor: str = ""
    lat: float | None = None
    lon: float | None = None
    x: float | None = None
    y: float | None = None


class RoundBegun(_Fact, frozen=True, tag=10):
    """Staff set out to check every tag."""


class RoundEnded(_Fact, frozen=True, tag=11):
    """They had checked every tag, or gave up the rest as missing."""


class LogLearnt(_Fact, frozen=True, tag=12):
    id: str
    name: str
    data: bytes
    """The id under which the store keeps the log."""


class LogDropped(_Fact, frozen=True, tag=13):
    id: str


class DeviceReported(_Fact, frozen=True, tag=14):
    name: str
    pack_made: int


class Redated(_Fact, frozen=True, tag=15):
    """The facts of one run of a command have wrong dates. They belong between these two."""

    run: int
    first: int
    last: int
    turn: int
    """Of several corrections of one run, the one with the highest turn holds."""


Fact = (
    Reading | Write | StaffTouch | Finding | Sighting | OldReading | RegisteredTag | ReleasedTag | Listing
    | RoundBegun | RoundEnded | LogLearnt | LogDropped | DeviceReported | Redated
)  # fmt: skip
Dated = tuple[int, int, Fact]
"""A fact's date, the run of a command that recorded it, and the fact."""
