"""A venue's emulated tags. Each is flashed when it is first touched."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from emulator.chips import Firmware, load_state, new_tag
from emulator.field import touch
from reader.storage.database import open_database
from reader.storage.folder import STORE_FILE
from reader.venue import Venue
from tagformat.chips import Chip
from tagformat.image import encode_image

_WAIT_S = 60.0
_BUSY = "The emulated tags are unchanged: another command, such as a long replay, is using them."


def _add_tags(database: sqlite3.Connection) -> None:
    database.execute("CREATE TABLE tags (item INTEGER PRIMARY KEY, state BLOB)")


def _add_played_and_unsaved(database: sqlite3.Connection) -> None:
    """The tables of `emulator.played_logs` and `emulator.saved_taps`."""
    database.execute("CREATE TABLE played_logs (fingerprints BLOB)")
    database.execute("CREATE TABLE unsaved_taps (item INTEGER PRIMARY KEY, returns INTEGER)")
    database.execute("CREATE TABLE unsaved_visits AS SELECT 0 AS visits")


def flashed_tag(venue: Venue, number: int) -> Firmware:
    """An item's tag, as it is when it first goes on the wall."""
    firmware = new_tag(venue.chip, serial=(venue.id & 0xFFFF) << 16 | number)
    tag = touch(firmware)
    tag.format()
    image = encode_image(venue.chip, *venue.blank_tag(number))
    firmware.load_user_area(image.ljust(venue.chip.user_bytes, b"\0"))
    if not venue.settings.open:
        tag.protect(venue.tag_secrets(firmware.uid)[0])
    tag.enable_touch_counter()
    return firmware


def spare_tag(chip: Chip) -> Firmware:
    """A tag from the factory, to replace another."""
    return new_tag(chip, serial=secrets.randbits(32))


class Tags(dict[int, Firmware]):
    """Tags by item number, in memory."""

    def __init__(self, venue: Venue, database: sqlite3.Connection | None = None) -> None:
        self.venue, self.database = venue, database
        self._saved: dict[int, bytes] = {}

    def __missing__(self, number: int) -> Firmware:
        query = "SELECT state FROM tags WHERE item = ?"
        row = self.database and self.database.execute(query, (number,)).fetchone()
        self[number] = load_state(row[0]) if row else flashed_tag(self.venue, number)
        if row:
            self._saved[number] = row[0]
        return self[number]

    def peek(self, number: int) -> Firmware:
        """A tag to read. It is not kept, so that a look at every tag needs the memory of one."""
        if number in self:
            return self[number]
        firmware = self[number]
        del self[number]
        self._saved.pop(number, None)
        return firmware

    def save(self) -> None:
        """Put the tags on disk now. Other writers stay locked out until `open_tags` ends."""
        if self.database:
            states = {number: firmware.dump_state() for number, firmware in self.items()}
            self.database.executemany("REPLACE INTO tags VALUES (?, ?)", states.items() - self._saved.items())
            self.database.execute("COMMIT")
            self.database.execute("BEGIN")
            self._saved = states

    def in_use(self) -> list[int]:
        """The items whose tags have been touched."""
        rows = self.database.execute("SELECT item FROM tags") if self.database else ()
        return sorted({*self, *(row[0] for row in rows)})


@contextmanager
def open_tags(folder: str | Path, venue: Venue, *, write: bool = True) -> Iterator[Tags]:
    """The tags of a venue's folder. Changes are saved whole as the block ends, or not at all.

    Writers take turns, so two processes lose nothing. With `write=False` nothing is saved.
    """
    path = Path(folder, STORE_FILE)
    if not write and not path.exists():
        yield Tags(venue)
        return
    with open_database(path, (_add_tags, _add_played_and_unsaved), wait_s=_WAIT_S, busy=_BUSY) as database:
        database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        if write:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
        tags = Tags(venue, database)
        yield tags
        if write:
            tags.save()
