"""The records of releases 0.1.0 and 0.2.0, as facts."""

import zlib
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import msgspec
from msgspec.structs import replace

from reader.storage.counts import head_of
from reader.storage.released import OldRecord
from reader.venue import Venue
from tagformat.chips import chip_named
from tagformat.errors import State
from tagformat.head import MAX_VISITS
from tools.history.dates import as_date
from tools.history.facts import (
    Dated,
    Fact,
    Finding,
    Occasion,
    OldReading,
    Part,
    Problem,
    RoundBegun,
    RoundEnded,
    Sighting,
)
from tools.history.listings import listings_of
from tools.history.store import content_id, now


class _File(msgspec.Struct):
    venue: dict[str, Any]
    made: str
    emulated: bool
    tags: dict[int, Any]
    earlier: dict[int, Any]
    """The last good record of each item that has none in `tags`."""
    survey: str = "read"
    """`readers` for a snapshot or a merge."""


class _RecordOfVersion1(msgspec.Struct):
    uid: str
    chip: str
    state: State
    counts: bytes | None
    wear: float
    note: str


def upgrade_record(values: Any) -> OldRecord:
    """A record as release 0.1.0 stored it, in backups and in the register."""
    old = msgspec.convert(values, _RecordOfVersion1)
    chip = chip_named(old.chip)
    if not old.counts:
        return OldRecord(old.uid, chip.name, old.state)
    counts = zlib.compress(old.counts, 1)
    visits = head_of(chip, counts).visits
    # Wear was the tag's own visits over its endurance, and an altered link was the only note on a sound tag.
    is_from_own_visits = old.wear > visits / MAX_VISITS or not visits
    inherited = visits - round(old.wear * chip.endurance) if is_from_own_visits else None
    problems = (Problem.ALTERED,) if old.note else ()
    return OldRecord(old.uid, chip.name, old.state, counts, visits, old.wear, problems, inherited=inherited)


class OldFacts:
    """Turns records into facts, and collects the counters that those name."""

    def __init__(self) -> None:
        self.contents: set[bytes] = set()

    def _keep(self, counts: bytes) -> bytes:
        self.contents.add(counts)
        return content_id(counts)

    def read_by_staff(self, item: int, record: OldRecord, occasion: Occasion) -> Iterator[Fact]:
        problems = tuple(map(Problem, record.problems))
        if not record.counts or Problem.UNPROVEN in problems:
            yield Finding(item, record.uid, record.chip, problems, record.state, record.detail)
            return
        yield replace(self._reading(item, record), occasion=occasion, problems=problems)
        yield from self._returns(item, record)

    def seen_earlier(self, item: int, record: OldRecord, *, is_reported: bool = False) -> Iterator[Fact]:
        """For a record that may be a device's, and whose date is not known.

        If it `is_reported` by devices, its returns are all that they made until then.
        """
        if not record.counts or Problem.INFLATED in record.problems:
            return
        if not record.unconfirmed:
            yield replace(self._reading(item, record), is_dated=False)
        counts = self._keep(record.counts)
        yield Sighting(
            item,
            record.uid,
            record.chip,
            record.visits,
            counts,
            unconfirmed=record.unconfirmed,
            taps=record.visits * is_reported,
        )
        yield from self._returns(item, record)

    def _reading(self, item: int, record: OldRecord) -> OldReading:
        unexplained = record.earlier_phones or None
        if record.touches is not None:
            ours = record.visits - (record.inherited or 0) + record.other_touches
            unexplained = record.earlier_phones + max(0, record.touches - ours)
        lost = tuple(Part(part.chip, self._keep(part.counts), part.visits) for part in record.lost)
        return OldReading(
            item, record.uid, record.chip, record.visits, self._keep(record.counts), record.touches,
            inherited=record.inherited, lost=lost, unexplained=unexplained, wear=record.wear,
        )  # fmt: skip

    @staticmethod
    def _returns(item: int, record: OldRecord) -> Iterator[Sighting]:
        for device, times in record.returns.items():
            yield Sighting(item, record.uid, record.chip, 0, b"", device, other_touches=times)


def decode_old_backup(
    version: int, values: Any
) -> tuple[Venue, int, bool, list[Dated], list[Fact], set[bytes]]:
    """The first fields of a `Backup`."""
    file = msgspec.convert(values, _File)
    venue, made = Venue.from_description(file.venue), as_date(datetime.fromisoformat(file.made))
    if not all(0 <= number < len(venue.catalogue) for number in (*file.tags, *file.earlier)):
        raise ValueError("a tag is filed under an item that the backup does not list")
    convert = upgrade_record if version == 1 else lambda record: msgspec.convert(record, OldRecord)
    records, earlier = ({n: convert(each) for n, each in part.items()} for part in (file.tags, file.earlier))
    old, facts, undated = OldFacts(), list[Dated](), list[Fact]()
    # A round that is dated in the future was made on some day that is not known.
    if file.survey == "readers" or made > now():
        for number, record in (*records.items(), *earlier.items()):
            undated += old.seen_earlier(number, record, is_reported=file.survey == "readers")
    else:
        # The file's date also names its run, so that two copies of it give the same facts.
        facts.append((made - 2, made, RoundBegun()))
        facts += ((made - 2, made, listing) for listing in listings_of(venue.catalogue))
        facts += ((made - 1, made, fact) for pair in earlier.items() for fact in old.seen_earlier(*pair))
        for number, record in records.items():
            facts += ((made, made, fact) for fact in old.read_by_staff(number, record, Occasion.CHECK))
        if records.keys() >= set(venue.catalogue.active):
            facts.append((made, made, RoundEnded()))
    return venue, made, file.emulated, facts, undated, old.contents
