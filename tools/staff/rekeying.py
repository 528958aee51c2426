"""The round of `rekey`. The venue lists both generations of password until every tag has the new one."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from reader.links.tag import CannotProtectError, Tag
from reader.storage.folder import change_venue, load_master
from reader.venue import Venue
from tagformat.errors import TagtrailError
from tools.staff.emulated import EmulatedTags
from tools.staff.examining import Reading
from tools.staff.progress import Control, Outcome, RequestError, Summary, Waiting
from tools.staff.register import Register, open_register
from tools.staff.rounds import open_venue_tags, run, skip
from tools.staff.venue_tags import Job, Result


class RekeyResult(NamedTuple):
    summary: Summary
    finished: bool
    """Whether packs made from now on open no older password."""


def rekey(folder: Path, control: Control, *, again: bool = False, finish: bool = False) -> RekeyResult:
    """Begin a rekey, or go on with one. `again` starts it over, and `finish` ends it with tags left."""
    venue = load_master(folder, "change passwords")
    if finish and (again or len(venue.generations) == 1):
        raise RequestError("--finish ends a rekey that is under way, and goes without --again.")
    if control.emulated and not finish:
        with open_register(folder) as register:
            if any(row.generation is not None for row in register.tags().values()):
                raise TagtrailError(
                    "This venue has real tags, which share the emulated tags' passwords. Give --reader."
                )
    if not finish:
        venue = begin_rekey(folder, again=again)
    with open_venue_tags(folder, venue, emulated=control.emulated) as tags:
        job = Rekey(tags, _to_present(venue, tags.register), len(venue.catalogue.active))
        summary = skip(job) if finish else run(job, control)
    venue = summary.venue
    # Real and emulated tags share the venue's passwords, so the old one goes only when neither needs it.
    with open_register(folder) as register:
        real = _left_behind(venue, register)
    finished = finish or not (job.left or real)
    if finished:
        with open_venue_tags(folder, venue, emulated=True) as tags:
            assert isinstance(tags, EmulatedTags)
            done = {n for n, row in tags.register.tags().items() if row.generation == venue.generations[0]}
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
    rows, newest = register.tags(), venue.generations[0]
    cut = {write.item for write in register.pending() if write.chip.has_password}
    return [
        number
        for number in venue.catalogue.active
        if (rows[number].generation not in (None, newest) if number in rows else number in cut)
    ]


def _to_present(venue: Venue, register: Register) -> list[int]:
    """Those left behind, and then items with no tag on record: a register can be lost and begun again."""
    rows = register.tags()
    unregistered = (number for number in venue.catalogue.active if number not in rows)
    return list(dict.fromkeys([*_left_behind(venue, register), *unregistered]))


class Rekey(Job):
    def prompt(self) -> Waiting:
        number, prompt = next(iter(self.todo), None), super().prompt()
        if number is None or self.tags.register.owner(number):
            return prompt
        advice = "If the items that are left have no tags, press Ctrl-C and give --finish."
        return prompt._replace(text=f"{prompt.text} {advice}")

    def serve(self, tag: Tag, found: Reading) -> Result:
        tags, register = self.tags, self.tags.register
        number, had = tags.identify(tag, found), tags.unlock(tag)
        newest, row = tags.venue.generations[0], register.tag_with(tag.uid)
        # A tag that should have a password and is open was lifted while its password changed.
        if had is None and not (row and row.has_password):
            return Result(Outcome.OPEN, number, "It has no password.")
        if had is not None and found.counters:
            tags.remember(number, tags.record(tag, found, found.counters))
        if had == newest and found.registered and found.registered.generation == newest:
            return Result(Outcome.UNCHANGED, number, "It has the new password already.")
        try:
            tag.protect(tags.secret(tag.uid, newest))
        except CannotProtectError as error:
            if tag.is_protected():
                raise
            register.amend(tag.uid, generation=None, left_open=True)
            return Result(Outcome.UNPROTECTED, number, str(error))
        register.amend(tag.uid, generation=newest)
        return Result(Outcome.REKEYED, number)
