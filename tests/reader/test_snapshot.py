"""What a reader keeps across visitors and restarts."""

from itertools import pairwise, permutations
from random import Random

import pytest

from emulator.chips import new_tag
from emulator.field import touch
from emulator.ordinary_phone import read_as_phone
from emulator.store import flashed_tag
from reader import History, Reader, Snapshot
from reader.snapshot import VISITS_BETWEEN_SAVES
from reader.storage.database import DatabaseError
from reader.storage.record import Record
from reader.storage.snapshot import SavedSnapshot
from tests.reader.test_trust import QUIET, attack, home_made
from tests.support.world import EXACT, World


class Device:
    def __init__(self, world, folder):
        folder.mkdir(exist_ok=True)
        self.world, self.snapshot = world, Snapshot(world.venue, folder)
        self.reader = Reader(world.venue, snapshot=self.snapshot)
        self.saved = SavedSnapshot(folder, world.venue, emulated=False)

    def walk(self, *numbers, times=1):
        for _ in range(times):
            history = History()
            taps = [self.reader.tap(touch(self.world.tags[number]), history) for number in numbers]
        self.snapshot.wait_until_saved()
        return taps

    def visits(self):
        return {item: record.visits for item, record in self.saved.backup().records.items()}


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


def test_saved_copies_differ_by_several_visits_and_lag_by_few(tmp_path):
    device, totals = Device(World(), tmp_path), [0]
    for visitor in range(1, 24):
        device.walk(0, 1 + visitor % 7, 0)
        totals.append(device.visits().get(0, 0))
        assert visitor - totals[-1] <= VISITS_BETWEEN_SAVES
    assert {later - earlier for earlier, later in pairwise(totals)} == {0, VISITS_BETWEEN_SAVES}


def test_the_file_does_not_show_the_order_of_the_rows(tmp_path):
    world = World(items=40)
    world.walk(*range(40))
    records = {n: Record.of(world.tags[n].uid, world.venue.chip, world.counters(n)) for n in range(40)}
    files = []
    for seed in range(2):
        device = Device(world, tmp_path / str(seed))
        for number in Random(seed).sample(range(40), 40):
            device.saved.put({number: records[number]})
        files.append((tmp_path / str(seed) / "snapshot.sqlite").read_bytes())
    assert files[0] == files[1]


@pytest.mark.parametrize("settings", [None, EXACT], ids=["default", "ledger"])
def test_merging_is_order_free_and_safe_to_repeat(tmp_path, settings):
    world, chance = World(items=8, settings=settings), Random(1)
    devices = [Device(world, tmp_path / name) for name in "abc"]
    for _ in range(60):
        chance.choice(devices).walk(*chance.choices(range(8), k=4))
        read_as_phone(world.tags[chance.randrange(8)])
    round_ = {n: Record.of(world.tags[n].uid, world.venue.chip, world.counters(n)) for n in range(4)}
    backups = [device.saved.backup() for device in devices]
    backups.append(backups[0]._replace(records=round_))
    results = []
    for turn, order in enumerate(permutations(backups)):
        master = Device(world, tmp_path / str(turn)).saved
        master.merge(*order)
        assert not master.merge(*order)
        results.append(master.backup().records)
    assert all(result == results[0] for result in results)
    for number, record in results[0].items():
        assert record.visits == max(one.records[number].visits for one in backups if number in one.records)
    for number in round_:
        found, held = results[0][number].counters, world.counters(number)
        assert (found.before, found.exact) == (held.before, held.exact)


def test_a_replaced_tag_leaves_the_old_ones_counts_beside_its_own(tmp_path):
    world = World()
    device = Device(world, tmp_path)
    device.walk(0, times=10)
    fresh = world.tags[0] = new_tag(world.venue.chip, serial=77)
    fresh.load_user_area(flashed_tag(world.venue, 0).user_area())
    touch(fresh).protect(world.venue.tag_secrets(fresh.uid)[0])
    device.walk(0, times=6)
    backup = device.saved.backup()
    assert (backup.records[0].uid, backup.records[0].visits, backup.earlier[0].visits) == (fresh.uid, 5, 10)


def test_an_emptied_tag_keeps_its_earlier_counts_for_a_restore(tmp_path):
    world = World()
    device = Device(world, tmp_path)
    device.walk(1, 0, times=10)
    world.tags[0] = flashed_tag(world.venue, 0)
    device.walk(0, times=6)
    record = device.saved.backup().records[0]
    assert record.visits == 5 and record.lost[0].counters.before == {1: 10}


def test_phones_are_counted_apart_from_the_readers_own_touches(tmp_path):
    world = World()
    device = Device(world, tmp_path)
    for _ in range(7):
        read_as_phone(world.tags[0])
    device.walk(0, 1, 0, times=25)
    assert device.saved.backup().records[0].phones == 7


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
    assert device.visits() == {3: 6, 4: 4}
