"""Unfinished rounds, wrong dates and a lost laptop, in Chromium and through the emulated PN532."""

import shutil
from datetime import date

from playwright.sync_api import expect

from emulator.chips import new_tag
from reader import Venue
from reader.storage.place import Place
from tagformat.chips import CHIPS
from tests.support.cli import run
from tests.support.clock import set_clock
from tests.support.console import choose_files, give, go, present, press, saved_by, see
from tests.support.staff import Known, back_up, equipped, flash, make_venue, walk
from tools.staff.recovery import is_recovering
from tools.staff.redating import days_on_record


def test_a_stopped_round_is_unfinished_and_goes_on_from_any_page(open_console, tmp_path, pn532):
    tags = equipped(folder := tmp_path / "venue")
    page = open_console(folder, pn532.path, "Tags")
    press(page, "Check the tags")
    see(page, "Next, or any other")
    press(page, "Stop")
    see(page, "The round is unfinished")
    for number, screen in enumerate(("Overview", "Report", "Tags")):
        go(page, screen)
        see(page, f"It has yet to reach {3 - number} tag")
        expect(page.get_by_text("Missing:")).to_have_count(0)
        press(page, "Go on")
        present(page, pn532, tags[number], f"Checked: Thing {number}")
        pn532.remove()
        if number < 2:
            press(page, "Stop")
            see(page, "The round is unfinished")
    see(page, "Finished")
    go(page, "Tags")
    see(page, "No tag needs attention")
    press(page, "Check one tag", "Choose Thing 1")
    present(page, pn532, tags[1], "Checked: Thing 1")
    see(page, "Finished")
    assert Known(folder).round.left == []


def test_a_wrong_date_is_asked_about_and_can_be_corrected(open_console, tmp_path, pn532):
    with set_clock("2026-01-05 09:00") as clock:
        tags = equipped(folder := tmp_path / "venue", count=1)
        clock.set("2027-01-31 09:00")
        page = open_console(folder, pn532.path, "Tags")
        press(page, "Check the tags")
        see(page, "today is 31 January 2027")
        press(page, "Stop, and record nothing")
        see(page, "Nothing was recorded")
        assert days_on_record(Place(folder)) == [date(2026, 1, 5)]
        press(page, "Try again", "The date is right")
        present(page, pn532, tags[0], "Checked: Thing 0")
        see(page, "Finished")

        clock.set("2026-02-02 09:00")
        go(page, "Tags")
        see(page, "recorded on 31 January 2027, which has not come yet")
        press(page, "Correct a date")
        page.get_by_label("The day that it really was").fill("2026-01-31")
        press(page, "Correct it")
        see(page, "Last checked on 31 January 2026")
        assert days_on_record(Place(folder)) == [date(2026, 1, 5), date(2026, 1, 31)]


def recover(page, backup, key):
    for button, path in (("Choose the backup", backup), ("Choose the key", key)):
        choose_files(page, button, path)
        expect(page.get_by_role("dialog").locator("li", has_text=button)).to_contain_text(path.name)
    press(page, "Recover it")


def test_a_lost_laptop_is_recovered_with_an_item_newer_than_the_backup(open_console, tmp_path, pn532, export):
    tags = equipped(lost := tmp_path / "lost", count=2, title="Sea")
    run("update", lost, "--plan", export / "plan.webp")
    back_up(lost, *tags)
    page = open_console(lost, pn532.path)
    key = saved_by(page, "Save a copy of the key", tmp_path)
    go(page, "Tags")
    backup = saved_by(page, "Save a copy of the backup", tmp_path)
    (sheet := tmp_path / "items.csv").write_text("id,name\n000,Thing 0\n001,Thing 1\n002,Later\n")
    run("update", lost, "--items", sheet, "--yes")
    tags.append(new_tag(CHIPS["ntag216"], serial=7))
    flash(lost, tags[2])
    walk(lost, tags)
    shutil.rmtree(lost)
    make_venue(tmp_path / "other")

    page = open_console(reader=pn532.path)
    press(page, "Recover a venue")
    for files, refusal in (((key, backup), "lost.key is not"), ((backup, tmp_path / "other/key"), "key")):
        recover(page, *files)
        expect(page.locator(".notice.bad")).to_contain_text(refusal)
    recover(page, backup, key)
    see(page, "The recovery is unfinished")
    choose_files(page, "Choose the spreadsheet", sheet)
    see(page, "items.csv")
    press(page, "Go on recovering")
    for tag, name in zip(tags, ("Thing 0", "Thing 1", "Later"), strict=True):
        pn532.place(tag)
        expect(page.locator(".outcome")).to_contain_text(name)
    see(page, "The venue is recovered")
    folder = tmp_path / "home/tagtrail-venues/sea"
    assert (is_recovering(folder), Known(folder).visits) == (False, {0: 3, 1: 3, 2: 1})
    assert all(walk(folder, tags))

    go(page, "Set up")
    choose_files(page, "Choose a plan: The whole venue", export / "plan.webp")
    see(page, "Brings back 1 file")
    press(page, "Save these changes")
    see(page, "The changes are saved")
    assert (folder / "media" / Venue.load(folder).plans[""]).is_file()


def test_a_newer_tag_that_links_to_the_guide_gets_its_item_back_by_a_former_id(open_console, tmp_path, pn532):
    tags = equipped(lost := tmp_path / "lost", count=1, guide="https://example.org/")
    backup = back_up(lost, *tags)
    (sheet := tmp_path / "items.csv").write_text("id,name\n000,Thing 0\n001,Later\n")
    run("update", lost, "--items", sheet, "--yes")
    flash(lost, later := new_tag(CHIPS["ntag216"], serial=7))
    page = open_console(folder := tmp_path / "again", pn532.path)
    press(page, "Recover a venue")
    recover(page, backup, lost / "key")
    see(page, "The recovery is unfinished")
    go(page, "Items")
    press(page, "Close: Thing 0")
    see(page, "press “Go on recovering”")
    go(page, "Tags")
    press(page, "Go on recovering")
    pn532.place(tags[0])
    see(page, "Any other tag")
    present(page, pn532, later, "Set aside: An item added after the backup")
    assert page.evaluate("sounds")[-3:] == ["square"] * 3
    pn532.place(new_tag(CHIPS["ntag216"], serial=8))
    expect(page.locator(".log")).to_contain_text("Write down #1")
    press(page, "Finish the recovery", "Finish it")
    see(page, "The venue is recovered")
    go(page, "Set up")
    give(page, sheet, "id,name,former id\n000,Thing 0,\n001,Later,#1\n")
    press(page, "Save these changes")
    see(page, "The changes are saved")
    assert (Venue.load(folder).catalogue.number("001"), walk(folder, [later])) == (1, [True])
