"""A venue, a walk through it, and commands run in this process or at a rig."""

import subprocess
import sys
from queue import Queue
from threading import Thread

from emulator.chips import new_tag
from emulator.field import touch
from reader import History, Reader, Venue
from reader.core.catalogue import Item
from reader.core.settings import Settings
from reader.storage.folder import create_folder
from tagformat.chips import CHIPS
from tagformat.image import decode_image
from tests.support.rigs import PATIENCE_S
from tools.staff.assigning import Choices
from tools.staff.backing_up import BackupRound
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
    with open_venue_tags(folder, Venue.load(folder), emulated=False) as real:
        job = make_job(real)
        return [real.serve(job, touch(tag) if hasattr(tag, "memory") else tag) for tag in tags]


def flash(folder, *tags, **choices):
    return serve(folder, lambda real: Flash(real, Choices(**choices)), *tags)


def restore(folder, backup, *tags, **choices):
    return serve(folder, lambda real: Restore(real, backup, Choices(**choices)), *tags)


def back_up(folder, *tags):
    """A whole backup round of these real tags."""
    with open_venue_tags(folder, Venue.load(folder), emulated=False) as real:
        job = BackupRound(real, restart=True)
        for tag in tags:
            assert real.serve(job, touch(tag)).item
        return job.finish()[0]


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
            self.lines.append(line := self._queue.get(timeout=PATIENCE_S))
            assert line, "".join(self.lines)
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
