"""A backup: the latest that is known of a venue's tags, from a staff round or readers. It has no secret."""

from collections.abc import Mapping
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import msgspec

from reader.storage import envelope
from reader.storage.files import write_atomically
from reader.storage.record import WORN, Problem, Record, follow, upgrade_record, with_returns
from reader.venue import Venue
from tagformat.chips import chip_named
from tagformat.errors import TagtrailError
from tagformat.image import Counters

VERSION = 2
KIND = "backup"


class Survey(StrEnum):
    """How much a backup can say about the state of the tags."""

    READERS = "readers"
    """It comes from snapshots or merges: nobody looked at the tags."""
    READ = "read"
    """Each tag was looked for and read, with no test of writing."""
    TESTED = "tested"
    """A staff round, which also tried each tag's password and a write."""


class Backup(NamedTuple):
    venue: Venue
    """Without its keys."""
    made: datetime
    records: Mapping[int, Record]
    """By item number, the tags that were read."""
    emulated: bool = False
    earlier: Mapping[int, Record] = MappingProxyType({})
    """The last good reading of each item that has none in `records`: missed, damaged, unproven or retired."""
    survey: Survey = Survey.READERS

    @property
    def missed(self) -> list[int]:
        """Items in the catalogue whose tags the round did not reach."""
        return [number for number in self.venue.catalogue.active if number not in self.records]

    @property
    def damaged(self) -> list[int]:
        return sorted(number for number, record in self.records.items() if not record.counts)

    @property
    def worn(self) -> list[int]:
        """Tags near the end of their rated life, or past what they can keep."""
        near = (number for number, record in self.records.items() if record.wear >= WORN)
        return sorted({*near, *self.having(Problem.FAILING)})

    @property
    def unrestored(self) -> list[int]:
        """Items whose tags were replaced, emptied or rolled back, and still lack their earlier visits."""
        return sorted(number for number, record in self.records.items() if record.lost)

    def having(self, *problems: Problem) -> list[int]:
        """Items whose tags have any of these problems."""
        wanted = set(problems)
        return sorted(
            number for number, record in self.records.items() if wanted.intersection(record.problems)
        )

    @property
    def counters(self) -> dict[int, Counters]:
        """Those of every tag that was read and can be trusted, by item number."""
        records = sorted(self.records.items())
        return {
            number: found for number, record in records if record.is_trusted and (found := record.counters)
        }

    @property
    def known(self) -> dict[int, Record]:
        """`best` for every item that has one, retired items included."""
        return {
            number: best for number in sorted({*self.earlier, *self.records}) if (best := self.best(number))
        }

    def best(self, number: int) -> Record | None:
        """The latest reading of an item that has counts to go by."""
        record = self.records.get(number)
        return record if record and record.is_trusted else self.earlier.get(number)

    def lifetime_visits(self, number: int) -> int | None:
        """On all the tags that the item has had, as far as is known. None if none was ever read."""
        best = self.best(number)
        return best.lifetime_visits if best else None

    def phones(self, number: int) -> int | None:
        """About how often visitors' own phones touched the item's tags. None if no tag counted that."""
        best = self.best(number)
        return best.phones if best else None


def new_backup(venue: Venue, records: Mapping[int, Record], *, emulated: bool) -> Backup:
    now = datetime.now(UTC).replace(microsecond=0)
    return Backup(Venue.from_description(venue.describe()), now, records, emulated)


def for_venue(backup: Backup, venue: Venue, name: object = "The backup") -> Backup:
    """Refuses a backup whose numbers stand for other items than the venue's. `name` opens the message.

    A number that never had a visit may have been given back since, so its record is left out.
    """
    if backup.venue.id != venue.id:
        raise TagtrailError(f"{name} is of another venue. Its item numbers mean nothing here.")
    ours, given_back = venue.catalogue, set()
    for number, item in enumerate(backup.venue.catalogue.items[: len(ours)]):
        # A recovered folder calls an item "#30" until it learns its id.
        if ours.is_same_item(number, item.id) or item.id == f"#{number}":
            continue
        if backup.lifetime_visits(number):
            raise TagtrailError(
                f"{name} has {item.id!r} where this folder has {ours.items[number].id!r}. "
                "It was made from another copy of the folder, which has since gone its own way."
            )
        given_back.add(number)
    records, earlier = (
        {number: record for number, record in part.items() if number not in given_back}
        for part in (backup.records, backup.earlier)
    )
    return backup._replace(records=records, earlier=earlier)


def require_no_newer_items(backup: Backup, venue: Venue, name: object) -> None:
    if any(
        number >= len(venue.catalogue) and record.lifetime_visits for number, record in backup.known.items()
    ):
        raise TagtrailError(f"{name} has items that are newer than this folder. Nothing was changed.")


def carry_forward(backup: Backup, *histories: Mapping[int, Record]) -> Backup:
    """`backup`, with all that earlier readings know and it does not. Each history is a `Backup.known`.

    Where histories disagree about an item, the one that knows of most visits holds, and then the first.
    """
    records, earlier = dict(backup.records), {}
    histories = (backup.earlier, *histories)
    for number in set().union(*histories).intersection(range(len(backup.venue.catalogue))):
        readings = [history[number] for history in histories if number in history]
        if (record := records.get(number)) and record.is_trusted:
            followed = [record, *(follow(reading, record) for reading in readings)]
            records[number] = with_returns(max(followed, key=_completeness), *readings)
        else:
            earlier[number] = with_returns(max(readings, key=_completeness), *readings)
    return backup._replace(records=records, earlier=earlier)


def _completeness(record: Record) -> tuple[int, int]:
    return record.lifetime_visits, record.earlier_phones


class _File(msgspec.Struct):
    venue: dict[str, Any]
    made: str
    emulated: bool
    tags: dict[int, Any]
    earlier: dict[int, Any]
    survey: Survey = Survey.READERS


def encode_backup(backup: Backup) -> bytes:
    tags, earlier = (dict(sorted(part.items())) for part in (backup.records, backup.earlier))
    file = _File(
        backup.venue.describe(), backup.made.isoformat(), backup.emulated, tags, earlier, backup.survey
    )
    return envelope.wrap(KIND, VERSION, file)


def save_backup(path: Path, backup: Backup) -> None:
    write_atomically(path, encode_backup(backup))


def load_backup(path: Path) -> Backup:
    """Raises StaffFileError for any file that is not a whole backup."""
    return envelope.read(path, KIND, VERSION, _decode)


def _decode(version: int, values: Any) -> Backup:
    file = msgspec.convert(values, _File)
    venue, made = Venue.from_description(file.venue), datetime.fromisoformat(file.made)
    if not all(0 <= number < len(venue.catalogue) for number in (*file.tags, *file.earlier)):
        raise ValueError("a tag is filed under an item that the backup does not list")
    if version == 1:
        records, earlier = (
            {n: upgrade_record(old) for n, old in part.items()} for part in (file.tags, file.earlier)
        )
        return carry_forward(Backup(venue, made, records, file.emulated, survey=Survey.READ), earlier)
    records, earlier = msgspec.convert((file.tags, file.earlier), tuple[dict[int, Record], dict[int, Record]])
    for name in {record.chip_name for record in (*records.values(), *earlier.values())}:
        chip_named(name)
    return Backup(venue, made, records, file.emulated, earlier, file.survey)
