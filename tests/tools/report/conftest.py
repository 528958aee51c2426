from datetime import datetime
from functools import partial

import pytest

from reader.storage.backup import Survey, new_backup, save_backup
from reader.storage.record import Record
from tests.support.cli import run
from tests.support.world import World
from tools.report.report import Report
from tools.report.sources import Sources


class Site(World):
    """A venue whose tags can be backed up as if they were real."""

    def crowd(self, *walks, times=1):
        for _ in range(times):
            for walk in walks:
                self.walk(*walk)
        return self

    def backup(self, day=1, month=3):
        records = {
            number: Record.of(self.tags[number].uid, self.venue.chip, self.counters(number), inherited=0)
            for number in self.venue.catalogue.active
        }
        backup = new_backup(self.venue, records, emulated=False)
        return backup._replace(made=datetime(2026, month, day, 12).astimezone(), survey=Survey.TESTED)

    def save(self, path, day=1):
        save_backup(path, self.backup(day))
        return path


@pytest.fixture(scope="session")
def site():
    return Site


@pytest.fixture(scope="session")
def report_on():
    """Gives the report of a backup, or of the time since an earlier one."""
    return lambda latest, earlier=None, **more: Report(Sources("Museum", latest, earlier, **more))


@pytest.fixture
def report(tmp_path, monkeypatch):
    """Runs the command in a scratch folder, and gives its JSON or what it printed."""
    monkeypatch.chdir(tmp_path)

    return partial(run, "report")
