"""What a reader keeps across visitors and restarts."""

import shutil
from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest

from emulator.chips import new_tag
from emulator.field import Tear, touch
from reader import History, Reader, Snapshot, UnusableTagError
from reader.storage.database import DatabaseError
from reader.storage.place import SNAPSHOT_FILE, Place
from reader.storage.recorded_tags import RecordedTag
from reader.storage.snapshot import VISITS_BETWEEN_EXPORTS, SavedSnapshot
from tests.reader.test_trust import QUIET, attack, home_made
from tests.support.world import World


class Device:
    def __init__(self, world, folder):
        folder.mkdir(exist_ok=True)
        self.world, self.snapshot = world, Snapshot(world.venue, folder)
        self.reader = Reader(world.venue, snapshot=self.snapshot)
        self.saved = SavedSnapshot(Place(folder))

    def walk(self, *numbers, times=1):
        for _ in range(times):
            history = History()
            taps = [self.reader.tap(touch(self.world.tags[number]), history) for number in numbers]
        self.snapshot.wait_until_saved()
        return taps

    def visits(self):
        return {item: row.visits for item, row in self.saved.rows().items()}


def test_a_restarted_reader_knows_the_way_on_a_one_way_route(tmp_path):
    world = World()
    Device(world, tmp_path).walk(4, 17, 9, times=20)
    [first] = Device(world, tmp_path).walk(4)
    assert [found.item for found in first.recommendations[:2]] == ["17", "9"]


def test_a_tap_writes_the_same_bytes_with_any_snapshot_or_none(tmp_path):
    world, chance = World(), Random(0)
    plain, device = world.fork(*range(20)), Device(world, tmp_path)
    for _ in range(40):
        visit = chance.sample(range(20), 4)
        plain.walk(*visit)
        device.walk(*visit)
    assert all(plain.tags[number].user_area() == world.tags[number].user_area() for number in range(20))


def test_a_switch_off_loses_no_visit_and_exports_differ_by_twenty(tmp_path):
    world, exported = World(), [0]
    for visitor in range(1, 46):
        (device := Device(world, tmp_path)).walk(0, 1 + visitor % 7, 0)
        assert device.visits()[0] == visitor
        exported.append(sum(seen.row.visits for seen in device.saved.for_export().seen if seen.item == 0))
    assert {later - earlier for earlier, later in pairwise(exported)} == {0, VISITS_BETWEEN_EXPORTS}
    assert exported[-1] == 40


def test_the_file_does_not_show_the_order_of_the_rows(tmp_path):
    (device := Device(World(items=40), tmp_path / "walked")).walk(*range(40), times=2)
    seen, files = device.saved.latest().seen, []
    (tmp_path / "empty").mkdir()
    SavedSnapshot(Place(tmp_path / "empty")).add([], visits=0)
    for seed in range(2):
        saved = SavedSnapshot(Place(shutil.copytree(tmp_path / "empty", tmp_path / str(seed))))
        for each in Random(seed).sample(seen * 2, 80):
            saved.add([each], visits=0)
        files.append((tmp_path / str(seed) / SNAPSHOT_FILE).read_bytes())
    assert files[0] == files[1]


def test_a_return_does_not_touch_the_tag(tmp_path):
    device = Device(world := World(), tmp_path)
    first, _, back = device.walk(0, 1, 0)
    assert world.tags[0].touches == 1 and back.commands < first.commands
    assert (back.item, back.counted, back.status, len(back.recommendations)) == ("0", False, "counted", 3)


def test_failed_taps_are_tallied_so_that_they_never_pass_for_phones(tmp_path):
    world, visit = World(), History()
    world.use(replace(world.venue, recorded_tags={0: (RecordedTag(world.tags[0].uid, True, True),)}))
    device = Device(world, tmp_path)
    for cut in ({"pull_after": 0, "tear": Tear.OLD}, {}):
        device.reader.tap(touch(world.tags[0], **cut), visit)
    world.tags[0].load_user_area(bytes(888))
    for tag in (world.tags[0], new_tag(world.venue.chip, serial=77)):
        with pytest.raises(UnusableTagError):
            device.reader.tap(touch(tag), History())
    device.snapshot.wait_until_saved()
    [seen] = device.saved.latest().seen
    assert (seen.taps, seen.other_touches, world.tags[0].touches) == (1, 2, 3)


@pytest.mark.parametrize("chip", ["ntag216", "desfire-8k"])
def test_nothing_is_taken_from_a_home_made_tag(tmp_path, chip):
    world = World(chip, QUIET + 1)
    device = Device(world, tmp_path)
    world.reader = device.reader
    attack(world, home_made(world, copy_uid=True))
    device.walk(0)
    assert QUIET not in device.snapshot.totals.rows and set(device.visits()) == set(range(6))


def test_a_save_that_fails_loses_nothing_and_stops_no_tap(tmp_path, monkeypatch):
    def refuse(*_):
        raise DatabaseError("the disk is full")

    device = Device(World(), tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(SavedSnapshot, "add", refuse)
        assert device.walk(3, times=6)[0].counted
    device.walk(4, times=5)
    assert device.visits() == {3: 6, 4: 5}
