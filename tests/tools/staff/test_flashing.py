"""Flashing under cuts, and tags that are not what the batch expects."""

import itertools
import sqlite3

import ndef
import pytest

from emulator.chips import load_state, new_tag
from emulator.field import Tear, touch
from reader.app.staff_tag import is_staff_tag
from reader.storage.database import DatabaseError
from tagformat.chips import CHIPS
from tagformat.errors import UnusableTagError
from tagformat.framing import frame, read_frame
from tagformat.messages import Step
from tests.support.cli import run
from tests.support.staff import counters, counts, equipped, flash, make_venue, serve, walk
from tools.history.register import Register
from tools.staff.assigning import AssigningOptions
from tools.staff.backing_up import CheckJob
from tools.staff.flashing import Erase, Flash, MakeStaffTag

NTAG = CHIPS["ntag216"]
TEARS = [Tear.OLD, Tear.NEW, Tear.ERASED, Tear.MIXED, Tear.UNSTABLE]


def links(tag):
    return read_frame(tag.chip.tag_type, tag.user_area()).links


@pytest.mark.parametrize("chip", ["ntag213", "ntag-i2c-2k", "st25ta64k", "desfire-8k", "slix2", "st25dv64k"])
@pytest.mark.parametrize("live", [False, True])
def test_a_cut_at_any_write_leaves_a_tag_that_flashes_again(chip, live, tmp_path):
    if live:
        tag = equipped(venue := tmp_path / "v", chip, 2)[1]
        run("update", venue, "--url", "https://example.org/moved/elsewhere/{item}")
    else:
        make_venue(venue := tmp_path / "v", chip, 2)
        tag = new_tag(CHIPS[chip])
        flash(venue)
    saved = (venue / "history.sqlite").read_bytes()
    number, state = int(live), tag.dump_state()
    expected = (1, 2, {0: 2}) if live else (0, 0, {})
    new_link = f"https://example.org/{'moved/elsewhere/001' if live else '000'}"
    for cut in itertools.count():
        (venue / "history.sqlite").write_bytes(saved)
        tag = load_state(state)
        [first] = flash(venue, touch(tag, pull_after=cut, tear=TEARS[cut % 5], seed=cut))
        if first.outcome == "flashed":
            break
        try:
            assert counts(tag) == expected
            assert links(tag) in ([new_link], [f"https://example.org/00{number}"])
        except UnusableTagError:
            pass
        [second] = flash(venue, tag)
        if second.outcome == "refused" and chip.startswith(("st25", "slix2")) and not live:
            assert "--open" in second.note
            flash(venue, tag, open=True)
        else:
            assert touch(tag).is_protected() == CHIPS[chip].has_password
        assert (counts(tag), links(tag)) == (expected, [new_link])
    assert cut > 2 and counts(tag) == expected


def test_an_item_waits_for_a_tag_whose_last_write_was_not_acknowledged(tmp_path):
    make_venue(venue := tmp_path / "v")
    probe, first, second = (new_tag(NTAG, serial=n) for n in range(3))
    flash(venue, probe)
    [cut] = flash(venue, touch(first, pull_after=probe.writes - 2, tear=Tear.NEW))
    assert (cut.outcome, counts(first)[0]) == ("cut", 1)
    assert [served.item.id for served in flash(venue, second, first, probe)] == ["002", "001", "000"]


def test_foreign_data_needs_force_and_is_then_wiped(tmp_path):
    make_venue(venue := tmp_path / "v", "slix2")
    (tag := new_tag(CHIPS["slix2"])).load_user_area(b"\x77\x01\x01spool 390012".ljust(316, b"\x55"))
    assert "--force" in flash(venue, tag)[0].note and not tag.writes
    flash(venue, tag, force=True)
    assert counts(tag)[0] == 0 and b"\x55" * 4 not in tag.user_area()


def test_another_chip_is_named_with_both_sizes_and_a_dud_gives_its_item_back(tmp_path):
    make_venue(venue := tmp_path / "v")
    small, dud = new_tag(CHIPS["ntag213"], serial=1), new_tag(NTAG, serial=2)
    dud.ignores_writes = True
    wrong, unverified = flash(venue, small, dud, open=True)
    assert "144 bytes" in wrong.note and "888 bytes" in wrong.note and "does not keep" in unverified.note
    assert ([each.step for each in wrong.note.remedies], unverified.note.remedies) == ([Step.USE_CHIP], ())
    assert flash(venue, small, chip=small.chip)[0].item.id == "000"


