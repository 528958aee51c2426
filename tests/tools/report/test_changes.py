from dataclasses import replace

from msgspec import structs

from reader.core.catalogue import Item
from tools.report.changes import Changes, Event
from tools.report.findings import Findings
from tools.report.summary import summarise


def compare(earlier, latest):
    return Changes(Findings(earlier), Findings(latest))


def test_added_and_retired_items(site):
    world = site(items=3).crowd((0, 2), (2, 0), times=4)
    earlier, catalogue = world.backup(), world.venue.catalogue
    world.use(replace(world.venue, catalogue=catalogue.revised([*catalogue.items[:2], Item("new", "New")])))
    latest = world.crowd((0, 3), times=2).backup(9)
    changes = compare(earlier, latest)
    assert [(row.gained, row.events) for row in changes.rows] == [
        (2, []), (0, []), (None, [Event.RETIRED]), (2, [Event.ADDED]),
    ]  # fmt: skip
    assert [(flow.start, flow.end) for flow in Findings(latest).flows] == [(0, 3)]
    assert changes.rows[0].first_before.id == "2"
    assert changes.rows[0].recommends_another
    assert summarise(Findings(latest), changes)[-2] == (
        "Since 1 March 2026 the tags have counted at least 4 more visits. "
        "1 item was added and 1 item was retired."
    )


def test_replaced_lost_and_found_tags(site):
    world = site(items=4).crowd((0, 1, 2, 3), times=5)
    earlier = world.backup()
    del earlier.records[3], world.tags[1]
    latest = world.crowd((0, 1, 2, 3), times=2).backup(2)
    for number in (0, 1):
        latest.records[number] = structs.replace(latest.records[number], uid=f"04FF{number}")
    del latest.records[2]
    changes = compare(earlier, latest)
    assert [(row.before, row.now, row.gained, row.events) for row in changes.rows] == [
        (5, 7, 2, [Event.REPLACED]),
        (5, 2, None, [Event.REPLACED, Event.RESET]),
        (5, None, None, [Event.LOST]),
        (None, 7, None, [Event.FOUND]),
    ]
    assert (changes.gained, changes.is_complete) == (2, False)


def test_only_shifts_beyond_chance_are_named(site):
    world = site(items=3).crowd((0,), (1,), (2,), times=40)
    earlier = world.backup()
    assert compare(earlier, world.crowd((0,), times=3).backup()).shifts == []
    changes = compare(earlier, world.crowd((0,), times=37).crowd((1,), times=20).backup())
    assert [(shift.item.id, shift.before, shift.since) for shift in changes.shifts] == [
        ("0", 1 / 3, 2 / 3), ("2", 1 / 3, 0),
    ]  # fmt: skip
    assert (changes.gained, changes.is_complete) == (60, True)
