"""A repository's durable ratings.

Each call is one transaction on a connection of its own, so any thread or process may make it. A write has
reached the disk when the call returns; if it is interrupted or the disk is full, nothing has changed.
"""

import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from federation import blurring, cohorts, database, limits, profiles, upgrades, withdrawals
from federation.blurring import Shared
from federation.database import StoreBusyError, first_value, reading, save_settings, setting, writing
from federation.errors import InvalidError, StoreError
from federation.limits import checked_id, checked_rating
from federation.profiles import Profile
from federation.ratings import Array, Ratings, Row

Traits = Mapping[str, Mapping[str, str]]
"""Each user's age band, occupation and gender."""


@dataclass(frozen=True)
class Added:
    """Of several rows for one user and item the last wins, and `repeated` counts the others."""

    new: int
    changed: int
    unchanged: int
    repeated: int


@dataclass(frozen=True)
class StoreTotals:
    ratings: int
    users: int
    items: int
    shared: int


class Store:
    def __init__(self, path: Path, *, create: bool = False, scale: tuple[float, float] | None = None) -> None:
        """Open the store at `path`. A scale is fixed when the store is created."""
        self.path = path
        if scale is not None and not -1e6 <= scale[0] < scale[1] <= 1e6:
            raise InvalidError(f"a scale must run from low to high, not from {scale[0]:g} to {scale[1]:g}")
        if create:
            self._create(scale or limits.DEFAULT_SCALE)
        elif not path.exists():
            raise StoreError(f"there is no store at {path}. Make one with `tagtrail federation load`.")
        if self._version() < database.VERSION:
            self._upgrade()
        with reading(path) as db:
            self.scale: tuple[float, float] = setting(db, "low"), setting(db, "high")
        if scale not in (None, self.scale):
            raise InvalidError(
                f"{path} has the scale {self.scale[0]:g} to {self.scale[1]:g}. Use a new store for another."
            )

    def add(self, ratings: Iterable[Row] | Ratings, traits: Traits | None = None) -> Added:
        """Store all of `ratings` or none."""
        table = _checked(ratings, self.scale)
        with writing(self.path) as db:
            return _add(db, table, traits or {})

    def forget(self, user: str) -> int:
        """Erase a user's ratings and traits, leaving no trace in the file. Returns how many ratings."""
        checked_id(user, "a user's id")
        with writing(self.path) as db:
            profile = profiles.read_one(db, user)
            if len(profile.ratings):
                if profiles.is_summed(profile.ratings).any():
                    withdrawals.withdraw(db, profile)
                    _replace_blur_secret(db)
                profiles.erase(db, user)
                cohorts.leave(db, profile)
                _recount(db, profile.ratings, profile.ratings[:0])
        self._clear_old_copies()
        return len(profile.ratings)

    def set_floor(self, floor: int) -> None:
        if floor < 1:
            raise InvalidError(f"the floor must be at least 1, which switches it off, not {floor}")
        if floor != self.setting("floor"):
            with writing(self.path) as db:
                save_settings(db, floor=floor)
                cohorts.regroup(db)
                _replace_blur_secret(db)

    def read(self, users: Sequence[str] | None = None) -> Ratings:
        """Everyone's ratings, or those of `users`, in that order and whether or not they are stored."""
        with reading(self.path) as db:
            found = profiles.read_all(db) if users is None else [profiles.read_one(db, one) for one in users]
            return _as_table(db, found, "value")

    def shared(self) -> Shared:
        """What the sums for partners are made from."""
        with reading(self.path) as db:
            ratings = _as_table(db, profiles.read_all(db), "summed")
            floor, secret, withdrawn = (
                setting(db, "floor"),
                setting(db, "blur_secret"),
                withdrawals.withdrawn(db),
            )
        return Shared(blurring.above_floor(ratings, floor, withdrawn), floor, secret, self.scale)

    def ratings(self) -> Iterator[Row]:
        return iter(self.read())

    def items_above_floor(self) -> list[str]:
        with reading(self.path) as db:
            found = db.execute("SELECT item FROM items WHERE raters >= ?", (setting(db, "floor"),))
            return [item for (item,) in found]

    def trait(self, trait: str) -> dict[str, str]:
        with reading(self.path) as db:
            return profiles.read_trait(db, trait)

    def totals(self) -> StoreTotals:
        with reading(self.path) as db:
            counts = setting(db, "ratings"), profiles.count(db), first_value(db, "SELECT count(*) FROM items")
        return StoreTotals(*counts, len(self.shared().ratings.values))

    def setting(self, name: str) -> Any:
        """`revision` changes with any rating, and `shared_revision` only with the sums for partners.

        Both are random tokens. Unlike counters, they tell partners nothing, and stay right when a backup is
        restored.
        """
        with reading(self.path) as db:
            return setting(db, name)

    def save_settings(self, **settings: str | None) -> None:
        with writing(self.path) as db:
            save_settings(db, **settings)

    def partners(self) -> set[str]:
        with reading(self.path) as db:
            return {name for (name,) in db.execute("SELECT name FROM partners")}

    def change_partners(self, add: Iterable[str] = (), drop: Iterable[str] = ()) -> None:
        with writing(self.path) as db:
            for statement, names in (
                ("INSERT OR IGNORE INTO partners VALUES (?)", add),
                ("DELETE FROM partners WHERE name = ?", drop),
            ):
                db.executemany(statement, [(checked_id(name, "a partner's name"),) for name in names])

    @contextmanager
    def serving_lock(self) -> Iterator[None]:
        """Keep a second server off this store."""
        with database.serving_lock(self.path), database.connect(self.path) as db:
            setting(db, "floor")  # An open reader keeps SQLite's side files, so reads work on a full disk.
            yield

    def _clear_old_copies(self) -> None:
        """Empty SQLite's log. A file that came from version 1 is also rewritten, once."""
        with database.connect(self.path) as db:
            try:
                if setting(db, "traces"):
                    db.execute("VACUUM")
                    save_settings(db, traces=None)
                if first_value(db, "PRAGMA wal_checkpoint(TRUNCATE)"):
                    raise sqlite3.OperationalError("another program is reading it")
            except sqlite3.Error as error:
                raise StoreError(
                    f"traces of erased ratings may remain in {self.path} ({error}). Forget again."
                ) from error

    def _version(self) -> int:
        with reading(self.path) as db:
            if first_value(db, "PRAGMA application_id") != database.APPLICATION_ID:
                raise StoreError(f"{self.path} is not a ratings store")
            version: int = first_value(db, "PRAGMA user_version")
        if version > database.VERSION:
            raise StoreError(
                f"{self.path} has version {version}, and this tagtrail reads {database.VERSION}. Upgrade."
            )
        return version

    def _create(self, scale: tuple[float, float]) -> None:
        """Also finishes a creation that was interrupted. Any other database is left as it is."""
        database.create_file(self.path)
        empty = "SELECT count(*) = 0 FROM sqlite_master"
        with database.connect(self.path) as db:
            if not first_value(db, empty):
                return
            db.execute("PRAGMA journal_mode = WAL")
        with writing(self.path) as db:
            if first_value(db, empty):
                for statement in database.KEPT_SINCE_VERSION_1:
                    db.execute(statement)
                save_settings(db, low=float(scale[0]), high=float(scale[1]), floor=limits.FLOOR)
                _create_tables(db)

    def _upgrade(self) -> None:
        """The older version's server must not be running while the tables change."""
        try:
            with database.serving_lock(self.path, wait_s=2), writing(self.path) as db:
                version = first_value(db, "PRAGMA user_version")
                if version == 1:
                    ratings, traits = upgrades.take_out_version_1(db)
                    _create_tables(db)
                    _add(db, ratings, traits)
                    save_settings(db, traces=True)
                elif version == 2:
                    upgrades.from_version_2(db)
        except StoreBusyError as error:
            if self._version() < database.VERSION:
                raise StoreError(
                    f"{self.path} is in use, in an older format. Stop its repository and start it again."
                ) from error
        self._clear_old_copies()


