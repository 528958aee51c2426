"""Which tag carries which item, the writes to them that are under way, and what was last read from each.

An item has one registered tag. Before the first write to a tag, a *pending write* notes the tag and all that
it has learnt. Just before the write that makes the tag sound, that note is marked as *sealing*. Until then
the item may still go to another tag. From then on it waits for this one, which may be sound without our
knowing.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from reader.links.tag import ReaderError, Tag, TagLostError
from reader.storage.database import open_database
from reader.storage.folder import REGISTER_FILE
from reader.storage.record import Record, decode_counts, encode_counts, estimate_wear
from reader.storage.versions import require_known_version
from reader.venue import Venue
from tagformat.chips import Chip, chip_named
from tagformat.image import Counters
from tools.staff.outdated import FlashedFor
from tools.staff.register_versions import MIGRATIONS, version_of_tables

UNKNOWN = -1
"""The generation of a tag whose password has not been tried."""
BUSY = "Another command is at work on this venue's real tags. Let it finish."
_WAIT_S = 10.0
_decode_record = msgspec.msgpack.Decoder(Record).decode


class RegisteredTag(NamedTuple):
    item: int
    uid: str
    chip: Chip
    frame: bytes
    """The NDEF frame that it was given."""
    generation: int | None = UNKNOWN
    """Of its password. None if it has none."""
    left_open: bool = False
    """Staff chose to give it no password."""
    inherited: int | None = None
    """As in a `Record`."""
    own_visits_at_change: int | None = None
    """Set while staff change its visits, so that `inherited` can be worked out again after a cut."""
    other_touches: int = 0
    """As in a `Record`."""
    flashed_for: FlashedFor | None = None
    """None if it was not flashed from this folder."""

    @property
    def has_password(self) -> bool:
        """Whether it is known to have been given one."""
        return self.generation not in (None, UNKNOWN)

    def lacks_password(self, venue: Venue) -> bool:
        """Whether it is known to be open, although its chip can have a password and nobody chose that."""
        return (
            self.chip.has_password and self.generation is None and not (self.left_open or venue.settings.open)
        )


class PendingWrite(NamedTuple):
    uid: str
    item: int | None
    sealing: bool
    wipe_to: int
    """Where the tag's earlier contents ended."""
    chip: Chip
    counters: Counters | None


