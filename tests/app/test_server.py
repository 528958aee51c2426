import json
import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit
from uuid import uuid4

import pytest

from emulator import demo_venue
from emulator.app.floor import Floor
from emulator.app.guide import Guide
from emulator.app.server import listen
from emulator.app.strays import STRAYS
from emulator.store import StoreError, Tags, open_tags
from reader.core.catalogue import Catalogue, Item
from reader.screens.floor_plan import draw_plan
from tagformat.chips import CHIPS
from tests.support.cli import invoke


def ask(url, path, body=None, **headers):
    connection = HTTPConnection(urlsplit(url).netloc)
    headers = {"X-Visitor": str(uuid4()), "Content-Type": "application/json"} | headers
    connection.request("GET" if body is None else "POST", path, body and json.dumps(body), headers)
    response = connection.getresponse()
    connection.close()
    return response


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org"},
        {"Host": "127.0.0.1.example.org"},
        {"Origin": "https://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_hosts_and_origins_are_refused(demo, headers):
    for path, body in (("/", None), ("/api/venue", None), ("/api/tap", {"item": "001"})):
        assert ask(demo, path, body).status == 200
        assert ask(demo, path, body, **headers).status in (400, 403)


def test_the_page_may_load_nothing_from_elsewhere(demo):
    policy = ask(demo, "/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert {source for rule in policy.split(";") for source in rule.split()[1:]} == {
        "'none'", "'self'", "'script'",
    }  # fmt: skip


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("tap", {"item": "1"}),
        ("tap", {"item": 1}),
        ("tap", {"item": "001", "pull_after": -1}),
        ("tap", {"stray": "cat"}),
        ("tap", [1]),
        ("crowd", {"count": 10**9}),
        ("settings", {"top": 0}),
        ("settings", {"top": "3"}),
        ("settings", {"colour": True}),
        ("settings", {"ratings": True}),
        ("rate", {"item": "001", "stars": 5}),
    ],
)
def test_senseless_requests_are_refused(demo, path, body):
    assert ask(demo, f"/api/{path}", body).status == 400


def test_it_listens_on_loopback_and_names_a_busy_port():
    with listen(0) as busy:
        host, port = busy.getsockname()
        assert (busy.family, host) == (socket.AF_INET, "127.0.0.1")
        result = invoke("demo", "--port", port, "--no-browser")
    assert result.exit_code == 1
    assert f"Port {port} is in use" in result.output


def test_the_exported_museum_replays_and_overwrites_nothing(tmp_path):
    def run(*arguments):
        return invoke(*arguments)

    assert run("demo", "--export", tmp_path).exit_code == 0
    assert run("init", tmp_path / "v", "--items", tmp_path / "items.csv", "--chip", "ntag215").exit_code == 0
    assert json.loads(run("replay", tmp_path / "v", tmp_path / "visits.csv", "--json").stdout)["hit"] > 0.5
    (tmp_path / "items.csv").write_text("mine")
    assert run("demo", "--export", tmp_path).exit_code == 1
    assert (tmp_path / "items.csv").read_text() == "mine"


@pytest.mark.parametrize("chip", CHIPS)
def test_every_chip_can_be_torn_mended_and_looked_into(make_venue, chip):
    floor = Floor(Guide(make_venue(chip=chip)[1], "Museum"), None)
    phone = floor.phone("browser")
    floor.tap(phone, "001", None)
    floor.tap(phone, "002", 0)
    assert phone.screen()["tap"]["pulled_away"]
    floor.tap(phone, "002", None)
    inside = phone.screen()["inside"]
    assert (inside["visits"], inside["torn"]) == (1, False)
    assert inside["counts"] == [{"name": "Tide Clock", "before": 1, "after": 0}]
    kinds = []
    for stray in STRAYS:
        floor.tap_stray(phone, stray)
        kinds.append(phone.screen()["alert"]["kind"])
    assert kinds == ["foreign", "foreign", "blank", "damaged"]


def test_a_tap_that_cannot_be_stored_is_not_shown_as_counted(make_venue, monkeypatch):
    def full_disk(tags):
        raise StoreError("the disk is full")

    folder, venue = make_venue()
    floor = Floor(Guide(venue, "Museum"), folder)
    monkeypatch.setattr(Tags, "save", full_disk)
    with pytest.raises(StoreError):
        floor.tap(floor.phone("browser"), "001", None)
    assert floor.phone("browser").screen()["visit"] == []


def test_a_crowd_learns_any_catalogue_and_walks_past_a_damaged_tag(make_venue):
    folder, venue = make_venue([Item(str(number), "Book", f"Shelf {number // 20}") for number in range(60)])
    with open_tags(folder, venue) as tags:
        tags[0] = STRAYS["damaged"](venue)
    floor = Floor(Guide(venue, "Library"), folder)
    floor.send_crowd(400)
    curve = floor.picture()["curve"]
    assert curve[-1].hit > curve[0].hit + 0.1


@pytest.mark.parametrize(
    "items",
    [
        demo_venue.items(),
        [Item("a", "Alone", lat=1, lon=1)],
        [Item(str(n), "On one spot", lat=1, lon=1) for n in range(50)],
        [Item(str(n), "Across the date line", lat=0, lon=lon) for n, lon in enumerate((179.9, -179.9))],
        [Item(str(n), "Half located", str(n % 3), "", *((n, n) if n % 2 else ())) for n in range(20)],
        [Item(str(n), "A room each", str(n)) for n in range(500)],
    ],
    ids=lambda items: items[0].name,
)
def test_every_item_has_a_spot_of_its_own_on_the_map(items):
    plan = draw_plan(Catalogue(items))
    assert len(set(plan.spots.values())) == len(items)
    assert all(0 < x < plan.width and 0 < y < plan.height for x, y in plan.spots.values())
