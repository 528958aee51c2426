"""Files that release 0.1.0 wrote must open whole in every later version. Never make them again.

Each folder is an invented venue of five items, of which the last is retired. Its "real" tags are emulated
chips that went through the register of real tags, and the fourth was replaced by an empty one before the
last backup. `expected.json` holds what that release read from each tag. The keys guard nothing.
"""

import json
import shutil
from pathlib import Path

import pytest

from emulator.chips import load_state
from emulator.field import touch
from emulator.ordinary_phone import read_as_phone
from reader import Venue
from reader.storage.place import Place
from tests.support.cli import run
from tests.support.clock import set_clock
from tests.support.staff import Known, back_up, counters, flash, restore, walk
from tools.history.backups import load_backup
from tools.history.opening import reading
from tools.staff.flashing import waiting_items

VENUES = ("ntag216", "st25ta64k-ledger", "desfire-8k", "slix2")


@pytest.fixture(params=VENUES)
def expected(request, tmp_path, monkeypatch):
    """Works in a copy, whose files are new enough for the saved visit to be under way."""
    shutil.copytree(Path(__file__).with_name(request.param), tmp_path / "copy", copy_function=shutil.copy)
    monkeypatch.chdir(tmp_path / "copy")
    # So soon after the backups that nothing asks about the date.
    with set_clock(load_backup(Path("real.backup")).made / 1e6 + 3600):
        yield json.loads(Path("expected.json").read_text())


def real_tags():
    return [load_state(path.read_bytes()) for path in sorted(Path("real-tags").iterdir())]


def all_recorded(source):
    known = Known(source)
    return [as_recorded(known.lives[n].reading.uid, known.counters[n]) for n in range(4)]


def as_recorded(uid, found):
    values = {
        "uid": uid,
        "visits": found.head.visits,
        "before": found.before,
        "entries": found.head.entries(),
    }
    return json.loads(json.dumps(values))


def test_the_emulated_tags_hold_their_counts_and_the_saved_visit_goes_on(expected):
    run("backup", "venue", "--out", "now")
    assert all_recorded("now") == expected["emulated"][:4]
    assert bool(Known("now").counters[0].segments) == expected["ledger"]
    assert not run("tap", "venue", "a", "--visitor", "ann", "--json")["counted"]
    assert run("tap", "venue", "c", "--visitor", "ann", "--json")["counted"]
    was, now = expected["emulated"][2], run("inspect", "venue", "c", "--json")
    assert (now["visits"], now["before"]["b"]) == (was["visits"] + 1, was["before"].get("1", 0) + 1)


@pytest.mark.parametrize("kind", ["real", "emulated"])
def test_backups_hold_their_counts(expected, kind):
    backup = load_backup(Path(f"{kind}.backup"))
    assert [item.id for item in backup.venue.catalogue.items] == expected["ids"]
    assert backup.is_rehearsal == (kind == "emulated")
    # The fourth real tag is empty, and its item has the counts of the one that it replaced.
    replaced = expected["replaced"] | {"uid": expected["real"][3]["uid"]}
    assert all_recorded(f"{kind}.backup") == [
        *expected[kind][:3],
        replaced if kind == "real" else expected[kind][3],
    ]


def test_a_replaced_tag_gets_its_earlier_counts_back(expected):
    restore(Path("venue"), Path("real.backup"), tag := real_tags()[3])
    assert as_recorded(expected["replaced"]["uid"], counters(tag)) == expected["replaced"]


def test_the_register_knows_the_real_tags(expected):
    tags = real_tags()[:4]
    assert [served.item.id for served in flash(Path("venue"), *tags)] == expected["ids"][:4]
    assert [as_recorded(tag.uid, counters(tag)) for tag in tags] == expected["real"][:4]
    assert touch(tags[0]).is_protected() == tags[0].chip.has_password


@pytest.mark.parametrize("folder", ["venue", "joined", "joined-now"])
def test_real_tags_count_on(expected, folder):
    run("join", "venue.pack", "joined-now")
    assert Venue.load(folder).catalogue.retired == {4}
    first, second = real_tags()[:2]
    assert walk(folder, [first, second]) == [True, True]
    was, now = expected["real"][1], counters(second)
    assert (now.head.visits, now.before[0]) == (was["visits"] + 1, was["before"].get("0", 0) + 1)


def test_an_image_flashes(expected):
    run("flash", "venue", "--image", "b.bin", "--replace")
    assert run("inspect", "venue", "b", "--json")["visits"] == expected["emulated"][1]["visits"]


def test_a_round_brings_old_tags_up_to_date_and_counts_no_old_visit_as_a_phone(expected):
    tags, folder = real_tags()[:4], Path("venue")
    known, chip = Known(back_up(folder, *tags)), tags[0].chip
    with reading(Place(folder), venue := Venue.load(folder)) as history:
        waiting = waiting_items(venue, history.register)
    assert waiting == known.listed.pop("unprotected", []) == ([0, 1, 2, 3] if chip.name == "slix2" else [])
    assert (known.listed, known.visits[3]) == ({"unrestored": [3]}, expected["replaced"]["visits"])
    assert known.visits[4] == expected["real"][4]["visits"]
    read_as_phone(tags[0])
    assert Known(back_up(folder, *tags)).phones(0) == ((1, 1) if chip.has_touch_counter else None)
