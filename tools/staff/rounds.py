"""Opens a venue's tags for a staff round, runs a job on them, and saves what the round has learnt."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from reader.storage.database import BusyError
from reader.storage.folder import ROUND_LOCK_FILE
from reader.venue import Venue
from tagformat.chips import Chip
from tools.staff.emulated import open_emulated_tags
from tools.staff.knowledge import share_with_readers
from tools.staff.progress import Control, RequestError, Summary
from tools.staff.register import BUSY, open_register
from tools.staff.venue_tags import Job, RealTags, VenueTags


@contextmanager
def open_venue_tags(folder: Path, venue: Venue, *, emulated: bool) -> Iterator[VenueTags]:
    """Only one round at a time may have the real tags, and one the emulated tags."""
    tags: VenueTags
    if emulated:
        try:
            with open_emulated_tags(folder, venue) as tags:
                yield tags
                share_with_readers(tags)
        except KeyboardInterrupt:
            # A long round has saved some tags by now, and readers must know what became of them.
            with open_emulated_tags(folder, venue, write=False) as tags:
                share_with_readers(tags)
            raise
        return
    try:
        lock = FileLock(folder / ROUND_LOCK_FILE, timeout=1).acquire()
    except Timeout:
        raise BusyError(BUSY) from None
    with lock, open_register(folder) as register:
        tags = RealTags(folder, venue, register)
        try:
            yield tags
        finally:
            share_with_readers(tags)


def run(job: Job, control: Control, chip: Chip | None = None) -> Summary:
    """`chip` is that of any new tags, if not the venue's.

    Ctrl-C ends a round of real tags normally. It leaves the tag at hand as a broken contact would.
    """
    served, at_start, tags = [], job.left, job.tags
    with suppress(*() if tags.emulated else (KeyboardInterrupt,)):
        for event in tags.go_round(job, control, chip):
            served.append(event)
            control.report(event)
            if at_start - job.left == control.count:
                break
    unfinished = bool(job.left) and at_start - job.left != control.count
    return Summary(tags.venue, tags.emulated, served, list(job.todo), unfinished)


def skip(job: Job) -> Summary:
    """For a round that staff have declared finished."""
    return Summary(job.tags.venue, job.tags.emulated, [], list(job.todo), False)


def check_new_chip(chip: Chip | None, control: Control, *, replace: bool) -> None:
    if chip and control.emulated and not replace:
        raise RequestError("An emulated tag changes its chip with ITEM --replace --chip CHIP.")
    for caution in chip.cautions if chip else ():
        control.say(caution)
