"""What one reading of a tag says about its item, and how a reading follows on from the one before.

An item outlives its tags. When a tag is replaced, emptied or rolled back, `follow` notes in the new record
the counts that the tag no longer has. They stay there, from record to record, until a restore puts them on
the tag. So an item's latest record is all that is needed to know its lifetime visits.
"""

import zlib
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Any, Self

import msgspec
from msgspec.structs import replace

from tagformat.chips import Chip, chip_named
from tagformat.errors import State, damaged
from tagformat.head import MAX_VISITS, Head, decode_head
from tagformat.image import Counters, decode_counters, encode_image
from tagformat.layout import MAX_LABEL_BYTES, Layout, decode_layout
from tagformat.sampling import is_sampled, writes_for

WORN = 0.8
"""The share of its life from which a tag is listed for replacement."""

_Count = Annotated[int, msgspec.Meta(ge=0)]


class Problem(StrEnum):
    """What a staff round can find wrong with a tag whose counts it can read."""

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


class LostCounts(msgspec.Struct, frozen=True, array_like=True):
    """An earlier reading of the item, with visits that its present tag lacks."""

    chip_name: str
    counts: bytes
    visits: _Count
    """How many it lacks. Fewer than `counts` holds if the tag was rolled back only part of the way."""

    @property
    def counters(self) -> Counters:
        return decode_counts(chip_named(self.chip_name), self.counts)


class Record(msgspec.Struct, frozen=True, array_like=True, dict=True):
    """One item's tag. Fields are stored by position, so a new one goes last, with a default."""

    uid: str
    chip_name: str
    state: State = State.OURS
    counts: bytes = b""
    """Empty unless the state is `ours`. They are decoded only on demand, so a large backup loads quickly."""
    visits: _Count = 0
    wear: float = 0.0
    """The share of its rated life that the tag has used, estimated from its visits."""
    problems: tuple[Problem, ...] = ()
    detail: str = ""
    """For people: what is wrong with a tag whose state is not `ours`."""
    inherited: int | None = None
    """Its visits, less those that it counted itself. Only the master folder's register knows this."""
    lost: tuple[LostCounts, ...] = ()
    touches: _Count | None = None
    """The chip's own count of the times that anything read it. None if it keeps none."""
    other_touches: int = 0
    """Touches by staff, less the visits that the tag counted before it began to count touches."""
    returns: dict[str, _Count] = {}
    """For each of the venue's readers, its touches of this tag that added no visit."""
    earlier_phones: _Count = 0
    """The phones that touched the item's earlier tags."""
    unconfirmed: bool = False
    """A visitor's reader took it from a tag with no password, so it may be of a copy with the same UID."""

    @classmethod
    def of(cls, uid: str, chip: Chip, counters: Counters, **fields: Any) -> Self:
        visits = counters.head.visits
        fields.setdefault("wear", estimate_wear(chip, visits, fields.get("inherited") or 0))
        return cls(uid, chip.name, State.OURS, encode_counts(chip, counters), visits, **fields)

    @property
    def chip(self) -> Chip:
        return chip_named(self.chip_name)

    @property
    def counters(self) -> Counters | None:
        """Decoded anew each time, since the ledgers of a large venue would not all fit in memory."""
        return decode_counts(self.chip, self.counts) if self.counts else None

    @cached_property
    def head(self) -> Head:
        """Only for a record that has counts."""
        return _decode_head(self.chip, self.counts)[1]

    @property
    def is_trusted(self) -> bool:
        """Whether it has counts that the venue may learn from."""
        return bool(self.counts) and Problem.UNPROVEN not in self.problems

    @property
    def is_estimate(self) -> bool:
        """Whether the tag is so used that it counts only a sample of its visitors, each for several."""
        return is_sampled(self.visits, self.chip.endurance)

    @property
    def own_visits(self) -> int:
        return self.visits - (self.inherited or 0)

    @property
    def lost_visits(self) -> int:
        return sum(part.visits for part in self.lost)

    @property
    def lifetime_visits(self) -> int:
        return self.visits + self.lost_visits

    @property
    def phones(self) -> int | None:
        """About how often visitors' own phones have touched the item's tags. None if no tag counted that."""
        if self.touches is None:
            return self.earlier_phones or None
        ours = self.own_visits + self.other_touches + sum(self.returns.values())
        return self.earlier_phones + max(0, self.touches - ours)

    @property
    def has_visitors(self) -> bool:
        """Whether a reader or a phone is known to have visited the item."""
        return bool(self.lifetime_visits or self.phones)

    def with_problems(self, *problems: Problem) -> Self:
        return replace(self, problems=tuple(each for each in Problem if each in (*self.problems, *problems)))


