"""The one store of a place's facts. It is a set: adding a fact that it has changes nothing."""

import hashlib
import secrets
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import msgspec

from reader.storage.database import DatabaseError
from tools.history.facts import NO_ITEM, Dated, Fact, Redated, Topic

IF_DAMAGED = (
    "Move it out of the folder: it is then made again from the backups, up to the last round or merge."
)
_ID_BYTES = 10
_NO_RUN = 0
"""For corrections of dates, whose own dates mean nothing."""
_TABLES = (
    "facts (topic INTEGER, item INTEGER, at INTEGER, run INTEGER, data BLOB,"
    " PRIMARY KEY (topic, item, at, run, data)) WITHOUT ROWID",
    "contents (id BLOB PRIMARY KEY, data BLOB)",
    # Derived from the facts, so that checking today's date need not read them all.
    "runs (run INTEGER PRIMARY KEY, first INTEGER, last INTEGER)",
)
_encode = msgspec.msgpack.Encoder().encode
decode_fact = msgspec.msgpack.Decoder(Fact).decode

Encoded = tuple[int, int, bytes]
"""As `Dated`, with the fact as it is stored."""


class Span(NamedTuple):
    first: int
    last: int


def now() -> int:
    return int(time.time() * 1_000_000)


def content_id(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=_ID_BYTES).digest()


def create_tables(database: sqlite3.Connection) -> None:
    for table in _TABLES:
        database.execute(f"CREATE TABLE {table}")
    # The register's writes that are under way. They are this computer's own business, and no facts.
    database.execute(
        "CREATE TABLE pending_writes (uid TEXT PRIMARY KEY, item INTEGER, sealing INTEGER, wipe_to INTEGER,"
        " chip TEXT, counts BLOB)"
    )


