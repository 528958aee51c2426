"""Opens a place's tags for a staff round, runs a job on them, and passes on what the round has learnt."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from emulator.store import open_tags
from reader.folder import ROUND_LOCK_FILE
from reader.storage.database import BusyError
from reader.storage.place import Place
from reader.storage.snapshot import SavedSnapshot
from reader.venue import Venue
from tagformat.chips import Chip
from tools.history.history import VenueHistory
from tools.history.lists import rows_of
from tools.history.opening import recording
from tools.history.recorded_tags import record_tags
from tools.staff.emulated_round import EmulatedTags
from tools.staff.progress import Control, RequestError, Summary
from tools.staff.venue_tags import Job, RealTags, VenueTags

_BUSY = "Another job is at work on this venue's real tags. Let it finish."


@contextmanager
def open_venue_tags(place: Place, venue: Venue, *, confirm_date: bool = False) -> Iterator[VenueTags]:
    """Only one round at a time may have a place's tags."""
    with (_emulated_tags if place.is_rehearsal else _real_tags)(place, venue, confirm_date) as tags:
        try:
            yield tags
        finally:
            record_tags(place, tags.venue, tags.register)
        changed = ((number, tags.life(number)) for number in sorted(tags.changed))
        SavedSnapshot(place).give(rows_of(VenueHistory(tags.venue, tags.store), changed))


@contextmanager
def _real_tags(place: Place, venue: Venue, confirm_date: bool) -> Iterator[VenueTags]:
    """Each fact is saved at once, so a round that is killed can go on."""
    try:
        lock = FileLock(place.folder / ROUND_LOCK_FILE, timeout=1).acquire()
    except Timeout:
        raise BusyError(_BUSY) from None
    with lock, recording(place, venue, confirm_date=confirm_date) as store:
        yield RealTags(place, venue, store)


@contextmanager
def _emulated_tags(place: Place, venue: Venue, confirm_date: bool) -> Iterator[VenueTags]:
    with (
        recording(place, venue, confirm_date=confirm_date) as store,
        open_tags(place.venue_folder, venue) as stored,
        store.at_once(),
    ):
        yield (tags := EmulatedTags(place, stored, store))
        tags.save()


def run(job: Job, control: Control, chip: Chip | None = None) -> Summary:
    """`chip` is that of any new tags, if not the venue's."""
    served, at_start, tags = [], job.left, job.tags
    for event in tags.go_round(job, control, chip):
        served.append(event)
        control.report(event)
        if at_start - job.left == control.count:
            break
    unfinished = bool(job.left) and at_start - job.left != control.count
    return Summary(tags.venue, tags.place, served, list(job.todo), unfinished)


def skip(job: Job) -> Summary:
    """For a round that staff have declared finished."""
    return Summary(job.tags.venue, job.tags.place, [], list(job.todo), False)


def check_new_chip(chip: Chip | None, control: Control, *, replace: bool) -> None:
    if chip and control.is_rehearsal and not replace:
        raise RequestError("An emulated tag changes its chip with ITEM --replace --chip CHIP.")
    for caution in chip.cautions if chip else ():
        control.say(caution)
