"""The screens as a lent device drives them, in Chromium."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from reader.core.catalogue import Item
from reader.venue import Venue
from tagformat.chips import CHIPS
from tests.reader.screens.driving import open_tab, show
from tests.support.guide import HEBREW, MARKUP, OVERFLOW, ids, serious_findings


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
        "u05": ["U5"],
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
        (lambda: page.click("#query"), ".keyboard button"),
        (lambda: page.get_by_role("button", name="Done").click(), "#tabs"),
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


@pytest.mark.parametrize("size", [(320, 480), (360, 420), (240, 320)])
def test_no_strip_or_long_name_hides_a_failed_tap(open_device, size):
    page = open_device(*size)
    for taps, here in enumerate((0, 7), 1):
        show(page, taps=taps, here=here, status="not-counted", retry=True)
        lowest_free = page.locator("#tabs").bounding_box()["y"] - 47
        for selector in ("#status", ".outcome .banner"):
            box = page.locator(selector).bounding_box()
            assert 0 < box["y"] < box["y"] + box["height"] < lowest_free


def test_a_new_visit_is_asked_about_if_there_is_anything_to_lose(open_device):
    page = open_device()
    page.click("#start")
    page.wait_for_function("calls.length === 1")
    show(page)
    page.click("#start")
    page.get_by_role("button", name="Cancel").click()
    assert page.evaluate("calls") == [["newVisit"]]
    page.click("#start")
    page.get_by_role("dialog").get_by_role("button", name="New visit").click()
    page.wait_for_function("calls.length === 2")


def test_the_keys_on_the_screen_search_in_the_catalogues_letters(open_device):
    page = open_device(480, 320, has_touch=True)
    open_tab(page, "search")
    page.wait_for_selector("#matches")

    def press(*keys):
        for key in keys:
            page.locator(".keyboard").get_by_role("button", name=key, exact=True).tap()

    page.tap("#query")
    press(*"loox", "Erase", "m", "Space")
    expect(page.locator("#query")).to_have_value("loom ")
    expect(page.locator("#matches .row-name")).to_be_in_viewport()
    press(*["Erase"] * 6, "Other letters", *"מלח")
    assert ids(page, "#matches > li") == ["S3"]
    page.locator("#matches .row-name").tap()
    expect(page.locator("#here")).to_have_text(HEBREW)


def test_a_found_item_shows_its_own_list_and_is_not_seen(open_device):
    page = open_device(venue=Venue.create([Item(f"01{n}", f"Mug {n}") for n in range(3)], CHIPS["ntag216"]))
    open_tab(page, "search")
    page.fill("#query", "11")
    page.click("#matches [data-item='011'] button")
    for item, listed in (("011", "012"), ("012", "010")):
        expect(page.locator("#here")).to_have_attribute("data-item", item)
        expect(page.locator("#next li")).to_have_attribute("data-item", listed)
        # There is no plan, so there is no page for the way.
        assert page.get_by_role("button", name="Show the way").count() == 0
        page.click("#next button")
    assert page.evaluate("calls") == []
    assert page.title() == "Guide"


def test_an_item_without_a_mark_on_the_plan_says_so(open_device, venue):
    items = [venue.catalogue.items[0]._replace(x=None, y=None), *venue.catalogue.items[1:]]
    page = open_device(venue=replace(venue, catalogue=venue.catalogue.with_items(items)))
    show(page, here=1, next=[{"number": 0, "why": "next"}])
    page.click("#next button")
    expect(page.locator(".directions")).to_contain_text("not marked on the plan")


def test_a_recording_shows_that_it_loads_and_can_be_paused_from_any_screen(open_device):
    page, held = open_device(), []
    page.route("**/*.wav", lambda route: held.append(route))
    show(page)
    page.get_by_role("button", name="Listen").click()
    expect(page.locator(".player-name")).to_have_text("Loading…")
    expect(page.locator("#sound")).to_be_hidden()
    page.unroute("**/*.wav")
    expect(page.locator(".player-time")).to_contain_text("/ 0:20")
    expect(page.locator(".player .loading")).to_have_count(0)
    open_tab(page, "search")
    page.click("#matches [data-item=M2] button")
    assert page.evaluate("screens.isBusy")
    page.locator("#bar").get_by_role("button", name="Pause").click()
    assert not page.evaluate("screens.isBusy")
    page.locator("#bar").get_by_role("button", name="Listen").click()
    show(page, taps=2, here=1)
    expect(page.locator("#sound")).to_be_hidden()
    assert not page.evaluate("screens.isBusy")


def test_one_recording_plays_in_all_tabs(open_device):
    first = open_device()
    second = first.context.new_page()
    second.goto(first.url)
    second.wait_for_selector("body[data-ready]")
    for page in (first, second):
        show(page)
        page.wait_for_selector(".player")
    for playing, other in ((first, second), (second, first)):
        playing.get_by_role("button", name="Listen").click()
        expect(playing.get_by_role("button", name="Pause")).to_be_visible()
        expect(other.get_by_role("button", name="Listen")).to_be_visible()
    show(first, taps=2, here=1)
    expect(second.get_by_role("button", name="Listen")).to_be_visible()


def test_a_lost_connection_leaves_the_item_the_visit_and_forget_me(open_device):
    page = open_device()
    show(page, next=[], trouble="network")
    expect(page.locator("#here")).to_have_text("Loom")
    expect(page.locator(".onward #trouble")).to_contain_text("No connection")
    open_tab(page, "visit")
    expect(page.get_by_role("button", name="Forget me")).to_be_visible()
