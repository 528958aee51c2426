"""A history made from what else a folder holds: its dated backups, and the files of releases before 0.3.0.

Those files are only read, so an upgrade that is cut short begins again.
"""

import logging
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import cbor2
import msgspec
from msgspec.structs import replace

from reader.folder import STORE_FILE
from reader.storage.counts import head_of
from reader.storage.database import DatabaseError
from reader.storage.envelope import StaffFileError
from reader.storage.place import Place
from reader.storage.released import OLD_SNAPSHOT_FILE, OldRecord, read_old_snapshot
from reader.venue import Venue
from tagformat.chips import chip_named
from tagformat.errors import TagtrailError
from tools.history.backups import Backup, add_backup, load_backup
from tools.history.dates import in_words, local_day
from tools.history.facts import (
    Fact,
    FlashedFor,
    Listing,
    LogLearnt,
    Occasion,
    OldReading,
    RegisteredTag,
    Topic,
    Write,
)
from tools.history.released_backups import OldFacts, upgrade_record
from tools.history.store import FactStore, now
from tools.history.taking_in import for_venue
from tools.learning.log import log_id
from tools.learning.released import replayed_log

_log = logging.getLogger(__name__)
REGISTER_FILE = "register.sqlite"
_REPLAYED = "Replayed before the upgrade"


def has_past(place: Place) -> bool:
    names = (REGISTER_FILE, STORE_FILE, OLD_SNAPSHOT_FILE)
    return place.backups.exists() or any((place.venue_folder / name).exists() for name in names)


def take_in_past(store: FactStore, place: Place, venue: Venue) -> None:
    listed: dict[int, Listing] = {}
    is_upgraded, paths, ahead = False, sorted(place.backups.glob("*.backup")), 0
    for path in paths:
        try:
            backup = for_venue(load_backup(path), venue, path)
        except StaffFileError as error:
            _log.warning("The history is made without one of its backups. %s", error)
            continue
        is_upgraded, ahead = is_upgraded or bool(backup.digest), ahead + (backup.made > now())
        add_backup(store, backup if backup.digest else _without_repeats(backup, listed), as_of_its_day=True)
    # One backup from the future was made with a wrong clock. If most are, it is today's date that is wrong.
    if ahead > 1 and 2 * ahead > len(paths):
        raise TagtrailError(
            f"This computer says that today is {in_words(local_day(now()))}, which is before most of the "
            "venue's backups. Put its date right."
        )
    if is_upgraded:
        return  # That backup has all that the older files do, and what came after them.
    old = OldFacts()
    register = place.venue_folder / (STORE_FILE if place.is_rehearsal else REGISTER_FILE)
    if register.exists():
        try:
            with closing(sqlite3.connect(register)) as database:
                _take_register(store, database, old, _date_for(store, register))
        except (sqlite3.Error, msgspec.DecodeError) as error:
            raise DatabaseError(f"{register} is damaged. Put back a copy, or delete it.") from error
    if seen := [fact for pair in read_old_snapshot(place)[1] for fact in old.seen_earlier(*pair)]:
        at = _date_for(store, place.venue_folder / OLD_SNAPSHOT_FILE)
        store.take((at, at, fact) for fact in seen)
    for data in old.contents:
        store.keep(data)
    if venue.key and not place.is_rehearsal:
        _take_replays(store, place.venue_folder / STORE_FILE, venue)


