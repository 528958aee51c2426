"""Whole commands, as processes, through nfcpy's PN532 driver and through pcscd."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor
from queue import Queue
from random import Random

import pytest

from emulator.chips import new_tag
from emulator.field import Tear, touch, touch_nfcpy
from reader import Venue
from reader.links.tag import RefusedError
from tagformat.chips import CHIPS
from tagformat.errors import UnusableTagError
from tests.support.cli import run
from tests.support.rigs import PATIENCE_S
from tests.support.staff import Known, Process, counters, counts, equipped, go_round, make_venue
from tools.staff.flashing import FlashRequest, flash
from tools.staff.progress import Control, Served, TagOutcome, Waiting


@pytest.mark.parametrize(
    "rig_name, chip, spare_chip",
    [
        ("pn532", "ntag216", "desfire-32k"),
        ("acr122u", "ntag215", "ntag213"),
        ("acr1552u", "st25ta64k", "desfire-8k"),
        ("acr1552u", "st25dv64k", "slix2"),
    ],
)
def test_flash_tap_backup_restore_inspect(rig_name, chip, spare_chip, request, tmp_path):
    rig, venue, backup = request.getfixturevalue(rig_name), tmp_path / "venue", tmp_path / "backup"
    make_venue(venue, chip, 2)
    tags = [new_tag(CHIPS[chip], serial=serial) for serial in (1, 2)]
    assert "keep a copy" in go_round(rig, tags, "flash", venue)
    taps = go_round(rig, tags, "tap", venue, "--count", 2, "--json", done='"counted": true')
    assert [json.loads(line)["item"] for line in taps.splitlines() if line.startswith("{")] == ["000", "001"]
    go_round(rig, tags, "backup", venue, "--out", backup)
    go_round(rig, [spare := new_tag(CHIPS[spare_chip], serial=3)], "restore", venue, backup, "001")
    assert counts(spare) == counts(tags[1]) == (1, 1, {0: 1})
    seen = json.loads(go_round(rig, [spare], "inspect", venue, "--json").splitlines()[-1])
    assert (seen["item"], seen["before"], seen["links"]) == ("001", {"000": 1}, ["https://example.org/001"])
    with pytest.raises(RefusedError):
        touch(tags[0]).write(16, bytes(16))
    if CHIPS[chip].tag_type != 5:
        assert touch_nfcpy(tags[1])[0].ndef.records[0].iri == "https://example.org/001"


def test_a_batch_of_200_survives_pulls_an_unplugged_reader_and_kills(pn532, tmp_path):
    make_venue(venue := tmp_path / "venue", "ntag213", 200)
    chance, serials = Random(1), iter(range(1000))
    tags, done, cuts = [], 0, 0
    command = Process(pn532, "flash", venue)
    try:
        while done < 200:
            tags.append(tag := new_tag(CHIPS["ntag213"], serial=next(serials)))
            if chance.random() < 0.15:
                field = pn532.place(tag, pull_after=chance.randrange(16), tear=chance.choice(list(Tear)))
                if "flashed" in command.expect(tag.uid):
                    done += 1
                    continue
                cuts += not field.present
                if field.writes < 8 and chance.random() < 0.5:
                    continue  # This one goes in the bin.
            field = pn532.place(tag)
            if done in (50, 100, 150):
                while field.writes < 5 and not command.process.poll():
                    pass
                if done == 100:
                    pn532.unplug()
                    command.expect("Plug it in again")
                    pn532.plug_in()
                else:
                    command.__exit__()
                    command = Process(pn532, "flash", venue)
            # On a busy machine the tag can be finished before the plug is pulled.
            if not any(f"{tag.uid}: flashed" in line for line in command.lines[-4:]):
                command.expect(f"{tag.uid}: flashed", f"{tag.uid}: unchanged")
            done += 1
        assert command.end() == 0
    finally:
        command.__exit__()
    carried = []
    for tag in tags:
        try:
            carried.append((counters(tag).label.item, tag.uid))
        except UnusableTagError:
            continue
    assert sorted(carried) == sorted((tag.item, tag.uid) for tag in Known(venue).register.values())
    assert len(carried) == 200 < len(tags) and cuts > 10


def test_two_joined_devices_one_with_an_old_pack_lose_no_count(pn532, tmp_path):
    master, old, new, pack = (tmp_path / name for name in ("master", "old", "new", "pack"))
    tags = equipped(master, count=2, visitors=0)
    run("pack", master, "--out", pack)
    run("join", pack, old)
    (tmp_path / "items.csv").write_text("item,name\n000,A\n001,B\nlate,C\n")
    run("update", master, "--items", tmp_path / "items.csv")
    go_round(pn532, [late := new_tag(CHIPS["ntag216"], serial=9)], "flash", master)
    run("pack", master, "--out", pack)
    run("join", pack, new)
    for device, route in ((new, [late, *tags]), (old, tags), (old, [late, *tags])):
        go_round(pn532, route, "tap", device, "--new-visit", "--count", len(route), done="Counted.")
    assert list(map(counts, [*tags, late])) == [(0, 3, {2: 2}), (1, 3, {0: 3, 2: 2}), (2, 2, {})]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_backup_resumes(ending, pn532, tmp_path):
    tags, out = equipped(venue := tmp_path / "venue"), tmp_path / "backup"
    pn532.place(tags[0])
    with Process(pn532, "backup", venue, "--out", out) as command:
        command.expect("Next: the tag of 001")
        command.process.send_signal(ending)
        command.end()
    if ending == signal.SIGINT:
        assert Known(out).round.left == [1, 2]
    assert "Resuming" in go_round(pn532, tags[1:], "backup", venue, "--out", out)
    assert sorted(Known(out).counters) == [0, 1, 2]


def test_a_lost_laptop_is_recovered_after_a_rekey_and_new_items(pn532, tmp_path):
    lost, found, backup, sheet = (tmp_path / name for name in ("lost", "found", "backup", "items.csv"))
    tags = equipped(lost, count=2)
    go_round(pn532, tags, "backup", lost, "--out", backup)
    sheet.write_text("item,name\n000,A\n001,B\nfirst,C\nsecond,D\n")
    run("update", lost, "--items", sheet)
    go_round(pn532, late := [new_tag(CHIPS["ntag216"], serial=n) for n in (8, 9)], "flash", lost)
    assert "real reader with --reader" in run("rekey", lost, code=1)
    go_round(pn532, tags + late, "rekey", lost)
    sheet.write_text("item,name\nsecond,D\nnewest,E\nfirst,C\n000,A\n001,B\n")
    run("restore", found, backup, "--key", lost / "key")
    assert "recovered from a backup" in run("update", found, "--items", sheet, code=1)
    printed = go_round(pn532, late[::-1] + tags, "restore", found, backup, "--items", sheet, "--count", 4)
    assert "no tag seen: newest" in printed
    run("restore", found, backup, "--finish")
    run("update", found, "--items", sheet)
    described = json.loads((found / "venue.json").read_text())
    assert [item[0] for item in described["items"]] == ["000", "001", "first", "second", "newest"]
    go_round(pn532, tags, "tap", found, "--count", 2, done="Counted.")
    assert counts(tags[1]) == (1, 3, {0: 3})


def test_without_the_spreadsheet_recovery_reserves_newer_numbers(pn532, tmp_path):
    lost, found, backup, sheet = (tmp_path / name for name in ("lost", "found", "backup", "items.csv"))
    tags = equipped(lost, count=1)
    go_round(pn532, tags, "backup", lost, "--out", backup)
    sheet.write_text("item,name\n000,A\nlate,B\n")
    run("update", lost, "--items", sheet)
    go_round(pn532, [late := new_tag(CHIPS["ntag216"], serial=9)], "flash", lost)
    pn532.place(tags[0])
    with Process(pn532, "restore", found, backup, "--key", lost / "key") as command:
        command.expect("added after the backup")
        pn532.place(late)
        assert command.expect("reserved").startswith("[1/1]")
    run("restore", found, backup, "--finish")
    sheet.write_text("item,name\n000,A\nother,C\n")
    run("update", found, "--items", sheet)
    assert Venue.load(found).catalogue.number("other") == 2


def test_a_batch_goes_on_after_the_smart_card_service_stops(acr1552u, tmp_path):
    make_venue(venue := tmp_path / "venue", "slix2", 2)
    first, second = (new_tag(CHIPS["slix2"], serial=serial) for serial in (1, 2))
    acr1552u.place(first)
    with Process(acr1552u, "flash", venue) as command:
        command.expect("flashed")
        acr1552u.unplug()
        command.expect("Plug it in again")
        acr1552u.plug_in()
        command.expect("is back")
        acr1552u.place(second)
        assert command.end() == 0
    assert (counts(first)[0], counts(second)[0]) == (0, 1)


def test_another_thread_follows_a_round_packs_during_it_and_stops_it(pn532, tmp_path):
    make_venue(venue := tmp_path / "venue")
    control = Control(pn532.path, (events := Queue()).put)

    def next_event(kind):
        while not isinstance(event := events.get(timeout=PATIENCE_S), kind):
            pass
        return event

    with ThreadPoolExecutor() as pool:
        round_ = pool.submit(flash, venue, FlashRequest(), control)
        try:
            assert next_event(Waiting).item.id == "000"
            pn532.place(tag := new_tag(CHIPS["ntag216"]))
            assert next_event(Served)[:3] == (tag.uid, tag.chip, TagOutcome.FLASHED)
            assert next_event(Waiting).item.id == "001"
            assert "Another job" in run("backup", venue, "--reader", pn532.path, code=1)
            run("pack", venue, "--out", tmp_path / "pack")
        finally:
            control.stop.set()
    assert (round_.result().left, round_.result().unfinished) == ([1, 2], True)
    assert Venue.load(venue).recorded_tags == {0: ((tag.uid, True, False),)}