class FactStore:
    def __init__(self, database: sqlite3.Connection, *, saves: bool = True) -> None:
        """Unless it `saves`, what is added is read back like the rest, and never reaches the file."""
        self.database, self._adds_to = database, "main" if saves else "temp"
        database.execute("PRAGMA temp_store = MEMORY")
        for table in _TABLES:
            database.execute(f"CREATE TEMP TABLE IF NOT EXISTS {table}")
        self._run = 1 + secrets.randbits(40)
        self._take_stock()

    def _take_stock(self) -> None:
        query = (
            "SELECT run, min(first), max(last) FROM (SELECT * FROM main.runs UNION SELECT * FROM temp.runs)"
        )
        rows = self.database.execute(f"{query} WHERE run != {_NO_RUN} GROUP BY run")
        self._recorded = {run: Span(first, last) for run, first, last in rows}
        self._corrections: dict[int, Redated] = {}
        found = [fact for _, _, fact in self.facts(Topic.VENUE) if isinstance(fact, Redated)]
        found.sort(key=lambda fact: (fact.turn, fact.first))
        self._corrections = {fact.run: fact for fact in found if fact.run in self._recorded}
        self.last_date = max((span.last for span in self.runs().values()), default=0)

    def runs(self) -> dict[int, Span]:
        """The dates of each run of a command that recorded anything, as corrected, oldest first."""
        spans = self._recorded | {run: Span(fact.first, fact.last) for run, fact in self._corrections.items()}
        return dict(sorted(spans.items(), key=itemgetter(1)))

    def redate(self, spans: Mapping[int, Span]) -> None:
        turn = 1 + max((fact.turn for fact in self._corrections.values()), default=0)
        self.take((0, _NO_RUN, Redated(run, *span, turn)) for run, span in spans.items())

    def add(self, *facts: Fact) -> None:
        """Record these as of now. Their dates keep their order, even if the clock has stepped back."""
        first = max(now(), self.last_date + 1)
        self._insert((first + place, self._run, fact) for place, fact in enumerate(facts))
        if facts:
            self.last_date = first + len(facts) - 1
            self._recorded[self._run] = Span(self._recorded.get(self._run, (first,))[0], self.last_date)

    def add_unless_known(self, facts: Iterable[Fact]) -> None:
        """For facts that say nothing new when they come again, such as a device's repeated report."""
        query = "SELECT 1 FROM main.facts WHERE topic = ? AND item = ? AND data = ?"
        self.add(*(fact for fact in facts if not self.database.execute(query, _key(fact)).fetchone()))

    def take(self, facts: Iterable[Dated]) -> None:
        """Facts that were recorded elsewhere, with their dates."""
        self._insert(facts)
        self._take_stock()

    def _insert(self, facts: Iterable[Dated]) -> None:
        spans: dict[int, Span] = {}

        def rows() -> Iterator[tuple[object, ...]]:
            for at, run, fact in facts:
                first, last = spans.get(run, (at, at))
                spans[run] = Span(min(first, at), max(last, at))
                yield *_key(fact), at, run

        with self.at_once():
            self.database.executemany(
                f"INSERT OR IGNORE INTO {self._adds_to}.facts (topic, item, data, at, run)"
                " VALUES (?, ?, ?, ?, ?)",
                rows(),
            )
            self.database.executemany(
                f"INSERT INTO {self._adds_to}.runs VALUES (?1, ?2, ?3)"
                " ON CONFLICT DO UPDATE SET first = min(first, ?2), last = max(last, ?3)",
                ((run, *span) for run, span in spans.items()),
            )

    def keep(self, data: bytes) -> bytes:
        """Store something large, such as a tag's counters. Gives the id by which a fact names it."""
        key = content_id(data)
        self.database.execute(f"INSERT OR IGNORE INTO {self._adds_to}.contents VALUES (?, ?)", (key, data))
        return key

    def erase(self, key: bytes) -> None:
        """For something that should never have been kept. The facts that name it stay."""
        self.database.execute("DELETE FROM main.contents WHERE id = ?", (key,))

    def content(self, key: bytes) -> bytes | None:
        """None if the fact that names it came in a backup that left it out."""
        query = (
            "SELECT data FROM main.contents WHERE id = ?1"
            " UNION ALL SELECT data FROM temp.contents WHERE id = ?1"
        )
        row = self.database.execute(query, (key,)).fetchone()
        return row[0] if row else None

    def facts(self, topic: Topic, item: int | None = None) -> list[Dated]:
        """Oldest first, of all items or of one."""
        found = [fact for _, facts in self.by_item(topic, item) for fact in facts]
        return sorted(found, key=itemgetter(0))

    def has_facts(self, topic: Topic, item: int) -> bool:
        return bool(self._select("1", f"WHERE topic = {topic:d} AND item = {item:d}", "1").fetchall())

    def by_item(self, topic: Topic, only: int | None = None) -> Iterator[tuple[int, list[Dated]]]:
        """Each item's facts, oldest first."""
        where = f"WHERE topic = {topic:d}" + ("" if only is None else f" AND item = {only:d}")
        try:
            for item, rows in groupby(
                self._select("item, at, run, data", where, "1, 2, 3, 4"), itemgetter(0)
            ):
                facts = [(at, run, decode_fact(data)) for _, at, run, data in rows]
                yield item, self._corrected(facts) if self._corrections else facts
        except msgspec.DecodeError as error:
            raise DatabaseError(f"The venue's history.sqlite is damaged. {IF_DAMAGED}") from error

    def encoded(self) -> Iterator[Encoded]:
        """Every fact, with the date that it was recorded under."""
        return (row[2:] for row in self._select("topic, item, at, run, data", "", "1, 2, 3, 4, 5"))

    def size(self) -> int:
        return int(self.database.execute("SELECT count(*) FROM main.facts").fetchone()[0])

    def _select(self, columns: str, where: str, order: str) -> sqlite3.Cursor:
        saved, unsaved = (f"SELECT {columns} FROM {schema}.facts {where}" for schema in ("main", "temp"))
        return self.database.execute(f"{saved} UNION {unsaved} ORDER BY {order}")

    def _corrected(self, facts: list[Dated]) -> list[Dated]:
        def date(at: int, run: int) -> int:
            if not (right := self._corrections.get(run)):
                return at
            first, last = self._recorded[run]
            return right.first + (at - first) * (right.last - right.first) // max(1, last - first)

        return sorted(((date(at, run), run, fact) for at, run, fact in facts), key=itemgetter(0))

    @contextmanager
    def at_once(self) -> Iterator[None]:
        """A transaction, or part of the one that is open."""
        database = self.database
        is_outermost = not database.in_transaction
        if is_outermost:
            # A reader takes no lock on the file for what it adds in memory.
            database.execute("BEGIN IMMEDIATE" if self._adds_to == "main" else "BEGIN")
        try:
            yield
        except BaseException:
            if is_outermost:
                database.rollback()
            raise
        if is_outermost:
            database.commit()


def _key(fact: Fact) -> tuple[int, int, bytes]:
    return fact.topic, getattr(fact, "item", NO_ITEM), _encode(fact)


@contextmanager
def store_in_memory() -> Iterator[FactStore]:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        create_tables(database)
        yield FactStore(database)
