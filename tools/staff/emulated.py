"""The staff's one way to a venue's emulated tags."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from emulator.chips import Firmware, new_tag
from emulator.field import touch
from emulator.saved_taps import unsaved_returns
from emulator.store import Tags, open_tags, spare_tag
from reader.contact import unlock
from reader.storage.backup import Backup, Survey, carry_forward, new_backup
from reader.storage.kept_backups import latest_backup
from reader.storage.record import Record, follow
from reader.storage.recorded_tags import RecordedTag, RecordedTags
from reader.venue import Venue
from tagformat.chips import Chip
from tagformat.errors import UnusableTagError
from tagformat.image import decode_image, encode_image
from tagformat.layout import NoRoomError
from tools.staff.progress import Control, Outcome, Served
from tools.staff.readers_records import readers_histories
from tools.staff.register import Register, RegisteredTag, with_register_facts
from tools.staff.register_versions import version_of_tables
from tools.staff.venue_tags import Job, VenueTags

_TAGS_IN_MEMORY = 500


class EmulatedTags(VenueTags):
    """Their register lies in their own file, so the two are saved together or not at all."""

    emulated = True

    def __init__(self, folder: Path, store: Tags, register: Register) -> None:
        super().__init__(folder, store.venue, register)
        self._store = store
        self._new_tags: dict[int, Firmware] = {}
        self.in_use = set(store.in_use())
        """The items whose tags have been flashed or tapped."""
        self._first_uid, self._returns = _first_uids(self.venue), unsaved_returns(store)

    def with_facts(self, number: int, record: Record, row: RegisteredTag | None) -> Record:
        """The latest returns are not in the snapshot yet, and must not pass for phones meanwhile."""
        record = with_register_facts(record, row)
        returns = self._returns.get(number)
        return replace(record, other_touches=record.other_touches + returns) if returns else record

    def bring_new_tag(self, number: int, chip: Chip) -> None:
        """It comes to the reader in place of the item's own, and stays unless it is refused."""
        self._new_tags[number] = spare_tag(chip)

    def go_round(self, job: Job, control: Control, chip: Chip | None = None) -> Iterator[Served]:
        for number in list(job.todo):
            if control.stop.is_set():
                return
            if number not in self.in_use and (
                result := job.serve_unused(number, partial(self._read, number))
            ):
                yield self._served(job, self._first_uid(number), self.venue.chip, result)
            else:
                yield self._bring_and_serve(job, number)
            if len(self._store) >= _TAGS_IN_MEMORY:
                self._store.save()
                self._store.clear()

    def _bring_and_serve(self, job: Job, number: int) -> Served:
        own, row = self._store[number], self.register.tag_of(number)
        if not row or row.uid != own.uid or number not in self.in_use:
            row = self._enter(number, own)
        self.in_use.add(number)
        if number in self._new_tags and (old := self._read(number)).counts:
            self.remember(number, self.with_facts(number, old, row))
        firmware = self._new_tags.get(number, own)
        served = self.serve(job, touch(firmware))
        if served.outcome is Outcome.REFUSED:
            return served._replace(item=self.venue.catalogue.item(number))
        self._store[number] = firmware
        return served

    def _enter(self, number: int, firmware: Firmware) -> RegisteredTag:
        frame = b""
        with suppress(NoRoomError):
            frame = self.venue.blank_tag(number, firmware.chip)[0]
        self.register.enter(row := RegisteredTag(number, firmware.uid, firmware.chip, frame, inherited=0))
        return row

    def _read(self, number: int) -> Record:
        """A look into a tag's memory, which the tag does not notice."""
        if number not in self.in_use:
            blank = self.venue.blank_tag(number)[1]
            touches = 0 if self.venue.chip.has_touch_counter else None
            return Record.of(self._first_uid(number), self.venue.chip, blank, inherited=0, touches=touches)
        firmware = self._store.peek(number)
        uid, chip = firmware.uid, firmware.chip
        try:
            counters = decode_image(chip, firmware.user_area())
            counters.label.require_venue(self.venue.id)
        except UnusableTagError as error:
            return Record(uid, chip.name, error.state, detail=error.detail)
        touches = firmware.touches if chip.has_touch_counter and firmware.touches else None
        return Record.of(uid, chip, counters, inherited=0, touches=touches)

    def records(self, numbers: Iterable[int]) -> dict[int, Record]:
        """What these items' tags hold now, with what the register knows of them. Changes nothing."""
        rows, known, records = self.register.tags(), self.register.all_last_sound(), {}
        for number in numbers:
            record = self.with_facts(number, self._read(number), rows.get(number))
            records[number] = follow(known.get(number), record) if record.counts else record
        return records

    def latest_records(self) -> dict[int, Record]:
        return {number: record for number, record in self.records(self.in_use).items() if record.counts}

    def retired_records(self) -> dict[int, Record]:
        records = self.records(self.venue.catalogue.retired.intersection(self.in_use))
        return {number: record for number, record in records.items() if record.counts}


