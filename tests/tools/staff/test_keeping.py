"""Backups, restoring, passwords and packs."""

import itertools
from random import Random

import pytest

from emulator.chips import load_state, new_tag
from emulator.field import Tear, touch
from emulator.store import open_tags
from reader import Venue
from reader.core.ageing import basis
from reader.core.settings import Settings
from tagformat.chips import CHIPS
from tagformat.head import Head
from tagformat.image import decode_image, encode_image
from tagformat.layout import Shape
from tests.support.cli import run
from tests.support.staff import (
    Known,
    back_up,
    counters,
    counts,
    equipped,
    flash,
    make_venue,
    restore,
    serve,
    walk,
)
from tests.support.world import World
from tools.history.fitting import fit_counters
from tools.staff.assigning import AssigningOptions
from tools.staff.flashing import Erase, Flash
from tools.staff.rekeying import Rekey, begin_rekey, end_rekey
from tools.staff.restore_job import Restore


@pytest.fixture
def venue(tmp_path):
    make_venue(folder := tmp_path / "v")
    for visitor, item in itertools.product("ab", ("000", "001")):
        run("tap", folder, item, "--visitor", visitor)
    run("backup", folder, "--out", tmp_path / "backup")
    return folder


def visits(venue, item="001"):
    return run("inspect", venue, item, "--json")["visits"]


@pytest.mark.parametrize("half_life", [500, None])
def test_counts_fit_every_chip_and_exact_stays_truthful(half_life, tmp_path):
    tags, chance = equipped(tmp_path / "v", count=24, visitors=0, half_life=half_life), Random(2)
    for _ in range(21):
        walk(tmp_path / "v", [*chance.sample(tags[1:], 4), tags[0]])
    old, exacts = counters(tags[0]), set()
    for chip, new_life in itertools.product(CHIPS.values(), (500, None)):
        venue = Venue.load(tmp_path / "v")
        venue = Venue(venue.id, chip, venue.catalogue, venue.settings._replace(half_life=new_life))
        frame, blank = venue.blank_tag(0)
        new = decode_image(chip, encode_image(chip, frame, fit_counters(old, blank.label, new_life)))
        assert new.head.visits == 21 and new.before.items() <= old.before.items()
        assert new.exact == (new.before == old.before)
        if new.head.shape.buckets == 1 and not new.segments:
            assert max(new.before.values()) == max(old.before.values())
        exacts.add(new.exact)
    assert exacts == {True, False}


def test_a_newer_tag_is_rolled_back_only_by_force(venue, tmp_path):
    run("tap", venue, "001", "--visitor", "c")
    run("restore", venue, tmp_path / "backup", "--forward")
    assert visits(venue) == 3
    assert run("inspect", venue, "000", "--json")["after"] == {"001": 2}
    run("restore", venue, tmp_path / "backup", "001", "--force")
    assert visits(venue) == 2


def test_a_rehearsals_counts_never_replace_real_visits_or_pass_for_them(venue, tmp_path):
    tags = [new_tag(CHIPS["ntag216"], serial=serial) for serial in range(2)]
    flash(venue, *tags)
    walk(venue, tags[1:])
    assert [each.outcome for each in restore(venue, tmp_path / "backup", *tags)] == ["restored", "kept"]
    assert [counts(tag)[1] for tag in tags] == [2, 1] and Known(venue).visits == {0: 0, 1: 1}


def test_a_backup_over_the_last_one_keeps_a_damaged_tags_counts(venue, tmp_path):
    with open_tags(venue, Venue.load(venue)) as tags:
        tags[1].load_user_area(Random(0).randbytes(888))
    assert run("backup", venue, "--out", tmp_path / "backup", "--json")["damaged"] == ["001"]
    run("restore", venue, tmp_path / "backup", "001", "--replace", "--chip", "desfire-8k")
    assert run("inspect", venue, "001", "--json")["before"] == {"000": 2}


def test_a_tag_near_its_rated_writes_is_listed(venue, tmp_path):
    with open_tags(venue, Venue.load(venue)) as tags:
        frame, blank = tags.venue.blank_tag(2)
        blank.head.visits = 1_170_000
        tags[2].load_user_area(encode_image(tags.venue.chip, frame, blank))
    assert run("backup", venue, "--out", tmp_path / "backup", "--json")["worn"] == ["002"]
    run("restore", venue, tmp_path / "backup", "002", "--replace")
    assert not run("backup", venue, "--out", tmp_path / "backup", "--json")["worn"]


def test_an_image_fits_its_own_chip_and_rolls_nothing_back(venue, tmp_path):
    run("image", venue, "001", "--out", image := tmp_path / "tag.nfc")
    run("tap", venue, "001", "--visitor", "c")
    assert "--force" in run("flash", venue, "--image", image, code=1)
    assert "made for ntag216" in run(
        "flash", venue, "--image", image, "--replace", "--chip", "ntag215", code=1
    )
    assert visits(venue) == 3
    run("flash", venue, "--image", image, "--replace")
    assert visits(venue) == 2
    run("flash", venue, "001", "--erase", code=1)
    run("flash", venue, "001", "--erase", "--force")
    assert run("inspect", venue, "001", "--json")["state"] == "blank"


