"""Users as a store keeps them: one row each, with all of their ratings in one array."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import msgspec
import numpy as np

from federation.database import USER_TABLES
from federation.ratings import Array

RATING = np.dtype([("item", "<i4"), ("value", "<f8"), ("summed", "<f8")])
"""`item` is a number from the table `items`. `summed` is the value that is in the sums for partners: NaN for
a new rating that waits for its cohort, and the old value for a changed one."""


@dataclass
class Profile:
    user: str
    ratings: Array = field(default_factory=lambda: np.zeros(0, RATING))
    """In order of item number."""
    traits: dict[str, str] = field(default_factory=dict)
    counted_in: str | None = None
    """The release whose count of people has this user in it, so that they count once. See `cohorts`."""

    @property
    def waiting(self) -> Array:
        """Which of the ratings are new or changed, and have yet to enter the sums."""
        return is_waiting(self.ratings)

    def rate(self, items: Array, values: Array) -> Array:
        """Add or replace ratings of distinct items. Returns the earlier values, with NaN for none."""
        numbers = np.sort(np.concatenate([self.ratings["item"], items]))
        numbers = numbers[np.append(True, numbers[1:] != numbers[:-1])]  # `np.union1d` is much slower.
        merged = np.empty(len(numbers), RATING)
        merged["item"], merged["value"], merged["summed"] = numbers, np.nan, np.nan
        merged[np.searchsorted(numbers, self.ratings["item"])] = self.ratings
        places = np.searchsorted(numbers, items)
        earlier = merged["value"][places]
        merged["value"][places] = values
        self.ratings = merged
        return earlier


def is_waiting(ratings: Array) -> Array:
    waiting: Array = ratings["value"] != ratings["summed"]
    return waiting


def is_summed(ratings: Array) -> Array:
    """Which of the ratings have a value in the sums, whether their latest or an earlier one."""
    summed: Array = ~np.isnan(ratings["summed"])
    return summed


def joined(profiles: Sequence[Profile]) -> tuple[Array, Array]:
    """All their ratings in one array, and the index of the profile that each belongs to."""
    ratings = np.frombuffer(b"".join(profile.ratings.tobytes() for profile in profiles), RATING)
    sizes = np.array([len(profile.ratings) for profile in profiles], np.intp)
    return ratings, np.repeat(np.arange(len(profiles), dtype=np.int32), sizes)


def read_one(db: sqlite3.Connection, user: str) -> Profile:
    """A user who is not stored has an empty profile."""
    return next(_select(db, _table_of(user), "user = ?", user), None) or Profile(user)


def read_all(db: sqlite3.Connection, *, waiting_only: bool = False) -> list[Profile]:
    """In order of user id."""
    found = (one for table in USER_TABLES for one in _select(db, table, "waits >= ?", waiting_only))
    return sorted(found, key=lambda profile: profile.user)


def read_trait(db: sqlite3.Connection, trait: str) -> dict[str, str]:
    rows = (row for table in USER_TABLES for row in db.execute(f"SELECT user, traits FROM {table}"))
    return {user: known[trait] for user, traits in rows if trait in (known := msgspec.json.decode(traits))}


def count(db: sqlite3.Connection) -> int:
    return sum(db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in USER_TABLES)


def save(db: sqlite3.Connection, profiles: Iterable[Profile]) -> None:
    for one in profiles:
        traits, ratings = msgspec.json.encode(one.traits), one.ratings.tobytes()
        row = one.user, bool(one.waiting.any()), one.counted_in, traits, ratings + _checksum(traits, ratings)
        db.execute(f"REPLACE INTO {_table_of(one.user)} VALUES (?, ?, ?, ?, ?)", row)


def erase(db: sqlite3.Connection, user: str) -> None:
    """Empty the user's table, and put the others back.

    Deleting the one row would miss the stale copies that SQLite leaves inside a page when it moves rows
    between pages. Emptying a table zeroes all of its pages, as `secure_delete` did those that it gave up.
    """
    table = _table_of(user)
    others = db.execute(f"SELECT * FROM {table} WHERE user != ?", (user,)).fetchall()
    db.execute(f"DELETE FROM {table}")
    db.executemany(f"INSERT INTO {table} VALUES (?, ?, ?, ?, ?)", others)


def _table_of(user: str) -> str:
    return USER_TABLES[zlib.crc32(user.encode()) % len(USER_TABLES)]


def _select(db: sqlite3.Connection, table: str, condition: str, value: object) -> Iterator[Profile]:
    query = f"SELECT user, ratings, traits, counted_in FROM {table} WHERE {condition}"
    for user, stored, traits, counted_in in db.execute(query, (value,)):
        ratings = stored[:-4]
        if stored[-4:] != _checksum(traits, ratings):
            raise sqlite3.DatabaseError("it is damaged. Restore it from a backup.")
        yield Profile(user, np.frombuffer(ratings, RATING).copy(), msgspec.json.decode(traits), counted_in)


def _checksum(traits: bytes, ratings: bytes) -> bytes:
    """SQLite can't tell when bytes inside a value have gone wrong."""
    return zlib.crc32(ratings, zlib.crc32(traits)).to_bytes(4)
