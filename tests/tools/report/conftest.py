from datetime import UTC, datetime
from functools import partial

import pytest

from reader.storage.backup import new_backup, save_backup
from reader.storage.record import Record
from tests.support.cli import run
from tests.support.world import World


class Site(World):
    """A venue whose tags can be backed up as if they were real."""

    def crowd(self, *walks, times=1):
        for _ in range(times):
            for walk in walks:
                self.walk(*walk)
        return self

    def backup(self, day=1):
        records = {
            number: Record.of(self.tags[number].uid, self.venue.chip, self.counters(number))
            for number in self.venue.catalogue.active
        }
        backup = new_backup(self.venue, records, emulated=False)
        return backup._replace(made=datetime(2026, 3, day, tzinfo=UTC))

    def save(self, path, day=1):
        save_backup(path, self.backup(day))
        return path


@pytest.fixture(scope="session")
def site():
    return Site


@pytest.fixture
def report(tmp_path, monkeypatch):
    """Runs the command in a scratch folder, and gives its JSON or what it printed."""
    monkeypatch.chdir(tmp_path)

    return partial(run, "report")
