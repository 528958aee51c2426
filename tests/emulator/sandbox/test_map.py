"""The map on real catalogues, and on invented ones as awkward."""

from random import Random

import pytest
from playwright.sync_api import expect

from reader.core.catalogue import Item
from tests.support.browser import items_of, listed, marker, phone, survey_map, tap
from tools.tables.catalogue import read_catalogue


def town():
    """A crowded centre, two far outliers, and five items on one spot."""
    rng = Random(1)
    places = (
        [(rng.gauss(0, 0.002), rng.gauss(0, 0.002)) for _ in range(60)]
        + [(0.3, 0.2), (-0.2, 0.4)]
        + [(0, 0)] * 5
    )
    return [
        Item(str(n), f"St Paul\u2019s House {n}", lat=50 + lat, lon=lon)
        for n, (lat, lon) in enumerate(places)
    ]


def long_names():
    names = ["Fragment of a painted wall from the house of a wealthy merchant, with birds " * 2, "W" * 90,
             "מגילות ים המלח (קטע 4Q521)!",
             "青花缠枝莲纹瓶与清代景德镇窑粉彩花卉图盘", "Untitled"]  # fmt: skip
    return [Item(str(n), names[n % 5], f"Room {n // 10 + 1}") for n in range(120)]


def shelves():
    return [Item(str(n), f"Café mug {n}") for n in range(3659)]


@pytest.fixture
def open_map(browse, start, make_venue, request):
    def open_it(source, width=1280, height=800):
        is_real = isinstance(source, str)
        items = (
            read_catalogue(request.getfixturevalue("data_dir") / source / "items.csv")
            if is_real
            else source()
        )
        return browse(start("app", make_venue(items, "ntag216")[0]), width, height), items

    return open_it


def choose(page, item):
    page.get_by_role("combobox").fill(item)
    page.keyboard.press("Enter")
    expect(phone(page).locator("#here")).to_have_attribute("data-item", item)


@pytest.mark.parametrize(
    ("source", "width"),
    [
        ("museum-hecht", 1280),
        ("city-melbourne", 1280),
        (town, 1280),
        (town, 360),
        (long_names, 1280),
        (shelves, 1280),
    ],
)
def test_every_click_lands_and_a_tap_names_its_item_and_list(open_map, source, width):
    page, items = open_map(source, width)
    for item in Random(0).sample(items, 5):
        choose(page, item.id)
        if width < 860:
            page.locator("#panes").get_by_role("button", name="Venue").click()
        expect(page.locator(".marker.here")).to_have_attribute("data-item", item.id)
        markers, covered_dots = survey_map(page)
        assert [one for one in markers if not one["reached"]] == []
        assert {one["item"] for one in markers if one["leading"] and one["named"]} == {item.id, *listed(page)}
        assert covered_dots == 0


def test_all_the_museums_names_are_whole_and_a_room_can_be_searched_for(open_map):
    page, _ = open_map("museum-hecht")
    assert [one["named"] for one in survey_map(page)[0]] == [True] * 52
    page.get_by_role("combobox").fill("room 1")
    page.keyboard.press("Enter")
    expect(phone(page).locator(".caption")).to_contain_text("Room 1")


def test_a_recommendation_beyond_the_edge_is_marked_there_and_can_be_tapped(open_map):
    page, _ = open_map(town)
    choose(page, "60")
    expect(page.locator(".marker.beyond .label")).to_have_count(3)
    far = listed(page)[0]
    marker(page, far).dblclick(delay=50)
    expect(page.locator(".marker.here:not(.beyond)")).to_have_attribute("data-item", far)
    phone(page).get_by_role("button", name="My visit").click()
    expect(phone(page).locator("#stops li")).to_have_count(2)


def test_the_keyboard_names_any_item_and_a_crowd_keeps_the_zoom(open_map):
    page, _ = open_map(town)
    page.get_by_role("button", name="Zoom in").click()
    page.locator(".marker[tabindex='0']").focus()
    for key in ("ArrowRight", "ArrowDown", "ArrowLeft", "ArrowLeft"):
        page.keyboard.press(key)
        expect(page.locator(".marker:focus .label")).to_be_visible()

    def places():
        return page.locator(".marker").evaluate_all("all => all.map(one => one.style.left + one.style.top)")

    before = places()
    page.get_by_role("button", name="Send 10 visitors").click()
    expect(page.locator("#visitors")).to_have_text("10")
    assert places() == before


def test_search_forgives_punctuation_and_reaches_every_match(open_map):
    page, items = open_map(town)
    for query in ("st pauls", "St. Paul's", "paul\u2019s"):
        page.get_by_role("combobox").fill(query)
        expect(page.locator("#match-count")).to_contain_text(f"{len(items)} items")
    for _ in range(9):
        page.keyboard.press("PageDown")
    expect(page.get_by_role("option", selected=True)).to_be_in_viewport()
    page.keyboard.press("Enter")
    expect(phone(page).locator("#here")).to_have_attribute("data-item", items[-1].id)


def test_thousands_of_items_are_dots_that_a_click_or_a_zoom_reaches(open_map):
    page, _ = open_map(shelves)
    assert page.locator("#map *").count() < 100
    page.locator("#map").hover(position={"x": 300, "y": 200})
    name = page.inner_text("#tip")
    page.locator("#map").click(position={"x": 300, "y": 200})
    expect(phone(page).locator("#here")).to_have_text(name)
    for _ in range(3):
        page.get_by_role("button", name="Zoom in").click()
    neighbour = items_of(page.locator(".marker:not(.here, .recommended)"))[0]
    tap(page, neighbour)


def test_a_click_on_dots_too_close_to_tell_apart_zooms_in(open_map):
    page, _ = open_map(lambda: [Item(str(n), f"Book {n}") for n in range(30_000)])
    page.locator("#map").click(position={"x": 300, "y": 200})
    expect(page.locator("#map.zoomed")).to_be_visible()
    expect(page.locator(".marker.here")).to_have_count(0)


UNREACHED = """async () => {
  const { ARROWS, itemTowards } = await import("/static/js/map-arrows.js");
  const { items } = await (await fetch("/api/venue")).json();
  const stepsFrom = (item) => Object.keys(ARROWS).map((key) => itemTowards(items, item, key));
  const steps = new Map(items.map((item) => [item, stepsFrom(item)]));
  return items.map((start) => {
    const reached = new Set([start]);
    for (const item of reached) for (const next of steps.get(item)) reached.add(next);
    return items.length - reached.size;
  });
}"""


@pytest.mark.parametrize("source", ["city-melbourne", town, long_names])
def test_arrow_keys_lead_from_every_item_to_every_other(open_map, source):
    page, _ = open_map(source)
    assert set(page.evaluate(UNREACHED)) == {0}
