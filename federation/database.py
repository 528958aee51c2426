"""The SQLite file under a store: how it is opened and locked, its tables, and its settings."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from federation.errors import StoreError

VERSION = 3
APPLICATION_ID = int.from_bytes(b"TTfd")
USER_TABLES = tuple(f"users_{number}" for number in range(32))
"""Erasing a user without trace means rewriting the table that held them, so users are spread over many."""

KEPT_SINCE_VERSION_1 = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID",
    "CREATE TABLE partners (name TEXT PRIMARY KEY) WITHOUT ROWID",
    f"PRAGMA application_id = {APPLICATION_ID}",
)
NEW_IN_VERSION_2 = (
    """CREATE TABLE items (number INTEGER PRIMARY KEY, item TEXT NOT NULL UNIQUE,
                           raters INTEGER NOT NULL DEFAULT 0, waiting INTEGER NOT NULL DEFAULT 0)""",
    *(
        f"""CREATE TABLE {table} (user TEXT PRIMARY KEY, waits INTEGER, counted_in TEXT,
                                  traits BLOB, ratings BLOB)"""
        for table in USER_TABLES
    ),
)
NEW_IN_VERSION_3 = (
    "ALTER TABLE items ADD COLUMN summed INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE items ADD COLUMN reserve REAL",
    f"PRAGMA user_version = {VERSION}",
)
"""Of an item's `raters`, `summed` have a value in the sums and `waiting` a new one that is not there yet.
`withdrawals` explains `reserve`."""


class StoreBusyError(StoreError):
    """Another process has kept the file locked."""


@contextmanager
def connect(path: Path, *, wait_s: float = 30) -> Iterator[sqlite3.Connection]:
    """A connection to a file that exists, with no transaction open. SQLite's errors become ours."""
    try:
        # An empty authority, so that a Windows network share (//server/share) is read as a path.
        uri = f"file://{quote(os.fsencode(_slashed(path)), safe='/:')}?mode=rw"
        db = sqlite3.connect(uri, uri=True, timeout=wait_s, isolation_level=None, check_same_thread=False)
        with closing(db):
            db.execute("PRAGMA secure_delete = ON")
            yield db
    except sqlite3.Error as error:
        busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
        raise (StoreBusyError if busy else StoreError)(f"cannot use the store {path}: {error}") from error


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """Every query sees the file as it was at the first."""
    with connect(path) as db:
        db.execute("BEGIN")
        yield db


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    """One transaction, which is on disk when the block ends."""
    with connect(path) as db:
        for pragma in ("synchronous = FULL", "fullfsync = ON", "cache_size = -65536"):
            db.execute(f"PRAGMA {pragma}")
        db.execute("BEGIN IMMEDIATE")
        yield db
        db.execute("COMMIT")  # Not reached after an error, and closing then rolls back.


@contextmanager
def serving_lock(path: Path, *, wait_s: float = 0) -> Iterator[None]:
    """Held by a store's one server. The operating system frees the lock of a killed one.

    It is an SQLite lock on a file of its own, which every release of tagtrail respects.
    """
    real = path.resolve()
    lock_file = real.with_name(f"{real.name}-lock")
    create_file(lock_file)
    with connect(lock_file, wait_s=wait_s) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise StoreBusyError(f"{path} is already being served") from error
        yield


def create_file(path: Path) -> None:
    """Only its owner can read it. One that exists is not opened: closing it would drop our locks on it."""
    try:
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise StoreError(f"cannot create {path}: {error.strerror}") from error


def first_value(db: sqlite3.Connection, query: str, *values: object) -> Any:
    return (db.execute(query, values).fetchone() or (None,))[0]


def setting(db: sqlite3.Connection, name: str) -> Any:
    return first_value(db, "SELECT value FROM settings WHERE name = ?", name)


def save_settings(db: sqlite3.Connection, **settings: object) -> None:
    db.executemany("REPLACE INTO settings VALUES (?, ?)", settings.items())


def _slashed(path: Path) -> str:
    text = path.resolve().as_posix()
    return text if text.startswith("/") else f"/{text}"
