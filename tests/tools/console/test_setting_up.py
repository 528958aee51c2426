"""Making and changing a venue, in Chromium."""

import shutil

import openpyxl
import pytest
from playwright.sync_api import expect

from reader import Venue
from reader.folder import key_copy
from tests.support.cli import run
from tests.support.console import choose_files, drop, give, go, press, saved_by, see
from tools.setup import pictures


def names(folder):
    catalogue = Venue.load(folder).catalogue
    return {catalogue.items[number].id: catalogue.items[number].name for number in catalogue.active}


def make(page, folder):
    press(page, "Make the venue")
    see(page, "The venue is made")
    return names(folder)


def test_a_venue_is_made_from_dropped_files_and_found_again(open_console, export, tmp_path, monkeypatch):
    prepared, prepare = [], pictures.prepare
    monkeypatch.setattr(pictures, "prepare", lambda *given: prepared.append(given) or prepare(*given))
    (photos := tmp_path / "Photos 2026").mkdir()
    for name in ("tide-clock.webp", "great-anchor.webp"):
        shutil.copy(export / "pictures" / name, photos)
    sheet = tmp_path / "list.csv"
    sheet.write_text(
        "id,Title,Label,image\n1,Clock,Uhr,tide-clock.webp\n2,Anchor,Anker,great-anchor.webp\n3,A,B,x.jpg"
    )
    page = open_console()
    press(page, "Make a new venue")
    drop(page, sheet, photos)
    see(page, "The picture 'x.jpg' of item 3 was not found.")
    page.get_by_label("Column for: Name").select_option(label="Label")
    page.get_by_label("Name", exact=True).fill("Sea Museum")
    page.get_by_label("The guide's web address").fill("example")
    expect(page.locator(".notice.bad")).to_contain_text("The guide's address 'example'")
    page.get_by_label("The guide's web address").fill("https://example.org/sea")
    choose_files(page, "Choose a plan: The whole venue", export / "plan.webp")
    see(page, "Has a plan")
    page.reload()
    expect(page.get_by_label("Name", exact=True)).to_have_value("Sea Museum")

    folder = tmp_path / "home/tagtrail-venues/sea-museum"
    assert make(page, folder) == {"1": "Uhr", "2": "Anker", "3": "B"}
    venue = Venue.load(folder)
    assert (venue.settings.guide, list(venue.plans)) == ("https://example.org/sea/", [""])
    assert (len(prepared), len(list((folder / "media").iterdir()))) == (3, 5)
    assert saved_by(page, "Save a copy of the key", tmp_path).read_bytes() == key_copy(folder)
    press(page, "Another venue", "Open sea-museum")
    expect(page.get_by_role("heading", level=1)).to_have_text("Sea Museum")


def test_a_venue_elsewhere_is_opened_by_its_path_and_remembered(open_console, start_console, folder):
    page = open_console()
    page.get_by_text("It is somewhere else").click()
    page.get_by_label("The venue's folder").fill(str(folder.parent))
    press(page, "Open this folder")
    see(page, "it has no venue.json. To make one, press “Make a new venue”.")
    page.get_by_label("The venue's folder").fill(f'"{folder}"')
    page.keyboard.press("Enter")
    see(page, "3 items have no tag yet")
    assert start_console().call("venues")["venues"] == [{"name": "venue", "folder": str(folder)}]


def test_changes_are_listed_and_a_sweeping_one_needs_a_tick(open_console, tmp_path):
    sheet, folder = tmp_path / "items.csv", tmp_path / "venue"
    sheet.write_text("id,name\n" + "".join(f"{n},Thing {n}\n" for n in range(6)))
    run("init", folder, "--items", sheet, "--chip", "ntag216")
    before, page = names(folder), open_console(folder, screen="Set up")
    give(page, sheet, "id,name\n0,Thing 0\n1,Other\n9,<illegible> & <3\n")
    for words in (
        "Added: 1 item",
        "<illegible> & <3",
        "Changed: 1 item",
        "Retired: 4 items",
        "would retire 4 items",
    ):
        see(page, words)
    expect(page.get_by_role("button", name="Save these changes")).to_be_disabled()
    shown = page.console.ended("setup")["number"]
    for agreement in ({"preview": shown}, {"preview": shown - 1, "sweeping": True}):
        assert page.console.fetch("/api/setup/save", agreement)[0] == 400
    assert names(folder) == before

    run("update", folder, "--close", "0")
    page.get_by_label("Yes, I mean to do this").check()
    press(page, "Save these changes")
    see(page, "The venue has changed since this preview")
    press(page, "Try again")
    page.get_by_label("Yes, I mean to do this").check()
    press(page, "Save these changes")
    see(page, "The changes are saved")
    assert names(folder) == {"0": "Thing 0", "1": "Other", "9": "<illegible> & <3"}


def test_discarding_leaves_the_venue_and_an_empty_form(open_console, folder):
    page = open_console(folder, screen="Set up")
    page.get_by_label("Name", exact=True).fill("Typo")
    see(page, "the name: Typo")
    press(page, "Another venue", "Cancel")
    expect(page.get_by_label("Name", exact=True)).to_have_value("Typo")
    press(page, "Discard these changes")
    expect(page.get_by_label("Name", exact=True)).to_have_value("")
    assert Venue.load(folder).settings.title == ""