def estimate_wear(chip: Chip, visits: int, inherited: int = 0) -> float:
    """A tap that writes rewrites each head's first page once. `inherited` visits wore an earlier tag."""
    writes = writes_for(visits, chip.endurance) - writes_for(inherited, chip.endurance)
    return max(writes / chip.endurance, visits / MAX_VISITS)


def with_extra_wear(present: Record, previous: Record) -> Record:
    """Release 0.1.0 wrote at every tap, so a tag that it used past half is more worn than its visits say."""
    extra = previous.wear - estimate_wear(previous.chip, previous.visits, previous.inherited or 0)
    now = estimate_wear(present.chip, present.visits, present.inherited or 0)
    return replace(present, wear=now + extra) if extra > 0 else present


def follow(previous: Record | None, present: Record) -> Record:
    """`present`, with what only the earlier reading of its item knows. Both must have counts."""
    if not previous:
        return present
    same_tag = previous.uid == present.uid
    missing = previous.lifetime_visits + _gained(previous, present) - present.visits
    if same_tag and (previous.unconfirmed or Problem.INFLATED in previous.problems):
        # Those visits may never have happened, and a restore must not put them on the tag.
        missing = min(missing, previous.lost_visits)
    lost = []
    for part in (*previous.lost, LostCounts(previous.chip_name, previous.counts, previous.visits)):
        if (visits := min(missing, part.visits)) > 0:
            lost.append(replace(part, visits=visits))
            missing -= visits
    if not same_tag:
        return replace(present, lost=tuple(lost), earlier_phones=previous.phones or 0)
    if present.touches is None and previous.touches is not None:
        # This reading skipped the touch counter, so the estimate of phones stays as it was.
        touches = max(0, previous.touches + present.own_visits - previous.own_visits)
        present = replace(present, touches=touches, other_touches=previous.other_touches)
    return with_returns(replace(present, lost=tuple(lost), earlier_phones=previous.earlier_phones), previous)


def with_returns(record: Record, *others: Record) -> Record:
    """With the most returns that any reading of the same tag knows of, from each device."""
    returns = dict(record.returns)
    for other in others:
        for device, count in other.returns.items() if other.uid == record.uid else ():
            returns[device] = max(count, returns.get(device, 0))
    return record if returns == record.returns else replace(record, returns=dict(sorted(returns.items())))


def _gained(previous: Record, present: Record) -> int:
    """The visits between two readings. In doubt, the fewest, so that no visit is ever counted twice."""
    if previous.uid != present.uid:
        return 0 if present.inherited is None else present.own_visits
    if previous.inherited is not None and present.inherited is not None:
        return max(0, present.own_visits - previous.own_visits)
    grown = present.visits - previous.visits
    # Any more may be the lost visits themselves, put back by a restore.
    return grown if 0 < grown < previous.lost_visits else 0


def encode_counts(chip: Chip, counters: Counters) -> bytes:
    """Counters as they would lie on a tag with no link, so that the tag format's checks apply."""
    return zlib.compress(encode_image(chip, b"", counters), 1)


def decode_counts(chip: Chip, counts: bytes) -> Counters:
    return decode_counters(*_decode_head(chip, counts))


def _decode_head(chip: Chip, counts: bytes) -> tuple[Layout, Head, bytes]:
    """The last is the ledger, still encoded."""
    try:
        data = zlib.decompressobj().decompress(counts, chip.user_bytes)
    except zlib.error:
        raise damaged("its saved counts do not decode") from None
    layout = decode_layout(chip, 0, data[:MAX_LABEL_BYTES])
    return layout, decode_head(layout, data[slice(*layout.heads)]), data[slice(*layout.ledgers)]


class _RecordVersion1(msgspec.Struct):
    uid: str
    chip: str
    state: State
    counts: bytes | None
    wear: float
    note: str


def upgrade_record(values: Any) -> Record:
    """A record as release 0.1.0 stored it, in backups and in the register."""
    old = msgspec.convert(values, _RecordVersion1)
    chip = chip_named(old.chip)
    if not old.counts:
        return Record(old.uid, chip.name, old.state)
    counts = zlib.compress(old.counts, 1)
    visits = _decode_head(chip, counts)[1].visits
    # Wear was the tag's own visits over its endurance, and an altered link was the only note on a sound tag.
    is_from_own_visits = old.wear > visits / MAX_VISITS or not visits
    inherited = visits - round(old.wear * chip.endurance) if is_from_own_visits else None
    problems = (Problem.ALTERED,) if old.note else ()
    return Record(old.uid, chip.name, old.state, counts, visits, old.wear, problems, inherited=inherited)
