"""A repository's durable ratings, in SQLite.

Each call is one transaction on a connection of its own, so any thread or process may make it. A write has
reached the disk when the call returns; if it is interrupted or the disk is full, nothing has changed.
"""

import secrets
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from federation import cohorts, limits
from federation.cohorts import FRESH, RESTING
from federation.errors import InvalidError, StoreError
from federation.limits import checked_id, checked_rating

if TYPE_CHECKING:
    from federation.ratings import Row

VERSION = 1
_APPLICATION_ID = int.from_bytes(b"TTfd")
_INDEX = "CREATE INDEX by_item ON ratings (item, cohort)"
_SCHEMA = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID",
    """CREATE TABLE ratings (user TEXT, item TEXT, rating REAL NOT NULL, cohort INTEGER NOT NULL,
                             PRIMARY KEY (user, item)) WITHOUT ROWID""",
    _INDEX,
    "CREATE TABLE items (item TEXT PRIMARY KEY) WITHOUT ROWID",
    "CREATE TABLE traits (user TEXT, trait TEXT, value TEXT, PRIMARY KEY (user, trait)) WITHOUT ROWID",
    "CREATE TABLE partners (name TEXT PRIMARY KEY) WITHOUT ROWID",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)


@dataclass(frozen=True)
class Added:
    """Of several rows for one user and item the last wins, and `repeated` counts the others."""

    new: int
    changed: int
    unchanged: int
    repeated: int


