"""What release 0.2.0 stored of each tag, in snapshots, backups, packs and the register. It is only read."""

import sqlite3
from contextlib import closing

import msgspec

from reader.storage.database import DatabaseError
from reader.storage.place import Place
from tagformat.errors import State

OLD_SNAPSHOT_FILE = "snapshot.sqlite"


class OldLostCounts(msgspec.Struct, frozen=True, array_like=True):
    chip: str
    counts: bytes
    visits: int


class OldRecord(msgspec.Struct, frozen=True, array_like=True):
    uid: str
    chip: str
    state: State = State.OURS
    counts: bytes = b""
    visits: int = 0
    wear: float = 0.0
    problems: tuple[str, ...] = ()
    detail: str = ""
    inherited: int | None = None
    """The visits that staff had written onto the tag, if the register knew."""
    lost: tuple[OldLostCounts, ...] = ()
    """Earlier readings of the item, with the visits that this tag lacked."""
    touches: int | None = None
    other_touches: int = 0
    """Touches by staff, less the visits that the tag counted before it began to count touches."""
    returns: dict[str, int] = {}
    """By device, its touches that added no visit."""
    earlier_phones: int = 0
    unconfirmed: bool = False


def read_old_snapshot(place: Place) -> tuple[str | None, list[tuple[int, OldRecord]]]:
    """The device's id, and each item's records. The file stays as it is."""
    path = place.venue_folder / OLD_SNAPSHOT_FILE
    if not path.exists():
        return None, []
    decode = msgspec.msgpack.Decoder(OldRecord).decode
    try:
        with closing(sqlite3.connect(path)) as database:
            device = database.execute("SELECT id FROM device").fetchone()
            rows = database.execute("SELECT item, record FROM tags WHERE emulated = ?", (place.is_rehearsal,))
            return device and device[0], [(item, decode(record)) for item, record in rows]
    except (sqlite3.Error, msgspec.DecodeError) as error:
        raise DatabaseError(f"{path} is damaged. Delete it: readers and rounds fill it again.") from error
