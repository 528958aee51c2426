"""Opens a place's history, to read it or to record in it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from emulator.store import open_tags
from reader.folder import change_venue
from reader.storage.database import open_database
from reader.storage.place import HISTORY_FILE, Place
from reader.storage.snapshot import SavedSnapshot
from reader.venue import Venue
from tools.history import emulated_tags
from tools.history.dates import check_today
from tools.history.history import VenueHistory
from tools.history.listings import Listings
from tools.history.released_folders import REGISTER_FILE, has_past, take_in_past
from tools.history.sightings import sightings_of
from tools.history.store import IF_DAMAGED, FactStore, create_tables, store_in_memory

_WAIT_S = 60.0
_BUSY = "Another job is at work on this venue's history. Let it finish."


@contextmanager
def open_store(place: Place, venue: Venue, *, saves: bool) -> Iterator[FactStore]:
    """A history that is missing is made from whatever else the folder has."""
    path = place.folder / HISTORY_FILE
    is_archived = not os.access(place.venue_folder, os.W_OK)
    if not (saves or path.exists()) and (is_archived or not has_past(place)):
        with store_in_memory() as store:
            take_in_past(store, place, venue)
            yield store
        return

    def create(database: sqlite3.Connection) -> None:
        create_tables(database)
        take_in_past(FactStore(database), place, venue)

    is_upgrade = not path.exists() and (place.venue_folder / REGISTER_FILE).exists()
    with open_database(path, [create], wait_s=_WAIT_S, busy=_BUSY, if_damaged=IF_DAMAGED) as database:
        if is_upgrade and not place.is_rehearsal:
            # Saving the venue in today's version keeps an older release from recording beside this history.
            change_venue(place.venue_folder, lambda same: same)
        yield FactStore(database, saves=saves)


@contextmanager
def recording(place: Place, venue: Venue, *, confirm_date: bool = False) -> Iterator[FactStore]:
    """Raises DateError if today's date can't be right, unless staff have confirmed it."""
    with open_store(place, venue, saves=True) as store:
        check_today(store, confirmed=confirm_date)
        note_catalogue(store, venue)
        yield store


@contextmanager
def reading(place: Place, venue: Venue) -> Iterator[VenueHistory]:
    """All that is known now. Nothing is recorded."""
    with open_store(place, venue, saves=False) as store:
        note_catalogue(store, venue)
        catch_up(store, place, venue)
        yield VenueHistory(venue, store)


def note_catalogue(store: FactStore, venue: Venue) -> None:
    store.add(*Listings(store).changes(venue.catalogue))


def catch_up(store: FactStore, place: Place, venue: Venue) -> None:
    """Add what the folder knows with no round and no merge: from its own reader, and any emulated tags."""
    with store.at_once():
        if place.is_rehearsal:
            with open_tags(place.venue_folder, venue, write=False) as tags:
                emulated_tags.read_all(store, venue, tags)
        note_own_reader(store, place, venue)


def note_own_reader(store: FactStore, place: Place, venue: Venue) -> None:
    with store.at_once():
        store.add_unless_known(sightings_of(SavedSnapshot(place).latest(), venue.id, store.keep))
