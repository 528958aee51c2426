"""The round of `rekey`. The venue lists both generations of password until every tag has the new one."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from reader.folder import change_venue, load_master
from reader.links.tag import CannotProtectError, Tag
from reader.storage.place import Place
from reader.venue import Venue
from tagformat.errors import TagtrailError
from tagformat.messages import Message, Remedy, Step
from tools.history.opening import open_store
from tools.history.register import Register
from tools.staff.emulated_round import EmulatedTags
from tools.staff.examining import Examined
from tools.staff.progress import Control, RequestError, Summary, TagOutcome, Waiting
from tools.staff.rounds import open_venue_tags, run, skip
from tools.staff.venue_tags import Job, TagResult


class RekeyResult(NamedTuple):
    summary: Summary
    finished: bool
    """Whether packs made from now on open no older password."""


def rekey(folder: Path, control: Control, *, again: bool = False, finish: bool = False) -> RekeyResult:
    """Begin a rekey, or go on with one. `again` starts it over, and `finish` ends it with tags left."""
    venue = load_master(folder, "change passwords")
    if finish and again:
        raise RequestError("--finish goes without --again.")
    if finish and len(venue.generations) == 1:
        raise RequestError("No change of passwords is under way, so there is none to finish.")
    place = Place.of_reader(folder, control.reader)
    if place.is_rehearsal and not finish:
        with open_store(Place(folder), venue, saves=False) as store:
            if any(row.generation is not None for row in Register(store).tags.values()):
                found = "This venue has real tags, which share the rehearsal's passwords."
                raise TagtrailError(found, Remedy(Step.USE_REAL_TAGS, "change them"))
    with open_venue_tags(place, venue, confirm_date=control.confirm_date) as tags:
        if not finish:
            tags.venue = venue = begin_rekey(folder, again=again)
        job = Rekey(tags, _to_present(venue, tags.register), len(venue.catalogue.active))
        summary = skip(job) if finish else run(job, control)
    venue = summary.venue
    # Both places share the venue's passwords, so the old one goes only when neither needs it.
    with open_store(Place(folder), venue, saves=False) as store:
        real = _left_behind(venue, Register(store))
    finished = finish or not (job.left or real)
    if finished:
        with open_venue_tags(Place(folder, is_rehearsal=True), venue, confirm_date=True) as tags:
            assert isinstance(tags, EmulatedTags)
            done = {n for n, row in tags.register.tags.items() if row.generation == venue.generations[0]}
            run(Rekey(tags, (number for number in sorted(tags.in_use) if number not in done)), Control())
        end_rekey(folder, venue.generations[0])
    return RekeyResult(summary._replace(left=real if finish else sorted({*job.todo, *real})), finished)


def begin_rekey(folder: Path, *, again: bool = False) -> Venue:
    """Saves the new generation before any tag depends on it. A rekey that is under way goes on."""

    def begun(venue: Venue) -> Venue:
        under_way = len(venue.generations) > 1 and not again
        return venue if under_way else venue.with_generation(venue.generations[0] + 1)

    return change_venue(folder, begun)


def end_rekey(folder: Path, generation: int) -> Venue:
    """Packs made from now on open no older password. The key still does."""

    def ended(venue: Venue) -> Venue:
        return replace(venue, generations=tuple(each for each in venue.generations if each >= generation))

    return change_venue(folder, ended)


def _left_behind(venue: Venue, register: Register) -> list[int]:
    """Items whose tags have an older password, or may have."""
    rows, newest = register.tags, venue.generations[0]
    cut = {write.item for write in register.pending() if write.chip.has_password}
    return [
        number
        for number in venue.catalogue.active
        if (rows[number].generation not in (None, newest) if number in rows else number in cut)
    ]


def _to_present(venue: Venue, register: Register) -> list[int]:
    """Those left behind, and then items with no tag on record: a register can be lost and begun again."""
    rows = register.tags
    unregistered = (
        n for n in venue.catalogue.active if n not in rows and n not in venue.catalogue.never_open
    )
    return list(dict.fromkeys([*_left_behind(venue, register), *unregistered]))


class Rekey(Job):
    def prompt(self) -> Waiting:
        number, prompt = next(iter(self.todo), None), super().prompt()
        if number is None or self.tags.register.owner(number):
            return prompt
        finishing = Remedy(Step.FINISH_REKEY, "finish without the items that have no tags, stop")
        return prompt._replace(text=Message(prompt.text, finishing))

    def serve(self, tag: Tag, found: Examined) -> TagResult:
        tags, register = self.tags, self.tags.register
        number, had = tags.identify(tag, found), tags.unlock(tag)
        newest, row = tags.venue.generations[0], register.tag_with(tag.uid)
        # A tag that should have a password and is open was lifted while its password changed.
        if had is None and not (row and row.has_password):
            return TagResult(TagOutcome.OPEN, number, "It has no password.")
        if had is not None and found.counters:
            tags.note_reading(tag, found, found.counters)
        if had == newest and found.registered and found.registered.generation == newest:
            return TagResult(TagOutcome.UNCHANGED, number, "It has the new password already.")
        try:
            tag.protect(tags.secret(tag.uid, newest))
        except CannotProtectError as error:
            if tag.is_protected():
                raise
            register.amend(tag.uid, generation=None, left_open=True)
            return TagResult(TagOutcome.UNPROTECTED, number, error.message)
        register.amend(tag.uid, generation=newest)
        return TagResult(TagOutcome.REKEYED, number)
