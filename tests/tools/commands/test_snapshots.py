"""`snapshot` and `merge`, between a master folder and its devices."""

import sqlite3
from functools import partial
from pathlib import Path

import pytest

from emulator.chips import load_state
from emulator.field import touch
from reader import History, Reader, Snapshot, Venue
from reader.storage.place import Place
from reader.storage.snapshot import SavedSnapshot
from tagformat.image import decode_image, encode_image, find_layout
from tests.support.cli import run
from tests.support.staff import Known, back_up, counts, equipped, make_venue, restore


@pytest.fixture
def tags(tmp_path, monkeypatch):
    """The real tags of the folder `master`, whose devices are `one` and `two`."""
    monkeypatch.chdir(tmp_path)
    tags = equipped(Path("master"), visitors=0)
    run("pack", "master", "--out", "pack")
    for device in ("one", "two"):
        run("join", "pack", device)
    return tags


def lend(device, tags, visitors):
    venue = Venue.load(device)
    reader = Reader(venue, snapshot=Snapshot(venue, device))
    for _ in range(visitors):
        history = History()
        assert all(reader.tap(touch(tag), history).counted for tag in tags)
    reader.snapshot.wait_until_saved()
    run("snapshot", device, "--out", f"{device}.backup")


def test_devices_teach_the_master_and_its_next_pack(tags):
    lend("one", tags[:2], 21)
    lend("two", tags[1:], 20)
    merged = run("merge", "master", "two.backup", "one.backup", "--json")
    assert (merged["emulated"], merged["newer"]) == (False, ["000", "001", "002"])
    assert Known(merged["backup"]).visits == {0: 21, 1: 41, 2: 20}
    assert run("merge", "master", "one.backup", "two.backup", "--json")["newer"] == []
    run("pack", "master", "--out", "pack")
    run("join", "pack", "three")
    assert Snapshot(Venue.load("three"), "three").totals.rows[1].head.visits == 41


def test_a_damaged_tag_is_restored_from_what_a_reader_saw(tags, pn532):
    lend("one", tags, 20)
    kept = run("merge", "master", "one.backup", "--json")["backup"]
    for offset in find_layout(tags[1].chip, tags[1].user_area()).heads:
        tags[1].memory[offset : offset + 12] = bytes(12)
    pn532.place(tags[1])
    run("restore", "master", kept, "001", "--reader", pn532.path)
    assert decode_image(tags[1].chip, tags[1].user_area()).before == {0: 20}


def test_a_file_that_does_not_belong_stops_the_whole_merge(tags):
    lend("one", tags, 20)
    make_venue(Path("other"))
    run("backup", "other", "--out", "other.backup")
    run("tap", "master", "000")
    run("backup", "master", "--out", "emulated.backup")
    for file, cause in (
        ("other.backup", "another venue"),
        ("emulated.backup", "apart"),
        ("pack", "not a tagtrail"),
    ):
        assert cause in run("merge", "master", "one.backup", file, fails=True)
    assert run("merge", "master", "one.backup", "--json")["newer"] == ["000", "001", "002"]


def test_a_snapshot_never_replaces_a_file_that_knows_more(tags):
    lend("one", tags, 20)
    assert "lacks" in run("snapshot", "two", "--out", "one.backup", fails=True)
    assert "not a tagtrail backup" in run("snapshot", "one", "--out", "pack", fails=True)


def test_an_empty_snapshot_can_be_replaced_by_one_of_a_rehearsal(tags):
    for visitor in range(20):
        run("tap", "one", "002", "--visitor", visitor)
        saved = run("snapshot", "one", "--out", "s", "--json")
    assert saved["visits"] == 20


def test_single_emulated_taps_reach_the_snapshot_after_several_visits(tags):
    saved = []
    for visitor in range(21):
        run("tap", "one", "002", "--visitor", visitor)
        saved.append(run("snapshot", "one", "--out", "s", "--emulated", "--json")["visits"])
    assert saved == [0] * 19 + [20] * 2


