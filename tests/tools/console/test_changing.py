"""Previews of a change, undoing it, and the venue's own look, in Chromium."""

import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect

from reader import Venue
from tests.support.cli import run
from tests.support.console import choose_files, drop, give, go, press, see

SHEET = "id,name,room,picture,closed\n1,Clock,Hall,1.png,no\n2,Anchor,Hall,2.png,no\n3,Bell,Hall,3.png,no\n"


def paint(path, colour):
    path.parent.mkdir(exist_ok=True)
    Image.new("RGB", (60, 40), colour).save(path)
    return path


@pytest.fixture
def museum(tmp_path):
    for number, colour in enumerate(("red", "green", "blue"), 1):
        paint(tmp_path / f"first/{number}.png", colour)
    (sheet := tmp_path / "first/items.csv").write_text(SHEET)
    run("init", tmp_path / "museum", "--items", sheet, "--chip", "ntag216", "--title", "Museum")
    shutil.rmtree(sheet.parent)
    return tmp_path / "museum"


def save(page):
    press(page, "Save these changes")
    see(page, "The changes are saved")


def test_a_preview_has_old_and_new_values_and_the_change_can_be_undone(open_console, museum, tmp_path):
    before, page = Venue.load(museum), open_console(museum, screen="Set up")
    expect(page.get_by_role("button", name="Undo the last change")).to_have_count(0)
    (sheet := tmp_path / "items.csv").write_text(
        SHEET.replace("Clock", "The cluster bomb").replace("3.png", "")
    )
    drop(page, sheet, paint(tmp_path / "2.png", "black"))
    expect(page.locator('[data-item="1"] .change')).to_have_text("name: Clock → The cluster bomb")
    expect(page.locator('[data-item="2"] .change')).to_contain_text("picture replaced")
    expect(page.locator('[data-item="3"] .change')).to_contain_text("picture removed")
    save(page)
    assert Venue.load(museum).catalogue.items != before.catalogue.items

    press(page, "Undo the last change")
    expect(page.locator('[data-item="1"] .change')).to_have_text("name: The cluster bomb → Clock")
    page.wait_for_function(
        "() => [...document.querySelectorAll('.change img')].every((one) => one.naturalWidth)"
    )
    press(page, "Keep the change", "Undo the last change", "Undo it")
    see(page, "The change is undone")
    assert Venue.load(museum).catalogue.items == before.catalogue.items
    assert all((museum / "media" / name).is_file() for name in before.media())


def test_a_spreadsheet_that_would_undo_a_change_on_items_says_so(open_console, museum, tmp_path):
    page = open_console(museum, screen="Items")
    press(page, "Close: Anchor")
    see(page, "Reopen")
    go(page, "Set up")
    give(page, tmp_path / "items.csv", SHEET)
    expect(page.locator('[data-item="2"] .change')).to_contain_text(
        "closed → openUndoes a change made on Items"
    )
    see(page, "would undo what was changed on “Items”, for 1 item")
    go(page, "Items")
    press(page, "Undo the last change", "Discard them", "Undo it")
    see(page, "The change is undone")
    assert not Venue.load(museum).catalogue.items[1].closed


def test_only_real_problems_with_files_are_listed(open_console, museum, tmp_path):
    page = open_console(museum, screen="Set up")
    give(page, tmp_path / "items.csv", SHEET + "4,Oar,Hall,Images/2019/IMG_4103.JPG,no\n")
    see(page, "1 file can't be used")
    see(page, "names 3 files that you did not give this time")
    drop(page, paint(tmp_path / "IMG_4103.JPG", "white"), paint(tmp_path / "holiday.png", "pink"))
    expect(page.locator(".notice.warn")).to_contain_text(
        "won't be used, because no spreadsheet here names it.holiday.png"
    )
    save(page)
    assert all(item.content[0].picture for item in Venue.load(museum).catalogue.items)


