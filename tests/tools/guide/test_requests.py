"""What the host sees of a visitor, and what a phone does without it."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from reader.core.catalogue import Item
from reader.venue import Venue
from tagformat.chips import CHIPS
from tests.support.guide import ids, phone, touch_tag
from tools.guide import site as site_module
from tools.guide.site import site_files

SAME_FOR_EVERY_TAP = {"edition.json", "worker.js"}
# A first list needs the page, two scripts, styles, words and cards. They are fetched side by side.
FIRST_FILES = 6


def wait_until_saved(page):
    page.wait_for_selector("body[data-saved]")


def test_the_download_is_the_same_for_every_route(chromium, host):
    def log_of(route):
        host.log.clear()
        with phone(chromium) as browser:
            elsewhere = []
            browser.on(
                "request", lambda request: request.url.startswith(host.url) or elsewhere.append(request.url)
            )
            page = browser.new_page()
            for number in route:
                touch_tag(page, host, number)
            wait_until_saved(page)
            assert (elsewhere, browser.cookies()) == ([], [])
        log = [path for path in dict.fromkeys(host.log) if path not in SAME_FOR_EVERY_TAP]
        return set(log[:FIRST_FILES]), log[FIRST_FILES:]

    first, rest = log_of([3, 8])
    assert log_of([2, 5, 4]) == (first, rest)
    assert "media/loom.webp" in rest
    assert "media/loom.wav" not in rest
    # The picture on screen is the one thing that may come early.
    _, early = log_of([1, 6])
    assert sorted(early, key="media/mask.webp".__eq__) == sorted(rest, key="media/mask.webp".__eq__)


def test_once_downloaded_a_tap_asks_nothing_about_the_item_and_needs_no_host(browser, host):
    page = touch_tag(browser.new_page(), host, 3)
    wait_until_saved(page)
    host.log.clear()
    touch_tag(touch_tag(browser.new_page(), host, 1), host, 2).click("[data-view=search]")
    browser.pages[-1].wait_for_selector("#matches [data-item=L1] img")
    assert set(host.log) <= SAME_FOR_EVERY_TAP
    host.is_up = False
    page = touch_tag(browser.new_page(), host, 0)
    expect(page.locator(".picture img")).to_have_js_property("naturalWidth", 600)
    page.click("#language")
    page.get_by_role("button", name="Deutsch").click()
    expect(page.locator(".story")).to_contain_text("Die Weberin")
    page.get_by_role("button", name="Anhören").click()
    expect(page.locator("#notice")).to_contain_text("nicht abspielen")


@pytest.mark.parametrize("workers", ["allow", "block"])
def test_a_returning_phone_picks_up_a_new_edition(chromium, host, venue, folder, workers):
    with phone(chromium, service_workers=workers) as browser:
        page = touch_tag(browser.new_page(), host, 0)
        if workers == "allow":
            wait_until_saved(page)
        catalogue = venue.catalogue.with_items([*venue.catalogue.items, Item("N12", "Net")])
        newer = site_files(replace(venue, catalogue=catalogue), folder, None)
        host.read = newer.get
        page = page if workers == "block" else browser.new_page()
        page.goto(f"{host.url}#11")
        expect(page.locator("#here")).to_have_text("Net")
        page.click("[data-view=visit]")
        expect(page.locator("#stops > li")).to_have_count(2)
        if workers == "allow":
            wait_until_saved(page)
            kept = page.evaluate(
                "caches.keys().then(([name]) => caches.open(name)).then(store => store.keys())"
                ".then(requests => requests.map(({url}) => url))"
            )
            assert {url.removeprefix(host.url) or "index.html" for url in kept} <= set(newer)


def test_a_half_published_edition_does_not_replace_one_that_works(browser, host, venue, folder):
    page = touch_tag(browser.new_page(), host, 0)
    wait_until_saved(page)
    items = [item._replace(name="Renamed") for item in venue.catalogue.items]
    newer = site_files(replace(venue, catalogue=venue.catalogue.with_items(items)), folder, None)
    host.read = lambda path: None if "/" in path else newer[path]
    wait_until_saved(touch_tag(browser.new_page(), host, 3))
    expect(touch_tag(browser.new_page(), host, 1).locator("#here")).to_have_text("Mask")


def test_a_large_venue_comes_in_parts_and_says_when_one_is_missing(chromium, host, monkeypatch):
    monkeypatch.setattr(site_module, "_MOST_FIRST_BYTES", 0)
    site = site_files(
        Venue.create([Item(f"i{n}", f"Item {n}") for n in range(600)], CHIPS["ntag216"]), None, None
    )
    assert site.part_count == 5
    host.read = site.get
    with phone(chromium, service_workers="block") as browser:
        browser.add_init_script("delete window.caches")
        page = touch_tag(browser.new_page(), host, 260)
        assert ids(page)[0] in ("i259", "i261")
        host.is_up = False
        page.goto(f"{host.url}#599")
        expect(page.locator("h1")).to_have_text("No connection")
        touch_tag(page, host, 300)
        page.goto(f"{host.url}#599")
        page.wait_for_selector("#trouble")
        host.is_up = True
        page.get_by_role("button", name="Try again").click()
        expect(page.locator("#here")).to_have_text("Item 599")