def test_secrets_stay_where_they_belong(venue, tmp_path):
    run("pack", venue, "--out", pack := tmp_path / "pack")
    run("join", pack, lent := tmp_path / "lent")
    master, backup = Venue.load(venue), (tmp_path / "backup").read_bytes()
    assert master.key not in pack.read_bytes() + backup and master.tap_keys[0] not in backup
    for path in (pack, lent / "venue.json", venue / "key", venue / "tags.sqlite"):
        assert path.stat().st_mode & 0o777 == 0o600
    for arguments in (("flash",), ("rekey",), ("pack", "--out", pack)):
        assert "Only the master" in run(arguments[0], lent, *arguments[1:], code=1)
    assert "master folder" in run("join", pack, venue, code=1)
    for command in ("backup", "pack"):
        assert "Choose another name" in run(command, venue, "--out", venue / "key", code=1)
    run("rekey", venue)
    run("pack", venue, "--out", tmp_path / "newer")
    run("join", tmp_path / "newer", lent)
    assert "older" in run("join", pack, lent, code=1)


def test_any_damage_to_a_backup_is_reported(venue, tmp_path):
    whole, copy = (tmp_path / "backup").read_bytes(), tmp_path / "copy"
    assert Known(tmp_path / "backup").counters[1].before == {0: 2}
    for at in range(0, len(whole), 97):
        for data in (whole[:at], whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]):
            copy.write_bytes(data)
            assert "backup" in run("restore", venue, copy, code=1)


@pytest.mark.parametrize("chip", ["ntag216", "st25ta64k", "st25dv64k"])
@pytest.mark.parametrize("tear", list(Tear))
def test_a_rekey_cut_at_any_write_resumes_and_shuts_out_the_old_pack(chip, tear, tmp_path):
    [tag] = equipped(folder := tmp_path / "v", chip, 1)
    run("pack", folder, "--out", tmp_path / "pack")
    run("join", tmp_path / "pack", stolen := tmp_path / "stolen")
    begin_rekey(folder)
    state, register = tag.dump_state(), (folder / "history.sqlite").read_bytes()
    for cut in range(5):
        (folder / "history.sqlite").write_bytes(register)
        tag = load_state(state)
        serve(folder, lambda real: Rekey(real, [0]), touch(tag, pull_after=cut, tear=tear))
        [outcome] = serve(folder, lambda real: Rekey(real, [0]), tag)
        assert outcome.outcome in ("rekeyed", "unchanged") or chip.startswith("st25")
        assert walk(folder, [tag]) == [True]
        assert outcome.outcome == "unprotected" or walk(stolen, [tag]) == [False]
    assert end_rekey(folder, 1).generations == (1,)


@pytest.mark.parametrize(
    "chip", [chip for chip in CHIPS.values() if chip.tag_type == 2], ids=lambda chip: chip.name
)
def test_no_staff_round_writes_a_lock_page(chip, tmp_path):
    back_up(folder := tmp_path / "v", *equipped(folder, chip.name))
    tag, trace = new_tag(chip, serial=9), []
    begin_rekey(folder)
    jobs = {
        "restored": lambda real: Restore(real, AssigningOptions(item=1)),
        "rekeyed": lambda real: Rekey(real, [1]),
        "flashed": lambda real: Flash(real, AssigningOptions(item=1, open=True)),
        "erased": lambda real: Erase(real, AssigningOptions(force=True)),
    }
    for word, job in jobs.items():
        assert serve(folder, job, touch(tag, trace=trace))[0].outcome == word
        begin_rekey(folder, again=True)
    sector, pages = 0, set()
    for _, _, name, sent, _ in trace:
        sector = sent[0] if name == "SECTOR" else 0 if name == "ACTIVATE" else sector
        if name == "WRITE" and not sector:
            pages.add(sent[1])
    assert pages and not pages & {2, 4 + min(chip.user_bytes, 888) // 4}


def test_aged_counts_keep_their_shares_on_another_chip():
    world = World("ntag216", 30, Settings(half_life=100))
    for _ in range(350):
        world.walk(2, 13, 27, 0)
    label = world.venue.blank_tag(0, CHIPS["ntag213"])[1].label
    moved = fit_counters(world.counters(0), label, 100)
    assert max(world.counters(0).before.values()) > 1.3 * min(world.counters(0).before.values())
    assert moved.before == pytest.approx(
        dict.fromkeys((2, 13, 27), basis(Head(Shape(1, 2), 350), 0, 100)), abs=3
    )
