import json

import pytest
from click.testing import CliRunner

from emulator import demo_venue
from tools.cli import main


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command in a scratch folder that has the built-in museum's items.csv and visits.csv."""
    monkeypatch.chdir(tmp_path)
    items = demo_venue.items()
    rows = [f'{item.id},"{item.name}","{item.cluster}"' for item in items]
    (tmp_path / "items.csv").write_text("\n".join(["item,name,cluster", *rows]), encoding="utf-8")
    visits = enumerate(demo_venue.visits(60, 1))
    rows = [
        f"{who},{items[stop].id},{who * 1000 + time}"
        for who, stops in visits
        for time, stop in enumerate(stops)
    ]
    (tmp_path / "visits.csv").write_text("\n".join(["visitor,item,time", *rows]))

    def run(*words, fails=False):
        result = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return json.loads(result.stdout) if "--json" in words and not fails else result.output

    return run
