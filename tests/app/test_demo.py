import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import forget, listed, marker, open_screen, switch, tap


def test_a_newcomer_sees_recommendations_without_doing_anything(browse, demo):
    page = browse(demo, motion="no-preference")
    expect(page.locator("#recommendations li")).to_have_count(3)
    assert page.locator("#trails path").count() > 20


def test_taps_recommend_what_like_minded_visitors_saw(browse, demo):
    page = browse(demo)
    expect(page.get_by_role("heading", name="Hold near a tag")).to_be_visible()
    for machine in ("001", "007", "011"):
        tap(page, machine)
    expect(page.locator("#outcome")).to_have_text("Visit counted")
    steam_engine = page.locator('.next[data-item="018"]')
    expect(steam_engine).to_contain_text(re.compile("Steam Engine.*Visitors.*Engine House"))
    assert listed(page, ".marker.recommended") == listed(page)
    expect(page.locator("#route .walked")).to_have_count(2)
    expect(page.locator("#times")).to_contain_text("modelled")
    assert page.locator(".page.written").count() >= 2

    steam_engine.click()
    expect(page.locator("#here")).to_have_text("Steam Engine")
    page.reload()
    open_screen(page, "My visit")
    expect(page.locator("#stops b")).to_have_text(
        ["Tide Clock", "Diving Bell", "Brass Sextant", "Steam Engine"]
    )
    page.get_by_role("button", name="New visit").click()
    expect(page.locator(".marker.seen")).to_have_count(0)


def test_the_phone_can_be_dragged_to_a_tag(browse, demo):
    page = browse(demo)
    page.locator("#handset").drag_to(marker(page, "013"), force=True)
    expect(page.locator("#here")).to_have_text("Giant Globe")


def test_a_torn_tag_still_recommends_and_the_next_tap_mends_it(browse, demo):
    page = browse(demo)
    tap(page, "005")
    page.get_by_role("switch", name="Pull away").check()
    page.get_by_role("spinbutton").fill("1")
    tap(page, "008")
    expect(page.locator(".banner")).to_contain_text("Hold a little longer")
    expect(page.locator("#recommendations li")).to_have_count(3)
    expect(page.locator("#tag-state")).to_contain_text("Torn")
    assert page.locator(".page.torn").count() > 0
    before = int(page.inner_text("#tag-visits"))

    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#tag-state")).to_contain_text("Mended")
    expect(page.locator("#tag-visits")).to_have_text(str(before + 1))
    expect(page.locator(".page.torn, .banner")).to_have_count(0)


def test_unusable_tags_are_named_and_leave_the_visit_alone(browse, demo):
    page = browse(demo)
    tap(page, "003")
    for button, title in {
        "Foreign tag": "Not one of our tags",
        "Damaged tag": "This tag is damaged",
        "Blank tag": "Empty tag",
        "Other venue": "A tag from another venue",
    }.items():
        page.get_by_role("button", name=button).click()
        expect(page.locator("#alert h3")).to_have_text(title)
        expect(page.locator("#tag-state")).to_have_text("Not usable")
        expect(page.locator("a")).to_have_count(0)
    page.get_by_role("button", name="OK", exact=True).click()
    expect(page.locator("#alert")).to_be_empty()
    expect(page.locator("#stop-count")).to_have_text("1")


def test_no_tag_is_read_while_nfc_is_off(browse, demo):
    page = browse(demo)
    switch(page, "NFC")
    marker(page, "003").click()
    expect(page.locator("#snackbar")).to_contain_text("NFC is off")
    page.get_by_role("button", name="Turn on NFC").click()
    expect(page.get_by_role("heading", name="Hold near a tag")).to_be_visible()


def test_settings_change_the_list_and_forgetting_resets_them(browse, demo):
    page = browse(demo)
    tap(page, "008")
    open_screen(page, "Settings")
    page.get_by_role("slider").fill("8")
    expect(page.locator("#recommendations li")).to_have_count(8)
    names = page.locator("#recommendations b")
    usual = names.all_text_contents()
    switch(page, "Surprise me")
    expect(names).not_to_have_text(usual)
    switch(page, "This room only")
    expect(page.locator("#recommendations .room")).to_have_text(["Deep Sea"] * 4)

    secret = page.evaluate("localStorage['tagtrail-visitor']")
    forget(page)
    tap(page, "008")
    assert len(listed(page)) == 3
    assert page.evaluate("localStorage['tagtrail-visitor']") != secret


def test_two_browsers_are_two_visitors_on_the_same_tags(browse, demo):
    first, second = browse(demo), browse(demo)
    tap(first, "001")
    tap(second, "030")
    tap(first, "013")
    tap(second, "013")
    assert int(second.inner_text("#tag-visits")) == int(first.inner_text("#tag-visits")) + 1
    assert listed(first, ".marker.seen") == ["013", "001"]
    assert listed(second, ".marker.seen") == ["013", "030"]


def test_a_crowd_lays_trails_and_raises_the_hit_rate(browse, start):
    page = browse(start("demo"))
    page.get_by_role("button", name="Start from empty tags").click()
    expect(page.locator("#trails path")).to_have_count(0)
    rates = []
    for button, total in (("Send 10 visitors", "10"), ("Send 1,000 visitors", "1,010")):
        page.get_by_role("button", name=button).click()
        expect(page.locator("#visitors")).to_have_text(total)
        rates.append(int(page.inner_text("#hit-rate").rstrip("%")))
    assert rates[1] > rates[0] + 15
    assert page.locator("#trails path").count() > 20


def test_the_keyboard_alone_is_enough(browse, demo):
    page = browse(demo)
    keys = page.keyboard

    def tab_to(locator, key="Tab"):
        for _ in range(30):
            keys.press(key)
            if locator.evaluate("element => element === document.activeElement"):
                return
        pytest.fail(f"the keyboard cannot reach {locator}")

    tab_to(marker(page, "001"))
    keys.press("ArrowRight")
    keys.press("Enter")
    expect(page.locator("#spoken")).to_contain_text("At Pilot's Boat. Next: ")
    expect(page.get_by_role("button", name="Pilot's Boat, Harbour Hall, you are here")).to_be_focused()
    tab_to(page.get_by_role("combobox"), "Shift+Tab")
    keys.type("ship's")
    keys.press("ArrowDown")
    keys.press("Enter")
    expect(page.locator("#here")).to_have_text("Ship's Radio")
    tab_to(page.get_by_role("button", name="My visit"), "Shift+Tab")
    keys.press("Enter")
    tab_to(page.get_by_role("button", name="Forget me"), "Shift+Tab")
    keys.press("Enter")
    expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    keys.press("Escape")
    expect(page.get_by_role("button", name="Forget me")).to_be_focused()
    expect(page.locator("#stops li")).to_have_count(2)


def test_at_phone_width_the_parts_take_turns_and_fit(browse, demo):
    page = browse(demo, 360, 740)
    tap(page, "008")
    expect(page.locator("#here")).to_be_visible()
    for name, part in (("Inside the tag", "#memory"), ("Venue", "#map"), ("Phone", "#recommendations")):
        page.locator("#panes").get_by_role("button", name=name).click()
        expect(page.locator(part)).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
