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
from reader.storage.backup import load_backup
from reader.storage.record import Problem
from tests.support.cli import run
from tests.support.staff import back_up, counters, flash, restore, walk
from tools.staff.flashing import waiting_items
from tools.staff.register import open_register

VENUES = ("ntag216", "st25ta64k-ledger", "desfire-8k", "slix2")


@pytest.fixture(params=VENUES)
def expected(request, tmp_path, monkeypatch):
    """Works in a copy, whose files are new enough for the saved visit to be under way."""
    shutil.copytree(Path(__file__).with_name(request.param), tmp_path / "copy", copy_function=shutil.copy)
    monkeypatch.chdir(tmp_path / "copy")
    return json.loads(Path("expected.json").read_text())


def real_tags():
    return [load_state(path.read_bytes()) for path in sorted(Path("real-tags").iterdir())]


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
    records = load_backup(Path("now")).records
    assert [as_recorded(records[n].uid, records[n].counters) for n in range(4)] == expected["emulated"][:4]
    assert bool(records[0].counters.segments) == expected["ledger"]
    assert not run("tap", "venue", "a", "--visitor", "ann", "--json")["counted"]
    assert run("tap", "venue", "c", "--visitor", "ann", "--json")["counted"]
    was, now = expected["emulated"][2], run("inspect", "venue", "c", "--json")
    assert (now["visits"], now["before"]["b"]) == (was["visits"] + 1, was["before"].get("1", 0) + 1)


@pytest.mark.parametrize("kind", ["real", "emulated"])
def test_backups_hold_their_counts(expected, kind):
    backup = load_backup(Path(f"{kind}.backup"))
    assert [item.id for item in backup.venue.catalogue.items] == expected["ids"]
    assert (backup.emulated, backup.survey) == (kind == "emulated", "read")
    assert [as_recorded(record.uid, record.counters) for record in backup.records.values()] == expected[kind][
        :4
    ]


def test_a_replaced_tag_gets_its_earlier_counts_back(expected):
    restore(Path("venue"), load_backup(Path("real.backup")), tag := real_tags()[3])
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
    backup, chip = back_up(folder, *tags), tags[0].chip
    with open_register(folder) as register:
        waiting = waiting_items(Venue.load(folder), register)
    assert waiting == backup.having(*Problem) == ([0, 1, 2, 3] if chip.name == "slix2" else [])
    assert (backup.unrestored, backup.lifetime_visits(3)) == ([3], expected["replaced"]["visits"])
    assert backup.lifetime_visits(4) == expected["real"][4]["visits"]
    read_as_phone(tags[0])
    assert walk(folder, tags[:1]) == [True]
    assert back_up(folder, *tags).phones(0) == (1 if chip.has_touch_counter else None)
