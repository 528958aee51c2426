"""The register's tables, and how each version of them becomes the next."""

import sqlite3
import zlib

import cbor2
import msgspec

from reader.storage.record import upgrade_record


def _create(database: sqlite3.Connection) -> None:
    for table in (
        "holders (item INTEGER PRIMARY KEY, uid TEXT UNIQUE, chip TEXT, frame BLOB, plan TEXT,"
        " generation INTEGER, inherited INTEGER)",
        "drafts (uid TEXT PRIMARY KEY, item INTEGER, sealing INTEGER, wipe_to INTEGER,"
        " chip TEXT, counts BLOB)",
        "readings (item INTEGER PRIMARY KEY, read_s REAL, record BLOB, last_sound BLOB)",
    ):
        database.execute(f"CREATE TABLE {table}")


def _to_version_2(database: sqlite3.Connection) -> None:
    """The packed `plan` becomes three columns, and saved counts take the encoding of backup version 2."""
    database.execute(
        "CREATE TABLE registered (item INTEGER PRIMARY KEY, uid TEXT UNIQUE, chip TEXT, frame BLOB,"
        " generation INTEGER, left_open INTEGER, inherited INTEGER, own_visits_at_change INTEGER,"
        " other_touches INTEGER, open_venue INTEGER, has_ledger INTEGER, item_limit INTEGER)"
    )
    for item, uid, chip, frame, plan, generation, inherited in database.execute(
        "SELECT * FROM holders"
    ).fetchall():
        # A plan reads "open=False ledger=True limit=1024", and is empty for a tag flashed elsewhere.
        words = [field.partition("=")[2] for field in plan.split()]
        flashed_for = (words[0] == "True", words[1] == "True", int(words[2])) if words else (None,) * 3
        # That release gave no SLIX2 a password, so nobody chose to leave one open.
        left_open = generation is None and chip != "slix2"
        generation = None if chip == "slix2" else generation
        row = (item, uid, chip, frame, generation, left_open, inherited, None, 0, *flashed_for)
        database.execute(f"INSERT INTO registered VALUES ({', '.join('?' * len(row))})", row)
    database.create_function("compressed", 1, lambda counts: counts and zlib.compress(counts))
    database.create_function(
        "upgraded", 1, lambda old: old and msgspec.msgpack.encode(upgrade_record(cbor2.loads(old)))
    )
    for statement in (
        "DROP TABLE holders",
        "ALTER TABLE registered RENAME TO holders",
        "UPDATE drafts SET counts = compressed(counts)",
        "ALTER TABLE drafts RENAME TO pending_writes",
        "UPDATE readings SET record = upgraded(record), last_sound = upgraded(last_sound)",
        "ALTER TABLE readings ADD COLUMN last_sound_s REAL",
        "CREATE TABLE register_version (version INTEGER)",
        "INSERT INTO register_version VALUES (2)",
    ):
        database.execute(statement)


MIGRATIONS = (_create, _to_version_2)
"""Each new one must also update `register_version`."""


def version_of_tables(database: sqlite3.Connection) -> int:
    """For the emulated tags' register, which lies in a file whose own version is the emulator's."""
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    if "register_version" in tables:
        return int(database.execute("SELECT version FROM register_version").fetchone()[0])
    return int("holders" in tables)
