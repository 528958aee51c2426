"""Putting right a day that the computer's clock had wrong."""

from datetime import date

from reader.storage.place import Place
from reader.venue import Venue
from tools.history.dates import recorded_days, redate
from tools.history.history import VenueHistory
from tools.history.lists import share_with_own_reader
from tools.history.opening import open_store


def days_on_record(place: Place) -> list[date]:
    with open_store(place, Venue.load(place.venue_folder), saves=False) as store:
        return recorded_days(store)


def correct_date(place: Place, wrong: date, right: date) -> None:
    venue = Venue.load(place.venue_folder)
    with open_store(place, venue, saves=True) as store:
        redate(store, wrong, right)
        share_with_own_reader(place, VenueHistory(venue, store))
