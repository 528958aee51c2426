import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import forget, items_of, listed, marker, open_screen, phone, switch, tap


def recommended_on_map(page):
    rows = page.locator(".marker.recommended")
    return [
        item
        for _, item in sorted(zip(rows.locator(".disc").all_text_contents(), items_of(rows), strict=True))
    ]


def test_a_newcomer_is_shown_a_first_tap_once(browse, demo):
    page = browse(demo, motion="no-preference")
    expect(phone(page).locator("#next li")).to_have_count(3)
    assert page.locator("#trails path").count() > 20
    forget(page)
    page.clock.install()
    page.reload()
    page.wait_for_selector("body[data-ready]")
    page.clock.run_for(3000)
    open_screen(page, "visit")
    expect(phone(page).get_by_text("No stops yet")).to_be_visible()


def test_at_phone_size_the_first_tap_is_seen_and_back_stays_in_the_app(browse, demo):
    page = browse(demo, 360, 740, motion="no-preference")
    expect(phone(page).locator("#here")).to_be_visible()
    page.locator("#panes").get_by_role("button", name="Venue").click()
    marker(page, "003").click()
    expect(phone(page).locator("#here")).to_have_text("Great Anchor")
    expect(page.locator("#map")).to_be_hidden()
    page.go_back()
    expect(page.locator("#map")).to_be_visible()
    expect(page.locator(".marker.here")).to_contain_text("Great Anchor")
    for name, part in (("Inside the tag", "#memory"), ("Venue", "#map"), ("Phone", "#lent-screen")):
        page.locator("#panes").get_by_role("button", name=name).click()
        expect(page.locator(part)).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_taps_recommend_what_like_minded_visitors_saw(browse, demo):
    page = browse(demo)
    screens = phone(page)
    for machine in ("001", "007", "011"):
        tap(page, machine)
    expect(screens.locator("#status")).to_have_text("Visit counted")
    steam_engine = screens.locator('#next [data-item="018"]')
    expect(steam_engine).to_contain_text(re.compile("Steam Engine.*Engine House"))
    assert recommended_on_map(page) == listed(page)
    expect(page.locator("#route .walked")).to_have_count(2)
    expect(page.locator("#tag-name")).to_contain_text("Brass Sextant")
    expect(page.locator("#times")).to_contain_text("modelled")
    assert page.locator(".page.written").count() >= 2

    steam_engine.dblclick()
    walk_there = screens.get_by_role("button", name="Walk there")
    expect(walk_there).to_be_enabled()
    expect(page.locator(".marker.seen")).to_have_count(3)
    walk_there.click()
    expect(page.locator(".marker.seen")).to_have_count(4)
    page.reload()
    open_screen(page, "visit")
    expect(screens.locator("#stops li")).to_have_count(4)
    assert items_of(screens.locator("#stops li")) == ["001", "007", "011", "018"]
    screens.get_by_role("button", name="New visit").click()
    expect(page.locator(".marker.seen")).to_have_count(4)
    screens.get_by_role("dialog").get_by_role("button", name="New visit").click()
    expect(page.locator(".marker.seen")).to_have_count(0)


def test_a_double_tap_at_phone_size_counts_one_item(browse, demo):
    page = browse(demo, 360, 740, has_touch=True)
    page.locator("#panes").get_by_role("button", name="Venue").click()
    box = marker(page, "020").bounding_box()
    for _ in range(2):
        page.touchscreen.tap(box["x"] + 9, box["y"] + 9)
        page.wait_for_timeout(100)
    expect(phone(page).locator("#status")).to_have_text("Visit counted")
    open_screen(page, "visit")
    expect(phone(page).locator("#stops li")).to_have_count(1)


