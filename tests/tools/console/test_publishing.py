"""Snapshots, the guide, labels and reports, in Chromium."""

import shutil
import zipfile

from playwright.sync_api import expect

from tests.support.cli import run
from tests.support.clock import set_clock
from tests.support.console import drop, go, press, saved_by, see
from tests.support.guide import Host, hosting
from tests.support.staff import Known, back_up, equipped, walk
from tools.staff.packs import join, make_pack


def test_snapshots_are_taken_in_and_other_files_are_named(open_console, tmp_path, pn532):
    tags = equipped(folder := tmp_path / "venue", visitors=0)
    make_pack(folder, tmp_path / "pack")
    join(tmp_path / "device", tmp_path / "pack")
    for _ in range(4):
        walk(tmp_path / "device", tags)
    shutil.copy(back_up(tmp_path / "device", *tags), snapshot := tmp_path / "desk.backup")
    (tmp_path / "letter.docx").write_text("Dear")
    page = open_console(folder, pn532.path, "Devices")
    drop(page, snapshot, tmp_path / "letter.docx")
    expect(page.locator(".notice.bad")).to_have_text("letter.docx is not a tagtrail backup.")
    drop(page, snapshot)
    see(page, "Took in newer counts for 3 tags")
    assert Known(folder).visits[0] == 4
    drop(page, snapshot)
    see(page, "Nothing was newer")


def test_the_guide_is_the_commands_and_is_known_to_be_out_of_date(open_console, folder, tmp_path):
    page = open_console(folder, screen="Publish")
    see(page, "has not been downloaded")
    press(page, "Try a tag", "Choose Thing 1")
    guide = page.frame_locator("iframe")
    expect(guide.locator("#here")).to_have_attribute("data-item", "001")
    archive = zipfile.ZipFile(saved_by(page, "Download the guide", tmp_path))
    see(page, "is up to date")
    run("guide", folder, "--out", site := tmp_path / "site")
    built = {path.relative_to(site).as_posix(): path.read_bytes() for path in site.rglob("*.*")}
    assert {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")} == built
    run("update", folder, "--close", "002")
    see(page, "The published guide is out of date")
    go(page, "Overview")
    see(page, "The published guide is out of date")


def test_labels_are_the_commands(open_console, folder, tmp_path):
    page = open_console(folder, screen="Publish")
    page.get_by_label("Paper").select_option("letter")
    press(page, "Only for some items", "Choose Thing 2", "Make the labels")
    see(page, "1 label on 1 sheet")
    run("labels", folder, "002", "--paper", "letter", "--out", tmp_path / "same.html")
    assert (
        saved_by(page, "Download the labels", tmp_path).read_bytes() == (tmp_path / "same.html").read_bytes()
    )
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Open the labels to print").click()
    see(opened.value, "Thing 2")


def test_labels_are_made_for_the_new_items_once(open_console, folder, tmp_path):
    (sheet := tmp_path / "items.csv").write_text(
        "id,name\n" + "".join(f"00{n},Thing {n}\n" for n in range(5))
    )
    run("update", folder, "--items", sheet, "--yes")
    page = open_console(folder, screen="Publish")
    press(page, "Only for the new items")
    see(page, "Only for: Thing 3, Thing 4.")
    press(page, "Make the labels")
    see(page, "2 labels on 1 sheet")
    press(page, "For all items")
    expect(page.get_by_role("button", name="Only for the new items")).to_have_count(0)


def test_the_published_guide_is_checked_only_when_staff_ask(open_console, folder, tmp_path):
    files = {}
    with hosting(Host(files.get)) as host:
        run("update", folder, "--guide", host.url)
        page = open_console(folder, screen="Publish")
        archive = zipfile.ZipFile(saved_by(page, "Download the guide", tmp_path))
        assert not host.log
        press(page, "Check the published guide")
        see(page, "No guide of this venue was found")
        files.update({name: archive.read(name) for name in archive.namelist()})
        press(page, "Check the published guide")
        see(page, f"This edition of the guide is at {host.url}, and is whole.")
        run("update", folder, "--close", "002")
        expect(page.get_by_text("and is whole")).to_have_count(0)
        press(page, "Check the published guide")
        see(page, "Another edition of the guide")


def test_any_months_report_opens(open_console, tmp_path, pn532):
    with set_clock("2025-03-01") as clock:
        tags = equipped(folder := tmp_path / "venue", visitors=0)
        for month in (3, 4, 5):
            walk(folder, tags)
            clock.set(f"2025-{month:02}-30 12:00")
            back_up(folder, *tags)
    page = open_console(folder, pn532.path, "Report")
    page.get_by_label("Month").select_option(label="April 2025")
    expect(page.frame_locator("iframe").locator("header")).to_contain_text("April 2025")
    page.reload()
    expect(page.frame_locator("iframe").locator("header")).to_contain_text("April 2025")
    page.console.ended("report")
    archive = zipfile.ZipFile(saved_by(page, "Download it with its tables", tmp_path))
    run("report", folder, "--month", "2025-04", "--out", tmp_path / "report.html")
    for name in ("report.html", "report-items.csv"):
        assert archive.read(name) == (tmp_path / name).read_bytes()
    press(page, "Switch to a rehearsal")
    see(page.frame_locator("iframe"), "A rehearsal.")


def test_a_venue_with_no_counts_has_no_month(open_console, folder, pn532):
    see(open_console(folder, pn532.path, "Report"), "There is no month to show yet")
