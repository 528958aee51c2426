"""A venue's emulated tags. Each is flashed when it is first touched."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from emulator.chips import Firmware, load_state, new_tag
from emulator.field import touch
from reader import keys
from reader.folder import STORE_FILE
from reader.storage.database import open_database
from reader.storage.files import write_atomically
from reader.storage.place import REHEARSAL_FOLDER
from reader.venue import KEY_FILE, Venue, read_key
from tagformat.chips import Chip
from tagformat.errors import TagtrailError
from tagformat.image import encode_image

_SHARED_TAGS_FILE = f"{REHEARSAL_FOLDER}/shared-tags.json"
_WAIT_S = 60.0
_BUSY = "The emulated tags are unchanged: another command, such as a long replay, is using them."


def _add_tags(database: sqlite3.Connection) -> None:
    database.execute("CREATE TABLE tags (item INTEGER PRIMARY KEY, state BLOB)")


def _add_played_logs(database: sqlite3.Connection) -> None:
    """The table of `emulator.played_logs`."""
    database.execute("CREATE TABLE played_logs (fingerprints BLOB)")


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

    def __init__(
        self, venue: Venue, database: sqlite3.Connection | None = None, master: Venue | None = None
    ) -> None:
        """New tags are flashed as the `master` would, where these are another folder's tags."""
        self.venue, self.database, self._master = venue, database, master
        self._saved: dict[int, bytes] = {}

    def __missing__(self, number: int) -> Firmware:
        query = "SELECT state FROM tags WHERE item = ?"
        row = self.database and self.database.execute(query, (number,)).fetchone()
        self[number] = load_state(row[0]) if row else flashed_tag(self._master or self.venue, number)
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


class _SharedTags(msgspec.Struct):
    version: int
    folder: str


def share_tags_of(master: Path, folder: Path, venue: Venue) -> bool:
    """Let a joined folder rehearse with its master's tags, if that lies on this computer. Says if it does."""
    pointer = folder / _SHARED_TAGS_FILE
    with suppress(TagtrailError, OSError, ValueError):
        if keys.venue_id(read_key(master / KEY_FILE)) == venue.id:
            pointer.parent.mkdir(mode=0o700, exist_ok=True)
            write_atomically(pointer, msgspec.json.encode(_SharedTags(1, str(master))))
            return True
    pointer.unlink(missing_ok=True)
    return False


def tags_file(folder: Path) -> Path:
    """The folder's own, or that of a master which is still where it was."""
    with suppress(OSError, msgspec.DecodeError):
        master = Path(msgspec.json.decode((folder / _SHARED_TAGS_FILE).read_bytes(), type=_SharedTags).folder)
        if (master / KEY_FILE).exists():
            return master / STORE_FILE
    return folder / STORE_FILE


@contextmanager
def open_tags(folder: str | Path, venue: Venue, *, write: bool = True) -> Iterator[Tags]:
    """The tags of a venue's folder. Changes are saved whole as the block ends, or not at all.

    Writers take turns, so two processes lose nothing. With `write=False` nothing is saved.
    """
    path = tags_file(Path(folder))
    if not write and not path.exists():
        yield Tags(venue)
        return
    with open_database(path, (_add_tags, _add_played_logs), wait_s=_WAIT_S, busy=_BUSY) as database:
        database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        if write:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
        tags = Tags(venue, database, None if path.parent == Path(folder) else Venue.load(path.parent))
        yield tags
        if write:
            tags.save()
