"""A phone that comes back to a guide which has changed, moved or gone."""

from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from reader.core.catalogue import Item
from reader.venue import Venue
from tests.support.guide import Host, hosting, ids, kept_files, phone, touch_tag, wait_until_saved
from tools.guide.site import site_files

RELEASED = Path(__file__).parents[2] / "released" / "0.2.0" / "museum"


@pytest.fixture
def edition(venue, folder):
    """Makes the guide with another title, and with some items changed."""

    def make(title="New", change=lambda item: item, more=()):
        catalogue = venue.catalogue.with_items([*map(change, venue.catalogue.items), *more])
        settings = venue.settings._replace(title=title)
        return site_files(replace(venue, catalogue=catalogue, settings=settings), folder, None)

    return make


@pytest.fixture
def returning(browser, host):
    """The tab of a phone that has the whole guide."""
    page = touch_tag(browser.new_page(), host, 3)
    wait_until_saved(page)
    return page


def opened(browser, host, number):
    page = browser.new_page()
    page.goto(f"{host.url}#{number}")
    return page


def retold(item):
    return item._replace(
        content=tuple(c._replace(description=f"{c.description} Retold.") for c in item.content)
    )


@pytest.mark.parametrize("workers", ["allow", "block"])
def test_a_returning_phone_picks_up_a_new_edition(chromium, host, edition, workers):
    with phone(chromium, service_workers=workers) as browser:
        page = touch_tag(browser.new_page(), host, 0)
        if workers == "allow":
            wait_until_saved(page)
        host.read = edition(more=[Item("N12", "Net")]).get
        page = page if workers == "block" else browser.new_page()
        page.goto(f"{host.url}#11")
        expect(page.locator("#here")).to_have_text("Net")
        page.click("[data-view=visit]")
        expect(page.locator("#stops > li")).to_have_count(2)


def test_the_phone_and_its_older_tabs_drop_what_was_withdrawn(browser, host, edition, returning):
    touch_tag(returning, host, 1)
    assert "L1" in ids(returning)
    assert "The weaver" in "".join(kept_files(returning).values())
    host.read = (
        newer := edition(change=lambda item: item._replace(closed=item.closed or item.id == "L1"))
    ).get
    page = opened(browser, host, 1)
    for tab in (page, returning):
        expect(tab).to_have_title("New")
        expect(tab.locator("#next > *")).to_have_count(3)
        assert "L1" not in ids(tab)
    wait_until_saved(page)
    kept = kept_files(page)
    assert set(kept) <= set(newer)
    assert not any(word in text for word in ("The weaver", "loom.webp") for text in kept.values())


@pytest.mark.parametrize("lost_at", ["stories", "pictures"])
def test_a_connection_lost_during_the_change_loses_nothing(browser, host, edition, returning, lost_at):
    newer = edition(change=lambda item: retold(item)._replace(closed=item.closed or item.id == "M2"))

    def read(path):
        if path in newer.paths("stories/en") if lost_at == "stories" else path.endswith(".bin"):
            host.is_up = False
            raise ConnectionAbortedError
        return newer.get(path)

    host.read = read
    with browser.expect_event("requestfailed"):
        opened(browser, host, 3)
    page = touch_tag(browser.new_page(), host, 0)
    expect(page.locator(".story")).to_contain_text("The weaver")
    expect(page.locator(".picture img")).to_have_js_property("complete", True)
    assert page.title() == ("Town Museum" if lost_at == "stories" else "New")
    host.read, host.is_up = newer.get, True
    expect(opened(browser, host, 0).locator(".story")).to_contain_text("Retold.")


def test_a_half_published_edition_does_not_replace_one_that_works(browser, host, edition, returning):
    newer = edition(change=retold)
    host.read = lambda path: None if path in newer.paths("stories/en") else newer.get(path)
    wait_until_saved(touch_tag(browser.new_page(), host, 3))
    expect(touch_tag(browser.new_page(), host, 0).locator(".story")).to_contain_text("The weaver")
    assert {page.title() for page in browser.pages} == {"Town Museum"}


def test_a_new_edition_waits_for_the_typing_and_keeps_it(browser, host, edition, returning):
    returning.click("[data-view=search]")
    returning.fill("#query", "mas")
    host.read = edition().get
    expect(opened(browser, host, 3)).to_have_title("New")
    returning.wait_for_timeout(700)
    returning.press("#query", "k")
    returning.click("#matches button")
    expect(returning).to_have_title("New")
    expect(returning.locator("#here")).to_have_text("Mask")
    returning.go_back()
    expect(returning.locator("#query")).to_have_value("mask")


def test_a_phone_follows_a_guide_that_has_moved_and_its_tap_counts_there(browser, host, edition, returning):
    with hosting(Host(edition().get)) as new:
        host.respond = lambda path, asked: (301, {"Location": new.url + path.removesuffix("index.html")}, b"")
        page = opened(browser, host, 1)
        page.wait_for_url(f"{new.url}#item/1")
        expect(page).to_have_title("New")
        page.click("[data-view=visit]")
        expect(page.locator("#stops > [data-item=M2]")).to_have_count(1)
        expect(returning).to_have_title("New")


@pytest.mark.parametrize("status", [404, 403, 200])
def test_a_phone_drops_a_guide_that_has_gone(browser, host, returning, status):
    host.respond = lambda path, asked: (status, {"Content-Type": "text/html"}, b"<h1>Closed for good</h1>")
    page = opened(browser, host, 1)
    expect(page.locator("h1")).to_have_text("Closed for good")
    assert kept_files(page) == {}


def test_a_notice_in_place_of_the_page_is_seen_at_the_next_visit(browser, host, returning):
    returning.evaluate("localStorage.clear()")
    site = host.read
    host.read = lambda path: b"<h1>We have moved</h1>" if path == "index.html" else site(path)
    expect(opened(browser, host, 1).locator("h1")).to_have_text("We have moved")


@pytest.mark.parametrize("failing", ["", "edition.json"])
def test_a_host_in_trouble_costs_the_phone_nothing(browser, host, returning, failing):
    status = 404 if failing else 503
    host.respond = lambda path, asked: (
        (status, {}, b"") if failing in path else Host.respond(host, path, asked)
    )
    assert wait_until_saved(touch_tag(browser.new_page(), host, 1)) == "all"


def test_a_phone_that_keeps_the_guide_of_0_2_0_carries_on_in_this_one(browser, host):
    old = RELEASED / "guide"
    host.read = lambda path: (old / path).read_bytes() if (old / path).is_file() else None
    wait_until_saved(touch_tag(touch_tag(browser.new_page(), host, 0), host, 2))
    venue = Venue.load(RELEASED / "venue")
    newer = site_files(replace(venue, settings=venue.settings._replace(title="New")), None, None)
    host.read = newer.get
    page = opened(browser, host, 1)
    expect(page).to_have_title("New")
    wait_until_saved(page)
    assert set(kept_files(page)) <= set(newer)
    host.is_up = False
    page = touch_tag(browser.new_page(), host, 3)
    page.click("[data-view=visit]")
    expect(page.locator("#stops > li")).to_have_count(4)
    assert (page.title(), ids(page, "#stops > li")) == ("New", ["a", "c", "b", "d"])