class Register:
    def __init__(self, database: sqlite3.Connection) -> None:
        """Brings the tables up to date, in the transaction that is open."""
        self._database = database
        version = version_of_tables(database)
        require_known_version(version, len(MIGRATIONS), "The register of tags")
        for migration in MIGRATIONS[version:]:
            migration(database)

    @contextmanager
    def at_once(self) -> Iterator[None]:
        """A transaction, or part of the one that is open."""
        self._run("SAVEPOINT step")
        try:
            yield
        except BaseException:
            if self._database.in_transaction:
                self._run("ROLLBACK TO step")
            raise
        finally:
            if self._database.in_transaction:
                self._run("RELEASE step")

    def _run(self, statement: str, *values: object) -> list[Any]:
        return self._database.execute(statement, values).fetchall()

    def tags(self) -> dict[int, RegisteredTag]:
        return {row[0]: _registered(row) for row in self._run("SELECT * FROM holders")}

    def tag_of(self, item: int) -> RegisteredTag | None:
        return next(map(_registered, self._run("SELECT * FROM holders WHERE item = ?", item)), None)

    def tag_with(self, uid: str) -> RegisteredTag | None:
        return next(map(_registered, self._run("SELECT * FROM holders WHERE uid = ?", uid)), None)

    def owner(self, item: int) -> str | None:
        """The UID of the tag that carries the item, or may."""
        rows = self._run("SELECT uid FROM pending_writes WHERE item = ? AND sealing", item)
        rows = rows or self._run("SELECT uid FROM holders WHERE item = ?", item)
        return rows[0][0] if rows else None

    def enter(self, tag: RegisteredTag) -> None:
        """It takes the place of any row with its item or its UID."""
        row = (tag.item, tag.uid, tag.chip.name, *tag[3:-1], *(tag.flashed_for or (None,) * 3))
        self._run(f"REPLACE INTO holders VALUES ({', '.join('?' * len(row))})", *row)

    def amend(self, uid: str, **fields: Any) -> None:
        """Change some fields of a tag, if it is registered."""
        if (tag := self.tag_with(uid)) and (amended := tag._replace(**fields)) != tag:
            self.enter(amended)

    def add_other_touches(self, uid: str, touches: int) -> None:
        if touches:
            self._run("UPDATE holders SET other_touches = other_touches + ? WHERE uid = ?", touches, uid)

    @contextmanager
    def noting_touches(self, tag: Tag) -> Iterator[int | None]:
        """Staff touch a tag at least once, and again with each wrong password. None of that is a phone.

        The chip counts a touch at its first read, so call this after one. Gives the counter, if it has one.
        """
        touches = tag.read_touch_counter() if tag.chip.has_touch_counter else None
        self.add_other_touches(tag.uid, touches is not None)
        yield touches
        if touches is not None:
            with suppress(TagLostError, ReaderError):
                self.add_other_touches(tag.uid, (tag.read_touch_counter() or touches) - touches)

    def pending_on(self, uid: str) -> PendingWrite | None:
        return next(map(_pending, self._run("SELECT * FROM pending_writes WHERE uid = ?", uid)), None)

    def pending(self, item: int | None = None) -> list[PendingWrite]:
        """The pending writes of tags that carry an item, or may: of one item, or of all."""
        query = (
            "SELECT * FROM pending_writes WHERE item = coalesce(?, item)"
            " AND (sealing OR uid IN (SELECT uid FROM holders WHERE holders.item = pending_writes.item))"
        )
        return list(map(_pending, self._run(query, item)))

    def begin(self, uid: str, chip: Chip, wipe_to: int, counters: Counters | None) -> None:
        """Note that a tag is about to get these counters or, with None, to stop carrying any."""
        item, earlier = counters and counters.label.item, self.pending_on(uid)
        sealing = bool(earlier and earlier.sealing and earlier.item == item)
        row = uid, item, sealing, wipe_to, chip.name, counters and encode_counts(chip, counters)
        with self.at_once():
            self._run("REPLACE INTO pending_writes VALUES (?, ?, ?, ?, ?, ?)", *row)
            self._run("DELETE FROM holders WHERE uid = ? AND item IS NOT ?", uid, item)

    def set_sealing(self, uid: str, sealing: bool) -> None:
        self._run("UPDATE pending_writes SET sealing = ? WHERE uid = ?", sealing, uid)

    def finish(self, uid: str, tag: RegisteredTag | None) -> None:
        """Other tags that were begun for the item keep a bare note, and so can be flashed afresh."""
        with self.at_once():
            self._run("DELETE FROM pending_writes WHERE uid = ?", uid)
            if tag:
                self._run(
                    "UPDATE pending_writes SET item = NULL, sealing = 0, counts = NULL WHERE item = ?",
                    tag.item,
                )
                self.enter(tag)

    def last_sound(self, item: int) -> tuple[Record | None, float | None]:
        """The latest reading of an item that can be trusted, and its time if that is known."""
        rows = self._run("SELECT last_sound, last_sound_s FROM readings WHERE item = ?", item)
        return (_decode_record(rows[0][0]), rows[0][1]) if rows and rows[0][0] else (None, None)

    def all_last_sound(self) -> dict[int, Record]:
        return self._records("SELECT item, last_sound FROM readings WHERE last_sound IS NOT NULL")

    def set_last_sound(self, item: int, record: Record, read_s: float | None) -> None:
        self._run(
            "INSERT INTO readings (item, last_sound, last_sound_s) VALUES (?1, ?2, ?3)"
            " ON CONFLICT (item) DO UPDATE SET last_sound = ?2, last_sound_s = ?3",
            *(item, msgspec.msgpack.encode(record), read_s),
        )

    def add_to_round(self, item: int, record: Record) -> None:
        """Keep a reading of the backup round that is under way."""
        self._run(
            "INSERT INTO readings (item, record, read_s) VALUES (?1, ?2, ?3)"
            " ON CONFLICT (item) DO UPDATE SET record = ?2, read_s = ?3",
            *(item, msgspec.msgpack.encode(record), time.time()),
        )

    def round_since(self, moment_s: float) -> tuple[dict[int, Record], float | None]:
        """The readings of the backup round that is under way, and the time of the first."""
        [(first_s,)] = self._run("SELECT min(read_s) FROM readings WHERE read_s >= ?", moment_s)
        return self._records("SELECT item, record FROM readings WHERE read_s >= ?", moment_s), first_s

    def drop_from_round(self, item: int) -> None:
        self._run("UPDATE readings SET read_s = NULL, record = NULL WHERE item = ? AND read_s", item)

    def end_round(self) -> None:
        self._run("UPDATE readings SET read_s = NULL, record = NULL WHERE read_s")

    def _records(self, query: str, *values: object) -> dict[int, Record]:
        return {item: _decode_record(data) for item, data in self._database.execute(query, values)}


def _registered(row: Any) -> RegisteredTag:
    item, uid, chip, *others, open_venue, has_ledger, item_limit = row
    flashed_for = None if item_limit is None else FlashedFor(bool(open_venue), bool(has_ledger), item_limit)
    return RegisteredTag._make((item, uid, chip_named(chip), *others, flashed_for))


def _pending(row: Any) -> PendingWrite:
    uid, item, sealing, wipe_to, name, counts = row
    chip = chip_named(name)
    return PendingWrite(uid, item, bool(sealing), wipe_to, chip, counts and decode_counts(chip, counts))


@contextmanager
def open_register(folder: Path) -> Iterator[Register]:
    """The register of a venue's real tags. Changes are saved at once, and it can be read during a round."""
    with open_database(folder / REGISTER_FILE, MIGRATIONS, wait_s=_WAIT_S, busy=BUSY) as database:
        yield Register(database)


def with_register_facts(record: Record, row: RegisteredTag | None) -> Record:
    """A reading, with what only the register knows: how many visits and touches were not visitors' own."""
    if not row or row.uid != record.uid or not record.counts:
        return record
    own = row.own_visits_at_change
    inherited = row.inherited if own is None else record.visits - own
    wear = estimate_wear(record.chip, record.visits, inherited or 0)
    return replace(record, inherited=inherited, other_touches=row.other_touches, wear=wear)