def _date_for(store: FactStore, path: Path) -> int:
    """For facts that come after all the others, and have no date."""
    return store.last_date + 1 if store.last_date else min(now(), path.stat().st_mtime_ns // 1000)


def _without_repeats(backup: Backup, listed: dict[int, Listing]) -> Backup:
    """Each old backup has the whole catalogue, of which only the changes are news."""

    def is_news(fact: Fact) -> bool:
        if not isinstance(fact, Listing):
            return True
        was, listed[fact.item] = listed.get(fact.item), fact
        return was != fact

    return backup._replace(facts=[dated for dated in backup.facts if is_news(dated[2])])


def _take_register(store: FactStore, database: sqlite3.Connection, old: OldFacts, undated: int) -> None:
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    if "holders" not in tables:
        return
    read = _version_2 if "register_version" in tables else _version_1
    holders, readings, pending = read(database)
    facts: list[tuple[int, Fact]] = []
    for item, checked_s, checked, last, last_s in readings:
        if checked and checked_s:
            facts += (
                (int(checked_s * 1e6), fact) for fact in old.read_by_staff(item, checked, Occasion.CHECK)
            )
        tag, _, other_touches = holders.get(item, (None, None, 0))
        if last and tag and tag.uid == last.uid and chip_named(last.chip).has_touch_counter:
            # The register also knows the staff's touches since that reading, and where a new counter began.
            before = (
                last.visits - (last.inherited or 0)
                if last.touches is None
                else last.touches - last.other_touches
            )
            last = replace(last, touches=max(0, before + other_touches), other_touches=other_touches)
        if last and last_s and last_s * 1e6 <= now():
            facts += (
                (int(last_s * 1e6) + 1, fact) for fact in old.read_by_staff(item, last, Occasion.IN_PASSING)
            )
        elif last:
            facts += ((undated, fact) for fact in old.seen_earlier(item, last))
    last_at = max([undated, *(at for at, _ in facts)]) + 1
    read_uids = {getattr(fact, "uid", None) for _, fact in facts}
    for tag, inherited, _ in holders.values():
        facts.append((last_at, tag))
        if tag.uid not in read_uids and inherited is not None:
            facts.append((last_at, Write(tag.item, tag.uid, max(0, inherited))))
    for uid, item, _, _, chip, counts in pending:
        if counts and item is not None:
            facts.append((last_at, Write(item, uid, head_of(chip_named(chip), counts).visits)))
    store.database.executemany("INSERT INTO pending_writes VALUES (?, ?, ?, ?, ?, ?)", pending)
    # One run for each hour, so that a wrong date can be put right for one sitting.
    store.take((at, at // 3_600_000_000, fact) for at, fact in facts)


_Holders = dict[int, tuple[RegisteredTag, int | None, int]]
"""By item: its tag, the visits that were written onto that, and the staff's touches of it."""
_Readings = list[tuple[int, float | None, OldRecord | None, OldRecord | None, float | None]]
"""The item; the time and record of an unfinished round; the last sound record and its time."""


def _version_1(database: sqlite3.Connection) -> tuple[_Holders, _Readings, list[Any]]:
    holders: _Holders = {}
    for item, uid, chip, frame, plan, generation, inherited in database.execute("SELECT * FROM holders"):
        # A plan reads "open=False ledger=True limit=1024", and is empty for a tag flashed elsewhere.
        words = [field.partition("=")[2] for field in plan.split()]
        flashed_for = FlashedFor(words[0] == "True", words[1] == "True", int(words[2])) if words else None
        # That release gave no SLIX2 a password, so nobody chose to leave one open.
        left_open, generation = (False, None) if chip == "slix2" else (generation is None, generation)
        holders[item] = (
            RegisteredTag(item, uid, chip, frame, generation, left_open, flashed_for),
            inherited,
            0,
        )
    readings: _Readings = [
        (
            item,
            read_s,
            record and upgrade_record(cbor2.loads(record)),
            last and upgrade_record(cbor2.loads(last)),
            None,
        )
        for item, read_s, record, last in database.execute("SELECT * FROM readings")
    ]
    pending = [
        (*row[:5], row[5] and zlib.compress(row[5])) for row in database.execute("SELECT * FROM drafts")
    ]
    return holders, readings, pending


def _version_2(database: sqlite3.Connection) -> tuple[_Holders, _Readings, list[Any]]:
    holders: _Holders = {}
    for row in database.execute("SELECT * FROM holders"):
        item, uid, chip, frame, generation, left_open, inherited, _, other_touches, is_open, ledger, limit = (
            row
        )
        flashed_for = None if limit is None else FlashedFor(bool(is_open), bool(ledger), limit)
        tag = RegisteredTag(item, uid, chip, frame, generation, bool(left_open), flashed_for)
        holders[item] = tag, inherited, other_touches
    decode = msgspec.msgpack.Decoder(OldRecord).decode
    readings: _Readings = [
        (item, read_s, record and decode(record), last and decode(last), last_s)
        for item, read_s, record, last, last_s in database.execute("SELECT * FROM readings")
    ]
    return holders, readings, database.execute("SELECT * FROM pending_writes").fetchall()


def _take_replays(store: FactStore, emulated_tags: Path, venue: Venue) -> None:
    """A replayed log becomes a learnt one. Its counts, if copied to real tags, are no visitors."""
    if not (emulated_tags.exists() and (data := replayed_log(emulated_tags, venue))):
        return
    at = _date_for(store, emulated_tags)
    store.take([(at, at, LogLearnt(log_id(data), _REPLAYED, store.keep(data)))])
    firsts = list(_first_readings(store))
    warmed = [(at, run, first) for at, run, first in firsts if first.inherited and not first.lost]
    # A few tags that begin with visits are replacements. Warming up gave them to most.
    if 2 * len(warmed) > len(firsts):
        store.take(
            (at - 1, run, Write(first.item, first.uid, first.inherited or 0)) for at, run, first in warmed
        )


def _first_readings(store: FactStore) -> Iterator[tuple[int, int, OldReading]]:
    """Each item's first that has any visits."""
    for _, facts in store.by_item(Topic.COUNTS):
        for at, run, fact in facts:
            if isinstance(fact, OldReading) and fact.visits:
                yield at, run, fact
                break
