"""The screens as a lent device drives them, in Chromium."""

import pytest
from playwright.sync_api import expect

from reader.core.catalogue import Item
from reader.venue import Venue
from tagformat.chips import CHIPS
from tests.support.guide import HEBREW, MARKUP, OVERFLOW, ids, serious_findings

AT_THE_LOOM = {
    "taps": 1,
    "here": 0,
    "status": "counted",
    "next": [{"number": 7, "why": "next", "predicted": 4.24}, {"number": 3, "why": "same_cluster"}],
    "visit": [{"number": 2, "status": "unsure"}, {"number": 0, "status": "counted"}],
    "settings": {"top": 3, "ratings": True},
}


def show(page, **changes):
    page.evaluate("state => screens.show(state)", AT_THE_LOOM | changes)


def open_tab(page, view):
    page.click(f"#tabs [data-view={view}]")
    page.wait_for_selector(f".view.{view}")


def test_a_recommendation_shows_the_way_and_tells_the_backend_nothing(open_device):
    page = open_device()
    show(page)
    expect(page.locator("#next li").first).to_contain_text("4.2 predicted")
    expect(page.locator("#next li").last).to_contain_text("no. U4Also in Room 12.")
    page.locator("#next button").last.dblclick()
    page.wait_for_selector(".view.way")
    assert page.evaluate("calls") == []
    show(page, taps=2)
    page.locator("#next button").last.click()
    expect(page.locator(".directions")).to_have_text("Room 12 · Floor 1Change floors: you are on Floor 0.")
    expect(page.locator(".plan-room.wanted")).to_have_text("Room 12")
    page.click("#back")
    expect(page.locator("#here")).to_have_text("Loom")


def test_marks_stand_at_their_places_on_the_venues_plan(open_device):
    page = open_device()
    show(page, here=1, next=[{"number": 0, "why": "next"}])
    page.click("#next button")
    page.wait_for_function("document.querySelector('.plan img')?.naturalWidth")
    expect(page.locator(".plan-ground")).to_have_css("aspect-ratio", "1.5 / 1")
    plan, you = (page.locator(f".plan-ground {part}").bounding_box() for part in ("img", ".plan-you"))
    middle = [
        (you[at] + you[size] / 2 - plan[at]) / plan[size] for at, size in (("x", "width"), ("y", "height"))
    ]
    assert middle == pytest.approx([0.7, 0.8], abs=0.01)


def test_statuses_ratings_and_settings(open_device):
    page = open_device()
    show(page, status="not-counted", retry=True)
    expect(page.locator(".outcome")).to_contain_text("Not countedHold a little longer")
    page.get_by_role("button", name="4 stars").click()
    open_tab(page, "visit")
    expect(page.locator("#stops li").first).to_contain_text("May not have been counted")
    expect(page.locator(".view")).to_contain_text("after 30 minutes without use")
    open_tab(page, "settings")
    page.get_by_role("switch", name="Surprise me").click()
    show(page, alert="damaged")
    page.get_by_role("dialog", name="This tag is damaged").get_by_role("button").click()
    page.wait_for_function("calls.length === 3")
    assert page.evaluate("calls") == [["rate", 0, 4], ["choose", {"surprise": True}], ["dismiss"]]


def test_sound_plays_on_while_the_state_changes_and_stops_with_the_visit(open_device):
    page = open_device()
    show(page, status="writing")
    page.get_by_role("button", name="Listen").click()
    page.get_by_text("Transcript").click()
    show(page)
    expect(page.locator(".player-time")).to_contain_text("/ 0:20")
    expect(page.get_by_text("The shuttle flies.")).to_be_visible()
    is_paused = "import('./screens/js/player.js').then(({isPlaying}) => !isPlaying())"
    assert not page.evaluate(is_paused)
    page.evaluate("screens.reset()")
    assert page.evaluate(is_paused)


