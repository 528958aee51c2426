"""Staff commands on a venue whose register, links, passwords or tags have changed since it was equipped."""

import json
import signal

import pytest

from emulator.chips import new_tag
from emulator.field import Tear, touch
from reader import History, Reader, UnusableTagError, Venue
from reader.contact import Contact
from tagformat.chips import CHIPS
from tests.support.cli import run
from tests.support.staff import Process, counts, equipped, flash, go_round, make_venue, serve, walk
from tools.staff.assigning import AssigningOptions
from tools.staff.flashing import Flash
from tools.staff.rekeying import begin_rekey


def test_an_interrupted_rekey_with_a_lost_register_still_reaches_every_tag(pn532, tmp_path):
    tags = equipped(venue := tmp_path / "v")
    run("pack", venue, "--out", tmp_path / "pack")
    run("join", tmp_path / "pack", stolen := tmp_path / "stolen")
    (venue / "history.sqlite").unlink()
    go_round(pn532, tags[:1], "rekey", venue, "--count", 1)
    pn532.place(tags[1])
    with Process(pn532, "rekey", venue) as command:
        assert "--finish" in command.expect("Next: the tag of 002")
        command.process.send_signal(signal.SIGINT)
        assert command.end() == 1
    assert Venue.load(venue).generations == (1, 0)
    go_round(pn532, tags[2:], "rekey", venue)
    assert Venue.load(venue).generations == (1,) and walk(stolen, tags) == [False] * 3


def test_flash_asks_for_tags_that_a_rekey_left_behind(tmp_path):
    tags = equipped(venue := tmp_path / "v", count=1)
    begin_rekey(venue)
    run("rekey", venue, "--finish")
    assert walk(venue, tags) == [False]
    asked = []
    serve(venue, lambda real: asked.extend((job := Flash(real, AssigningOptions())).todo) or job, *tags)
    assert asked == [0] and walk(venue, tags) == [True]


def test_an_emulated_rekey_goes_on_where_it_stopped(tmp_path):
    make_venue(venue := tmp_path / "v")
    assert [run("rekey", venue, "--count", 2, "--json")["left"] for _ in range(2)] == [["002"], []]


def test_a_devices_emulated_tags_follow_a_rekey(tmp_path):
    make_venue(venue := tmp_path / "v")
    for visitor in "ab":
        run("pack", venue, "--out", tmp_path / "pack")
        run("join", tmp_path / "pack", lent := tmp_path / "lent")
        assert run("tap", lent, "000", "--visitor", visitor, "--json")["counted"]
        run("rekey", venue)


def test_a_rehearsal_is_no_part_of_a_visit_to_real_tags(pn532, tmp_path):
    tags = equipped(venue := tmp_path / "v", visitors=0)
    for item in ("000", "001"):
        run("tap", venue, item)
    go_round(pn532, tags[1:2], "tap", venue, "--count", 1, done="Measured")
    assert counts(tags[1]) == (1, 1, {})


def test_inspect_waits_for_the_item_that_was_named(pn532, tmp_path):
    tags = equipped(venue := tmp_path / "v")
    pn532.place(tags[0])
    with Process(pn532, "inspect", venue, "001", "--json") as command:
        command.expect("That is the tag of 000")
        pn532.place(tags[1])
        assert json.loads(command.expect("uid"))["item"] == "001"


def test_a_link_longer_than_one_tag_does_not_end_a_round(tmp_path):
    tags = equipped(venue := tmp_path / "v")
    flash(venue, small := new_tag(CHIPS["ntag213"], serial=9), item=0, replace=True)
    run("update", venue, "--url", f"https://example.org/{'x' * 200}/{{item}}")
    assert [outcome.outcome for outcome in flash(venue, small, tags[1])] == ["refused", "flashed"]


def test_a_change_of_password_wipes_what_a_cut_tap_left(tmp_path):
    tags = equipped(venue := tmp_path / "v")
    at_rest, reader, history = tags[1].user_area(), Reader(Venue.load(venue)), History()
    reader.tap(touch(tags[2]), history)
    reader.tap(touch(tags[1], pull_after=1, tear=Tear.NEW), history)
    assert tags[1].user_area() != at_rest
    flash(venue, tags[1], item=1, open=True)
    assert tags[1].user_area() == at_rest


def test_visits_counted_under_a_weak_label_are_kept(tmp_path):
    make_venue(venue := tmp_path / "v", count=1, open=True)
    make_venue(tmp_path / "trial", count=1, open=True)
    flash(tmp_path / "trial", trial := touch(new_tag(CHIPS["ntag216"])))
    tag = new_tag(CHIPS["ntag216"])
    # The label's first page is the last write but for the one that starts the touch counter.
    assert flash(venue, touch(tag, pull_after=trial.meter.writes - 2, tear=Tear.NEW))[0].outcome == "cut"
    assert walk(venue, [tag]) == [True]
    tag.memory[Contact(touch(tag), Venue.load(venue).id).layout.start] ^= 1
    with pytest.raises(UnusableTagError):
        walk(venue, [tag])
    flash(venue, tag)
    assert counts(tag) == (0, 1, {})


def test_restore_has_nothing_to_finish_outside_a_recovery(tmp_path):
    make_venue(venue := tmp_path / "v")
    run("backup", venue, "--out", tmp_path / "backup")
    assert "none is under way" in run("restore", venue, tmp_path / "backup", "--finish", code=2)