def test_an_ordinary_phone_opens_the_guide_and_only_raises_the_counter(browse, demo):
    page = browse(demo)
    page.get_by_role("button", name="Ordinary phone").click()
    guide = page.frame_locator("#guide-screen")
    counts = []
    for item in ("002", "010", "002"):
        marker(page, item).click()
        expect(guide.locator("#here")).to_have_attribute("data-item", item)
        expect(page.locator(".marker.here")).to_have_attribute("data-item", item)
        expect(page.locator("#tag-name")).to_contain_text(guide.locator("#here").inner_text())
        counts.append(
            [int(re.search(r"\d+", page.inner_text(name))[0]) for name in ("#tag-visits", "#touches")]
        )
    assert counts[2] == [counts[0][0], counts[0][1] + 1]
    expect(page.locator("#times")).to_contain_text("0 of them wrote")
    assert recommended_on_map(page) == items_of(guide.locator("#next > *")) != []

    page.get_by_role("button", name="Foreign tag").click()
    expect(page.locator("#home-screen")).to_contain_text("https://example.org/menu")
    page.get_by_role("button", name="Lent reader").click()
    expect(page.locator(".marker.seen")).to_have_count(0)


def test_the_phone_can_be_dragged_to_a_tag(browse, demo):
    page = browse(demo)
    page.locator("#handset").drag_to(marker(page, "013"), force=True)
    expect(phone(page).locator("#here")).to_have_text("Giant Globe")


def test_a_torn_tag_still_recommends_and_the_next_tap_mends_it(browse, demo):
    page = browse(demo)
    tap(page, "005")
    page.get_by_role("switch", name="Pull away").check()
    page.get_by_role("spinbutton").fill("1")
    tap(page, "008")
    expect(phone(page).locator(".banner")).to_contain_text("Hold a little longer")
    expect(phone(page).locator("#next li")).to_have_count(3)
    expect(page.locator("#tag-state")).to_contain_text("Torn")
    assert page.locator(".page.torn").count() > 0
    before = int(page.inner_text("#tag-visits"))

    phone(page).get_by_role("button", name="Try again").click()
    expect(page.locator("#tag-state")).to_contain_text("Mended")
    expect(page.locator("#tag-visits")).to_have_text(str(before + 1))
    expect(phone(page).locator("#status")).to_have_text("Visit counted")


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
        expect(phone(page).locator("#alert h2")).to_have_text(title)
        expect(page.locator("#tag-state")).to_have_text("Not usable")
    phone(page).get_by_role("button", name="OK", exact=True).click()
    expect(phone(page).locator("#alert")).to_have_count(0)
    expect(page.locator(".marker.seen")).to_have_count(1)


def test_no_tag_is_read_while_nfc_is_off_and_the_notice_goes_with_the_next_tap(browse, demo):
    page = browse(demo)
    open_screen(page, "settings")
    phone(page).get_by_role("switch", name="NFC").click()
    expect(phone(page).locator("#trouble")).to_contain_text("NFC is off")
    marker(page, "003").click()
    expect(page.locator("#snackbar")).to_contain_text("NFC is off")
    phone(page).get_by_role("button", name="Turn on NFC").click()
    tap(page, "004")
    assert page.inner_text("#snackbar") == ""
    assert items_of(page.locator(".marker.seen")) == ["004"]


def test_settings_change_the_list_and_forgetting_resets_them(browse, demo):
    page = browse(demo)
    tap(page, "008")
    open_screen(page, "settings")
    phone(page).get_by_role("slider").fill("8")
    expect(page.locator(".marker.recommended")).to_have_count(8)
    switch(page, "This room only")
    expect(phone(page).locator("#next .row-place")).to_have_text(["Deep Sea"] * 4)

    secret = page.evaluate("localStorage['tagtrail-visitor']")
    said = forget(page)
    with page.expect_response("**/api/screen*"):
        pass
    expect(phone(page).locator("#notice")).to_have_text(said)
    tap(page, "009")
    assert len(listed(page)) == 3
    assert page.evaluate("localStorage['tagtrail-visitor']") != secret


