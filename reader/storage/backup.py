"""A backup: what one staff round found on a venue's tags. It holds no secret."""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from reader.storage import envelope
from reader.venue import Venue
from tagformat.chips import Chip, chip_named
from tagformat.errors import State
from tagformat.head import MAX_VISITS, decode_head
from tagformat.image import Counters, decode_counters, encode_image
from tagformat.layout import MAX_LABEL_BYTES, decode_layout

VERSION = 1
KIND = "backup"
WORN = 0.8
"""The share of its life from which a tag is listed for replacement."""


class Record(NamedTuple):
    """One item's tag."""

    uid: str
    chip: Chip
    state: State
    counters: Counters | None
    """None unless the state is `ours`."""
    wear: float = 0.0
    """The share of its rated life that the tag has used, estimated from its visits."""
    note: str = ""
    """What is wrong with it, in words."""


class Backup(NamedTuple):
    venue: Venue
    """Without its keys."""
    made: datetime
    records: Mapping[int, Record]
    """By item number."""
    emulated: bool = False
    earlier: Mapping[int, Record] = MappingProxyType({})
    """From earlier rounds: the last sound reading of each item whose counts this round could not get."""

    @property
    def missed(self) -> list[int]:
        """Items in the catalogue whose tags the round did not reach."""
        return [number for number in self.venue.catalogue.active if number not in self.records]

    @property
    def damaged(self) -> list[int]:
        return sorted(number for number, record in self.records.items() if not record.counters)

    @property
    def worn(self) -> list[int]:
        return sorted(number for number, record in self.records.items() if record.wear >= WORN)

    @property
    def counters(self) -> dict[int, Counters]:
        """Those of every sound tag, by item number."""
        return {number: record.counters for number, record in sorted(self.records.items()) if record.counters}

    def best(self, number: int) -> Record | None:
        """The record to restore an item from."""
        record = self.earlier.get(number) or self.records.get(number)
        return record if record and record.counters else None


def estimate_wear(chip: Chip, visits: int, inherited: int = 0) -> float:
    """Every tap rewrites each head's first page once. `inherited` visits were made on an earlier tag."""
    return max((visits - inherited) / chip.endurance, visits / MAX_VISITS)


def new_backup(venue: Venue, records: Mapping[int, Record], *, emulated: bool) -> Backup:
    now = datetime.now(UTC).replace(microsecond=0)
    return Backup(Venue.from_description(venue.describe()), now, records, emulated)


def encode_counts(chip: Chip, counters: Counters) -> bytes:
    """Counters as they would lie on a tag with no link, so that the tag format's checks apply."""
    return encode_image(chip, b"", counters)


def decode_counts(chip: Chip, data: bytes) -> Counters:
    layout = decode_layout(chip, 0, data[:MAX_LABEL_BYTES])
    head = decode_head(layout, data[slice(*layout.heads)])
    return decode_counters(layout, head, data[slice(*layout.ledgers)])


def encode_record(record: Record) -> dict[str, Any]:
    counts = record.counters and encode_counts(record.chip, record.counters)
    return {
        "uid": record.uid, "chip": record.chip.name, "state": record.state.value, "counts": counts,
        "wear": record.wear, "note": record.note,
    }  # fmt: skip


def decode_record(values: Any) -> Record:
    chip = chip_named(values["chip"])
    counters = decode_counts(chip, values["counts"]) if values["counts"] else None
    return Record(values["uid"], chip, State(values["state"]), counters, values["wear"], values["note"])


def save_backup(path: Path, backup: Backup) -> None:
    values = {
        "venue": backup.venue.describe(),
        "made": backup.made.isoformat(),
        "emulated": backup.emulated,
        "tags": {number: encode_record(record) for number, record in sorted(backup.records.items())},
        "earlier": {number: encode_record(record) for number, record in sorted(backup.earlier.items())},
    }
    envelope.write(path, KIND, VERSION, values)


def load_backup(path: Path) -> Backup:
    """Raises StaffFileError for any file that is not a whole backup."""
    return envelope.read(path, KIND, VERSION, _decode)


def _decode(values: Any) -> Backup:
    venue = Venue.from_description(values["venue"])
    records, earlier = (
        {number: decode_record(tag) for number, tag in values[part].items()} for part in ("tags", "earlier")
    )
    for number, (_, _, _, counters, *_) in (*records.items(), *earlier.items()):
        if not 0 <= number < len(venue.catalogue) or (counters and counters.label.item != number):
            raise ValueError("a tag is filed under another item")
    return Backup(venue, datetime.fromisoformat(values["made"]), records, values["emulated"], earlier)