def test_visits_that_no_tag_counted_do_not_hide_a_single_one(tags):
    for visitor in range(19):
        run("tap", "one", "001", "--visitor", visitor, "--pull-after", 0)
    run("tap", "one", "002")
    assert run("snapshot", "one", "--out", "s", "--emulated", "--json")["visits"] == 0


def test_returns_do_not_pass_for_phones(tags):
    for _ in range(3):
        run("tap", "master", "001")
    assert Known(run("backup", "master", "--json")["kept"]).phones(1) == (0, 0)


def test_two_devices_rehearse_on_the_same_tags_and_their_snapshots_add_up(tags):
    Path("log.csv").write_text("visitor,item\n" + "".join(f"{n},000\n{n},001\n" for n in range(20)))
    for device in ("one", "two"):
        run("replay", device, "log.csv", "--again")
        run("snapshot", device, "--out", f"{device}.backup")
    run("merge", "master", "one.backup", "two.backup")
    assert [
        run("report", source, "--json")["visits"] for source in ("one.backup", "two.backup", "master")
    ] == [40, 80, 80]
    assert run("inspect", "master", "001", "--json")["before"] == {"000": 40}


def test_a_rehearsed_merge_reads_like_one_of_real_tags(tags):
    Path("log.csv").write_text("visitor,item\n" + "".join(f"{n},000\n{n},001\n" for n in range(20)))
    run("replay", "one", "log.csv")
    run("snapshot", "one", "--out", "s")
    run("merge", "master", "s")
    merged, seen = (run("report", source, "--json") for source in ("master", "s"))
    assert merged["flows"] and merged["flows"] == seen["flows"]
    assert not Known("master", rehearsal=True).listed
    run("restore", "master")
    assert run("inspect", "master", "001", "--json")["before"] == {"000": 20}


@pytest.mark.parametrize("reads_the_real_tag", [False, True])
def test_a_copy_of_an_open_tag_is_never_restored_onto_the_real_one(reads_the_real_tag, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [real] = equipped(master := Path("master"), count=1, visitors=3, open=True)
    run("pack", master, "--out", "pack")
    run("join", "pack", "one")
    frame, forged = Venue.load(master).blank_tag(0)
    forged.head.visits = 150
    (copy := load_state(real.dump_state())).load_user_area(encode_image(real.chip, frame, forged))
    for tag in [copy, real][: 1 + reads_the_real_tag]:
        lend("one", [tag], 20)
        run("merge", master, "one.backup")
        Path("one.backup").unlink()
    visits = counts(real)[1]
    for _ in range(2):
        restore(master, None, real)
        assert counts(real)[1] == Known(back_up(master, real)).visits[0] == visits


@pytest.mark.parametrize("command", [("backup", "v"), ("snapshot", "v"), ("replay", "v", "log.csv")])
def test_a_kept_backup_is_never_overwritten(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    make_venue(Path("v"))
    Path("log.csv").write_text("visitor,item\na,000\na,001\n")
    kept = Path(run("backup", "v", "--json")["kept"])
    data, option = kept.read_bytes(), "--taps" if "replay" in command else "--out"
    run("tap", "v", "000")
    run("backup", "v", "--out", "v/backups/monday.backup")
    assert "own files" in run(*command, option, kept, code=1)
    assert kept.read_bytes() == data


def test_readings_are_added_once_when_the_snapshot_cannot_be_rebuilt(tags, monkeypatch, caplog):
    class NearlyFull(sqlite3.Connection):
        def execute(self, statement, *values):
            if statement == "VACUUM":
                raise sqlite3.OperationalError("database or disk is full")
            return super().execute(statement, *values)

    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=NearlyFull))
    venue = Venue.load("one")
    reader = Reader(venue, snapshot=Snapshot(venue, "one"))
    for _ in range(11):
        history = History()
        assert [reader.tap(touch(tags[0]), history).counted for _ in range(2)] == [True, False]
        reader.snapshot.wait_until_saved()
    [seen] = SavedSnapshot(Place(Path("one"))).latest().seen
    assert (seen.row.visits, seen.taps, seen.other_touches) == (11, 11, 0)
    assert "disk is full" in caplog.text
