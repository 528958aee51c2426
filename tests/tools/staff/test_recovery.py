import shutil
from pathlib import Path

import pytest

from emulator.chips import new_tag
from emulator.field import touch
from reader import TagtrailError, Venue
from reader.storage.place import Place
from tests.support.cli import run
from tests.support.staff import back_up, equipped, flash
from tools.staff.assigning import AssigningOptions
from tools.staff.recovery import Recover
from tools.staff.rounds import open_venue_tags


def test_a_round_that_learns_new_items_does_not_undo_an_update(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tags = equipped(master := Path("master"), count=2)
    _, older = back_up(master, *tags), shutil.copytree(master, Path("older"))
    Path("items.csv").write_text("item,name\n000,Thing 0\n001,Thing 1\nnew,Another\n")
    run("update", master, "--items", "items.csv", "--yes")
    flash(master, added := new_tag(tags[0].chip, serial=9), item=2)
    with open_venue_tags(Place(older), Venue.load(older)) as real:
        job = Recover(real, AssigningOptions(), [])
        run("update", older, "--promote", "001")
        with pytest.raises(TagtrailError, match="changed during this round"):
            real.serve(job, touch(added))
    assert Venue.load(older).catalogue.items[1].promoted
