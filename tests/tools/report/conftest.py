from contextlib import ExitStack
from functools import partial

import pytest

from reader.storage.counts import encode_counts
from reader.storage.place import Place
from tests.support.cli import run
from tests.support.clock import set_clock
from tests.support.world import World
from tools.history.backups import encode_backup
from tools.history.facts import Occasion, Reading, RoundBegun, RoundEnded, Sighting
from tools.history.history import VenueHistory
from tools.history.opening import note_catalogue
from tools.history.store import store_in_memory
from tools.report.moments import Moment
from tools.report.report import Report
from tools.report.sources import Sources


class Site(World):
    """A venue with a history in memory, whose tags staff read as if they were real."""

    def __init__(self, store, *arguments, **options):
        super().__init__(*arguments, **options)
        self.store = store

    def crowd(self, *walks, times=1):
        for _ in range(times):
            for walk in walks:
                self.walk(*walk)
        return self

    def _held(self, number):
        counters, chip = self.counters(number), self.venue.chip
        counts = self.store.keep(encode_counts(chip, counters))
        return number, self.tags[number].uid, chip.name, counters.head.visits, counts

    def record(self, *facts, day=1, month=3):
        """Gives the moment after them: its date, and the venue as it was."""
        with set_clock(f"2026-{month:02}-{day:02} 12:00"):
            note_catalogue(self.store, self.venue)
            self.store.add(*facts)
        return self.store.last_date, self.venue

    def reading(self, number, problems=(), **more):
        return Reading(*self._held(number), occasion=Occasion.CHECK, problems=problems, **more)

    def round(self, day=1, month=3, only=None):
        readings = map(self.reading, self.venue.catalogue.active if only is None else only)
        return self.record(RoundBegun(), *readings, *[RoundEnded()] * (only is None), day=day, month=month)

    def merge(self, *numbers, day=1):
        return self.record(*(Sighting(*self._held(number)) for number in numbers), day=day)

    def report(self, since=None):
        """Of all that is recorded, or of the time since an earlier moment."""
        history = VenueHistory(self.venue, self.store)
        end = Moment.of_backup(history, self.store.last_date, self.venue)
        return Report(Sources("Museum", False, end, since and Moment.of_backup(history, *since)))

    def round_report(self, since=None, day=1):
        self.round(day)
        return self.report(since)

    def save(self, path, day=1):
        """A backup after a round."""
        self.round(day)
        return self.export(path)

    def export(self, path):
        with set_clock(self.store.last_date / 1e6):
            path.write_bytes(encode_backup(Place(path.parent), VenueHistory(self.venue, self.store)))
        return path


@pytest.fixture(scope="session")
def site():
    with ExitStack() as stack:
        yield lambda *arguments, **options: Site(
            stack.enter_context(store_in_memory()), *arguments, **options
        )


@pytest.fixture
def report(tmp_path, monkeypatch):
    """Runs the command in a scratch folder, and gives its JSON or what it printed."""
    monkeypatch.chdir(tmp_path)

    return partial(run, "report")
