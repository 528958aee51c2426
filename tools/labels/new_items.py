"""Which items still need a label. `labels.json` in the venue's folder lists those that have had one made."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from reader.storage.files import write_atomically
from reader.storage.versions import require_known_version
from reader.venue import Venue

LABELS_FILE = "labels.json"
VERSION = 1


class _Record(msgspec.Struct):
    version: int
    numbers: list[int] = []


def due_a_label(venue: Venue) -> list[int]:
    """Every item but the retired, and those that have never been open."""
    return [number for number in venue.catalogue.active if number not in venue.catalogue.never_open]


def new_items(folder: Path, venue: Venue) -> list[str]:
    """The ids of the items that came or opened after the first catalogue, and have had no label made."""
    labelled = _labelled(folder, venue)
    return [venue.catalogue.items[number].id for number in due_a_label(venue) if number not in labelled]


def record_labels(folder: Path, venue: Venue, numbers: Iterable[int]) -> None:
    record = _Record(VERSION, sorted(_labelled(folder, venue).union(numbers)))
    write_atomically(folder / LABELS_FILE, msgspec.json.encode(record))


def _labelled(folder: Path, venue: Venue) -> set[int]:
    """Without a record, every item added since the first catalogue is new."""
    try:
        record = msgspec.json.decode((folder / LABELS_FILE).read_bytes(), type=_Record)
    except (FileNotFoundError, msgspec.DecodeError):
        return set(due_a_label(venue)) - venue.catalogue.new
    require_known_version(record.version, VERSION, "The record of labels")
    return set(record.numbers)
