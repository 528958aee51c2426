import csv
from dataclasses import replace
from pathlib import Path

import pytest

from emulator.store import open_tags
from reader.core.catalogue import Item
from reader.folder import create_folder


def rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def page():
    return Path("report.html").read_text(encoding="utf-8")


def test_a_backup_gives_a_page_and_tables_beside_it(report, site):
    items = [Item("007", "=1+1", "Hall", "https://example.org/7"), Item("b", "@Bowl", "Hall")]
    backup = site(items=items).crowd((0, 1), (1,), times=3).save(Path("march.backup"))
    assert "Wrote out/spring.html" in report(backup, "--out", "out/spring.html").replace("\\", "/")
    assert [row[:6] for row in rows("out/spring-items.csv")] == [
        ["item", "name", "cluster", "visits", "recommended_by", "link"],
        ["b", "'@Bowl", "Hall", "6", "1", ""],
        ["007", "'=1+1", "Hall", "3", "1", "https://example.org/7"],
    ]
    assert rows("out/spring-flows.csv")[1:] == [
        ["007", "'=1+1", "b", "'@Bowl", "3", "0.5", "True", "False", ""]
    ]
    assert rows("out/spring-recommendations.csv")[1][:5] == ["007", "'=1+1", "1", "b", "'@Bowl"]
    assert [row[2] for row in rows("out/spring-tags.csv")] == ["condition", "sound", "sound"]
    found = report(backup, "--csv", "tables", "--title", "Town Museum", "--json")
    assert (found["visits"], found["emulated"], found["since"]) == (9, False, None)
    assert found["items"][1]["name"] == "=1+1"
    assert rows("tables/report-items.csv") == rows("out/spring-items.csv")
    assert "<h1>Town Museum</h1>" in page()
    assert "rehearsal" not in page()


def test_a_venue_folder_says_that_its_tags_are_emulated(report, site):
    world = site(items=3)
    create_folder(Path("museum"), world.venue)
    assert "No tap has been counted yet" in report("museum")
    assert "A rehearsal." in page()
    assert "<svg" not in page()
    with open_tags("museum", world.venue) as world.tags:
        world.crowd((0, 1), times=2)
        world.tags[2].load_user_area(world.tags[2].user_area()[:24].ljust(888, b"\xff"))
    found = report("museum", "--json")
    assert [(row["visits"], row["item"]) for row in found["items"]] == [(2, "0"), (2, "1"), (None, "2")]
    assert [row["condition"] for row in found["tags"]] == ["sound", "sound", "damaged"]


def test_a_backup_with_its_venue_goes_by_the_present_names(report, site):
    world = site(items=2).crowd((0, 1))
    backup, catalogue = world.save(Path("old")), world.venue.catalogue
    revised = catalogue.revised([Item("0", "Renamed"), catalogue.items[1], Item("new", "Came later")])
    create_folder(Path("museum"), replace(world.venue, catalogue=revised))
    found = report("museum", backup, "--json")
    assert [(row["name"], row["visits"]) for row in found["items"]] == [("Renamed", 1), ("Item 1", 1)]
    assert "<h1>museum</h1>" in page()
    found = report("museum", backup, "--since", world.crowd((0,)).save(Path("new"), 2), "--json")
    assert (found["items"][0]["name"], found["items"][0]["visits"]) == ("Renamed", 2)


@pytest.mark.parametrize("later_day", [1, 8], ids=["same second", "a week on"])
def test_the_order_of_two_backups_does_not_matter(report, site, later_day):
    world = site(items=3).crowd((0, 1))
    old = world.save(Path("old"))
    new = world.crowd((1, 2), times=3).save(Path("new"), later_day)
    found, html = report(new, "--since", old, "--json"), page()
    assert [row["gained"] for row in found["changes"]] == [0, 3, 3]
    assert (found["visits"], found["period"]["visits"], found["period"]["visitors"]) == (8, 6, 3)
    assert "about 3 visitors made 6 taps" in html
    assert report(old, "--since", new, "--json") == found
    assert page() == html
    assert "new is the later of the two" in report(old, "--since", new)
    assert "no new taps" in report(new, "--since", new)


def test_a_round_that_reached_no_tag(report, site):
    (world := site(items=90)).round(only=[])
    assert "is unfinished, with 90 tags left" in report(world.export(Path("empty")))
    assert "missing" not in {row[2] for row in rows("report-tags.csv")}


def test_inputs_that_do_not_belong_together_are_refused(report, site):
    world = site(items=2)
    create_folder(Path("museum"), world.venue)
    ours, theirs = world.save(Path("ours")), site(items=2).save(Path("theirs"))
    Path("cut").write_bytes(ours.read_bytes()[:60])
    assert "another venue" in report(ours, "--since", theirs, fails=True)
    assert "another venue" in report("museum", theirs, fails=True)
    assert "do not compare" in report("museum", "--since", ours, fails=True)
    assert "give --since" in report(ours, ours, fails=True)
    assert "damaged or cut short" in report("cut", fails=True)
    assert "not a tagtrail backup" in report("museum/key", fails=True)
    assert "not a venue" in report(".", fails=True)
    assert not list(Path().glob("report*"))


@pytest.mark.parametrize(
    "words",
    [
        ("report.html",),
        ("a-items.csv", "--out", "a.html"),
        ("a-items.csv", "--since", "report.html"),
        ("museum", "--out", "museum/key"),
    ],
)
def test_an_output_never_replaces_an_input(report, site, words):
    world = site(items=2)
    create_folder(Path("museum"), world.venue)
    inputs = [world.save(Path("report.html")), world.save(Path("a-items.csv")), Path("museum/key")]
    before = [path.read_bytes() for path in inputs]
    assert "would replace" in report(*words, fails=True)
    assert [path.read_bytes() for path in inputs] == before


def test_the_page_must_be_html(report, site):
    assert "must end in .html" in report(site(items=2).save(Path("b")), "--out", "r.pdf", fails=True)
