"""What the host sees of a visitor, and what a phone does without it."""

import json

import pytest
from playwright.sync_api import expect

from reader.core.catalogue import Item
from reader.venue import Venue
from tagformat.chips import CHIPS
from tests.support.guide import Host, ids, phone, pictured_venue, touch_tag, wait_until_saved
from tools.guide import download, items
from tools.guide.download import Kept
from tools.guide.parts import deal, part_count
from tools.guide.site import site_files

SAME_FOR_EVERY_TAP = {"edition.json", "worker.js"}
NO_STORE = "delete window.caches"


@pytest.fixture(scope="module")
def museum(tmp_path_factory):
    """400 items, whose pictures take all the bytes that they may."""
    folder = tmp_path_factory.mktemp("museum")
    return pictured_venue(folder, 400, noise=170), folder


def pictures_in(bundle):
    return [int(name.partition(".")[0], 16) for name, _ in json.loads(bundle.partition(b"\n")[0])]


def shows_picture(page):
    page.wait_for_function("() => document.querySelector('.picture img')?.naturalWidth > 128")


def test_the_download_is_the_same_for_every_route(chromium, host):
    def log_of(route):
        host.log.clear()
        with phone(chromium) as browser:
            elsewhere = []
            browser.on(
                "request",
                lambda request: request.url.startswith((host.url, "data:")) or elsewhere.append(request.url),
            )
            page = browser.new_page()
            for number in route:
                touch_tag(page, host, number)
            wait_until_saved(page)
            assert (elsewhere, browser.cookies()) == ([], [])
        return set(host.log) - SAME_FOR_EVERY_TAP

    asked = log_of([3, 8])
    assert log_of([1, 0, 4]) == asked
    assert {path for path in asked if path.startswith("media/")} == {"media/plan.webp"}


def test_once_downloaded_a_tap_asks_nothing_about_the_item_and_needs_no_host(browser, host):
    page = touch_tag(browser.new_page(), host, 3)
    assert wait_until_saved(page) == "all"
    host.log.clear()
    touch_tag(touch_tag(browser.new_page(), host, 1), host, 2).click("[data-view=search]")
    browser.pages[-1].wait_for_selector("#matches [data-item=L1] img")
    assert set(host.log) <= SAME_FOR_EVERY_TAP
    host.is_up = False
    shows_picture(page := touch_tag(browser.new_page(), host, 0))
    page.click("#language")
    page.get_by_role("button", name="Deutsch").click()
    expect(page.locator(".story")).to_contain_text("Die Weberin")
    page.get_by_role("button", name="Anhören").click()
    expect(page.locator("#notice")).to_contain_text("nicht abspielen")


def test_a_phone_that_saves_data_is_told_that_it_has_no_pictures(browser, host):
    browser.add_init_script("Object.defineProperty(navigator, 'connection', { value: { saveData: true } })")
    page = touch_tag(browser.new_page(), host, 3)
    assert wait_until_saved(page) == "text"
    page.click("[data-view=visit]")
    expect(page.locator(".view.visit")).to_contain_text("Pictures need a connection")
    shows_picture(touch_tag(page, host, 0))


def test_a_museum_of_400_is_whole_on_the_phone_within_10_mb_however_many_tabs(browser, host, museum):
    host.read = (site := site_files(*museum, None)).get
    tabs = [touch_tag(browser.new_page(), host, number) for number in (5, 6, 250)]
    assert [*map(wait_until_saved, tabs)] == ["all"] * 3
    assert 7_000_000 < site.size(host.log) <= 10_000_000
    assert not any(path.startswith("media/") for path in host.log)
    host.is_up = False
    shows_picture(page := touch_tag(browser.new_page(), host, 399))
    expect(page.locator("#next img")).to_have_count(3)
    touch_tag(tabs[0], host, 120)


def test_beyond_the_limit_a_tap_asks_for_one_bundle_from_many_rooms(browser, host, museum, monkeypatch):
    monkeypatch.setattr(download, "MOST_UNASKED_BYTES", 2_500_000)
    host.read = (site := site_files(*museum, None)).get
    page = touch_tag(browser.new_page(), host, 0)
    assert (wait_until_saved(page), site.kept) == ("text", Kept.TEXT)
    assert site.size(host.log) <= 2_500_000
    asked = set()
    for number in (201, 202, 203):
        host.log.clear()
        shows_picture(touch_tag(page, host, number))
        expect(page.locator("#next img")).to_have_count(3)
        for path in set(host.log) - SAME_FOR_EVERY_TAP:
            asked.add(path)
            assert number in (numbers := pictures_in(site[path]))
            assert len(numbers) >= 12
            assert len({museum[0].catalogue.items[n].cluster for n in numbers}) >= 10
    assert len(asked) >= 2


