"""What lists rest on, and bringing it to the folder's own reader."""

from collections.abc import Iterable
from contextlib import nullcontext, suppress
from enum import StrEnum
from pathlib import Path

from reader.core.ranking.evidence import Evidence, encode_evidence
from reader.core.ranking.popularity import Shows, TouchCounts, recent_touches
from reader.core.ranking.totals import Totals
from reader.snapshot import saved_evidence, totals_of
from reader.storage.files import write_atomically
from reader.storage.place import EVIDENCE_FILE, Place
from reader.storage.snapshot import SavedSnapshot, StoredRow
from reader.venue import Venue
from tools.evidence.likeness import likeness_of
from tools.evidence.pairs import count_pairs
from tools.history.backups import history_of, load_backup
from tools.history.dates import DateError, check_today
from tools.history.facts import DAY
from tools.history.history import VenueHistory
from tools.history.life import Life
from tools.history.opening import note_catalogue, open_store, reading
from tools.history.taking_in import for_venue
from tools.learning.union import learnt_visits


class Basis(StrEnum):
    """The best that lists have to rest on."""

    REAL = "real"
    LEARNT = "learnt"
    EMULATED = "emulated"
    """Only where staff name a backup of a rehearsal."""


def basis_of_lists(
    folder: Path, venue: Venue, path: Path | None = None
) -> tuple[Totals, Evidence, Basis | None]:
    """The real tags' counts or else those of the backup at `path`, with the folder's learnt logs."""
    backup = for_venue(load_backup(path), venue, path) if path else None
    with (
        reading(Place(folder), venue) as own,
        history_of(backup, venue) if backup else nullcontext(own) as history,
    ):
        history.logs = own.logs
        counted = Basis.EMULATED if backup and backup.is_rehearsal else Basis.REAL
        basis = counted if history.has_visitors else Basis.LEARNT if history.logs else None
        # A joined folder has no history of the venue, but only what its pack brought.
        if not venue.key and not backup:
            rows = SavedSnapshot(Place(folder)).rows() | rows_of(history)
            return totals_of(venue, rows), saved_evidence(folder), Basis.REAL if rows else basis
        return totals_of(venue, rows_of(history)), evidence_of(history, folder), basis


def rows_of(history: VenueHistory, lives: Iterable[tuple[int, Life]] | None = None) -> dict[int, StoredRow]:
    """For each item that has had visitors, or for each of these."""
    rows = {}
    for number, life in history.lives.items() if lives is None else lives:
        point = life.now
        if point and (point.visits or point.phones) and (counts := history.counts_at(point)):
            rows[number] = StoredRow.of(
                *counts.for_lists(history.venue.settings.half_life, life.reading), point.phones
            )
    return rows


def evidence_of(history: VenueHistory, folder: Path | None) -> Evidence:
    catalogue = history.venue.catalogue
    touches, shows = list[tuple[int, float, int]](), list[tuple[int, float, float]]()
    for number, life in history.lives.items():
        touches += ((number, point.at / DAY, point.visits + point.phones) for point in life.points)
        spans = history.listings.shows(number, life.points[0].at) if life.points else ()
        shows += ((number, first / DAY, last / DAY) for first, last in spans)
    visits = learnt_visits([(log.learnt, log.data) for log in history.logs])
    return Evidence(
        likeness_of(catalogue, folder),
        recent_touches(
            len(catalogue), TouchCounts(*zip(*touches, strict=True)), Shows(*zip(*shows, strict=True))
        )
        if shows
        else None,
        count_pairs(len(catalogue), visits) if visits else None,
    )


def share_with_own_reader(place: Place, history: VenueHistory) -> None:
    """A master folder can be a device too. Others get all this in a pack."""
    SavedSnapshot(place).give(rows_of(history))
    if not place.is_rehearsal:
        save_evidence(place.venue_folder, history)


def save_evidence(folder: Path, history: VenueHistory) -> None:
    """A joined folder keeps what its pack brought."""
    if history.venue.key:
        write_atomically(folder / EVIDENCE_FILE, encode_evidence(evidence_of(history, folder)))


def refresh_evidence(folder: Path, venue: Venue) -> None:
    with reading(Place(folder), venue) as history:
        save_evidence(folder, history)


def date_catalogue_change(folder: Path, venue: Venue) -> None:
    """If anything is on record yet. On a doubtful day it is left to whatever is recorded next."""
    with suppress(DateError), open_store(Place(folder), venue, saves=True) as store:
        if store.last_date:
            check_today(store, confirmed=False)
            note_catalogue(store, venue)
