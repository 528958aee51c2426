"""The round of `rekey`. The venue lists both generations of password until every tag has the new one."""

from dataclasses import replace
from pathlib import Path

from reader.links.tag import CannotProtectError, Tag
from reader.storage.folder import change_venue
from reader.venue import Venue
from tools.staff.bench import Job, Outcome
from tools.staff.register import UNKNOWN, Register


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


def left_behind(venue: Venue, register: Register) -> list[int]:
    """Items whose tags have an older password, or may have."""
    holders, newest = register.holders(), venue.generations[0]
    cut = {draft.item for draft in register.unfinished() if draft.chip.has_password}
    return [
        number
        for number in venue.catalogue.active
        if (holders[number].generation not in (None, newest) if number in holders else number in cut)
    ]


def to_present(venue: Venue, register: Register) -> list[int]:
    """Those left behind, and then items with no tag on record: a register can be lost and begun again."""
    holders = register.holders()
    unheard = (number for number in venue.catalogue.active if number not in holders)
    return list(dict.fromkeys([*left_behind(venue, register), *unheard]))


class Rekey(Job):
    def prompt(self) -> str:
        number = next(iter(self.todo), None)
        if number is None or self.bench.register.owner(number):
            return super().prompt()
        return f"{super().prompt()} If the items that are left have no tags, press Ctrl-C and give --finish."

    def serve(self, tag: Tag) -> Outcome:
        bench, found = self.bench, self.bench.survey(tag)
        number, register = bench.identify(tag, found), bench.register
        had = bench.unlock(tag)
        newest = bench.venue.generations[0]
        holder = register.holder_with(tag.uid)
        # A tag that should have a password and is open was lifted while its password changed.
        cut = had is None and holder and holder.generation not in (None, UNKNOWN)
        if had is None and not cut:
            register.set_generation(tag.uid, None)
            return Outcome("open", number, "It has no password.")
        if had == newest and found.holder and found.holder.generation == newest:
            return Outcome("unchanged", number, "It has the new password already.")
        try:
            tag.protect(bench.secret(tag.uid, newest))
        except CannotProtectError as error:
            if tag.is_protected():
                raise
            register.set_generation(tag.uid, None)
            return Outcome("unprotected", number, str(error))
        register.set_generation(tag.uid, newest)
        return Outcome("rekeyed", number)
