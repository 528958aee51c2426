"""Visitors on lent devices, phones, merges and staff rounds in any order, held against a plain tally."""

import shutil
from pathlib import Path
from random import Random

import pytest

from emulator.chips import new_tag
from emulator.field import touch
from emulator.ordinary_phone import read_as_phone
from reader import History, Reader, Snapshot, Venue
from tests.support.staff import back_up, counts, equipped, flash, restore, serve
from tools.latest_counts import latest_known
from tools.merging import export_snapshot, merge_snapshots
from tools.staff.packs import join, make_pack
from tools.staff.rekeying import Rekey, begin_rekey, end_rekey

ITEMS = 3


class Season:
    def __init__(self, place, seed, chip, settings):
        self.place, self.chance, self.master = place, Random(seed), place / "master"
        self.tags = equipped(self.master, chip, ITEMS, visitors=0, **settings)
        self.visits, self.phones, self.files, self.serial = [0] * ITEMS, [0] * ITEMS, [], ITEMS
        self.refresh_devices()

    def refresh_devices(self):
        make_pack(self.master, self.place / "pack")
        for device in "ab":
            join(self.place / device, self.place / "pack")

    def lend(self):
        venue = Venue.load(device := self.place / self.chance.choice("ab"))
        reader = Reader(venue, snapshot=Snapshot(venue, device))
        for _ in range(self.chance.randint(6, 12)):
            history = History()
            for number in self.chance.sample(range(ITEMS), 2):
                assert reader.tap(touch(self.tags[number]), history).counted
                self.visits[number] += 1
        reader.snapshot.wait_until_saved()
        self.files.append(Path(self.place, f"{len(self.files)}.backup"))
        export_snapshot(device, self.files[-1])

    def phone(self):
        number = self.chance.randrange(ITEMS)
        read_as_phone(self.tags[number])
        self.phones[number] += 1

    def merge(self):
        if self.files:
            merge_snapshots(self.master, self.chance.choices(self.files, k=2))

    def back_up(self):
        backup = back_up(self.master, *self.tags)
        assert [backup.lifetime_visits(number) for number in range(ITEMS)] == self.visits
        if self.tags[0].chip.has_touch_counter:
            assert [backup.phones(number) for number in range(ITEMS)] == self.phones

    def replace(self):
        self.back_up()
        number, self.serial = self.chance.randrange(ITEMS), self.serial + 1
        self.tags[number] = new = new_tag(self.tags[number].chip, serial=self.serial)
        if self.chance.random() < 0.5:
            flash(self.master, new, item=number, replace=True)
        else:
            restore(self.master, self.latest(), new, item=number)
        self.refresh_devices()

    def restore(self):
        if not self.latest().known:
            self.back_up()
        restore(self.master, self.latest(), *self.tags)
        assert [counts(tag)[1] for tag in self.tags] == self.visits

    def rekey(self):
        generation = begin_rekey(self.master).generations[0]
        serve(self.master, lambda real: Rekey(real, range(ITEMS)), *self.tags)
        end_rekey(self.master, generation)
        self.refresh_devices()

    def latest(self):
        known = latest_known(self.master, Venue.load(self.master), emulated=False)
        assert all((known.lifetime_visits(number) or 0) <= self.visits[number] for number in range(ITEMS))
        return known


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("chip", "settings"), [("ntag216", {}), ("ntag213", {"open": True}), ("slix2", {"half_life": None})]
)
def test_no_visit_or_phone_is_lost_or_counted_twice(chip, settings, seed, tmp_path):
    season = Season(tmp_path, f"{chip} {seed}", chip, settings)
    steps = ["lend"] * 4 + ["merge"] * 3 + ["phone"] * 2 + ["replace"] * 2 + ["back_up", "restore", "rekey"]
    for step in [*season.chance.choices(steps, k=30), "back_up", "restore"]:
        getattr(season, step)()
        season.latest()


@pytest.mark.parametrize("settings", [{}, {"open": True, "half_life": None}])
def test_snapshots_of_replaced_tags_merge_alike_in_any_order_and_twice(settings, tmp_path):
    season, results = Season(tmp_path, 0, "ntag215", settings), []
    for step in ["lend", "lend", "replace", "phone", "lend", "lend", "replace", "lend"]:
        getattr(season, step)()
    for turn in range(3):
        master = shutil.copytree(season.master, tmp_path / f"master-{turn}")
        for file in season.chance.sample(season.files * 2, 2 * len(season.files)):
            known = merge_snapshots(master, [file]).known
        results.append(known.known)
    assert results[0] == results[1] == results[2]