@dataclass(frozen=True)
class Totals:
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
        if not path.exists():
            if not create:
                raise StoreError(f"there is no store at {path}. Make one with `tagtrail federation load`.")
            try:
                path.touch(mode=0o600)
            except OSError as error:
                raise StoreError(f"cannot create {path}: {error.strerror}") from error
        if create:
            self._create(scale or limits.DEFAULT_SCALE)
        with self._connection() as db:
            if _one(db, "PRAGMA application_id") != _APPLICATION_ID:
                raise StoreError(f"{path} is not a ratings store")
            if (version := _one(db, "PRAGMA user_version")) != VERSION:
                raise StoreError(f"{path} has version {version}, and this tagtrail reads {VERSION}. Upgrade.")
            self.scale: tuple[float, float] = _get(db, "low"), _get(db, "high")
        if scale not in (None, self.scale):
            raise InvalidError(
                f"{path} has the scale {self.scale[0]:g} to {self.scale[1]:g}. Use a new store for another."
            )

    def add(self, ratings: Iterable["Row"], traits: Mapping[str, Mapping[str, str]] | None = None) -> Added:
        """Store all of `ratings` or none. `traits` maps a user to their age band, occupation and gender."""
        by_user, rows = _grouped(ratings, self.scale)
        distinct = sum(map(len, by_user.values()))
        with self._writing() as db:
            changed, withdrew = _update_known(db, by_user)
            arrivals = Counter(chain.from_iterable(by_user.values()))
            new = arrivals.total()
            db.executemany("INSERT OR IGNORE INTO items VALUES (?)", ((item,) for item in arrivals))
            stored = _get(db, "ratings") + new
            for count, most, what in (
                (stored, limits.MAX_RATINGS, "ratings"),
                (_one(db, "SELECT count(*) FROM items"), limits.MAX_ITEMS, "items"),
            ):
                if count > most:
                    raise InvalidError(f"the store would hold {count:,} {what}, and the limit is {most:,}")
            states = _form_cohorts(db, dict.fromkeys(changed, 0) | arrivals)
            if first := stored == new:  # An index is quicker to build at the end than to keep in order.
                db.execute("DROP INDEX by_item")
            db.executemany(
                "INSERT INTO ratings VALUES (?, ?, ?, ?)",
                (
                    (user, item, value, states[item].pop())
                    for user in sorted(by_user)
                    for item, value in by_user[user].items()
                ),
            )
            if first:
                db.execute(_INDEX)
            db.executemany(
                "REPLACE INTO traits VALUES (?, ?, ?)",
                ((user, *trait) for user in by_user for trait in (traits or {}).get(user, {}).items()),
            )
            _set(db, ratings=stored)
            _revise(db, shared=withdrew)
        return Added(new, len(changed), distinct - new - len(changed), rows - distinct)

    def forget(self, user: str) -> int:
        """Erase a user's ratings and traits, leaving no trace in the file. Returns how many ratings."""
        checked_id(user, "a user's id")
        with self._writing() as db:
            rated = db.execute("SELECT item, cohort FROM ratings WHERE user = ?", (user,)).fetchall()
            db.execute("DELETE FROM ratings WHERE user = ?", (user,))
            db.execute("DELETE FROM traits WHERE user = ?", (user,))
            withdrawn = [_withdraw(db, item, cohort) for item, cohort in rated]
            _set(db, ratings=_get(db, "ratings") - len(rated))
            if rated:
                _set(db, traces=secrets.token_hex(8))
                _revise(db, shared=any(withdrawn))
        self._scrub()
        return len(rated)

    def set_floor(self, floor: int) -> None:
        if floor < 1:
            raise InvalidError(f"the floor must be at least 1, which switches it off, not {floor}")
        if floor != self.setting("floor"):
            with self._writing() as db:
                _set(db, floor=floor)
                db.execute("UPDATE ratings SET cohort = ?", (FRESH,))
                _form_cohorts(db, {item: 0 for (item,) in db.execute("SELECT item FROM items")})
                _revise(db, shared=True)

    def ratings(self, *, shared_only: bool = False) -> Iterator["Row"]:
        with self._connection() as db:
            # The unary plus keeps SQLite on the table, which is in order of user, and off the index.
            least = 1 if shared_only else RESTING
            yield from db.execute("SELECT user, item, rating FROM ratings WHERE +cohort >= ?", (least,))

    def ratings_of(self, users: Iterable[str]) -> Iterator["Row"]:
        with self._connection() as db:
            for user in users:
                yield from db.execute("SELECT user, item, rating FROM ratings WHERE user = ?", (user,))

    def shared_items(self) -> list[str]:
        with self._connection() as db:
            query = (
                "SELECT item FROM items WHERE (SELECT max(cohort) FROM ratings WHERE item = items.item) > 0"
            )
            return [item for (item,) in db.execute(query)]

    def trait(self, trait: str) -> dict[str, str]:
        with self._connection() as db:
            return dict(db.execute("SELECT user, value FROM traits WHERE trait = ?", (trait,)))

    def totals(self) -> Totals:
        with self._connection() as db:
            return Totals(
                _get(db, "ratings"),
                _one(db, "SELECT count(DISTINCT user) FROM ratings"),
                _one(db, "SELECT count(DISTINCT item) FROM ratings"),
                _one(db, "SELECT count(*) FROM ratings WHERE cohort > 0"),
            )

    def setting(self, name: str) -> Any:
        """`revision` changes with any rating, and `shared_revision` only with those in cohorts."""
        with self._connection() as db:
            return _get(db, name)

    def note(self, **settings: str | None) -> None:
        with self._writing() as db:
            _set(db, **settings)

    def partners(self) -> set[str]:
        with self._connection() as db:
            return {name for (name,) in db.execute("SELECT name FROM partners")}

    def change_partners(self, add: Iterable[str] = (), drop: Iterable[str] = ()) -> None:
        with self._writing() as db:
            for statement, names in (
                ("INSERT OR IGNORE INTO partners VALUES (?)", add),
                ("DELETE FROM partners WHERE name = ?", drop),
            ):
                db.executemany(statement, [(checked_id(name, "a partner's name"),) for name in names])

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep a second server off this store. The operating system ends the claim of a killed one."""
        path = self.path.resolve()
        try:
            lock = sqlite3.connect(path.with_name(f"{path.name}-lock"), timeout=0, check_same_thread=False)
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
            raise StoreError(f"{self.path} {'is already being served' if busy else error}") from error
        with closing(lock), self._connection() as db:
            _get(db, "floor")  # An open reader keeps SQLite's side files, so reads work on a full disk.
            yield

    def _scrub(self) -> None:
        """Rewrite the file. SQLite's `secure_delete` misses the copies that page splits leave behind."""
        with self._connection() as db:
            if not (traces := _get(db, "traces")):
                return
            try:
                db.execute("VACUUM")
                if _one(db, "PRAGMA wal_checkpoint(TRUNCATE)"):
                    raise sqlite3.OperationalError("another program is reading it")
                db.execute("DELETE FROM settings WHERE name = 'traces' AND value = ?", (traces,))
            except sqlite3.Error as error:
                raise StoreError(
                    f"the ratings are deleted, but traces remain in {self.path} ({error}). Forget again."
                ) from error

    def _create(self, scale: tuple[float, float]) -> None:
        """Also finishes a creation that was interrupted. Any other database is left as it is."""
        empty = "SELECT count(*) = 0 FROM sqlite_master"
        with self._connection() as db:
            if not _one(db, empty):
                return
            db.execute("PRAGMA journal_mode = WAL")
        with self._writing() as db:
            if _one(db, empty):
                for statement in _SCHEMA:
                    db.execute(statement)
                _set(db, low=float(scale[0]), high=float(scale[1]), floor=limits.FLOOR, ratings=0)
                _revise(db, shared=True)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            uri = f"{self.path.resolve().as_uri()}?mode=rw"
            db = sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None, check_same_thread=False)
            with closing(db):
                yield db
        except sqlite3.Error as error:
            raise StoreError(f"cannot use the store {self.path}: {error}") from error

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._connection() as db:
            for pragma in ("synchronous = FULL", "fullfsync = ON", "cache_size = -65536"):
                db.execute(f"PRAGMA {pragma}")
            db.execute("BEGIN IMMEDIATE")
            yield db
            db.execute("COMMIT")  # Not reached after an error, and closing then rolls back.


