"""A visit on a visitor's own phone, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.guide import OVERFLOW, ids, phone, serious_findings, touch_tag, wait_until_saved

NOTE_SOUND = """() => {
    const { play } = Audio.prototype;
    Audio.prototype.play = function () { return play.call(window.sound = this); };
}"""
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
    for number, words in {10: "Not on show", 9: "Not on show", 500: "An item added lately"}.items():
        expect(touch_tag(page, host, number).locator(".exhibit")).to_contain_text(words)
        assert len(ids(page)) == 3
        assert not {"#10", "#9"} & set(ids(page))
    page.goto(f"{host.url}index.html?from=poster#%E0<b>")
    assert stops(page) == ["#10", "#9", "#500"]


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


def test_forget_me_reaches_older_tabs(browser, host):
    playing = touch_tag(browser.new_page(), host, 0)
    searching = browser.new_page()
    searching.goto(f"{host.url}#search")
    searching.click("#language")
    searching.get_by_role("button", name="Deutsch").click()
    expect(playing.locator("#here")).to_have_text("Webstuhl")
    searching.fill("#query", "mask")
    playing.evaluate(NOTE_SOUND)
    playing.get_by_role("button", name="Anhören").click()
    playing.wait_for_function("() => sound.currentTime > 0")
    page = browser.new_page()
    page.goto(f"{host.url}#visit")
    page.click("#language")
    page.get_by_role("button", name="English").click()
    forget(page)
    for tab in (playing, searching):
        expect(tab.locator("h1")).to_have_text("Town Museum")
        assert "#item" not in tab.url
    assert playing.evaluate("sound.paused")
    searching.click("[data-view=search]")
    expect(searching.locator("#query")).to_have_value("")
    assert page.evaluate("localStorage.length") == 0


def test_a_tab_that_slept_through_forget_me_and_the_next_tap_keeps_nothing(browser, host):
    asleep = browser.new_page()
    asleep.add_init_script("""addEventListener("storage", (event) => event.stopImmediatePropagation());
        window.BroadcastChannel = class extends EventTarget { postMessage() {} };""")
    touch_tag(asleep, host, 0).click("[data-view=search]")
    asleep.fill("#query", "mask")
    stops(page := touch_tag(browser.new_page(), host, 1))
    forget(page)
    touch_tag(page, host, 3)
    asleep.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(asleep.locator("#here")).to_have_attribute("data-item", "U4")
    asleep.click("[data-view=search]")
    expect(asleep.locator("#query")).to_have_value("")


def test_a_link_that_an_app_has_added_to_is_still_a_tap(browser, host):
    page = touch_tag(browser.new_page(), host, 0)
    for number, address in enumerate(["1?utm=1", "2&fbclid=x", "03/", "%34", "5%20", "6#x"], 1):
        page.goto(f"{host.url}#{address}")
        page.wait_for_selector(f'#here[data-number="{number}"]')
    page.goto(f"{host.url}#8th-floor")
    expect(page.locator("#notice")).to_contain_text("names nothing")
    expect(page.locator("#here")).to_have_count(0)
    assert len(stops(page)) == 7


def test_an_item_found_by_search_has_its_own_list_and_is_not_seen(browser, host):
    page = touch_tag(browser.new_page(), host, 0)
    page.click("[data-view=search]")
    page.fill("#query", "cafe")
    page.click("#matches [data-item=P6] button")
    expect(page.locator("#here")).to_have_attribute("data-item", "P6")
    expect(page.locator("#next > *")).to_have_count(3)
    own = ids(page)
    assert stops(page) == ["L1"]
    assert ids(touch_tag(page, host, 5)) == own


def test_a_tour_lasts_across_tabs_and_offline_and_the_host_hears_nothing_of_it(browser, host, demo_site):
    host.read, catalogue = demo_site.get, demo_site.venue.catalogue
    first, second, *_ = next(iter(catalogue.tours.values()))
    page = touch_tag(browser.new_page(), host, catalogue.on_show[-1])
    wait_until_saved(page)
    host.log.clear()
    page.click("[data-view=tours]")
    page.click(".row.tour")
    page.wait_for_selector("#tour-stops")
    assert ids(touch_tag(browser.new_page(), host, first))[0] == catalogue.items[second].id
    assert set(host.log) <= {"edition.json", "worker.js"}
    host.is_up = False
    later = touch_tag(browser.new_page(), host, second)
    later.wait_for_selector(".onward .row.tour")
    later.wait_for_function("() => [...document.images].filter((image) => image.naturalWidth).length >= 5")
    later.click(".picture button")
    later.wait_for_function("() => document.querySelector('#enlarged img').naturalWidth > 128")
    page.get_by_role("button", name="Leave").click()
    expect(later.locator(".onward .row.tour")).to_have_count(0)


def test_only_enlarging_fetches_a_large_picture(browser, host):
    page = touch_tag(browser.new_page(), host, 0)
    wait_until_saved(page)
    assert "media/loom.webp" not in host.log
    page.click(".picture button")
    expect(page.locator("#enlarged img")).to_have_js_property("naturalHeight", 900)
