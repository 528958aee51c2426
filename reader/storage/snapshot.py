"""The snapshot on disk: the latest totals known for each tag, in a venue's or a device's folder.

There is a row for each tag that an item has had, so merging never has to choose between two tags. Real and
emulated tags are kept apart. A row has no time, and the file is rebuilt in the order of its keys after each
change, so it does not show which rows came first.
"""

import logging
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec

from reader.storage.backup import Backup, new_backup
from reader.storage.database import DatabaseError, open_database
from reader.storage.folder import SNAPSHOT_FILE
from reader.storage.readings import Reading, after_reading, merged
from reader.storage.record import Record
from reader.venue import Venue
from tagformat.head import Head
from tagformat.layout import Shape

_WAIT_S = 30.0
_BUSY = "The snapshot is unchanged: another command is using it."
_log = logging.getLogger(__name__)


def _add_tables(database: sqlite3.Connection) -> None:
    # `is_on_wall` marks the tag that was last read for its item. `summary` repeats what the ranking needs of
    # `record`, in a form that loads ten times as fast.
    database.execute(
        "CREATE TABLE tags (emulated INTEGER, item INTEGER, uid TEXT, is_on_wall INTEGER, visits INTEGER,"
        " summary BLOB, record BLOB, PRIMARY KEY (emulated, item, uid)) WITHOUT ROWID"
    )
    database.execute("CREATE TABLE device (id TEXT)")


class Summary(msgspec.Struct, array_like=True, gc=False):
    shape: Shape
    visits: int
    epoch: int
    pace_base: int
    body: bytes
    endurance: int
    phones: int
    ledger: dict[int, int] | None

    @classmethod
    def of(cls, record: Record) -> "Summary":
        head = record.head
        counters = record.counters if head.shape.segments else None
        fields = head.shape, head.visits, head.epoch, head.pace_base, bytes(head.body), head.endurance
        return cls(*fields, record.phones or 0, counters.before if counters else None)

    @property
    def head(self) -> Head:
        return Head(self.shape, self.visits, False, self.epoch, self.pace_base, self.body, 0, self.endurance)


class _Row(NamedTuple):
    item: int
    uid: str
    is_on_wall: bool
    visits: int
    data: bytes


_SUMMARIES, _RECORDS = msgspec.msgpack.Decoder(Summary), msgspec.msgpack.Decoder(Record)


