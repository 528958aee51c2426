import json
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner

from tagformat.errors import State
from tests.world import World
from tools.cli import main
from tools.staff.archive import Record, new_archive, save_archive


class Site(World):
    """A venue whose tags can be backed up as if they were real."""

    def crowd(self, *walks, times=1):
        for _ in range(times):
            for walk in walks:
                self.walk(*walk)
        return self

    def archive(self, day=1):
        records = {
            number: Record(self.tags[number].uid, self.venue.chip, State.OURS, self.counters(number))
            for number in self.venue.catalogue.active
        }
        archive = new_archive(self.venue, records, emulated=False)
        return archive._replace(made=datetime(2026, 3, day, tzinfo=UTC))

    def backup(self, path, day=1):
        save_archive(path, self.archive(day))
        return path


@pytest.fixture(scope="session")
def site():
    return Site


@pytest.fixture
def report(tmp_path, monkeypatch):
    """Runs the command in a scratch folder, and gives its JSON or what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*words, fails=False):
        result = CliRunner().invoke(main, ["report", *map(str, words)], catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return json.loads(result.stdout) if "--json" in words else result.output

    return run