def _create_tables(db: sqlite3.Connection) -> None:
    for statement in (*database.NEW_IN_VERSION_2, *database.NEW_IN_VERSION_3):
        db.execute(statement)
    save_settings(db, ratings=0, revision=secrets.token_hex(8))
    cohorts.start_next_release(db)
    _replace_blur_secret(db)


def _replace_blur_secret(db: sqlite3.Connection) -> None:
    save_settings(db, blur_secret=secrets.token_hex(16), shared_revision=secrets.token_hex(8))


def _checked(ratings: Iterable[Row] | Ratings, scale: tuple[float, float]) -> Ratings:
    """A table has its ids checked once each, and its values all at once."""
    table = ratings if isinstance(ratings, Ratings) else Ratings.of(_checked_rows(ratings, scale))
    for names, what in ((table.users, "a user's id"), (table.items, "an item's id")):
        for name in names:
            checked_id(name, what)
    for place in np.flatnonzero(~((scale[0] <= table.values) & (table.values <= scale[1])))[:1]:
        row = table.users[table.rows[place]], table.items[table.columns[place]], float(table.values[place])
        next(_checked_rows([row], scale))  # Raises, and names the row.
    return table


def _checked_rows(rows: Iterable[Row], scale: tuple[float, float]) -> Iterator[Row]:
    for user, item, value in rows:
        try:
            row = (
                checked_id(user, "a user's id"),
                checked_id(item, "an item's id"),
                checked_rating(value, scale),
            )
        except InvalidError as error:
            raise InvalidError(f"{error} (user {str(user)[:40]!r}, item {str(item)[:40]!r})") from None
        yield row


