"""An item's counts outlive its tags: no backup drops them, and no restore adds them twice."""

import itertools
import shutil
from pathlib import Path

import pytest

from emulator.chips import load_state, new_tag
from emulator.field import Tear, touch
from emulator.store import open_tags
from reader import Venue
from tests.support.cli import run
from tests.support.staff import Known, back_up, counts, equipped, flash, make_venue, restore, walk
from tools.history.lists import basis_of_lists
from tools.staff.numbers import numbers_on_tags


@pytest.fixture(params=[200, None], ids=["ageing", "ledger"])
def venue(request, tmp_path, monkeypatch):
    """Item 001 has 43 visits, all from 000, and they are in the backup `b`."""
    monkeypatch.chdir(tmp_path)
    make_venue(Path("v"), half_life=request.param)
    Path("log.csv").write_text("visitor,item\n" + "".join(f"{n},000\n{n},001\n" for n in range(43)))
    run("replay", "v", "log.csv")
    run("backup", "v", "--out", "b")
    return Path("v")


def visit(name):
    for item in ("002", "001"):
        run("tap", "v", item, "--visitor", name)


def on_tag():
    found = run("inspect", "v", "001", "--json")
    return found["visits"], found["before"]


@pytest.mark.parametrize("options", [["b"], ["b", "001"], ["b", "001", "--force"], [], ["--latest", "001"]])
def test_a_replaced_tags_counts_survive_later_backups_and_are_added_once(venue, options):
    for name in "xy":
        run("flash", venue, "001", "--replace")
        visit(name)
        assert run("backup", venue, "--out", "b", "--json")["unrestored"] == ["001"]
    assert Known(Path("b")).visits[1] == 45
    for _ in range(2):
        run("restore", venue, *options)
        assert on_tag() == (45, {"000": 43, "002": 2})
    assert not run("backup", venue, "--out", "b", "--json")["unrestored"]
    assert Known(Path("b")).visits[1] == 45


def test_a_rolled_back_tag_is_listed_and_keeps_its_lifetime_visits(venue):
    with open_tags(venue, Venue.load(venue)) as tags:
        old = tags[1].dump_state()
    for name in "xyz":
        visit(name)
    run("backup", venue, "--out", "b")
    with open_tags(venue, Venue.load(venue)) as tags:
        tags[1] = load_state(old)
    assert run("backup", venue, "--out", "b", "--json")["unrestored"] == ["001"]
    visit("later")
    assert Known(venue, rehearsal=True).visits[1] == 47
    run("restore", venue, "b")
    assert on_tag()[0] == 47


def test_a_backup_that_is_overwritten_is_taken_in_first(venue):
    shutil.rmtree(venue / "backups")
    (venue / "rehearsal/history.sqlite").unlink()
    run("flash", venue, "001", "--erase", "--force")
    (venue / "rehearsal/history.sqlite").unlink()
    run("backup", venue, "--out", "b")
    assert Known("b").visits[1] == 43


def test_a_lost_history_is_made_again_from_the_dated_backups(venue):
    run("flash", venue, "001", "--replace")
    visit("x")
    run("backup", venue)
    (venue / "rehearsal/history.sqlite").unlink()
    assert Known(venue, rehearsal=True).visits[1] == 44 and not (venue / "backups/real").exists()


def test_a_retired_item_keeps_the_visits_of_its_last_days(venue):
    visit("x")
    Path("items.csv").write_text("item,name\n000,Thing 0\n002,Thing 2\n")
    run("update", venue, "--items", "items.csv", "--yes")
    run("backup", venue, "--out", "later")
    assert Known("later").visits[1] == 44


def test_a_backup_uses_up_no_number(venue):
    assert numbers_on_tags(venue, Venue.load(venue)) == {0, 1}


def test_a_cut_restore_adds_the_earlier_visits_once(tmp_path):
    first, old = equipped(folder := tmp_path / "v", count=2, visitors=5)
    back_up(folder, first, old)
    flash(folder, new := new_tag(old.chip, serial=9), item=1, replace=True)
    walk(folder, [new])
    backup, state, register = back_up(folder, first, new), new.dump_state(), folder / "history.sqlite"
    saved = register.read_bytes()
    for cut in itertools.count():
        register.write_bytes(saved)
        [served] = restore(folder, backup, touch(new := load_state(state), pull_after=cut, tear=Tear.NEW))
        restore(folder, backup, new)
        assert counts(new) == (1, 6, {0: 5})
        if served.outcome != "cut":
            break
    assert cut > 2 and Known(back_up(folder, first, new)).visits[1] == 6


def test_a_lost_history_does_not_double_restored_visits(tmp_path):
    [old] = equipped(folder := tmp_path / "v", count=1, visitors=5)
    back_up(folder, old)
    flash(folder, new := new_tag(old.chip, serial=9), item=0, replace=True)
    restore(folder, backup := back_up(folder, new), new)
    (folder / "history.sqlite").unlink()
    assert Known(back_up(folder, new)).visits[0] == 5
    restore(folder, backup, new)
    assert counts(new)[1] == 5


@pytest.mark.parametrize("chip", ["ntag216", "st25ta64k", "slix2"])
def test_an_unused_emulated_tag_is_backed_up_as_it_will_be_when_it_is_made(chip, tmp_path):
    make_venue(folder := tmp_path / "v", chip)
    unused = run("backup", folder, "--json")["tags"]
    run("flash", folder)
    assert run("backup", folder, "--json")["tags"] == unused


def test_a_forced_restore_keeps_the_visits_that_no_backup_had_seen(venue):
    for name in "xyz":
        visit(name)
    run("restore", venue, "b", "--force")
    visit("later")
    assert on_tag()[0] == 44 and "001" in run("backup", venue, "--out", "c", "--json")["unrestored"]
    assert Known(Path("c")).visits[1] == 47


def test_the_guide_goes_by_the_counts_that_a_replaced_tag_lacks(venue):
    run("flash", venue, "001", "--replace")
    run("backup", venue, "--out", "b")
    head = basis_of_lists(venue, Venue.load(venue), Path("b"))[0].rows[1].head
    assert (head.visits, head.get(0).before) == (43, 43)


def test_a_backup_with_a_number_that_was_given_back_merges_and_restores(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_venue(venue := Path("v"))
    for item in ("000", "001"):
        run("tap", venue, item)
    run("backup", venue, "--out", "b")
    Path("items.csv").write_text("item,name\n000,Thing 0\n001,Thing 1\nnew,Another\n")
    run("update", venue, "--items", "items.csv", "--yes")
    assert Venue.load(venue).catalogue.number("new") == 2
    run("merge", venue, "b")
    assert run("restore", venue, "b", "--json")["outcomes"] == {"unchanged": 2}