class SavedSnapshot:
    """The rows of one kind of tag. Each method opens the file for itself, so any thread may call it."""

    def __init__(self, folder: str | Path, venue: Venue, *, emulated: bool) -> None:
        self._path, self._venue, self._emulated = Path(folder, SNAPSHOT_FILE), venue, emulated

    def summaries(self) -> dict[int, Summary]:
        """Of each item's present tag."""
        with self._decoding():
            return {item: _SUMMARIES.decode(rows[0].data) for item, rows in self._rows("summary").items()}

    def backup(self) -> Backup:
        """`earlier` has the last reading of a tag that was since replaced."""
        records, earlier = {}, {}
        with self._decoding():
            for item, rows in self._rows("record").items():
                if item < len(self._venue.catalogue):
                    found = [_RECORDS.decode(row.data) for row in rows[:2]]
                    if not self._is_replaced(rows[0]):
                        records[item] = found.pop(0)
                    if found:
                        earlier[item] = found[0]
        return new_backup(self._venue, records, emulated=self._emulated)._replace(earlier=earlier)

    def put(self, records: Mapping[int, Record]) -> None:
        """Take what a staff round found. It stands even if it has fewer visits, since staff can roll back."""
        with self._changing() as database:
            for item, record in records.items():
                if record.is_trusted:
                    self._store(database, item, record, is_on_wall=True)

    def add(self, readings: Iterable[Reading]) -> None:
        """Take what this device's reader found."""
        with self._changing() as database:
            if not (row := database.execute("SELECT id FROM device").fetchone()):
                database.execute("INSERT INTO device VALUES (?)", row := (secrets.token_hex(4),))
            for reading in readings:
                item = reading.label.item
                record = after_reading(self._find(database, item, reading.uid), reading, device=row[0])
                self._store(database, item, record, is_on_wall=True)

    def merge(self, *backups: Backup) -> set[int]:
        """Take whatever is newer in some backups or snapshots. Gives the items that this changed."""
        changed = set()
        with self._changing() as database:
            for backup in backups:
                for item, theirs in (*backup.earlier.items(), *backup.records.items()):
                    if not theirs.is_trusted or item >= len(self._venue.catalogue):
                        continue
                    ours = self._find(database, item, theirs.uid)
                    if (record := merged(ours or theirs, theirs)) != ours:
                        self._store(database, item, record, is_on_wall=False)
                        changed.add(item)
        return changed

    def _rows(self, column: str) -> dict[int, list[_Row]]:
        """For each item, the row of its present tag, and then any others."""
        by_item: dict[int, list[_Row]] = {}
        if self._path.exists():
            with open_database(self._path, [_add_tables], wait_s=_WAIT_S, busy=_BUSY) as database:
                query = f"SELECT item, uid, is_on_wall, visits, {column} FROM tags WHERE emulated = ?"
                for row in map(_Row._make, database.execute(query, (self._emulated,))):
                    by_item.setdefault(row.item, []).append(row)
        for rows in by_item.values():
            if len(rows) > 1:
                rows.sort(key=self._rank_as_present, reverse=True)
        return by_item

    def _rank_as_present(self, row: _Row) -> tuple[bool, bool, bool, int, str]:
        """Of an item's rows, the one that ranks highest is taken for its present tag."""
        is_recorded = row.uid in self._recorded_uids(row.item)
        return not self._is_replaced(row), row.is_on_wall, is_recorded, row.visits, row.uid

    def _is_replaced(self, row: _Row) -> bool:
        """Only the master folder can tell. A device's record of the tags is as old as its pack."""
        uids = self._recorded_uids(row.item)
        return bool(self._venue.key and uids and row.uid not in uids)

    def _recorded_uids(self, item: int) -> list[str]:
        return [tag.uid for tag in self._venue.recorded_tags.get(item, ()) if tag.emulated == self._emulated]

    def _find(self, database: sqlite3.Connection, item: int, uid: str) -> Record | None:
        query = "SELECT record FROM tags WHERE emulated = ? AND item = ? AND uid = ?"
        row = database.execute(query, (self._emulated, item, uid)).fetchone()
        return _RECORDS.decode(row[0]) if row else None

    def _store(self, database: sqlite3.Connection, item: int, record: Record, *, is_on_wall: bool) -> None:
        key = self._emulated, item
        if is_on_wall:
            database.execute("UPDATE tags SET is_on_wall = 0 WHERE emulated = ? AND item = ?", key)
        database.execute(
            "INSERT INTO tags VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
            " is_on_wall = max(is_on_wall, excluded.is_on_wall), visits = excluded.visits,"
            " summary = excluded.summary, record = excluded.record",
            (
                *key,
                record.uid,
                is_on_wall,
                record.visits,
                *map(msgspec.msgpack.encode, (Summary.of(record), record)),
            ),
        )

    @contextmanager
    def _changing(self) -> Iterator[sqlite3.Connection]:
        with (
            open_database(self._path, [_add_tables], wait_s=_WAIT_S, busy=_BUSY) as database,
            self._decoding(),
        ):
            database.execute("BEGIN IMMEDIATE")
            yield database
            database.execute("COMMIT")
            if database.total_changes:
                try:
                    database.execute("VACUUM")
                except sqlite3.OperationalError as error:
                    # The change is saved. A caller that took this for a failure would make it a second time.
                    _log.warning("%s is saved, but not rebuilt until its next change: %s", self._path, error)

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except msgspec.DecodeError as error:
            raise DatabaseError(
                f"{self._path} is damaged. Delete it: readers and rounds fill it again."
            ) from error