def test_logo_colour_and_welcome_are_previewed_before_they_are_saved(open_console, museum, tmp_path):
    page = open_console(museum, screen="Set up")
    guide = page.frame_locator("iframe")
    press(page, "Preview the guide")
    choose_files(page, "Choose a logo", paint(tmp_path / "logo.png", "navy"))
    page.get_by_label("Colour", exact=True).fill("#1f5fa8")
    page.get_by_label("Welcome text").fill("Come *in*.")
    page.get_by_label("The welcome's link").fill("https://harbour,example/")
    expect(page.locator(".notice.bad")).to_contain_text("The welcome's link 'https://harbour,example/'")
    page.get_by_label("The welcome's link").fill("https://harbour.example/")
    page.get_by_label("The welcome's language").select_option(label="German")
    page.get_by_label("Welcome text").fill("Herein.")
    see(guide, "Come in.")
    assert Venue.load(museum).settings.welcome == ()
    save(page)
    settings = Venue.load(museum).settings
    assert (settings.colour, (museum / "media" / settings.logo).is_file()) == ("#1f5fa8", True)
    assert settings.welcome == (("", "Come \x01in\x01.", "https://harbour.example/"), ("de", "Herein.", ""))

    press(page, "Make another change")
    expect(page.get_by_label("Welcome text")).to_have_value("Come *in*.")
    press(page, "Remove the logo")
    see(page, "the logo removed")
    save(page)
    assert Venue.load(museum).settings == settings._replace(logo="")


def test_details_and_tours_are_chosen_from_the_columns(open_console, tmp_path):
    page = open_console(folder := tmp_path / "new")
    sheet = "id,name,Made of,Size,Insured for,Kids\n1,Clock,Brass,2 m,9000,2\n2,Anchor,Iron,3 m,800,1\n"
    give(page, tmp_path / "items.csv", sheet)
    for heading in ("Made of", "Size", "Insured for"):
        page.get_by_label(heading, exact=True).check()
        see(page, f"Detail: {heading}")
    page.get_by_label("Insured for", exact=True).uncheck()
    expect(page.get_by_text("Detail: Insured for")).to_have_count(0)
    press(page, "Use another column")
    for label, choice in (("Column", "Kids"), ("What it holds", "Stop's number on a tour")):
        page.get_by_role("dialog").get_by_label(label, exact=True).select_option(label=choice)
    page.get_by_label("Name of the detail or tour").fill("Families")
    press(page, "Use it", "Preview the guide")
    see(guide := page.frame_locator("iframe"), "Families")
    press(page, "An item")
    see(guide, "Brass")
    press(page, "Make the venue")
    see(page, "The venue is made")
    catalogue = Venue.load(folder).catalogue
    assert catalogue.tours == {"Families": [1, 0]}
    assert catalogue.items[0].content[0].details == (("Made of", "Brass"), ("Size", "2 m"))

    press(page, "Make another change")
    give(page, tmp_path / "items.csv", sheet)
    page.get_by_label("Size", exact=True).uncheck()
    see(page, "'Size' removed")
    expect(page.get_by_label("Made of", exact=True)).to_be_checked()


def test_a_plan_is_taken_from_a_chosen_page_of_a_pdf(open_console, museum, tmp_path):
    first, second = (Image.new("RGB", size, "grey") for size in ((200, 100), (100, 200)))
    first.save(tmp_path / "plans.pdf", save_all=True, append_images=[second])
    page = open_console(museum, screen="Set up")
    choose_files(page, "Choose a plan: The whole venue", tmp_path / "plans.pdf")
    see(page, "enter its page beside that plan")
    page.get_by_label("Page: The whole venue").fill("2")
    page.keyboard.press("Tab")
    save(page)
    with Image.open(museum / "media" / Venue.load(museum).plans[""]) as plan:
        assert plan.height > plan.width


def test_floors_and_windows_paths_are_shown_as_staff_wrote_them(open_console, museum, tmp_path):
    page = open_console(museum, screen="Set up")
    rows = "1,Clock,10,\n2,Anchor,2,\n3,Bell,Ground floor,\n4,Oar,Basement,S:\\Images\\oar.jpg\n"
    give(page, tmp_path / "items.csv", "id,name,floor,picture\n" + rows)
    see(page, r"The picture 'S:\Images\oar.jpg' of item 4")
    plans = page.locator("li", has_text="No plan").locator("b")
    expect(plans).to_have_text(["Basement", "Ground floor", "Floor 2", "Floor 10"])