def test_an_alphabet_can_be_chosen_and_does_not_carry_over_to_another_file(open_console, tmp_path):
    page, text = open_console(tmp_path / "new"), "id,name\n1,Самовар\n2,Икона\n"
    give(page, tmp_path / "items.csv", text.encode("cp1251"))
    see(page, "choose its alphabet")
    page.get_by_label("Alphabet").select_option(label="Cyrillic")
    see(page, "Самовар · Икона")
    give(page, tmp_path / "items.csv", text + "3,Прялка\n")
    see(page, "Added: 3 items")
    assert make(page, tmp_path / "new") == {"1": "Самовар", "2": "Икона", "3": "Прялка"}


def test_a_sheet_can_be_chosen(open_console, tmp_path):
    book = openpyxl.Workbook()
    for title in ("Old", "New"):
        for row in (("id", "name"), ("a", title)):
            (book[title] if title in book else book.create_sheet(title)).append(row)
    book.save(tmp_path / "book.xlsx")
    page = open_console(tmp_path / "new")
    choose_files(page, "Choose a spreadsheet", tmp_path / "book.xlsx")
    see(page, "could each be the table")
    page.get_by_label("Sheet", exact=True).select_option("New")
    assert make(page, tmp_path / "new") == {"a": "New"}


def test_a_file_with_no_headings_can_be_read(open_console, tmp_path):
    page = open_console(tmp_path / "new")
    give(page, tmp_path / "list.txt", "17;Vase;Krug\n18;Mask;Maske\n")
    see(page, "tick “The file has no row of headings”")
    page.get_by_label("The file has no row of headings").check()
    page.get_by_label("Column for: Id").select_option(label="Column 1")
    see(page, "Added: 2 items")
    page.get_by_label("Column for: Name").select_option(label="Column 2")
    press(page, "Use another column")
    for label, choice in (("Column", "Column 3"), ("What it holds", "Name"), ("Language", "German")):
        page.get_by_role("dialog").get_by_label(label, exact=True).select_option(label=choice)
    press(page, "Use it")
    see(page, "Name (German)")
    assert make(page, tmp_path / "new") == {"17": "Vase", "18": "Mask"}
    assert [
        (each.language, each.name) for each in Venue.load(tmp_path / "new").catalogue.items[0].content
    ] == [("de", "Krug")]


@pytest.mark.parametrize("case", ["01-shopify-products", "03-square-blank-sku", "08-utf8-with-stray-byte"])
def test_awkward_exports_give_what_the_command_gives(open_console, cases_dir, tmp_path, case):
    page = open_console(tmp_path / "new")
    choose_files(page, "Choose a folder of pictures", cases_dir / case)
    see(page, "Added:")
    make(page, tmp_path / "new")
    run("init", tmp_path / "same", "--items", cases_dir / case / "items.csv", "--chip", "ntag216")
    assert Venue.load(tmp_path / "new").catalogue.items == Venue.load(tmp_path / "same").catalogue.items


def test_an_item_is_found_closed_promoted_and_placed(open_console, folder, export):
    run("update", folder, "--plan", export / "plan.webp", "--place", "000", "0.1,0.9", "--close", "001")
    page = open_console(folder, screen="Items")
    page.get_by_label("Find by name").fill("THÏNG 2")
    expect(page.locator("[data-item]")).to_have_count(1)
    press(page, "Close: Thing 2", "Promote: Thing 2", "Place: Thing 2")
    plan = page.get_by_role("application")
    expect(plan.locator(".pin")).to_have_attribute("title", "Thing 0")
    page.wait_for_function("() => document.querySelector('.plan img').naturalWidth")
    box = plan.bounding_box()
    plan.click(position={"x": box["width"] / 4, "y": box["height"] / 2})
    page.keyboard.press("Shift+ArrowDown")
    press(page, "Save the place")
    page.get_by_role("button", name="Move: Thing 2").wait_for()
    item = Venue.load(folder).catalogue.items[2]
    assert (item.closed, item.promoted, (item.x, item.y)) == (
        True,
        True,
        pytest.approx((0.25, 0.6), abs=0.01),
    )
    press(page, "Move: Thing 2", "Take it off the plan", "Reopen: Thing 2")
    page.get_by_role("button", name="Close: Thing 2").wait_for()
    item = Venue.load(folder).catalogue.items[2]
    assert (item.closed, item.promoted, item.x) == (False, True, None)
    go(page, "Overview")
    see(page, "3 items.")
    see(page, "1 closed: Thing 1.")


def test_the_example_opens_with_its_choices_when_the_state_comes_late(open_console):
    page = open_console()
    page.evaluate("""() => {
        const prompt = fetch;
        window.fetch = async (url, options) => {
            const answer = await prompt(url, options);
            if (url.includes("state?after")) await new Promise((resolve) => setTimeout(resolve, 400));
            return answer;
        };
    }""")
    press(page, "Try the example museum")
    see(page, "Added: 30 items")
    assert page.get_by_label("Name", exact=True).last.input_value() == "Example museum"
    assert page.get_by_role("button", name="Use another column").is_visible()
