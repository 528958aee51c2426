"""A venue, a walk through it, and commands run in this process or at a rig."""

import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from queue import Empty, Queue
from threading import Thread

from emulator.chips import new_tag
from emulator.field import touch
from reader import History, Reader, Venue
from reader.core.catalogue import Item
from reader.core.settings import Settings
from reader.folder import create_folder
from reader.storage.place import Place
from tagformat.chips import CHIPS
from tagformat.image import decode_image
from tests.support.rigs import PATIENCE_S
from tools.history.backups import history_of, keep_backup, load_backup
from tools.history.conditions import lists_of
from tools.history.opening import reading
from tools.history.taking_in import for_venue
from tools.staff.assigning import AssigningOptions
from tools.staff.backing_up import CheckJob
from tools.staff.flashing import Flash
from tools.staff.restore_job import Restore
from tools.staff.rounds import open_venue_tags


def items(count):
    return [Item(f"{number:03}", f"Thing {number}") for number in range(count)]


def make_venue(folder, chip="ntag216", count=3, **settings):
    venue = Venue.create(items(count), CHIPS[chip], Settings(url="https://example.org/{item}", **settings))
    create_folder(folder, venue)
    return venue


def serve(folder, make_job, *tags):
    """The outcomes of one round, with the register of real tags."""
    with open_venue_tags(Place(folder), Venue.load(folder)) as real:
        job = make_job(real)
        return [real.serve(job, touch(tag) if hasattr(tag, "memory") else tag) for tag in tags]


def flash(folder, *tags, **choices):
    return serve(folder, lambda real: Flash(real, AssigningOptions(**choices)), *tags)


def restore(folder, backup, *tags, **choices):
    """From the file `backup` or, with None, from the folder's own history."""
    venue = Venue.load(folder)
    backup = backup and for_venue(load_backup(backup), venue)

    def make_job(real):
        if backup and not backup.is_rehearsal:
            real.take_in(backup)
        return Restore(real, AssigningOptions(**choices), saved)

    with history_of(backup, venue) if backup else nullcontext() as saved:
        return serve(folder, make_job, *tags)


def back_up(folder, *tags):
    """A round that reaches these real tags. Gives its dated backup."""
    with open_venue_tags(Place(folder), Venue.load(folder)) as real:
        job = CheckJob(real, restart=True)
        for tag in tags:
            assert real.serve(job, touch(tag)).item
        return keep_backup(real.place, job.finish(), "round")


class Known:
    """What a folder's history, or a backup's, says now."""

    def __init__(self, source, rehearsal=False):
        source = Path(source)
        opened = (
            reading(Place(source, rehearsal), Venue.load(source))
            if source.is_dir()
            else history_of(load_backup(source))
        )
        with opened as history:
            self.lives, self.round, self.register = history.lives, history.round, history.register.tags
            self.visits = {number: life.visits for number, life in self.lives.items() if life.points}
            self.counters = {
                n: found for n, life in self.lives.items() if (found := history.whole_counters(life))
            }
            self.listed = {name: numbers for name, numbers in lists_of(history).items() if numbers}

    def phones(self, number):
        """The least and the most."""
        life = self.lives[number]
        return (life.now.phones, life.now.phones_most) if life.counts_touches else None


def equipped(folder, chip="ntag216", count=3, visitors=2, **settings):
    make_venue(folder, chip, count, **settings)
    tags = [new_tag(CHIPS[chip], serial=serial) for serial in range(count)]
    flash(folder, *tags)
    for _ in range(visitors):
        assert all(walk(folder, tags))
    return tags


def walk(folder, tags):
    reader, history = Reader(Venue.load(folder)), History()
    return [reader.tap(touch(tag), history).counted for tag in tags]


def counters(tag):
    return decode_image(tag.chip, tag.user_area())


def counts(tag):
    found = counters(tag)
    return found.label.item, found.head.visits, found.before


class Process:
    """A command at a rig's reader, whose lines can be waited for."""

    def __init__(self, rig, *arguments):
        command = [sys.executable, "-u", "-m", "tools", *map(str, arguments), "--reader", rig.path]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.lines, self._queue = [], Queue()
        Thread(target=lambda: [*map(self._queue.put, self.process.stdout), self._queue.put("")]).start()

    def expect(self, *words):
        while True:
            try:
                self.lines.append(line := self._queue.get(timeout=PATIENCE_S))
            except Empty:
                line = ""
            assert line, "".join(self.lines[-12:])
            if any(word in line for word in words):
                return line

    def end(self):
        code = self.process.wait(PATIENCE_S)
        self.lines += iter(self._queue.get, "")
        assert "Traceback" not in "".join(self.lines)
        return code

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


def go_round(rig, tags, *arguments, done=None):
    """Present each tag until the command has a line for it. Gives all that the command printed."""
    rig.remove()
    with Process(rig, *arguments) as command:
        for tag in tags:
            rig.place(tag)
            command.expect(done or tag.uid)
        assert command.end() == 0, command.lines
    return "".join(command.lines)
