"""A device's snapshot on disk: the rows that its pack gave it, and what it has seen of each tag since.

Every tap is saved at once. What leaves the device is a second copy of what it has seen, which is brought up
to date only when twenty visits are mixed in the difference. No row has a time.
"""

import logging
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Annotated, NamedTuple, Self

import msgspec
from msgspec.structs import replace

from reader.storage.counts import decode_counts
from reader.storage.database import DamagedDatabaseError, DatabaseError, open_database
from reader.storage.place import SNAPSHOT_FILE, Place
from reader.storage.released import OLD_SNAPSHOT_FILE, OldRecord, read_old_snapshot
from tagformat.chips import chip_named
from tagformat.head import Head
from tagformat.layout import Shape

VISITS_BETWEEN_EXPORTS = 20
_WAIT_S = 30.0
_BUSY = "The snapshot is unchanged: another command is using it."
_log = logging.getLogger(__name__)
_Count = Annotated[int, msgspec.Meta(ge=0)]


class StoredRow(msgspec.Struct, array_like=True, gc=False):
    """What the ranking needs of a tag, in a form that loads quickly."""

    shape: Shape
    visits: _Count
    exact: bool
    epoch: int
    pace_base: int
    body: bytes
    endurance: int
    ledger: dict[int, int] | None = None
    phones: int = 0

    @classmethod
    def of(cls, head: Head, ledger: Mapping[int, int] | None = None, phones: int = 0) -> Self:
        fields = head.shape, head.visits, head.exact, head.epoch, head.pace_base, bytes(head.body)
        return cls(*fields, head.endurance, None if ledger is None else dict(ledger), phones)

    @classmethod
    def of_old(cls, record: OldRecord) -> Self:
        counters = decode_counts(chip_named(record.chip), record.counts)
        return cls.of(counters.head, counters.before if counters.segments else None)

    @property
    def head(self) -> Head:
        return Head(
            self.shape, self.visits, self.exact, self.epoch, self.pace_base, self.body, 0, self.endurance
        )


class Seen(msgspec.Struct, array_like=True, gc=False):
    """What one device knows of one tag."""

    item: _Count
    uid: str
    chip: str
    row: StoredRow | None = None
    """As its latest tap left it. None if no tap got that far."""
    unconfirmed: bool = False
    """The tag has no password, so this may be of a copy with the same UID."""
    counter: tuple[_Count, _Count] | None = None
    """Its visits and its touch counter, at the latest tap that read the counter."""
    taps: _Count = 0
    """This device's touches of it that were visits."""
    other_touches: _Count = 0
    """This device's other touches, such as a tap that was pulled away."""

    def then(self, later: "Seen") -> "Seen":
        return replace(
            later if later.row else self,
            counter=later.counter or self.counter,
            taps=self.taps + later.taps,
            other_touches=self.other_touches + later.other_touches,
        )


class DeviceTotals(NamedTuple):
    device: str
    """A random id, by which the touches of several devices add up, and those of one never count twice."""
    seen: list[Seen]


_encode = msgspec.msgpack.encode
_decode_row, _decode_seen = msgspec.msgpack.Decoder(StoredRow).decode, msgspec.msgpack.Decoder(Seen).decode


