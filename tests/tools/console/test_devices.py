"""The page “Devices”, in Chromium, with a folder for a stick."""

import pytest
from playwright.sync_api import expect

from tests.support.console import press, see
from tests.support.staff import equipped
from tools.console import devices
from tools.sticks.layout import Stick
from tools.sticks.receiving import Outcome, Receiver


@pytest.fixture
def plugged_in(monkeypatch):
    monkeypatch.setattr(devices, "plugged_in_sticks", lambda: found)
    found = []
    return found


def test_a_stick_goes_from_the_console_round_the_devices_and_back(open_console, tmp_path, pn532, plugged_in):
    equipped(folder := tmp_path / "venue", visitors=0)
    (root := tmp_path / "STICK").mkdir()
    (root / "minutes.docx").write_text("Dear")
    stick, lent = Stick(root), [Receiver(tmp_path / name) for name in ("one", "two")]
    page = open_console(folder, pn532.path, "Devices")
    see(page, "Plug a USB stick into this computer")
    plugged_in.append(root)
    press(page, "Put a pack on the stick")
    see(page, "The stick has a pack of 3 items")
    assert [device.receive(stick).outcome for device in lent] == [Outcome.DONE] * 2
    see(page, "holds a pack and 2 snapshots")
    press(page, "Take in the counts")
    see(page, "Took in the counts of 2 devices")
    press(page, "Erase the pack")
    see(page, "holds no pack and no snapshot")
    assert {path.name for path in root.rglob("*")} == {"minutes.docx", "tagtrail", "venue.signature"}


def test_staff_choose_among_sticks_or_say_where_one_is(open_console, folder, tmp_path, pn532, plugged_in):
    for name in "ABC":
        (tmp_path / name).mkdir()
    plugged_in += [tmp_path / "A", tmp_path / "B"]
    page = open_console(folder, pn532.path, "Devices")
    page.get_by_label("Which stick").select_option(str(tmp_path / "B"))
    press(page, "Put a pack on the stick")
    see(page, "holds a pack")
    page.get_by_text("The stick is not listed").click()
    page.get_by_label("Where it is").fill(f'"{tmp_path / "C"}"')
    see(page, "holds no pack")
    (tmp_path / "C/tagtrail").write_text("in the way")
    press(page, "Put a pack on the stick")
    expect(page.locator(".notice.bad")).to_contain_text("tagtrail")
    assert [path.parts[-3] for path in tmp_path.glob("?/tagtrail/venue.pack")] == ["B"]