def _add(db: sqlite3.Connection, table: Ratings, traits: Traits) -> Added:
    numbers = np.zeros(len(table.items), np.int32)
    for column in np.flatnonzero(np.bincount(table.columns)).tolist():
        db.execute("INSERT OR IGNORE INTO items (item) VALUES (?)", (table.items[column],))
        numbers[column] = first_value(db, "SELECT number FROM items WHERE item = ?", table.items[column])
    before, after, rated = [], [], []
    new = distinct = 0
    for user, columns, values in table.by_user():
        profile = profiles.read_one(db, user)
        before.append(Profile(user, profile.ratings))
        earlier = profile.rate(numbers[columns], values)
        profile.traits |= traits.get(user, {})
        after.append(profile)
        rated.append(numbers[columns[earlier != values]])
        new, distinct = new + int(np.isnan(earlier).sum()), distinct + len(columns)
    _recount(db, profiles.joined(before)[0], profiles.joined(after)[0])
    for count, most, what in (
        (setting(db, "ratings"), limits.MAX_RATINGS, "ratings"),
        (first_value(db, "SELECT count(*) FROM items"), limits.MAX_ITEMS, "items"),
    ):
        if count > most:
            raise InvalidError(f"the store would hold {count:,} {what}, and the limit is {most:,}")
    cohorts.admit(db, after, rated)
    different = sum(map(len, rated))
    return Added(new, different - new, distinct - different, len(table.values) - distinct)


def _recount(db: sqlite3.Connection, before: Array, after: Array) -> None:
    """Keep the counts true when the ratings `before` are replaced by those `after`."""
    size = 1 + max(before["item"].max(initial=0), after["item"].max(initial=0))

    def counts(ratings: Array) -> Array:
        items = ratings["item"]
        kinds = items, items[profiles.is_waiting(ratings)], items[profiles.is_summed(ratings)]
        return np.stack([np.bincount(some, minlength=size) for some in kinds])

    changes = counts(after) - counts(before)
    numbers = np.flatnonzero(changes.any(axis=0))
    db.executemany(
        "UPDATE items SET raters = raters + ?, waiting = waiting + ?, summed = summed + ? WHERE number = ?",
        np.vstack([changes[:, numbers], numbers]).T.tolist(),
    )
    db.executemany(
        "DELETE FROM items WHERE number = ? AND raters = 0", numbers[changes[0, numbers] < 0, None].tolist()
    )
    save_settings(
        db, ratings=setting(db, "ratings") + len(after) - len(before), revision=secrets.token_hex(8)
    )


def _as_table(db: sqlite3.Connection, found: Sequence[Profile], field: str) -> Ratings:
    """The profiles' `value` or `summed` ratings. It lists only the items that have some."""
    ratings, rows = profiles.joined(found)
    kept = ~np.isnan(ratings[field])
    numbers = ratings["item"][kept]
    used = np.bincount(numbers) > 0
    query = "SELECT item FROM items WHERE number IN (SELECT value FROM json_each(?)) ORDER BY number"
    items = [item for (item,) in db.execute(query, (str(np.flatnonzero(used).tolist()),))]
    columns = (np.cumsum(used, dtype=np.int32) - 1)[numbers]
    return Ratings([profile.user for profile in found], items, rows[kept], columns, ratings[field][kept])