class SavedSnapshot:
    """Each method opens the file for itself, so any thread may call it."""

    def __init__(self, place: Place) -> None:
        self._place, self._path = place, place.folder / SNAPSHOT_FILE

    def rows(self) -> dict[int, StoredRow]:
        """For each item, the one with most visits."""
        if self._has_file():
            with suppress(DamagedDatabaseError):
                return self._rows()
        return {}

    def _rows(self) -> dict[int, StoredRow]:
        with self._open(write=False) as database:
            rows = {item: _decode_row(row) for item, row in database.execute("SELECT * FROM given")}
            for seen in self._seen(database, "latest"):
                given = rows.get(seen.item)
                if seen.row and not given:
                    rows[seen.item] = seen.row
                elif seen.row and given and seen.row.visits > given.visits:
                    rows[seen.item] = replace(seen.row, ledger=given.ledger, phones=given.phones)
        return rows

    def give(self, rows: Mapping[int, StoredRow]) -> None:
        """Take the rows of a pack or, in a master folder, of its history."""
        if rows:
            with self._open(write=True) as database:
                database.executemany(
                    "REPLACE INTO given VALUES (?, ?)", ((n, _encode(rows[n])) for n in rows)
                )

    def add(self, news: Iterable[Seen], visits: int) -> None:
        """Take what taps have seen, and the number of visits that they began."""
        has_moved_rows = False
        with self._open(write=True) as database:
            for new in news:
                key = new.item, new.uid
                old = database.execute("SELECT latest FROM seen WHERE item = ? AND uid = ?", key).fetchone()
                data = _encode(_decode_seen(old[0]).then(new) if old else new)
                has_moved_rows |= not old or len(old[0]) != len(data)
                database.execute(
                    "INSERT INTO seen VALUES (?1, ?2, ?3, NULL) ON CONFLICT DO UPDATE SET latest = ?3",
                    (*key, data),
                )
            database.execute("UPDATE device SET unexported_visits = unexported_visits + ?", (visits,))
        if has_moved_rows:
            self._hide_order()

    def latest(self) -> DeviceTotals:
        """For the history of this same folder."""
        if self._has_file():
            with suppress(DamagedDatabaseError), self._open(write=False) as database:
                return DeviceTotals(self._device(database), self._seen(database, "latest"))
        return DeviceTotals("", [])

    def for_export(self) -> DeviceTotals:
        if not self._has_file():
            return DeviceTotals("", [])
        with self._open(write=True) as database:
            [(visits,)] = database.execute("SELECT unexported_visits FROM device")
            if visits >= VISITS_BETWEEN_EXPORTS:
                database.execute("UPDATE seen SET exported = latest")
                database.execute("UPDATE device SET unexported_visits = 0")
            else:
                self._export_failed_taps(database)
            return DeviceTotals(self._device(database), self._seen(database, "exported"))

    def _export_failed_taps(self, database: sqlite3.Connection) -> None:
        """A device whose pack is out of date counts no visit, and its touches would pass for phones. So
        those leave by themselves, once one tag has had as many as there must be visits."""
        exported = {(seen.item, seen.uid): seen for seen in self._seen(database, "exported")}
        pairs = [
            (exported.get((seen.item, seen.uid)) or Seen(seen.item, seen.uid, seen.chip), seen.other_touches)
            for seen in self._seen(database, "latest")
        ]
        if any(touches - old.other_touches >= VISITS_BETWEEN_EXPORTS for old, touches in pairs):
            news = (replace(old, other_touches=touches) for old, touches in pairs if touches)
            database.executemany(
                "UPDATE seen SET exported = ? WHERE item = ? AND uid = ?",
                ((_encode(seen), seen.item, seen.uid) for seen in news),
            )

    def _has_file(self) -> bool:
        return self._path.exists() or (self._place.venue_folder / OLD_SNAPSHOT_FILE).exists()

    def _hide_order(self) -> None:
        """A row of the same length is overwritten where it lies. Any other shows that it came last."""
        try:
            with open_database(self._path, [self._create], wait_s=_WAIT_S, busy=_BUSY) as database:
                database.execute("VACUUM")
        except DatabaseError as error:
            # The change is saved. A caller that took this for a failure would make it a second time.
            _log.warning("The snapshot is saved, but its rows are not sorted: %s", error)

    @staticmethod
    def _device(database: sqlite3.Connection) -> str:
        return str(database.execute("SELECT id FROM device").fetchone()[0])

    @staticmethod
    def _seen(database: sqlite3.Connection, column: str) -> list[Seen]:
        query = f"SELECT {column} FROM seen WHERE {column} IS NOT NULL ORDER BY item, uid"
        return [_decode_seen(data) for (data,) in database.execute(query)]

    def _create(self, database: sqlite3.Connection) -> None:
        """It starts with whatever release 0.2.0 had saved in the folder."""
        database.execute("CREATE TABLE given (item INTEGER PRIMARY KEY, row BLOB)")
        database.execute(
            "CREATE TABLE seen (item INTEGER, uid TEXT, latest BLOB, exported BLOB, PRIMARY KEY (item, uid))"
            " WITHOUT ROWID"
        )
        database.execute("CREATE TABLE device (id TEXT, unexported_visits INTEGER)")
        device, records = read_old_snapshot(self._place)
        database.execute("INSERT INTO device VALUES (?, 0)", (device := device or secrets.token_hex(4),))
        for item, old in records:
            counter = None if old.touches is None else (old.visits, old.touches)
            row, returns = StoredRow.of_old(old), old.returns.get(device, 0)
            data = _encode(Seen(item, old.uid, old.chip, row, old.unconfirmed, counter, 0, returns))
            database.execute("INSERT INTO seen VALUES (?1, ?2, ?3, ?3)", (item, old.uid, data))

    @contextmanager
    def _open(self, *, write: bool) -> Iterator[sqlite3.Connection]:
        """A damaged file is deleted, since packs and taps fill it again. The tags have all its visits."""
        try:
            with open_database(self._path, [self._create], wait_s=_WAIT_S, busy=_BUSY) as database:
                database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield database
                database.execute("COMMIT")
        except (DamagedDatabaseError, msgspec.DecodeError) as error:
            self._path.unlink(missing_ok=True)
            found = f"{self._path} was damaged, and has been begun afresh."
            _log.warning("%s", found)
            raise DamagedDatabaseError(f"{found} Try again.") from error