def test_a_look_alike_is_flashed_only_without_a_password(tmp_path):
    make_venue(venue := tmp_path / "v")
    (tag := new_tag(NTAG)).version = b""
    assert flash(venue, tag)[0].note.remedies[-1].step is Step.GO_WITHOUT_PASSWORD
    assert flash(venue, tag, open=True)[0].outcome == "flashed"


@pytest.mark.parametrize(
    "vandalism", [b"\xff\x7f\xff\xff", frame(NTAG, url="https://example.org/x", text="")]
)
def test_a_broken_or_replaced_link_is_mended_and_the_counts_kept(vandalism, tmp_path):
    tag = equipped(venue := tmp_path / "v")[1]
    tag.load_user_area(vandalism)
    flash(venue, tag)
    assert (counts(tag), links(tag)) == ((1, 2, {0: 2}), ["https://example.org/001"])


def test_a_replaced_tag_never_takes_its_item_back(tmp_path):
    old, new = equipped(venue := tmp_path / "v")[0], new_tag(NTAG, serial=7)
    assert "--replace" in flash(venue, new, item=0)[0].note
    assert flash(venue, new, item=0, replace=True)[0].outcome == "flashed"
    assert new.uid in flash(venue, old)[0].note


def test_the_multi_block_flag_is_a_choice_that_lasts(tmp_path):
    tag = equipped(venue := tmp_path / "v", "st25dv64k")[1]
    for choice, flag in ((None, 0), (True, 1), (None, 1), (False, 0)):
        flash(venue, tag, multi_block_reads=choice)
        assert (tag.user_area()[3], counts(tag)) == (flag, (1, 2, {0: 2}))


def test_the_key_undoes_the_password(tmp_path):
    make_venue(venue := tmp_path / "v")
    tag = new_tag(NTAG)
    for open_ in (False, True):
        flash(venue, tag, open=open_)
        assert touch(tag).is_protected() != open_
    assert walk(venue, [tag]) == [True]


def test_a_full_disk_stops_flashing_before_the_tag_is_touched(tmp_path, monkeypatch):
    tag = equipped(venue := tmp_path / "v")[1]
    run("update", venue, "--url", "https://example.org/moved/{item}")
    before = counters(tag).head.body, tag.user_area()

    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(Register, "begin", full)
    with pytest.raises(DatabaseError, match="disk is full"):
        flash(venue, tag)
    assert (counters(tag).head.body, tag.user_area()) == before


def test_a_tag_with_several_records_is_foreign_and_left_as_it_is(tmp_path):
    make_venue(venue := tmp_path / "v")
    message = b"".join(
        ndef.message_encoder([ndef.TextRecord("Shelf 4"), ndef.UriRecord("https://example.org/")])
    )
    (tag := new_tag(NTAG)).load_user_area(bytes([3, len(message)]) + message + b"\xfe")
    assert "foreign data" in flash(venue, tag)[0].note and not tag.writes


@pytest.mark.parametrize("job", [Flash, Erase, MakeStaffTag])
def test_a_loan_tag_is_overwritten_only_when_it_is_named(job, tmp_path):
    make_venue(venue := tmp_path / "v", "slix2")
    (tag := new_tag(CHIPS["slix2"])).load_user_area(b"\x11\x03" + (3900123).to_bytes(3))

    def present(**choices):
        return serve(venue, lambda real: job(real, AssigningOptions(**choices)), tag)[0]

    for choices in ({}, {"force": True}, {"force": True, "loan_tag": "3900124"}):
        assert "loan tag (ISO 28560-2) for item 3900123" in present(**choices).note and not tag.writes
    assert present(loan_tag="3900123" if job is Flash else tag.uid).outcome in ("flashed", "erased")


def test_a_staff_tag_is_made_from_a_blank_and_rounds_know_it(tmp_path):
    in_service, tag = equipped(venue := tmp_path / "v")[0], new_tag(NTAG, serial=9)
    refused, made = serve(venue, lambda real: MakeStaffTag(real, AssigningOptions()), in_service, tag)
    assert (refused.outcome, made.outcome) == ("refused", "flashed") and is_staff_tag(touch(tag))
    assert "staff tag" in flash(venue, tag)[0].note and "staff tag" in serve(venue, CheckJob, tag)[0].note


def test_a_rehearsals_first_flash_says_so_and_the_second_changes_nothing(tmp_path):
    make_venue(folder := tmp_path / "rehearsed")
    assert run("flash", folder, "--json")["outcomes"] == {"flashed": 3}
    assert run("flash", folder, "--all", "--json")["outcomes"] == {"unchanged": 3}