def _first_uids(venue: Venue) -> Callable[[int], str]:
    """The UID that each item's emulated tag has until it is replaced. It ends in the item's number."""
    opening = new_tag(venue.chip, serial=(venue.id & 0xFFFF) << 16).uid[:-4]
    return lambda number: f"{opening}{number:04X}"


@contextmanager
def open_emulated_tags(folder: Path, venue: Venue, *, write: bool = True) -> Iterator[EmulatedTags]:
    """With `write=False` nothing is saved."""
    with open_tags(folder, venue, write=write) as store, closing(sqlite3.connect(":memory:")) as scratch:
        database = (
            store.database if store.database and (write or version_of_tables(store.database)) else scratch
        )
        yield EmulatedTags(folder, store, Register(database))


def emulated_backup(folder: Path, venue: Venue) -> Backup:
    """The latest counts of the emulated tags, without a round. Changes nothing.

    Every folder has emulated tags of its own, with the same UIDs. Where a pack or a merge has brought more
    visits than this folder's tag has, that is the later reading, just as it would be of a real tag.
    """
    with open_emulated_tags(folder, venue, write=False) as tags:
        records = tags.records(venue.catalogue.active)
        histories = [tags.retired_records(), tags.register.all_last_sound()]
    seen, replaced = readers_histories(folder, venue, emulated=True)
    later = {
        number: theirs
        for number, theirs in seen.items()
        if (own := records.get(number))
        and own.counts
        and own.uid == theirs.uid
        and own.visits < theirs.visits
    }
    backup = new_backup(venue, records | later, emulated=True)
    kept = latest_backup(folder, emulated=True)
    backup = carry_forward(
        backup,
        {number: records[number] for number in later},
        *histories,
        seen,
        replaced,
        kept.known if kept else {},
    )
    return backup._replace(survey=Survey.READERS if later else Survey.READ)


def change_emulated_passwords(folder: Path, old: Venue, new: Venue) -> None:
    """A device has emulated tags of its own, which no round of the master's reaches."""
    with open_tags(folder, old) as store:
        for number in store.in_use():
            tag = touch(store[number])
            if tag.is_protected() and unlock(tag, old.tag_secrets(tag.uid)):
                tag.protect(new.tag_secrets(tag.uid)[0])


def with_own_emulated_tags(venue: Venue, recorded: RecordedTags) -> RecordedTags:
    """For a device. Where the master has replaced an emulated tag, the device still has the first one."""
    found, has_password = dict(recorded), venue.chip.has_password and not venue.settings.open
    first_uid = _first_uids(venue)
    for number, tags in recorded.items():
        if any(tag.emulated and tag.uid != first_uid(number) for tag in tags):
            found[number] = (*tags, RecordedTag(first_uid(number), has_password, emulated=True))
    return found


class TagImage(NamedTuple):
    chip: Chip
    uid: str
    memory: bytes
    """From address 0."""


def emulated_image(folder: Path, venue: Venue, number: int) -> TagImage:
    """An item's emulated tag as it is now, password included."""
    with open_tags(folder, venue, write=False) as store:
        firmware = store[number]
    return TagImage(firmware.chip, firmware.uid, firmware.image(with_password=True))


def fresh_images(venue: Venue, chip: Chip) -> Iterator[tuple[int, TagImage]]:
    """Each item's tag with no counts and no password, since a password depends on the real tag's UID."""
    touch(firmware := new_tag(chip)).format()
    for number in venue.catalogue.active:
        firmware.load_user_area(
            encode_image(chip, *venue.blank_tag(number, chip)).ljust(chip.user_bytes, b"\0")
        )
        yield number, TagImage(chip, firmware.uid, firmware.image())
