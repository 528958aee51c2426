from dataclasses import replace
from pathlib import Path

from msgspec import structs

from reader.core.catalogue import Item
from reader.storage.backup import carry_forward
from tests.support.cli import run
from tools.report.changes import Event
from tools.report.page import render_page
from tools.report.summary import summarise


def revise(world, items, **options):
    world.use(replace(world.venue, catalogue=world.venue.catalogue.revised(items, **options)))


def gains(report):
    return [(row.gained and row.gained.taps, row.events) for row in report.changes.rows]


def test_a_retired_items_taps_stay_in_the_period(site, report_on):
    world = site(items=3).crowd((0, 2), (2, 0), times=4)
    earlier, last_seen = world.backup(), world.crowd((2,), times=7).backup(5)
    revise(world, [*world.venue.catalogue.items[:2], Item("new", "New")])
    latest = carry_forward(world.crowd((0, 3), times=2).backup(9), last_seen.known)
    report = report_on(latest, earlier)
    assert gains(report) == [(2, []), (0, []), (7, [Event.RETIRED]), (2, [Event.ADDED])]
    assert (report.usage.most_visited[0], report.usage.least_visited) == (2, [1])
    assert report.changes.rows[0].first_before.item == "2"
    assert report.changes.rows[0].recommends_another
    sentences = summarise(report)
    assert sentences[0].startswith("Since 1 March 2026, about 9 visitors made at least 11 taps.")
    assert sentences[-2] == "1 item was added and 1 item was retired."
    assert "17 visitors made 12 taps. Retired items had another 15 taps." in summarise(report_on(latest))[0]


def test_an_item_retired_through_the_commands_keeps_its_emulated_taps(report):
    Path("items.csv").write_text("item,name\na,Amphora\nb,Bowl\nc,Cup\n")
    Path("log.csv").write_text("visitor,item\n1,c\n1,a\n2,c\n3,b\n3,c\n")
    run("init", "v", "--items", "items.csv", "--chip", "ntag216")
    run("backup", "v", "--out", "before")
    run("replay", "v", "log.csv")
    Path("items.csv").write_text("item,name\na,Amphora\nb,Bowl\n")
    run("update", "v", "--items", "items.csv", "--yes")
    found = report("v", "--since", "before", "--json")
    assert (found["period"]["visits"], found["period"]["visitors"], found["period"]["phones"]) == (5, 3, 0)
    assert [row["gained"] for row in found["changes"]] == [1, 1, 3]


def test_replaced_lost_and_found_tags(site, report_on):
    world = site(items=4).crowd((0, 1, 2, 3), times=5).crowd((1,), times=20)
    earlier = world.backup()
    del earlier.records[3], world.tags[1]
    latest = world.crowd((0, 1, 2, 3), times=2).backup(2)
    latest.records[0] = structs.replace(latest.records[0], uid="04FF00", inherited=5)
    latest.records[1] = structs.replace(latest.records[1], uid="04FF01")
    del latest.records[2]
    report = report_on(latest, earlier)
    assert gains(report) == [
        (2, [Event.REPLACED]), (2, [Event.REPLACED, Event.RESET]),
        (None, [Event.LOST]), (None, [Event.FOUND]),
    ]  # fmt: skip
    assert (report.usage.total.taps, report.usage.total.is_partial) == (4, True)
    lifetime = report_on(report.backup)
    assert (lifetime.usage.most_visited[0], lifetime.usage.counts[1].taps) == (1, 27)
    assert lifetime.upkeep.tags[1].condition == "unrestored"


def test_renamed_and_moved_items(site, report_on):
    items = [Item(name, name, "Hall", lat=50.0, lon=3.0) for name in "abcde"]
    world = site(items=items).crowd(range(5))
    earlier = world.backup()
    edits = {"name": "Amphora"}, {"id": "B2"}, {"cluster": "Attic"}, {"lat": 50.001}, {"floor": "1"}
    revise(
        world, [item._replace(**edit) for item, edit in zip(items, edits, strict=True)], renamed={"B2": "b"}
    )
    report = report_on(world.crowd(range(5)).backup(9), earlier)
    assert gains(report) == [(1, [Event.RENAMED]), (1, [Event.NEW_ID]), *[(1, [Event.MOVED])] * 2, (1, [])]
    assert "Moved from <bdi>Hall</bdi> to <bdi>Attic</bdi>." in render_page(report).decode()


def test_only_shifts_beyond_chance_are_named(site, report_on):
    world = site(items=3).crowd((0,), (1,), (2,), times=40)
    earlier = world.backup()
    assert report_on(world.crowd((0,), times=3).backup(), earlier).changes.shifts == []
    report = report_on(world.crowd((0,), times=37).crowd((1,), times=20).backup(), earlier)
    assert [(shift.item.id, shift.before, shift.since) for shift in report.changes.shifts] == [
        ("0", 1 / 3, 2 / 3), ("2", 1 / 3, 0),
    ]  # fmt: skip
    assert (report.usage.total.taps, report.usage.total.is_partial) == (60, False)


def test_paths_and_visitors_outlast_a_replaced_tag(site, report_on):
    world = site(items=2).crowd((0, 1), times=30)
    earlier = world.backup()
    del world.tags[1]
    latest = world.crowd((1,)).backup(2)
    latest.records[1] = structs.replace(latest.records[1], uid="04FF01")
    usage = report_on(carry_forward(latest, earlier.known)).usage
    assert ([flow[:3] for flow in usage.flows], usage.visitors.estimate) == ([(0, 1, 30)], 31)
