import pytest

from emulator import demo_venue
from tests.support.cli import run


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

    return run
