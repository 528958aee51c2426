from dataclasses import replace
from pathlib import Path

from emulator.chips import new_tag
from emulator.field import touch
from emulator.store import flashed_tag
from reader.core.catalogue import Item
from tests.support.cli import run
from tools.history.facts import Finding, Problem, Write
from tools.report.changes import Event
from tools.report.page import render_page
from tools.report.summary import summarise


def revise(world, items, **options):
    world.use(replace(world.venue, catalogue=world.venue.catalogue.revised(items, **options)))


def replace_tag(world, number, keeps_counts=False):
    area = (world.tags[number] if keeps_counts else flashed_tag(world.venue, number)).user_area()
    (tag := new_tag(world.venue.chip, serial=90 + number)).load_user_area(area)
    touch(tag).protect(world.venue.tag_secrets(tag.uid)[0])
    world.tags[number] = tag
    world.record(Write(number, tag.uid, world.counters(number).head.visits), day=2)


def gains(report):
    return [(row.gained and row.gained.taps, row.events) for row in report.changes.rows]


def test_a_retired_items_taps_stay_in_the_period(site):
    world = site(items=3).crowd((0, 2), (2, 0), times=4)
    earlier, _ = world.round(), world.crowd((2,), times=7).round(5)
    revise(world, [*world.venue.catalogue.items[:2], Item("new", "New")])
    world.round(5, only=[3])
    report = world.crowd((0, 3), times=2).round_report(earlier, day=9)
    assert gains(report) == [(2, []), (0, []), (7, [Event.RETIRED]), (2, [Event.ADDED])]
    assert (report.usage.most_visited[0], report.usage.least_visited) == (2, [1])
    assert report.changes.rows[0].first_before.item == "2"
    assert report.changes.rows[0].recommends_another
    sentences = summarise(report)
    assert sentences[0].startswith("Since 1 March 2026, about 9 visitors made at least 11 taps.")
    assert sentences[-2] == "1 item was added and 1 item was retired."
    assert "17 visitors made 12 taps. Retired items had another 15 taps." in summarise(world.report())[0]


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


def test_replaced_lost_and_found_tags(site):
    world = site(items=4).crowd((0, 1, 2, 3), times=5).crowd((1,), times=20)
    world.round(1, 2)
    earlier = world.round(only=range(3))
    replace_tag(world, 0, keeps_counts=True)
    replace_tag(world, 1)
    world.crowd((0, 1, 2, 3), times=2).round(9, only=[0, 1, 3])
    world.record(Finding(2, "", "", (Problem.MISSING,)), day=9)
    report = world.report(earlier)
    assert gains(report) == [
        (2, [Event.REPLACED]), (2, [Event.REPLACED, Event.RESET]),
        (None, [Event.LOST]), (0, [Event.FOUND]),
    ]  # fmt: skip
    assert (report.usage.total.taps, report.usage.total.is_partial) == (4, True)
    lifetime = world.report()
    assert (lifetime.usage.most_visited[0], lifetime.usage.counts[1].taps) == (1, 27)
    assert lifetime.upkeep.tags[1].condition == "unrestored"


def test_renamed_and_moved_items(site):
    items = [Item(name, name, "Hall", lat=50.0, lon=3.0) for name in "abcde"]
    world = site(items=items).crowd(range(5))
    earlier = world.round()
    edits = {"name": "Amphora"}, {"id": "B2"}, {"cluster": "Attic"}, {"lat": 50.001}, {"floor": "1"}
    revise(
        world, [item._replace(**edit) for item, edit in zip(items, edits, strict=True)], renamed={"B2": "b"}
    )
    report = world.crowd(range(5)).round_report(earlier, day=9)
    assert gains(report) == [(1, [Event.RENAMED]), (1, [Event.NEW_ID]), *[(1, [Event.MOVED])] * 2, (1, [])]
    assert "Moved from <bdi>Hall</bdi> to <bdi>Attic</bdi>." in render_page(report).decode()


def test_only_shifts_beyond_chance_are_named(site):
    world = site(items=3).crowd((0,), (1,), (2,), times=40)
    earlier = world.round()
    assert world.crowd((0,), times=3).round_report(earlier).changes.shifts == []
    report = world.crowd((0,), times=37).crowd((1,), times=20).round_report(earlier)
    assert [(shift.item.id, shift.before, shift.since) for shift in report.changes.shifts] == [
        ("0", 1 / 3, 2 / 3), ("2", 1 / 3, 0),
    ]  # fmt: skip
    assert (report.usage.total.taps, report.usage.total.is_partial) == (60, False)


def test_paths_and_visitors_outlast_a_replaced_tag(site):
    world = site(items=2).crowd((0, 1), times=30)
    world.round()
    replace_tag(world, 1)
    usage = world.crowd((1,)).round_report(day=2).usage
    assert ([flow[:3] for flow in usage.flows], usage.visitors.estimate) == ([(0, 1, 30)], 31)
