"""A visit on a visitor's own phone, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.guide import OVERFLOW, ids, phone, serious_findings, touch_tag

BLOCK_STORAGE = """for (const name of ["localStorage", "sessionStorage", "caches", "indexedDB"]) {
    Object.defineProperty(window, name, { get() { throw new DOMException("Blocked", "SecurityError"); } });
}"""


def stops(page):
    page.click("[data-view=visit]")
    page.wait_for_selector(".view.visit")
    return ids(page, "#stops > li")


def forget(page):
    page.get_by_role("button", name="Forget me").click()
    page.get_by_role("button", name="Forget", exact=True).click()
    expect(page.locator("#notice")).to_contain_text("has forgotten you")


def test_the_visit_carries_on_in_new_tabs_and_in_old_ones(browser, host):
    first = touch_tag(browser.new_page(), host, 0)
    second = touch_tag(browser.new_page(), host, 1)
    expect(first.locator("#next [data-item=M2]")).to_have_count(0)
    touch_tag(first, host, 3)
    assert not {"L1", "M2", "U4"} & set(ids(first))
    touch_tag(first, host, 0)
    assert stops(second) == ["L1", "M2", "U4"]
    forget(second)
    expect(first.locator("h1")).to_have_text("Town Museum")
    assert first.evaluate("localStorage.length") == 0


def test_browsing_back_and_reloading_are_not_taps(browser, host):
    page = touch_tag(browser.new_page(), host, 0)
    listed = ids(touch_tag(page, host, 1))
    page.locator("#next button").first.click()
    page.get_by_role("button", name="About this").click()
    expect(page.locator("#here")).to_have_attribute("data-item", listed[0])
    page.reload()
    expect(page.locator("#here")).to_have_attribute("data-item", listed[0])
    for _ in range(3):
        page.go_back()
    expect(page.locator("#here")).to_have_text("Loom")
    page.reload()
    page.click("[data-view=now]")
    expect(page.locator("#here")).to_have_text("Mask")
    assert ids(page) == listed
    assert stops(page) == ["L1", "M2"]


def test_a_visit_ends_after_three_idle_hours(browser, host):
    page = browser.new_page()
    page.clock.install()
    touch_tag(page, host, 0)
    page.clock.fast_forward("02:55:00")
    touch_tag(page, host, 1)
    page.clock.fast_forward("02:55:00")
    assert stops(page) == ["L1", "M2"]
    page.clock.fast_forward("03:01:00")
    expect(page.locator("h1")).to_have_text("Town Museum")
    assert stops(touch_tag(page, host, 1)) == ["M2"]


def test_with_storage_blocked_the_visit_lasts_as_long_as_the_tab(chromium, host):
    with phone(chromium, service_workers="block") as browser:
        browser.add_init_script(BLOCK_STORAGE)
        page = touch_tag(touch_tag(browser.new_page(), host, 0), host, 2)
        page.go_back()
        expect(page.locator("#here")).to_have_text("Loom")
        page.reload()
        assert stops(page) == ["L1", "S3"]
        page.wait_for_selector("#stops img")
        forget(page)
        page.go_back()
        expect(page.locator("#here")).to_have_text("Loom")
        page.reload()
        assert stops(page) == []


@pytest.mark.parametrize(
    "stored", ["[", "null", '{"version": 1, "stops": [-1, "x"]}', '{"version": 9, "stops": [3]}']
)
def test_a_stored_visit_that_makes_no_sense_is_dropped(browser, host, venue, stored):
    page = touch_tag(browser.new_page(), host, 0)
    page.evaluate(f"localStorage.setItem('tagtrail-visit-{venue.id}', {stored!r})")
    assert stops(touch_tag(page, host, 1)) == ["M2"]


def test_no_link_breaks(browser, host):
    page = browser.new_page()
    for number, words in {10: "no longer on show", 9: "Not available", 500: "An item added lately"}.items():
        expect(touch_tag(page, host, number).locator(".exhibit")).to_contain_text(words)
        assert len(ids(page)) == 3
        assert not {"R11", "C10"} & set(ids(page))
    page.goto(f"{host.url}index.html?from=poster#%E0<b>")
    assert stops(page) == ["R11", "C10", "#500"]


def test_the_language_is_the_phones_until_the_visitor_chooses(chromium, host):
    with phone(chromium, 320, 568, locale="de-AT", color_scheme="dark") as browser:
        page = touch_tag(browser.new_page(), host, 0)
        expect(page.locator("#here")).to_have_text("Webstuhl")
        expect(page.get_by_role("link")).to_have_attribute("href", "https://example.org/loom")
        assert (page.evaluate(OVERFLOW), serious_findings(page)) == (0, [])
        page.click("#language")
        expect(page.get_by_role("dialog")).to_contain_text("Sprachmodell")
        page.get_by_role("button", name="Français").click()
        expect(page.locator("#here")).to_have_text("Loom")
        expect(touch_tag(browser.new_page(), host, 1).locator("#next-title")).to_have_text("Où aller ensuite")
