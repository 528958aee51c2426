"""Visitors, devices and staff take turns in any order over months, and the history is held to a plain count.

The venue is shut for three days on either side of each month's turn, so a month's true count is the same
whichever reading of those days closes it. TAGTRAIL_LIVES=FIRST:LAST plays other seeds than the usual few.
"""

import os
import shutil
from collections import Counter
from dataclasses import replace
from datetime import date, datetime, timedelta
from random import Random

import pytest

from emulator.chips import new_tag
from emulator.field import Tear, touch
from emulator.ordinary_phone import read_as_phone
from reader import History, Reader, Snapshot, Venue
from reader.core.catalogue import Item
from reader.folder import change_venue
from reader.storage.place import Place
from tagformat.errors import UnusableTagError
from tagformat.image import find_layout
from tests.support.clock import set_clock
from tests.support.staff import counters, equipped, flash, restore, serve
from tools.guide.build import make_guide
from tools.history.backups import encode_backup
from tools.history.lists import date_catalogue_change
from tools.history.merging import export_snapshot, merge_snapshots
from tools.history.opening import reading
from tools.learning.union import learnt_visits
from tools.report.moments import Moment, period_counts
from tools.report.months import list_months
from tools.report.page import render_page
from tools.report.report import Report
from tools.report.sources import months_on_offer, open_sources
from tools.report.tables import make_tables
from tools.staff.backing_up import CheckJob
from tools.staff.learning import forget_log, learn, learnt_logs
from tools.staff.packs import join, make_pack
from tools.staff.rekeying import Rekey, begin_rekey, end_rekey
from tools.staff.rounds import open_venue_tags
from tools.tables.options import TableOptions

ITEMS, STEPS = 3, 18
VENUES = (("ntag213", {}), ("ntag213", {"open": True}), ("ntag215", {"half_life": None}), ("slix2", {}))
WEIGHTS = {
    "lend": 7, "phones": 3, "wait": 2, "end_month": 4, "check": 3, "merge": 4, "replace": 2, "damage": 1,
    "roll_back": 1, "restore": 2, "rekey": 0.4, "change_show": 2, "copy_folder": 1, "learn": 0.3,
}  # fmt: skip