@pytest.mark.parametrize(
    "room_of", [lambda n: n // 100, lambda n: n % 16, lambda n: n % 32, lambda n: n % 15]
)
def test_a_part_holds_items_of_many_rooms_in_any_order_of_the_catalogue(room_of):
    parts = deal(2000, part_count(2000))
    assert sorted(number for part in parts for number in part) == list(range(2000))
    assert min(len({*map(room_of, part)}) for part in parts) >= 8


@pytest.fixture
def shop(host, monkeypatch):
    monkeypatch.setattr(items, "_MOST_WHOLE_LIST_BYTES", 0)
    venue = Venue.create([Item(f"i{n}", f"Item {n}") for n in range(1100)], CHIPS["ntag216"])
    host.read = (site := site_files(venue, None, None)).get
    return site


def test_a_large_venues_first_list_takes_one_part(chromium, host, shop):
    with phone(chromium, service_workers="block") as browser:
        browser.add_init_script(NO_STORE)
        page = touch_tag(browser.new_page(), host, 260)
        assert ids(page)[0] in ("i259", "i261")
        of_items = {path for group in ("taps/en", "cards/en", "rows") for path in shop.paths(group)}
        assert len(of_items.intersection(host.log)) == 1


def test_an_offline_tap_on_a_part_that_has_not_arrived_hides_nothing_else(chromium, host, shop):
    with phone(chromium, service_workers="block") as browser:
        browser.add_init_script(NO_STORE)
        page = touch_tag(browser.new_page(), host, 260)
        host.is_up = False
        page.goto(f"{host.url}#599")
        expect(page.locator("main")).to_contain_text("No connection")
        page.click("[data-view=visit]")
        expect(page.locator("#stops > li")).to_have_count(2)
        expect(page.get_by_role("button", name="Forget me")).to_be_visible()
        touch_tag(page, host, 260)
        page.goto(f"{host.url}#599")
        page.wait_for_selector("#trouble")
        host.is_up = True
        page.get_by_role("button", name="Try again").click()
        expect(page.locator("#here")).to_have_text("Item 599")


def test_a_large_venue_works_offline_once_it_is_downloaded(browser, host, shop):
    wait_until_saved(touch_tag(browser.new_page(), host, 260))
    host.is_up = False
    page = touch_tag(browser.new_page(), host, 1090)
    assert ids(page)[0] in ("i1089", "i1091")
    page.click("[data-view=search]")
    page.fill("#query", "item 777")
    expect(page.locator("#matches > li").first).to_have_attribute("data-item", "i777")


def test_the_script_and_styles_come_once_and_compressed(browser, host):
    touch_tag(browser.new_page(), host, 3)
    code = [path for path in host.log[:5] if not path.endswith(".json")]
    assert sorted(path.rpartition(".")[2] for path in code) == ["bin", "html", "js"]


def test_a_host_may_forbid_scripts_and_styles_inside_a_page(chromium, host):
    def strictly(path, asked):
        status, headers, body = Host.respond(host, path, asked)
        return status, headers | {"Content-Security-Policy": "default-src 'self'; img-src 'self' data:"}, body

    host.respond = strictly
    with chromium.new_context() as browser:
        page = touch_tag(browser.new_page(), host, 3)
        expect(page.locator("#next")).to_have_css("list-style-type", "none")
        wait_until_saved(page)
        shows_picture(touch_tag(browser.new_page(), host, 0))


def test_a_museums_stores_add_little_to_its_first_list(browser, host):
    listed = [Item(f"i{n}", f"Item {n}", closed=n % 100 > 0) for n in range(5000)]
    host.read = (site := site_files(Venue.create(listed, CHIPS["ntag216"]), None, None)).get
    assert site.size(["index.html", *site.paths("cards/en")]) < 60_000
    page = touch_tag(browser.new_page(), host, 4999)
    expect(page.locator("#here")).to_have_text("Not on show")
    expect(page.locator("#next > *")).to_have_count(3)
