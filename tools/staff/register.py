"""Which tag carries which item, and the work on them that is under way.

An item has one holder. Before the first write to a tag, a *draft* notes the tag and all that it has learnt.
Just before the write that makes the tag sound, the draft is marked as *sealing*. Until then the item may
still go to another tag. From then on it waits for this one, which may be sound without our knowing.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import cbor2

from reader.storage.backup import Record, decode_counts, decode_record, encode_counts, encode_record
from reader.storage.folder import REGISTER_FILE
from tagformat.chips import Chip, chip_named
from tagformat.errors import TagtrailError
from tagformat.image import Counters

VERSION = 1
UNKNOWN = -1
"""The generation of a tag whose password has not been tried."""

_TABLES = (
    "holders (item INTEGER PRIMARY KEY, uid TEXT UNIQUE, chip TEXT, frame BLOB, plan TEXT,"
    " generation INTEGER, inherited INTEGER)",
    "drafts (uid TEXT PRIMARY KEY, item INTEGER, sealing INTEGER, wipe_to INTEGER, chip TEXT, counts BLOB)",
    "readings (item INTEGER PRIMARY KEY, read_s REAL, record BLOB, last_sound BLOB)",
)


class RegisterError(TagtrailError):
    """The register could not be read or saved. It is as it was."""


class Holder(NamedTuple):
    item: int
    uid: str
    chip: str
    frame: bytes
    """The NDEF frame that it was given."""
    plan: str = ""
    """What else it was flashed for, as `plan_of` spells it. Empty if it was not flashed from this folder."""
    generation: int | None = UNKNOWN
    """Of its password. None if it has none."""
    inherited: int = 0
    """Visits that were restored to it, and so did not wear it."""


class Draft(NamedTuple):
    uid: str
    item: int | None
    sealing: bool
    wipe_to: int
    """Where the tag's earlier contents ended."""
    chip: Chip
    counters: Counters | None


class Register:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        with self.at_once():
            for table in _TABLES:
                self._run(f"CREATE TABLE IF NOT EXISTS {table}")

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

    def holders(self) -> dict[int, Holder]:
        return {row[0]: Holder(*row) for row in self._run("SELECT * FROM holders")}

    def holder_of(self, item: int) -> Holder | None:
        return next(map(Holder._make, self._run("SELECT * FROM holders WHERE item = ?", item)), None)

    def holder_with(self, uid: str) -> Holder | None:
        return next(map(Holder._make, self._run("SELECT * FROM holders WHERE uid = ?", uid)), None)

    def owner(self, item: int) -> str | None:
        """The UID of the tag that carries the item, or may."""
        rows = self._run("SELECT uid FROM drafts WHERE item = ? AND sealing", item)
        return next(
            (row[0] for row in rows or self._run("SELECT uid FROM holders WHERE item = ?", item)), None
        )

    def owned(self) -> set[int]:
        """The items that have an `owner`."""
        query = "SELECT item FROM holders UNION ALL SELECT item FROM drafts WHERE sealing"
        return {row[0] for row in self._run(query)}

    def record(self, holder: Holder) -> None:
        """It takes the place of any row with its item or its UID."""
        self._run("REPLACE INTO holders VALUES (?, ?, ?, ?, ?, ?, ?)", *holder)

    def set_generation(self, uid: str, generation: int | None) -> None:
        self._run("UPDATE holders SET generation = ? WHERE uid = ?", generation, uid)

    def draft_with(self, uid: str) -> Draft | None:
        return next(map(_draft, self._run("SELECT * FROM drafts WHERE uid = ?", uid)), None)

    def unfinished(self, item: int | None = None) -> list[Draft]:
        """The drafts of tags that carry an item, or may: of one item, or of all."""
        query = (
            "SELECT * FROM drafts WHERE item = coalesce(?, item)"
            " AND (sealing OR uid IN (SELECT uid FROM holders WHERE holders.item = drafts.item))"
        )
        return list(map(_draft, self._run(query, item)))

    def begin(self, uid: str, chip: Chip, wipe_to: int, counters: Counters | None) -> None:
        """Note that a tag is about to get these counters or, with None, to stop carrying any."""
        item, earlier = counters and counters.label.item, self.draft_with(uid)
        sealing = bool(earlier and earlier.sealing and earlier.item == item)
        counts = counters and encode_counts(chip, counters)
        with self.at_once():
            self._run(
                "REPLACE INTO drafts VALUES (?, ?, ?, ?, ?, ?)",
                uid,
                item,
                sealing,
                wipe_to,
                chip.name,
                counts,
            )
            self._run("DELETE FROM holders WHERE uid = ? AND item IS NOT ?", uid, item)

    def set_sealing(self, uid: str, sealing: bool) -> None:
        self._run("UPDATE drafts SET sealing = ? WHERE uid = ?", sealing, uid)

    def finish(self, uid: str, holder: Holder | None) -> None:
        """Other tags that were begun for the item keep a bare draft, and so can be flashed afresh."""
        with self.at_once():
            self._run("DELETE FROM drafts WHERE uid = ?", uid)
            if holder:
                self._run(
                    "UPDATE drafts SET item = NULL, sealing = 0, counts = NULL WHERE item = ?", holder.item
                )
                self.record(holder)

    def keep_reading(self, item: int, record: Record, read_s: float | None) -> None:
        """Keep what a backup round read. A reading that has no visits does not displace one that has."""
        encoded = cbor2.dumps(encode_record(record))
        self._run(
            "INSERT INTO readings VALUES (?, ?, ?, ?) ON CONFLICT (item) DO UPDATE"
            " SET read_s = excluded.read_s, record = excluded.record,"
            " last_sound = coalesce(excluded.last_sound, last_sound)",
            item, read_s, encoded, encoded if record.counters and record.counters.head.visits else None,
        )  # fmt: skip

    def readings_since(self, moment_s: float) -> dict[int, Record]:
        """Those of the round that is under way."""
        return _records(self._run("SELECT item, record FROM readings WHERE read_s >= ?", moment_s))

    def last_sound(self) -> dict[int, Record]:
        return _records(self._run("SELECT item, last_sound FROM readings WHERE last_sound IS NOT NULL"))

    def end_round(self) -> None:
        self._run("UPDATE readings SET read_s = NULL, record = NULL")


def _records(rows: list[Any]) -> dict[int, Record]:
    return {item: decode_record(cbor2.loads(encoded)) for item, encoded in rows}


def _draft(row: Any) -> Draft:
    uid, item, sealing, wipe_to, name, counts = row
    chip = chip_named(name)
    return Draft(uid, item, bool(sealing), wipe_to, chip, counts and decode_counts(chip, counts))


@contextmanager
def open_register(folder: Path) -> Iterator[Register]:
    """The register of a venue's real tags. One command has it at a time, and changes are saved at once."""
    path = folder / REGISTER_FILE
    try:
        with closing(sqlite3.connect(path, timeout=1, isolation_level=None)) as database:
            database.execute("PRAGMA secure_delete = ON")
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            database.execute("PRAGMA journal_mode = TRUNCATE")
            database.execute("BEGIN EXCLUSIVE")
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > VERSION:
                raise RegisterError(f"{path} was saved by a newer tagtrail. Upgrade to open it.")
            if not version:
                database.execute(f"PRAGMA user_version = {VERSION}")
            register = Register(database)
            database.execute("COMMIT")
            yield register
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_BUSY:
            raise RegisterError(
                "Another command is at work on this venue's real tags. Let it finish."
            ) from error
        raise RegisterError(
            f"{path} could not be used: {error}. Put that right and repeat the command, which will resume."
        ) from error
