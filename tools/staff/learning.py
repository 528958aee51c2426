"""Takes a log into a venue's history, lists what has been learnt, and takes a wrong one out again."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reader.folder import load_master, reserve_numbers
from reader.storage.place import Place
from reader.venue import Venue
from tagformat.errors import TagtrailError
from tagformat.messages import Message, Remedy, Step
from tools.evidence.pairs import FEWEST_PEOPLE, NOBODY, Kind
from tools.history.facts import LogDropped, LogLearnt
from tools.history.lists import refresh_evidence
from tools.history.opening import reading, recording
from tools.history.store import FactStore, content_id
from tools.learning.log import Log, decode_log, encode_log, log_id
from tools.learning.overlap import same_visits
from tools.learning.reading import log_of, person_role, read_log_file
from tools.learning.released import is_replayed_again
from tools.tables.errors import quoted
from tools.tables.options import TableOptions
from tools.tables.table import Table
from tools.tables.visits import Stops


class LogSummary(NamedTuple):
    """A log in the list of what has been learnt."""

    id: str
    name: str
    learnt_on: date
    kind: Kind
    ordered: bool
    visits: int | None
    """None for what a released version replayed, which kept no visits."""
    first_day: date | None
    last_day: date | None

    @classmethod
    def of(cls, id_: str, name: str, learnt_on: date, log: Log) -> "LogSummary":
        about = log.about
        visits = len(log) if about.replayed is None else None
        return cls(id_, name, learnt_on, about.kind, about.ordered, visits, *(about.days or (None, None)))


class _Stored(NamedTuple):
    entry: LogSummary
    log: Log
    content: bytes
    """The id under which the history keeps it."""


class Lesson(NamedTuple):
    """What learning a file did."""

    entry: LogSummary
    new_visits: int
    """Those that no other learnt log has."""
    items: int
    skipped_rows: int
    people_column: str | None
    """The heading by which people were told apart."""
    replaced: list[LogSummary]
    """Earlier readings of the same file, which were taken out."""
    table: Table
    """The file as it was read, with the column of each role."""


def learnt_logs(folder: Path) -> list[LogSummary]:
    """In the order in which they were learnt."""
    return [each.entry for each in _stored(folder, Venue.load(folder))]


def learn(
    folder: Path, path: Path, options: TableOptions, kind: Kind | None = None, *, confirm_date: bool = False
) -> Lesson:
    """Notes go to `options.note`. A file that was learnt before is now taken as it is read this time."""
    venue = load_master(folder, "learn a log")
    # Whether the order of a visit's lines is kept is for `log_of` to say, so sorted baskets are no error.
    stops = read_log_file(path, options._replace(baskets=bool(options.baskets)), venue, exact_times=True)
    log = log_of(path, stops, venue, options.baskets, kind)
    return _take_in(folder, venue, path.name, stops, log, confirm_date)


@contextmanager
def learning_replay(
    folder: Path, venue: Venue, path: Path, stops: Stops, *, confirm_date: bool
) -> Iterator[list[Lesson]]:
    """Learns a log as the block that replays it ends, and then puts the lesson into the list.

    Whatever could refuse it does so first. A joined folder learns nothing, nor does one that has the file.
    """
    lessons = list[Lesson]()
    log = log_of(path, stops, venue, stops.table.options.baskets) if venue.key else None
    # Opening a released folder's history takes in its earlier replays, which must not have this one in them.
    if log and not any(_is_same_file(log, each.log) for each in _stored(folder, venue)):
        with recording(Place(folder), venue, confirm_date=confirm_date):
            pass
        yield lessons
        lessons.append(_take_in(folder, venue, path.name, stops, log, confirm_date))
    else:
        yield lessons


def forget_log(folder: Path, id_or_name: str, *, confirm_date: bool = False) -> LogSummary:
    venue = load_master(folder, "take a log out")
    stored = _stored(folder, venue)
    found = [each for each in stored if each.entry.id == id_or_name]
    found = found or [each for each in stored if each.entry.name == Path(id_or_name).name]
    if not found:
        cause = f"No log called {quoted(id_or_name)} has been learnt."
        raise TagtrailError(cause, Remedy(Step.LIST_LOGS, "see which have"))
    if len(found) > 1:
        ids = ", ".join(each.entry.id for each in found)
        raise TagtrailError(
            f"{len(found)} learnt logs are called {quoted(id_or_name)}. Name one by its id: {ids}."
        )
    with recording(Place(folder), venue, confirm_date=confirm_date) as store, store.at_once():
        _drop(store, found[0])
    refresh_evidence(folder, venue)
    return found[0].entry


def _stored(folder: Path, venue: Venue) -> list[_Stored]:
    with reading(Place(folder), venue) as history:
        logs = [(each, decode_log(each.data)) for each in history.logs]
    return [
        _Stored(
            LogSummary.of(each.id, each.name, each.learnt.astimezone().date(), log),
            log,
            content_id(each.data),
        )
        for each, log in logs
    ]


def _drop(store: FactStore, stored: _Stored) -> None:
    store.add(LogDropped(stored.entry.id))
    store.erase(stored.content)


def _is_same_file(log: Log, earlier: Log) -> bool:
    return bool(log.about.source) and log.about.source == earlier.about.source


def _take_in(folder: Path, venue: Venue, name: str, stops: Stops, log: Log, confirm_date: bool) -> Lesson:
    data, stored = encode_log(log), _stored(folder, venue)
    entry = LogSummary.of(log_id(data), name, date.today(), log)
    replaced, is_known = [], np.zeros(len(log), bool)
    for earlier in stored:
        if earlier.entry.id == entry.id:
            entry, is_known[:] = earlier.entry, True
        elif _is_same_file(log, earlier.log) or is_replayed_again(earlier.log, stops, venue):
            replaced.append(earlier)
        else:
            is_known[same_visits(log, earlier.log)[0]] = True
    # The log knows items by number, so none of those may be given to another item after this.
    reserve_numbers(folder)
    with recording(Place(folder), venue, confirm_date=confirm_date) as store, store.at_once():
        for earlier in replaced:
            _drop(store, earlier)
        if entry not in (each.entry for each in stored):
            store.add(LogLearnt(entry.id, entry.name, store.keep(data)))
    refresh_evidence(folder, venue)
    figures = int((~is_known).sum()), len(np.unique(log.items)), stops.skipped
    column = _people_column(stops.table, log)
    return Lesson(entry, *figures, column, [each.entry for each in replaced], stops.table)


def _people_column(table: Table, log: Log) -> str | None:
    """With a note if it names hardly anybody, as a column of tills or branches would."""
    role = person_role(table)
    if not role:
        return None
    column = table.header.headings[table.positions[role]].strip()
    if NOBODY not in log.groups and len(np.unique(log.groups)) < FEWEST_PEOPLE:
        found = f"By the column {column!r}, this log is of too few people to link any items by itself."
        step = Step.CHOOSE_NO_COLUMN if role == "person" else Step.CHOOSE_COLUMN
        table.options.note(Message(found, Remedy(step, "not go by that column", role)))
    return column
