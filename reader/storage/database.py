"""Opens the SQLite files of a venue's folder."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from reader.storage.files import write_atomically
from reader.storage.versions import require_known_version
from tagformat.errors import TagtrailError

_START_AFRESH = "Put back a copy, or delete it to start afresh."
Migration = Callable[[sqlite3.Connection], None]


class DatabaseError(TagtrailError):
    """An SQLite file could not be read or saved. It is as it was."""


class DamagedDatabaseError(DatabaseError):
    """The file is empty, or its bytes make no sense."""


class BusyError(DatabaseError):
    """Another command has the file."""


@contextmanager
def open_database(
    path: Path, migrations: Sequence[Migration], *, wait_s: float, busy: str, if_damaged: str = _START_AFRESH
) -> Iterator[sqlite3.Connection]:
    """A connection with no transaction open, to a file at the newest version.

    Migration n takes a file from version n to n + 1, so the first one makes the tables. `busy` is the
    message for when another command keeps the file for longer than `wait_s`.
    """
    try:
        if not path.exists():
            _create(path, migrations)
        with closing(sqlite3.connect(path, timeout=wait_s, isolation_level=None)) as database:
            database.execute("PRAGMA secure_delete = ON")
            if not _version(database):
                raise DamagedDatabaseError(f"{path} is empty. {if_damaged}")
            require_known_version(_version(database), len(migrations), path)
            _migrate(database, migrations)
            yield database
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_BUSY:
            raise BusyError(busy) from error
        if getattr(error, "sqlite_errorcode", 0) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise DamagedDatabaseError(f"{path} is damaged. {if_damaged}") from error
        raise DatabaseError(f"{path} could not be used: {error}. Put that right, and try again.") from error


def _create(path: Path, migrations: Sequence[Migration]) -> None:
    """The file appears with its tables, so an empty one is always a sign of damage."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        _migrate(database, migrations)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        write_atomically(path, database.serialize(), replace=False)


def _version(database: sqlite3.Connection) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    return version


def _migrate(database: sqlite3.Connection, migrations: Sequence[Migration]) -> None:
    if _version(database) < len(migrations):
        database.execute("BEGIN IMMEDIATE")
        # Read again, since another process may have migrated the file while this one waited.
        for migration in migrations[_version(database) :]:
            migration(database)
        database.execute(f"PRAGMA user_version = {len(migrations)}")
        database.execute("COMMIT")
