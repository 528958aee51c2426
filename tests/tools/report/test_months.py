from pathlib import Path

import pytest

from reader.folder import create_folder
from tests.support.cli import run
from tests.support.clock import set_clock
from tools.history.history import VenueHistory
from tools.report.months import list_months


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        ("01-31 02-28", {"01": "Up to 31 January 2026", "02": "February 2026"}),
        ("02-02 03-02", {"01": "Up to 31 January 2026", "02": "February 2026"}),
        ("02-02", {"02": "Up to 2 February 2026"}),
        ("01-31 02-03 02-10", {"01": "Up to 31 January 2026", "02": "1 February to 10 February 2026"}),
        ("01-31 04-01", {"01": "Up to 31 January 2026", "02": "February 2026", "03": "March 2026"}),
    ],
)
def test_months_are_named_for_what_they_cover(site, dates, expected):
    world = site(items=1).crowd((0,))
    for date in dates.split():
        world.round(int(date[3:]), int(date[:2]))
    months = list_months(VenueHistory(world.venue, world.store))
    assert {month.id[5:]: month.name for month in months} == expected


def venue_with(world):
    create_folder(folder := Path("museum"), world.venue)
    with set_clock(world.store.last_date / 1e6):
        run("merge", folder, world.export(Path("all.backup")), "--confirm-date")
    return folder


def test_a_months_report_has_its_own_headline_and_a_trend(report, site):
    world = site(items=3)
    for day, month, walk, times in ((31, 1, (0, 1), 40), (28, 2, (1, 2), 14), (31, 3, (2,), 62)):
        world.crowd(walk, times=times).round(day, month)
    folder = venue_with(world)
    found = report(folder, "--month", "2026-02", "--json")
    assert (found["period"]["name"], found["period"]["visits"], found["visits"]) == ("February 2026", 28, 108)
    assert [(row["item"], row["period_visits"]) for row in found["items"]] == [("1", 14), ("2", 14), ("0", 0)]
    assert [row["month"] for row in found["trend"]] == ["2026-01", "2026-02"]
    found = report(folder, "--month", "latest", "--json")
    assert [(row["visits"], row["visitors"]) for row in found["trend"]] == [(80, 40), (28, 14), (62, 62)]
    assert "100% more than in the period before (February 2026)" in found["summary"][1]
    assert "2026-01, 2026-02, 2026-03" in report(folder, "--month", "2026-07", fails=True)
    assert "give no backup" in report(folder, "--month", "latest", "--since", "all.backup", fails=True)


def test_a_month_with_no_round_is_shared_out_by_days_and_says_about(report, site):
    world = site(items=1)
    world.round(31, 1)
    world.crowd((0,), times=59).round(31, 3)
    folder = venue_with(world)
    found = [report(folder, "--month", month, "--json") for month in ("2026-02", "2026-03")]
    assert [each["period"]["visits"] for each in found] == [28, 31]
    assert (
        found[0]["summary"][0].startswith("In February 2026,") and "about 28 taps" in found[0]["summary"][0]
    )


def test_checking_a_few_tags_begins_no_month(report, site):
    world = site(items=3)
    world.round(31, 1)
    world.crowd((0, 1, 2)).round(28, 2)
    world.crowd((0, 1, 2)).round(10, 3, only=[0])
    folder = venue_with(world)
    assert report(folder, "--month", "latest", "--json")["month"] == "2026-02"
    assert "at least 1 tap." in report(folder, "--month", "2026-03")


def test_a_venue_goes_by_its_real_tags_after_a_merge(report, site):
    world = site(items=3)
    create_folder(Path("museum"), world.venue)
    assert "no month to report on" in report("museum", "--month", "2026-02", "--real", fails=True)
    world.crowd((0, 1), times=4).merge(0, 1)
    assert "from emulated tags" in report("museum")
    run("merge", "museum", world.export(Path("lent")))
    assert "from real tags" in report("museum")
    found = report("museum", "--json")
    assert (found["visits"], {row["condition"] for row in found["tags"]}) == (8, {"unchecked"})
    assert report("museum", "--month", "latest", "--json")["period"]["visits"] == 8
    assert report("museum", "--emulated", "--json")["visits"] == 0
    assert "Leave out --emulated" in report("lent", "--emulated", fails=True)
