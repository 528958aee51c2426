from datetime import datetime
from pathlib import Path

import pytest

from reader.storage.backup import Survey, save_backup
from reader.storage.folder import create_folder
from reader.storage.kept_backups import Source, keep_backup
from tests.support.cli import run
from tools.report.sources import months_on_offer


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        ("01-31 02-28", {"01": "Up to 31 January 2026", "02": "February 2026"}),
        ("02-02 03-02", {"01": "Up to 2 February 2026", "02": "February 2026"}),
        ("02-02", {"02": "Up to 2 February 2026"}),
        ("01-31 02-03 02-10", {"01": "Up to 31 January 2026", "02": "31 January to 10 February 2026"}),
        ("01-31 04-01", {"01": "Up to 31 January 2026", "03": "31 January to 1 April 2026"}),
    ],
)
def test_months_are_named_for_what_they_cover(site, tmp_path, dates, expected):
    backup = site(items=1).crowd((0,)).backup()
    for date in dates.split():
        made = datetime.fromisoformat(f"2026-{date}T12:00").astimezone()
        keep_backup(tmp_path, backup._replace(made=made), Source.ROUND)
    assert {month.id[5:]: month.name for month in months_on_offer(tmp_path)} == expected


def test_a_months_report_has_its_own_headline_and_a_trend(report, site):
    world, folder = site(items=3), Path("museum")
    create_folder(folder, world.venue)
    assert "no dated backup" in report(folder, "--month", "2026-02", fails=True)
    for day, month, walk, times in ((31, 1, (0, 1), 40), (28, 2, (1, 2), 14), (31, 3, (2,), 62)):
        kept = keep_backup(folder, world.crowd(walk, times=times).backup(day, month), Source.ROUND)
    found = report(folder, "--month", "2026-02", "--json")
    assert (found["period"]["name"], found["period"]["visits"], found["visits"]) == ("February 2026", 28, 108)
    assert [(row["item"], row["period_visits"]) for row in found["items"]] == [("1", 14), ("2", 14), ("0", 0)]
    assert [row["month"] for row in found["trend"]] == ["2026-01", "2026-02"]
    found = report(folder, "--month", "latest", "--json")
    assert [(row["visits"], row["visitors"]) for row in found["trend"]] == [(80, 40), (28, 14), (62, 62)]
    assert "100% more than in the period before (February 2026)" in found["summary"][1]
    assert "2026-01, 2026-02, 2026-03" in report(folder, "--month", "2026-07", fails=True)
    assert "give no other" in report(folder, "--month", "latest", "--since", kept, fails=True)
    kept.write_bytes(kept.read_bytes()[:60])
    assert "damaged" in report(folder, "--month", "latest", fails=True)
    assert len(report(folder, "--month", "2026-02", "--json")["trend"]) == 2


def test_a_venue_goes_by_its_real_tags_after_a_merge(report, site):
    world = site(items=3)
    create_folder(Path("museum"), world.venue)
    save_backup(Path("lent"), world.crowd((0, 1), times=4).backup()._replace(survey=Survey.READERS))
    assert "from emulated tags" in report("museum")
    run("merge", "museum", "lent")
    assert "from real tags" in report("museum")
    found = report("museum", "--json")
    assert (found["visits"], {row["condition"] for row in found["tags"]}) == (8, {"unchecked"})
    assert report("museum", "--month", "latest", "--json")["period"]["visits"] == 8
    assert report("museum", "--emulated", "--json")["visits"] == 0
    assert "Leave out --emulated" in report("lent", "--emulated", fails=True)
