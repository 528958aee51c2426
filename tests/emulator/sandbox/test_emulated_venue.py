from uuid import uuid4

import pytest

from emulator.sandbox.emulated_venue import EmulatedVenue
from emulator.sandbox.routes import sandbox_app
from emulator.sandbox.unusable_tags import UNUSABLE_TAGS
from emulator.store import Tags, open_tags
from reader import Snapshot
from reader.app.context import AppContext
from reader.core.catalogue import Item
from reader.storage.database import DatabaseError
from reader.storage.place import Place
from reader.storage.snapshot import SavedSnapshot
from reader.tap import Reader
from tagformat.chips import CHIPS
from tests.support.cli import run
from tools.guide.build import make_guide


def emulate(folder, venue):
    return EmulatedVenue(AppContext(Reader(venue), folder))


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("tap", {"item": "1"}),
        ("tap", {"item": 1}),
        ("tap", {"item": "001", "pull_after": -1}),
        ("tap", {"unusable": "cat"}),
        ("tap", [1]),
        ("read", {}),
        ("crowd", {"count": 10**9}),
        ("choose", {"top": 0}),
        ("choose", {"top": "3"}),
        ("choose", {"colour": True}),
        ("choose", {"ratings": True}),
        ("rate", {"number": 0, "stars": 5}),
    ],
)
def test_senseless_requests_are_refused(make_venue, path, body):
    client = sandbox_app(emulate(*make_venue()), dict).test_client()
    assert client.post(f"/api/{path}", json=body, headers={"X-Visitor": str(uuid4())}).status_code == 400


@pytest.mark.parametrize("chip", CHIPS)
def test_every_chip_can_be_torn_mended_and_looked_into(make_venue, chip):
    emulated = emulate(None, make_venue(chip=chip)[1])
    visitor = emulated.visitor("browser")
    emulated.tap(visitor, "001")
    assert emulated.tap(visitor, "002", 0)["pulled_away"]
    inside = emulated.tap(visitor, "002")
    assert (inside["visits"], inside["torn"]) == (1, False)
    assert inside["counts"] == [{"name": "Tide Clock", "before": 1, "after": 0}]
    assert (inside["was_known"], emulated.tap(visitor, "001")["was_known"]) == (False, True)
    assert emulated.read_with_ordinary_phone(item="002")["texts"] == ["002"]
    alerts = []
    for kind in UNUSABLE_TAGS:
        emulated.tap_unusable(visitor, kind)
        alerts.append(visitor.screen()["alert"])
    assert alerts == ["foreign", "other_venue", "blank", "damaged"]


def test_a_tap_that_cannot_be_stored_is_not_shown_as_counted(make_venue, monkeypatch):
    def full_disk(tags):
        raise DatabaseError("the disk is full")

    folder, venue = make_venue()
    emulated = emulate(folder, venue)
    monkeypatch.setattr(Tags, "save", full_disk)
    with pytest.raises(DatabaseError):
        emulated.tap(emulated.visitor("browser"), "001")
    for app in (emulated, emulate(folder, venue)):
        assert app.visitor("browser").screen()["visit"] == []


def test_the_map_draws_no_route_until_three_visitors_have_walked_it(make_venue):
    emulated = emulate(*make_venue())
    for browser in "abc":
        overview = emulated.overview()
        assert (overview["steps"], overview["busiest"]) == ([], None)
        for item in ("001", "008"):
            emulated.tap(emulated.visitor(browser), item)
    assert emulated.overview()["steps"] == [(0, 7, 3)]


def test_the_saved_snapshot_takes_in_taps_and_no_crowd(make_venue):
    folder, venue = make_venue()
    emulated = emulate(folder, venue)
    snapshot = Snapshot(venue, folder, emulated=True)
    emulated.context.reader = Reader(venue, snapshot=snapshot)
    for browser in "abc":
        emulated.tap(emulated.visitor(browser), "001")
    emulated.send_crowd(20)
    emulated.tap(emulated.visitor("later"), "002")
    snapshot.close()
    assert {number: row.visits for number, row in SavedSnapshot(Place(folder, True)).rows().items()} == {0: 3}


def test_newer_visitors_never_push_out_an_active_one(make_venue):
    emulated = emulate(None, make_venue()[1])
    emulated.tap(emulated.visitor("first"), "001")
    for newer in range(2000):
        emulated.visitor(str(newer)).note_use()
    emulated.end_idle_visits()
    assert emulated.visitor("first").screen()["visit"] == [{"number": 0, "status": "counted"}]


def test_a_crowd_learns_any_catalogue_and_walks_past_a_damaged_tag(make_venue):
    folder, venue = make_venue([Item(str(number), "Book", f"Shelf {number // 20}") for number in range(60)])
    with open_tags(folder, venue) as tags:
        tags[0] = UNUSABLE_TAGS["damaged"](venue)
    emulated = emulate(folder, venue)
    emulated.send_crowd(400)
    curve = emulated.overview()["curve"]
    assert curve[-1].hit > curve[0].hit + 0.1


def test_no_click_in_the_emulator_reaches_the_venues_guide(make_venue):
    folder, venue = make_venue()
    before = dict(make_guide(folder).site)
    snapshot = Snapshot(venue, folder, emulated=True)
    emulated = EmulatedVenue(AppContext(Reader(venue, snapshot=snapshot), folder))
    for browser in range(25):
        for item in ("001", "030"):
            emulated.tap(emulated.visitor(str(browser)), item)
            emulated.read_with_ordinary_phone(item=item)
    emulated.send_crowd(20)
    snapshot.close()
    run("backup", folder)
    assert dict(make_guide(folder).site) == before