class Life:
    def __init__(self, place, seed, clock):
        self.place, self.chance, self.clock, self.master = place, Random(seed), clock, place / "master"
        chip, settings = self.chance.choice(VENUES)
        self.tags = equipped(self.master, chip, ITEMS, visitors=0, **settings)
        self.has_phones = self.chance.random() < 0.5
        self.visits, self.touches = Counter(), Counter()
        """By month and item."""
        self.read_at_turn, self.lossy = set(), set()
        """Months and items: checked near the month's end; had a tag that may have lost visits."""
        self.files, self.unmerged_copy, self.serial, self.damaged, self.retired = (
            [],
            None,
            ITEMS,
            set(),
            set(),
        )
        self.earlier_areas, self.is_at_turn, self.sales = {}, False, set()
        self.refresh_devices()

    @property
    def month(self):
        """That of the visitors who came last."""
        return f"{datetime.fromtimestamp(self.clock.now - 4 * 86_400 * self.is_at_turn):%Y-%m}"

    @property
    def on_wall(self):
        return [number for number in range(ITEMS) if number not in self.retired]

    def refresh_devices(self):
        self.is_pack_old = True

    def go_to(self, day):
        self.clock.set(max(self.clock.now, datetime.combine(day, datetime.min.time()).timestamp() + 36_000))

    def open_doors(self):
        if self.is_at_turn:
            self.go_to((date.fromtimestamp(self.clock.now) + timedelta(10)).replace(day=5))
            self.is_at_turn = False

    def wait(self):
        self.open_doors()
        today = date.fromtimestamp(self.clock.now)
        self.go_to(today.replace(day=min(24, today.day + self.chance.randint(1, 12))))

    def end_month(self):
        """A whole round, half on each of two days, part of one, or none."""
        self.open_doors()
        turn = (date.fromtimestamp(self.clock.now).replace(day=1) + timedelta(31)).replace(day=1)
        self.is_at_turn = True
        for offset in sorted(self.chance.sample(range(-3, 3), self.chance.choice((1, 1, 2)))):
            self.go_to(turn + timedelta(offset))
            self.check(whole=self.chance.random() < 0.6)

    def lend(self):
        self.open_doors()
        if self.is_pack_old:
            make_pack(self.master, self.place / "pack")
            for device in "ab":
                join(self.place / device, self.place / "pack")
            self.is_pack_old = False
        venue = Venue.load(device := self.place / self.chance.choice("ab"))
        reader = Reader(venue, snapshot=Snapshot(venue, device))
        reader.recommend = lambda *_, **__: []  # Lists change no count, and take most of a tap's time.
        for _ in range(self.chance.randint(1, 4)):
            visit = History()
            for number in self.chance.choices(self.on_wall, k=3):
                self.tap(reader, visit, number)
        reader.snapshot.close()
        if self.chance.random() < 0.7:
            self.files.append(self.place / f"{len(self.files)}.snapshot")
            export_snapshot(device, self.files[-1], rehearsal=False)

    def tap(self, reader, visit, number):
        try:
            if number not in visit.items and self.chance.random() < 0.15:
                reader.tap(touch(self.tags[number], pull_after=0, tear=Tear.OLD), visit)
            self.visits[self.month, number] += reader.tap(touch(self.tags[number]), visit).counted
        except UnusableTagError:
            self.lossy.add((self.month, number))

    def phones(self):
        self.open_doors()
        for number in (
            self.chance.choices(self.on_wall, k=self.chance.randint(1, 30)) if self.has_phones else ()
        ):
            read_as_phone(self.tags[number])
            self.touches[self.month, number] += 1

    def check(self, whole=False, folder=None, numbers=None):
        """A round that is begun anew or goes on, and reaches all tags, some or none. Or a few tags alone."""
        folder, wall = folder or self.master, self.on_wall
        numbers = numbers or self.chance.sample(
            wall, len(wall) if whole else self.chance.randint(0, len(wall))
        )
        few, restart = numbers if self.chance.random() < 0.2 else (), self.chance.random() < 0.3
        with open_venue_tags(Place(folder), Venue.load(folder)) as tags:
            job = CheckJob(tags, few, restart=restart)
            for number in numbers:
                if tags.serve(job, touch(self.tags[number])).outcome == "read":
                    self.earlier_areas.setdefault(self.tags[number].uid, self.tags[number].user_area())
                    self.read_at_turn |= {(self.month, number)} if self.is_at_turn else set()
            job.finish()

    def merge(self):
        if self.unmerged_copy:
            merge_snapshots(self.master, [self.unmerged_copy])
            self.unmerged_copy = None
            self.refresh_devices()
        if self.files:
            merge_snapshots(self.master, self.chance.choices(self.files, k=2))

    def lose_visits(self, number):
        self.lossy.add((self.month, number))

    def replace(self, folder=None):
        folder, number, self.serial = folder or self.master, self.chance.choice(self.on_wall), self.serial + 1
        self.tags[number] = new = new_tag(self.tags[number].chip, serial=self.serial)
        if self.chance.random() < 0.5:
            [served] = flash(folder, new, item=number, replace=True)
        else:
            [served] = restore(folder, None, new, item=number)
        assert served.item, served.note
        self.damaged.discard(number)
        self.lose_visits(number)
        self.refresh_devices()

    def damage(self):
        number = self.chance.choice(self.on_wall)
        if number not in self.damaged:
            tag = self.tags[number]
            for offset in find_layout(tag.chip, tag.user_area()).heads:
                tag.memory[offset : offset + 12] = bytes(12)
            self.damaged.add(number)
            self.lose_visits(number)

    def roll_back(self):
        """Somebody puts an old image back. Counts show that only if staff read the tag before and after."""
        number = self.chance.choice(self.on_wall)
        tag = self.tags[number]
        if number not in self.damaged and tag.uid in self.earlier_areas and not self.unmerged_copy:
            self.check(numbers=[number])
            tag.load_user_area(self.earlier_areas[tag.uid])
            self.check(numbers=[number])
            self.lose_visits(number)

    def restore(self, folder=None):
        numbers = self.chance.sample(self.on_wall, self.chance.randint(1, len(self.on_wall)))
        for number in numbers:
            # The first try may be cut at any write.
            cut = touch(self.tags[number], pull_after=self.chance.randrange(12), tear=Tear.NEW)
            served = restore(folder or self.master, None, cut, self.tags[number])[-1]
            if served.item:
                self.lossy |= {(self.month, number)} if number in self.damaged else set()
                self.damaged.discard(number)
                assert self.unmerged_copy or counters(self.tags[number]).head.visits <= self.true_visits(
                    number
                )

    def rekey(self):
        self.merge()
        generation = begin_rekey(self.master).generations[0]
        serve(self.master, lambda real: Rekey(real, range(ITEMS)), *self.tags)
        end_rekey(self.master, generation)
        self.refresh_devices()

    def change_show(self):
        """An item is retired or returns, one is added that gets no tag, one is closed and one promoted."""
        if self.unmerged_copy:
            return
        self.retired = {self.chance.randrange(ITEMS)} - self.retired
        old = Venue.load(self.master).catalogue
        added = Item(f"{len(old):03}", f"Thing {len(old)}")
        closed, promoted = self.chance.choices(range(len(old) + 1), k=2)
        items = [
            item._replace(closed=number == closed, promoted=number == promoted)
            for number, item in enumerate([*old.items, added])
            if number not in self.retired
        ]
        venue = change_venue(self.master, lambda venue: replace(venue, catalogue=old.revised(items)))
        date_catalogue_change(self.master, venue)
        self.refresh_devices()

    def copy_folder(self):
        """A job is done on a copy, whose backup comes in at some later merge."""
        if self.unmerged_copy:
            return
        shutil.copytree(self.master, copy := self.place / f"copy-{len(self.files)}")
        self.chance.choice((self.replace, self.restore, lambda folder: self.check(folder=folder)))(copy)
        self.files.append(self.place / f"{len(self.files)}.backup")
        with reading(Place(copy), Venue.load(copy)) as history:
            self.files[-1].write_bytes(encode_backup(Place(copy), history))
        self.unmerged_copy = self.files[-1]

    def learn(self):
        """Sales that overlap any earlier ones, or all of them taken out. Neither may change a count."""
        if self.sales and self.chance.random() < 0.3:
            for entry in learnt_logs(self.master):
                forget_log(self.master, entry.id)
            self.sales = set()
        else:
            orders = range(first := self.chance.randrange(8), first + 5)
            rows = (f"{order},{item:03},2025-06-20" for order in orders for item in (0, 1 + order % 2))
            (log := self.place / "sales.csv").write_text("\n".join(["order,item,date", *rows]))
            learn(self.master, log, TableOptions())
            self.sales |= set(orders)
        with reading(Place(self.master), Venue.load(self.master)) as history:
            assert len(learnt_visits((log.learnt, log.data) for log in history.logs)) == len(self.sales)

    def true_visits(self, number):
        return sum(count for (_, item), count in self.visits.items() if item == number)

    def figures(self, folder):
        """Each item's lifetime, and each month's counts."""
        with reading(Place(folder), Venue.load(folder)) as history:
            months, start = {}, None
            for month in list_months(history):
                end = Moment.of_turn(history, month.end, month.known_until)
                months[month.id], start = period_counts(start, end), end
            lives = history.lives.items()
            return {n: (life.visits, life.now.phones, life.now.phones_most) for n, life in lives}, months

    def verify(self):
        lifetimes, months = self.figures(self.master)
        for number, (visits, phones, _) in lifetimes.items():
            assert visits <= self.true_visits(number), "a tap is counted twice"
            assert phones <= sum(count for (_, item), count in self.touches.items() if item == number)
            counts = [counts[number] for counts in months.values() if number in counts]
            assert (sum(each.taps for each in counts), sum(each.phones for each in counts)) == (
                visits,
                phones,
            )
        for previous, (month, counts) in zip([None, *months], months.items(), strict=False):
            for number, count in counts.items():
                true = self.visits[month, number]
                assert count.taps >= 0 and count.phones >= 0
                if not count.is_estimate:
                    assert count.taps <= true if count.is_partial else count.taps == true, (
                        month,
                        number,
                        count,
                    )
            for number in range(ITEMS):
                ends = {(each, number) for each in (previous, month) if each}
                if ends <= self.read_at_turn and not ends & self.lossy:
                    # An item that was retired all month has no row.
                    count, true = counts.get(number), self.visits[month, number]
                    assert (
                        (count.taps, count.is_estimate, count.is_partial) == (true, False, False)
                        if count
                        else not true
                    )

    def verify_publishing(self):
        """Every month's whole report, and the guide."""
        for month in [None, *(month.id for month in months_on_offer(Place(self.master))[0])]:
            with open_sources(self.master, month=month, rehearsal=False) as sources:
                report = Report(sources)
                assert f">{report.period_name}<" in render_page(report).decode()
                for count in map(report.usage.counts.get, report.usage.least_visited):
                    assert count.is_estimate or not count.is_partial
                rows = make_tables(report)["items"].as_json()
                column = "period_visits" if month else "visits"
                assert sum(row[column] or 0 for row in rows) == report.usage.total.taps
        assert "index.html" in make_guide(self.master).site

    def verify_merging(self):
        results = []
        for turn in range(2 if self.files else 0):
            copy = shutil.copytree(self.master, self.place / f"merged-{turn}")
            files = self.chance.sample(self.files * (turn + 1), len(self.files) * (turn + 1))
            for part in (files[: len(files) // 2], files[len(files) // 2 :]) if turn else (files,):
                merge_snapshots(copy, part)
            results.append(self.figures(copy))
        assert not results or results[0] == results[1]


def _seeds():
    if span := os.environ.get("TAGTRAIL_LIVES"):
        return range(*map(int, span.split(":")))
    # In the later ones, a device's report fits more than one stretch between readings.
    return [*range(24), 332, 513, 1115, 4522, 5169, 5340, 5531, 5536]


@pytest.mark.parametrize("seed", _seeds())
def test_the_history_holds_to_a_plain_count(seed, tmp_path, monkeypatch):
    # Devices pass on every visit, so that a short life has snapshots with news in them.
    monkeypatch.setattr("reader.storage.snapshot.VISITS_BETWEEN_EXPORTS", 1 + seed % 4)
    monkeypatch.setattr("tools.history.reported._FEWEST_VISITS", 1)
    with set_clock() as clock:
        life, steps = Life(tmp_path, seed, clock), []
        for step in life.chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS):
            steps.append(step)
            print(step, life.month)
            getattr(life, step)()
            # Until a copy's backup is in, the master can't know what was done to the tags there.
            if not life.unmerged_copy and step not in ("lend", "phones", "wait"):
                life.verify()
        life.merge()
        life.verify()
        # This takes most of the time, so a long run does it only now and then.
        if seed < 24 or seed % 50 == 0:
            life.verify_publishing()
        life.verify_merging()
    shutil.rmtree(tmp_path)
