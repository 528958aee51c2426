"""What a museum puts its name on: the object's label, the venue's face, and tours."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from reader.core.catalogue import Content, Item, TourStop
from reader.core.settings import Settings, Welcome
from reader.core.texts import BOLD, BULLET, ITALIC
from reader.venue import Venue
from tagformat.chips import CHIPS
from tests.reader.screens.driving import open_tab, show
from tests.support.guide import HEBREW, MARKUP, OVERFLOW, ids, serious_findings

TEXT = (
    f"A {ITALIC}fine {BOLD}old{BOLD} loom{ITALIC}, 2 * 3 m.\nIt works.\n\n"
    f"{BULLET}warp\n{BULLET}{MARKUP}\n3. third\n4. fourth"
)


@pytest.fixture
def museum(venue):
    """Uses the media of `venue`."""
    loom = (
        Content(
            description=TEXT, picture="loom.webp", credit="© The estate", alt="A tall frame",
            details=(("Medium", "Oak"), ("Number", MARKUP)), maker="Turner", keywords=("wool", "sea"),
        ),
        Content("de", "Webstuhl", room="Saal 10", floor="Obergeschoss", keywords=("Wolle", "Meer")),
    )  # fmt: skip
    for_children = Content(description="Find the shuttle!", audio="loom.wav"), Content("de", "Familien")

    def stop(order, content=()):
        return (TourStop("Families", order, content),)

    items = [
        Item("a", "Loom", "Room 10", floor="First", content=loom, tours=stop(2, for_children)),
        Item("b", "Mask", "Room 2", floor="First", tours=stop(1)),
        Item("c", HEBREW, "Room 9", floor="Ground", content=(Content(maker="Turner", date="1850"),)),
        Item("d", "Drum", "Room 10", floor="First", tours=stop(10)),
        Item("e", "Egg", "Vault", floor="Basement", tours=stop(3), closed=True),
    ]
    welcome = Welcome("", "Come in."), Welcome("de", f"{BOLD}Herein.{BOLD}")
    settings = Settings(title="Town Museum", logo="mask.webp", colour="#ffee00", welcome=welcome)
    return replace(Venue.create(items, CHIPS["ntag216"], settings), public_names={4: {"": "Egg"}})


def visit(page, *stops, **changes):
    entries = [{"number": number} for number in stops]
    listed = [{"number": number, "why": "next"} for number in (2, 3, 1) if number not in stops]
    show(page, taps=len(stops), here=stops[-1], visit=entries, **{"next": listed} | changes)


def test_the_label_has_its_credit_details_and_the_shape_of_its_text(open_device, museum):
    page = open_device(venue=museum)
    visit(page, 0)
    expect(page.get_by_role("figure")).to_contain_text("© The estate")
    expect(page.get_by_role("img", name="A tall frame")).to_be_visible()
    expect(page.locator(".facts > *")).to_have_text(["Medium", "Oak", "Number", MARKUP])
    assert page.inner_text(".prose p") == "A fine old loom, 2 * 3 m.\nIt works."
    assert "".join(page.locator(".prose em").all_text_contents()) == "fine old loom"
    expect(page.locator(".prose strong")).to_have_text("old")
    expect(page.locator(".prose ul li")).to_have_text(["warp", MARKUP])
    assert page.locator(".prose ol li").evaluate_all("all => all.map(one => one.value)") == [3, 4]
    page.get_by_role("button", name="Enlarge the picture").click()
    expect(page.get_by_role("dialog", name="Loom")).to_contain_text("© The estate")


@pytest.mark.parametrize("size", [(480, 320), (320, 480)])
def test_the_welcome_credits_its_pictures_and_still_says_what_to_do(open_device, museum, size):
    credits = [
        f"© The estate of painter {n}. All rights reserved. Photograph: the town gallery" for n in range(6)
    ]
    items = [
        Item(str(n), "Loom", content=(Content(picture="loom.webp", credit=credit),))
        for n, credit in enumerate(credits)
    ]
    page = open_device(*size, venue=Venue.create(items, CHIPS["ntag216"], museum.settings))
    expect(page.locator(".welcome .credit")).to_have_text(" · ".join(credits))
    expect(page.locator(".invitation p")).to_be_in_viewport(ratio=1)


def test_a_latin_byline_keeps_its_order_under_a_hebrew_name(open_device, museum):
    page = open_device(venue=museum)
    visit(page, 2)
    line, date = (page.locator(f".byline > {part}").bounding_box() for part in ("bdi", "bdi > bdi"))
    assert date["x"] + date["width"] == pytest.approx(line["x"] + line["width"], abs=1)


def test_rooms_floors_reasons_and_the_welcome_follow_the_language(open_device, museum):
    page = open_device(venue=museum)
    expect(page.locator(".welcome-text")).to_have_text("Come in.")
    open_tab(page, "search")
    expect(page.locator(".chip")).to_have_text(["Ground", "First", "Room 9", "Room 2", "Room 10"])
    assert ids(page, "#matches > li") == [*"cbad"]
    reasons = [{"number": 0, "why": "same_keyword", "keyword": 1}, {"number": 2, "why": "same_maker"}]
    visit(page, 3, next=reasons, settings={"language": "de"})
    expect(page.locator(".caption .eyebrow")).to_have_text("Saal 10 · Obergeschoss")
    expect(page.locator(".row-reason")).to_have_text(["Mehr zum Thema Meer.", "Ebenfalls von Turner."])
    page.click("#home")
    expect(page.locator(".welcome-text strong")).to_have_text("Herein.")
    expect(page.locator(".row.tour")).to_contain_text("Familien")


def test_an_item_that_is_not_on_show_says_so_and_is_not_found(open_device, museum):
    page = open_device(venue=museum)
    visit(page, 4, status=None)
    expect(page.locator(".exhibit")).to_have_text("EggNot on show or available at the moment.")
    assert len(ids(page)) == 3
    open_tab(page, "search")
    page.fill("#query", "egg")
    expect(page.get_by_text("Nothing matches.")).to_be_visible()


def test_a_tour_is_picked_followed_and_left(open_device, museum):
    page = open_device(venue=museum)
    page.get_by_role("button", name="Families").click()
    expect(page.locator(".tour-head")).to_contain_text("0 of 3 seen")
    assert ids(page, "#tour-stops > li") == [*"bad"]

    visit(page, 0)
    # The stop that was passed by leads, and the one after this follows.
    assert ids(page) == [*"bdc"]
    expect(page.locator(".progress")).to_have_text("1 of 3 seen")
    expect(page.locator(".prose").first).to_have_text("Find the shuttle!")
    expect(page.get_by_role("button", name="Listen")).to_be_visible()
    visit(page, 0, 1)
    assert ids(page) == [*"dc"]
    visit(page, 1, 3, 0)
    expect(page.locator(".progress")).to_have_text("You have seen every stop.")

    open_tab(page, "tours")
    page.get_by_role("button", name="Leave the tour").click()
    page.click("#tabs [data-view=now]")
    expect(page.locator(".prose")).to_contain_text("It works.")
    assert page.locator(".progress, .player").count() == 0
    assert page.evaluate("calls") == [["choose", {"tour": "Families"}], ["choose", {"tour": ""}]]
    visit(page, 2, settings={"tour": "One that was taken out"})
    assert ids(page) == [*"db"]


@pytest.mark.parametrize(("size", "scheme"), [((320, 480), "light"), ((480, 320), "dark")])
def test_a_yellow_venues_screens_fit_and_pass_axe(open_device, museum, size, scheme):
    page = open_device(*size, venue=museum, color_scheme=scheme, reduced_motion="reduce")
    steps = [
        (lambda: None, ".greeting .logo"),
        (lambda: open_tab(page, "tours"), ".row.tour"),
        (lambda: page.click(".row.tour"), "#tour-stops"),
        (lambda: visit(page, 0), ".picture img"),
        (lambda: page.click(".picture button"), "#enlarged"),
    ]
    for step, sign in steps:
        step()
        page.wait_for_selector(sign)
        assert (sign, page.evaluate(OVERFLOW), serious_findings(page)) == (sign, 0, [])
    accent = page.evaluate("getComputedStyle(document.documentElement).getPropertyValue('--accent')")
    red, green, blue = bytes.fromhex(accent[1:])
    assert min(red, green) > blue + 80
