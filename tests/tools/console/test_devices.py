"""The page “Devices”, in Chromium, with a folder for a stick."""

import re
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from emulator.field import touch
from reader import History, Reader, Venue
from reader.snapshot import Snapshot
from reader.storage.snapshot import VISITS_BETWEEN_EXPORTS
from tests.support.clock import set_clock
from tests.support.console import drop, press, see
from tests.support.staff import Known, equipped
from tools.console import devices
from tools.sticks import sending
from tools.sticks.layout import Stick
from tools.sticks.receiving import Receiver, StickOutcome
from tools.sticks.sending import put_pack


@pytest.fixture
def plugged_in(monkeypatch):
    monkeypatch.setattr(devices, "plugged_in_sticks", lambda: found)
    found = []
    return found


def test_a_stick_goes_from_the_console_round_the_devices_and_back(open_console, tmp_path, pn532, plugged_in):
    tags = equipped(folder := tmp_path / "venue", visitors=0)
    (root := tmp_path / "STICK").mkdir()
    (root / "minutes.docx").write_text("Dear")
    stick, lent = Stick(root), [Receiver(tmp_path / name) for name in ("one", "two")]
    page = open_console(folder, pn532.path, "Devices")
    see(page, "Plug a USB stick into this computer")
    plugged_in.append(root)
    press(page, "Put a pack on the stick")
    see(page, "The stick has a pack of 3 items")
    assert [device.receive(stick).outcome for device in lent] == [StickOutcome.DONE] * 2
    see(page, "holds a pack and 2 snapshots")
    press(page, "Take in the counts")
    see(page, "Took in the counts of 2 devices")
    rows = page.locator(".devices tbody tr")
    expect(rows).to_have_text(
        [re.compile(f"{name}today.*today") for name in sorted(one.name for one in lent)]
    )

    venue = Venue.load(tmp_path / "one")
    reader = Reader(venue, snapshot=Snapshot(venue, tmp_path / "one"))
    for _ in range(VISITS_BETWEEN_EXPORTS):
        reader.tap(touch(tags[1]), History())
    reader.snapshot.close()
    press(page, "Put a pack on the stick")
    see(page, "The stick has a pack")
    lent[0].receive(stick)
    press(page, "Take in the counts")
    see(page, "now go by them")
    assert Known(folder).visits[1] == VISITS_BETWEEN_EXPORTS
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


@pytest.mark.parametrize("is_dropped", [False, True])
def test_a_date_that_does_not_fit_is_asked_about(
    open_console, tmp_path, pn532, plugged_in, monkeypatch, is_dropped
):
    then = datetime.now(UTC) - timedelta(days=300)
    with set_clock(then.timestamp()), monkeypatch.context() as patch:
        patch.setattr(sending, "datetime", SimpleNamespace(now=lambda zone: then))
        equipped(folder := tmp_path / "venue", visitors=0)
        put_pack(folder, stick := Stick(tmp_path))
    Receiver(tmp_path / "device").receive(stick)
    plugged_in.append(tmp_path)
    page = open_console(folder, pn532.path, "Devices")
    drop(page, *stick.snapshots()) if is_dropped else press(page, "Take in the counts")
    press(page, "The date is right")
    see(page, "Nothing was newer")
    if not is_dropped:
        expect(page.locator(".devices tbody td")).to_contain_text(["300 days ago", "today"])