def _grouped(ratings: Iterable["Row"], scale: tuple[float, float]) -> tuple[dict[str, dict[str, float]], int]:
    """Each user's checked ratings by item, and the number of rows. Each id is checked once."""
    by_user: dict[str, dict[str, float]] = {}
    items, rows, (low, high) = set(), 0, scale
    for user, item, value in ratings:
        try:
            if user not in by_user:
                by_user[checked_id(user, "a user's id")] = {}
            if item not in items:
                items.add(checked_id(item, "an item's id"))
            plain = type(value) is float and low <= value <= high
            by_user[user][item] = value if plain else checked_rating(value, scale)
        except InvalidError as error:
            raise InvalidError(f"{error} (user {str(user)[:40]!r}, item {str(item)[:40]!r})") from None
        rows += 1
    return by_user, rows


def _update_known(db: sqlite3.Connection, by_user: dict[str, dict[str, float]]) -> tuple[list[str], bool]:
    """Apply the ratings of pairs that are stored already, and remove them from `by_user`.

    Returns the item of each change, and whether a cohort withdrew.
    """
    changed, withdrew = [], False
    for user, given in by_user.items():
        known = db.execute("SELECT item, rating, cohort FROM ratings WHERE user = ?", (user,)).fetchall()
        for item, old, cohort in known:
            if (value := given.pop(item, old)) != old:
                db.execute("UPDATE ratings SET rating = ? WHERE user = ? AND item = ?", (value, user, item))
                withdrew |= _withdraw(db, item, cohort)
                changed.append(item)
    return changed, withdrew


def _form_cohorts(db: sqlite3.Connection, arrivals: Mapping[str, int]) -> dict[str, list[int]]:
    """Given how many new ratings each item gets, move its waiting ones. Returns the new ones' states."""
    floor, new_states, released = _get(db, "floor"), {}, False
    for item, count in arrivals.items():
        waiting = db.execute(
            "SELECT user, cohort FROM ratings WHERE item = ? AND cohort <= 0", (item,)
        ).fetchall()
        last = max(0, _one(db, "SELECT max(cohort) FROM ratings WHERE item = ?", item) or 0)
        states = cohorts.assign([state for _, state in waiting] + [FRESH] * count, floor, last + 1)
        db.executemany(
            "UPDATE ratings SET cohort = ? WHERE user = ? AND item = ?",
            [(now, user, item) for (user, was), now in zip(waiting, states, strict=False) if now != was],
        )
        new_states[item] = states[len(waiting) :]
        released |= max(states, default=0) > 0
    _revise(db, shared=released)
    return new_states


def _one(db: sqlite3.Connection, query: str, *values: object) -> Any:
    return (db.execute(query, values).fetchone() or (None,))[0]


def _get(db: sqlite3.Connection, name: str) -> Any:
    return _one(db, "SELECT value FROM settings WHERE name = ?", name)


def _set(db: sqlite3.Connection, **settings: object) -> None:
    db.executemany("REPLACE INTO settings VALUES (?, ?)", settings.items())


def _revise(db: sqlite3.Connection, *, shared: bool) -> None:
    """Random tokens, unlike counters, tell partners nothing and stay right when a backup is restored."""
    _set(db, revision=secrets.token_hex(8))
    if shared:
        _set(db, shared_revision=secrets.token_hex(8))


def _withdraw(db: sqlite3.Connection, item: str, cohort: int) -> bool:
    if cohort > 0:
        db.execute("UPDATE ratings SET cohort = ? WHERE item = ? AND cohort = ?", (RESTING, item, cohort))
    return cohort > 0
