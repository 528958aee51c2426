from dataclasses import replace
from pathlib import Path

from emulator.chips import new_tag
from emulator.field import touch
from emulator.store import flashed_tag
from reader.core.catalogue import Item
from tests.support.cli import run
from tests.support.clock import set_clock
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


def test_many_items_that_are_level_get_no_sentence(site):
    world = site(items=9).crowd(range(9), range(4))
    assert not any("visited" in sentence for sentence in summarise(world.round_report()))


def test_a_report_has_no_command_in_it(site):
    world = site(items=3).crowd((0, 1, 2))
    world.round()
    replace_tag(world, 2)
    world.round(5, only=[2])
    text = render_page(world.report()).decode()
    assert "Mend a tag" in text and "Go on" in text and "`" not in text and "VENUE" not in text


def test_every_months_report_and_the_guide_through_changes_of_show(report):
    def show(*rows):
        Path("items.csv").write_text("\n".join(["item,name,closed", *rows]))
        return "--items", "items.csv"

    def things(numbers):
        return [f"{n},Thing {n},no" for n in numbers]

    secret = "s,Surprise,yes"
    changes = [
        lambda: show(*things(range(50)), secret, "t,Surprise too,yes"),
        lambda: ("--promote", "3", "--close", "4"),
        lambda: show(*things(range(5, 56)), secret),
        lambda: (*show(*things(range(56)), secret), "--promote", "1"),
    ]
    with set_clock("2026-01-05 09:00") as clock:
        run("init", "v", *show(*things(range(40))), "--chip", "ntag216", "--guide", "https://example.org/g/")
        for month, change in enumerate([None, *changes], 1):
            if change:
                clock.set(f"2026-{month:02}-10 09:00")
                run("update", "v", *change(), "--yes")
            run("flash", "v", *["s"] * (month == 3))
            Path("log.csv").write_text("visitor,item\n1,9\n1,7\n2,9\n")
            run("replay", "v", "log.csv")
            clock.set(f"2026-{month:02}-28 17:00")
            run("backup", "v")
            run("guide", "v", "--out", "site")
        for month in range(1, 6):
            found = report("v", "--month", f"2026-{month:02}", "--out", "out/r.html", "--json")
            assert len(found["items"]) == (40, 50, 50, 51, 56)[month - 1]
            assert not any("Surprise" in path.read_text() for path in Path("out").iterdir())


def test_a_secret_that_gave_its_number_back_is_in_no_months_report(report):
    with set_clock("2026-01-05 09:00") as clock:
        for month, row in enumerate(("s,Surprise,yes", "c,Cup,no"), 1):
            Path("items.csv").write_text(f"item,name,closed\na,Amphora,no\nb,Bowl,no\n{row}\n")
            words = ("init", "v", "--chip", "ntag216") if month == 1 else ("update", "v", "--yes")
            run(*words, "--items", "items.csv")
            clock.set(f"2026-{month:02}-28 17:00")
            run("backup", "v")
            clock.set("2026-02-10 09:00")
        clock.set("2026-03-10 09:00")
        for month in ("2026-01", "2026-02"):
            report("v", "--month", month, "--out", "out/r.html")
            assert not any("Surprise" in path.read_text() for path in Path("out").iterdir())