def test_nothing_leads_out_and_nothing_outlasts_the_visit(open_device):
    page = open_device()
    entries = page.evaluate("history.length")
    show(page)
    page.wait_for_selector(".player")
    assert page.locator("a, audio").count() == 0
    page.click("#language")
    page.get_by_role("button", name="Deutsch").click()
    expect(page.locator("#here")).to_have_text("Webstuhl")
    open_tab(page, "search")
    page.fill("#query", "mask")
    page.click("#language")
    page.evaluate("screens.show({}), screens.reset()")
    expect(page.locator("h1")).to_have_text("Town Museum")
    assert page.evaluate("[history.length, localStorage.length, document.documentElement.lang]") == [
        entries,
        0,
        "en",
    ]
    assert page.locator("dialog").count() == 0
    assert "Webstuhl" not in page.content()
    open_tab(page, "search")
    expect(page.locator("#query")).to_have_value("")


def test_trouble_takes_the_visit_off_the_screen_even_with_the_server_gone(open_device):
    page = open_device()
    show(page)
    page.click("#language")
    page.context.set_offline(True)
    show(page, trouble="app")
    expect(page.locator("h1")).to_have_text("The app is not answering")
    assert "Loom" not in page.content()
    assert page.locator("dialog").count() == 0


def test_catalogue_text_stays_text_and_keeps_its_direction(open_device):
    page = open_device()
    show(
        page,
        here=6,
        next=[
            {"number": 6, "why": "same_cluster"},
            {"number": 2, "why": "next"},
            {"number": 99, "why": "new"},
        ],
    )
    for selector in ("#here", ".prose"):
        expect(page.locator(selector)).to_have_text(MARKUP)
    expect(page.locator(".row-reason").first).to_have_text(f"Also in {MARKUP}.")
    expect(page.locator("#next").get_by_text(HEBREW)).to_have_css("direction", "rtl")
    expect(page.locator(".row-name").last).to_have_text("An item added lately")
    show(page, taps=2, here=2)
    for selector in ("#here", ".prose .line"):
        expect(page.locator(selector)).to_have_css("direction", "rtl")


def test_search_folds_what_is_typed(open_device):
    page = open_device()
    open_tab(page, "search")
    page.wait_for_selector("#matches")
    expected = {
        "st pauls cafe": ["P6"],
        "PAUL'S": ["P6"],
        "grossen strasse": ["D8"],
        "kapitan": ["D8"],
        "room 1": ["L1", "M2"],
        "masks": ["M2"],
        "webstuhl": ["L1"],
        "clock": [],
        "long gallery": ["P6", "K9"],
        "weaver": ["L1"],
        "u5": ["U5"],
        "沖浪": ["K9"],
        "המלח": ["S3"],
        "robe": [],
        "(": [],
    }
    found = {query: page.fill("#query", query) or ids(page, "#matches > li") for query in expected}
    assert found == expected


def test_every_match_can_be_reached(open_device):
    items = [Item(f"v{number}", "Vase") for number in range(300)]
    page = open_device(
        venue=Venue.create([*[Item(f"m{n}", "Mask") for n in range(200)], *items[:65]], CHIPS["ntag216"])
    )
    open_tab(page, "search")
    page.fill("#query", "vase")
    for _ in range(2):
        page.get_by_role("button", name="Show more").click()
    assert ids(page, "#matches > li") == [item.id for item in items[:65]]


@pytest.mark.parametrize(
    ("size", "scheme"), [((320, 568), "light"), ((430, 900), "dark"), ((480, 320), "light")]
)
def test_every_screen_fits_and_passes_axe(open_device, size, scheme):
    page = open_device(*size, color_scheme=scheme, reduced_motion="reduce")
    steps = [
        (lambda: None, ".welcome"),
        (lambda: show(page, retry=True), ".player"),
        (lambda: page.click("#next button"), ".plan-room"),
        (lambda: open_tab(page, "search"), "#matches"),
        (lambda: open_tab(page, "settings"), ".setting"),
        (lambda: open_tab(page, "visit"), "#stops"),
        (lambda: page.get_by_role("button", name="Forget me").click(), "#confirm"),
    ]
    for step, sign in steps:
        step()
        page.wait_for_selector(sign)
        assert (sign, page.evaluate(OVERFLOW), serious_findings(page)) == (sign, 0, [])


def test_a_small_lent_screen_shows_the_name_and_a_whole_recommendation(open_device):
    page = open_device(480, 320)
    show(page, retry=True)
    for selector in ("#here", "#status", "#next li"):
        expect(page.locator(selector).first).to_be_in_viewport(ratio=1)