def test_two_browsers_are_two_visitors_and_the_inside_follows_the_tag(browse, demo):
    first, second = browse(demo), browse(demo)
    tap(first, "001")
    tap(second, "030")
    tap(first, "013")
    expect(first.locator("#tag-name")).to_contain_text("Giant Globe")
    before = int(first.inner_text("#tag-visits"))
    expect(first.locator("#tag-changed")).to_be_hidden()
    tap(second, "013")
    expect(first.locator("#tag-visits")).to_have_text(str(before + 1))
    expect(first.locator("#tag-changed")).to_be_visible()
    assert items_of(first.locator(".marker.seen")) == ["001", "013"]
    assert items_of(second.locator(".marker.seen")) == ["013", "030"]


def test_a_crowd_lays_trails_and_raises_the_hit_rate(browse, start):
    page = browse(start("demo"))
    page.get_by_role("button", name="Start from empty tags").click()
    expect(page.locator("#trails path")).to_have_count(0)
    rates = []
    for button, total in (("Send 10 visitors", "10"), ("Send 1,000 visitors", "1,010")):
        page.get_by_role("button", name=button).dblclick()
        expect(page.locator("#visitors")).to_have_text(total, timeout=120_000)
        rates.append(int(page.inner_text("#hit-rate").rstrip("%")))
    assert rates[1] > rates[0] + 10
    assert page.locator("#trails path").count() > 20


def test_the_keyboard_alone_is_enough(browse, demo):
    page = browse(demo)
    keys = page.keyboard

    def tab_to(locator, key="Tab"):
        for _ in range(30):
            keys.press(key)
            if locator.evaluate("element => element === document.activeElement && document.hasFocus()"):
                return
        pytest.fail(f"the keyboard cannot reach {locator}")

    tab_to(marker(page, "001"))
    keys.press("ArrowRight")
    keys.press("Enter")
    expect(phone(page).locator("#here")).to_have_text("Great Anchor")
    expect(page.get_by_role("button", name="Great Anchor, Harbour Hall, you are here")).to_be_focused()
    tab_to(page.get_by_role("combobox"), "Shift+Tab")
    keys.type("ship's")
    keys.press("ArrowDown")
    keys.press("Enter")
    expect(phone(page).locator("#here")).to_have_text("Ship's Radio")
    tab_to(phone(page).get_by_role("button", name="My visit"), "Shift+Tab")
    keys.press("Enter")
    expect(phone(page).locator("#stops li")).to_have_count(2)


def test_a_double_click_pulls_away_once_and_the_failure_is_in_sight(browse, demo):
    page = browse(demo, 1366, 650)
    page.get_by_role("switch", name="Pull away").check()
    marker(page, "014").dblclick()
    expect(page.get_by_role("switch", name="Pull away")).not_to_be_checked()
    page.evaluate("scrollTo(0, 0)")
    again = phone(page).get_by_role("button", name="Try again")
    expect(again).to_be_in_viewport(ratio=1)
    again.click()
    expect(phone(page).locator("#status")).to_have_text("Visit counted")
    expect(page.get_by_role("switch", name="Pull away")).not_to_be_checked()


@pytest.mark.parametrize(("kind", "frame"), [("Lent reader", "lent"), ("Ordinary phone", "guide")])
def test_nothing_names_the_last_item_after_forgetting(browse, demo, kind, frame):
    page = browse(demo)
    page.get_by_role("button", name=kind).click()
    marker(page, "013").click()
    screens = page.frame_locator(f"#{frame}-screen")
    expect(page.locator("#tag-name")).to_contain_text("Giant Globe")
    expect(page.locator(".marker.here")).to_have_count(1)
    for name in ("My visit", "Forget me"):
        screens.get_by_role("button", name=name).click()
    screens.get_by_role("dialog").get_by_role("button", name="Forget").click()
    expect(page.locator("#tag-name")).to_be_empty()
    expect(page.locator(".marker.seen, .marker.here, .marker[data-item='013'][tabindex='0']")).to_have_count(
        0
    )


def test_the_map_follows_a_tour(browse, demo):
    page = browse(demo)
    phone(page).get_by_role("button", name="Families").click()
    tap(page, "005")
    expect(phone(page).locator("#next li").first).to_have_attribute("data-item", "008")
    assert recommended_on_map(page) == listed(page)
