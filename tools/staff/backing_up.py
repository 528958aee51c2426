"""Checking the tags, all of them in a round or just a few, and saving a backup."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from reader.contact import WriteFailedError
from reader.folder import require_not_a_venues_file
from reader.links.tag import RefusedError, Tag
from reader.storage import envelope
from reader.storage.files import write_atomically
from reader.storage.place import Place
from reader.venue import Venue
from tagformat.errors import TagtrailError, message_of
from tagformat.layout import NoRoomError
from tagformat.text import counted
from tools.history.backups import KIND, Backup, encode_backup, keep_backup, load_backup
from tools.history.conditions import advice_for, joined, lists_of
from tools.history.facts import DAY, Finding, Occasion, Problem, RoundBegun, RoundEnded
from tools.history.history import VenueHistory
from tools.history.lists import share_with_own_reader
from tools.history.register import lacks_password
from tools.history.store import now
from tools.history.taking_in import for_venue, require_no_newer_items
from tools.staff.examining import Examined
from tools.staff.outdated import is_same_message
from tools.staff.plausibility import CrossCheck, silent_tags
from tools.staff.progress import Control, RequestError, Summary, TagOutcome
from tools.staff.rounds import open_venue_tags, run, skip
from tools.staff.venue_tags import Job, TagResult, VenueTags
from tools.staff.writing import prove_writable

_ROUND_DAYS = 3
"""For this long, an unfinished round goes on without being asked to."""


class BackupRequest(NamedTuple):
    """The options of `tagtrail backup`."""

    items: Sequence[str] = ()
    """Check only these tags, and begin no round."""
    out: Path | None = None
    restart: bool = False
    go_on: bool = False
    """Go on with an unfinished round, however old it is."""
    finish: bool = False
    """End an unfinished round. The tags that it has not reached are missing."""


class BackupResult(NamedTuple):
    summary: Summary
    lists: dict[str, list[int]]
    """The items whose tags need attention, or that the round has yet to reach."""
    saved: int
    """How many tags the round has read."""
    earlier: int
    """How many items have counts in the backup that the round did not find on their tags."""
    kept: Path
    """The dated backup in the venue's folder."""


def back_up(folder: Path, request: BackupRequest, control: Control) -> BackupResult:
    """A backup that lies at `out` is taken into the history before it is replaced."""
    if sum(map(bool, (request.items, request.restart, request.go_on, request.finish))) > 1:
        raise RequestError("Give only one of ITEM, --restart, --go-on and --finish.")
    venue, place, out = Venue.load(folder), Place.of_reader(folder, control.reader), request.out
    numbers = [venue.catalogue.number(item) for item in request.items]
    replaced = _backup_at(out, venue, place) if out else None
    with open_venue_tags(place, venue, confirm_date=control.confirm_date) as tags:
        if replaced:
            tags.take_in(replaced, confirm_date=control.confirm_date)
        job = CheckJob(tags, numbers, restart=request.restart, go_on=request.go_on or request.finish)
        if request.finish:
            summary = skip(job)
            job.give_up()
        else:
            if job.done:
                control.say(f"Resuming the round, which has read {counted(job.done, 'tag')} already.")
            summary = run(job, control)
        history = job.finish()
        kept = keep_backup(place, history, "round")
        if out:
            write_atomically(out, encode_backup(place, history))
        lists, read = lists_of(history), job.read_lives(history)
        lists["missed"] = sorted({*lists["missed"], *job.todo})
        earlier = sum(
            bool(life.lost_visits if n in read else life.visits) for n, life in history.lives.items()
        )
    return BackupResult(summary, lists, len(read), earlier, kept)


def _backup_at(out: Path, venue: Venue, place: Place) -> Backup | None:
    """Refuses, before any tag is read, a file that is not an earlier backup of the same tags."""
    if not envelope.holds_one(out, KIND):
        return None
    require_not_a_venues_file(out)
    old = load_backup(out)
    if old.venue.id != venue.id:
        raise TagtrailError(f"{out} is a backup of another venue. Choose another name.")
    if old.is_rehearsal != place.is_rehearsal:
        kind = "emulated" if old.is_rehearsal else "real"
        raise TagtrailError(f"{out} is a backup of the {kind} tags. Check --reader, or choose another name.")
    require_no_newer_items(old, venue, out)
    return for_venue(old, venue, out)


class CheckJob(Job):
    """Reads and tests tags: these `numbers` or, with none, all that the round has not reached."""

    only_reads = True

    def __init__(
        self, tags: VenueTags, numbers: Sequence[int] = (), *, restart: bool = False, go_on: bool = False
    ) -> None:
        tags.catch_up()
        self._is_round, self._since = not numbers, tags.store.last_date + 1
        if numbers:
            super().__init__(tags, numbers)
            return
        history = VenueHistory(tags.venue, tags.store)
        last = history.round
        if last and last.left and not restart and (go_on or now() - last.begun < _ROUND_DAYS * DAY):
            self._since = last.begun
            super().__init__(tags, last.left, len(history.tagged))
        elif go_on:
            raise RequestError("No round is unfinished.")
        else:
            tags.store.add(RoundBegun())
            super().__init__(tags, history.tagged)

    def serve(self, tag: Tag, found: Examined) -> TagResult:
        tags, number = self.tags, self.tags.identify(tag, found)
        if found.error or not found.counters:
            if found.counters:
                tags.note_reading(tag, found, found.counters)
            detail = found.error.detail if found.error else ""
            tags.store.add(Finding(number, tag.uid, tag.chip.name, (), found.state, detail))
            return TagResult(TagOutcome.DAMAGED, number, message_of(found.error) if found.error else "")
        problems = (*self._check_link(tag, found, number), *self._check_writing(tag, found))
        if Problem.UNPROVEN in problems:
            tags.store.add(Finding(number, tag.uid, tag.chip.name, problems))
        else:
            tags.note_reading(tag, found, found.counters, Occasion.CHECK, problems)
            if tags.venue.key and not {Problem.LOCKED, Problem.FAILING}.intersection(problems):
                tags.start_touch_counter(tag, found, found.counters)
        life = tags.life(number)
        advice, touches = advice_for(life), life.now.unexplained if life.now else 0
        # Where no device is lent there are no visits, and only phones show that a tag is in use.
        phones = f"Phones have touched it up to {counted(touches, 'time')}." if touches > 0 else ""
        note = joined([f"{counted(found.counters.head.visits, 'visit')}.", phones, advice])
        return TagResult(TagOutcome.READ, number, note, needs_attention=bool(advice))

    def _check_link(self, tag: Tag, found: Examined, number: int) -> list[Problem]:
        if found.registered and is_same_message(tag.chip, found.frame, found.registered.frame):
            return []
        with suppress(NoRoomError):
            if is_same_message(tag.chip, found.frame, self.tags.venue.blank_tag(number, tag.chip)[0]):
                return []
        return [Problem.ALTERED]

    def _check_writing(self, tag: Tag, found: Examined) -> list[Problem]:
        """Try the tag's password, and then a write."""
        tags, problems = self.tags, []
        assert found.contact and found.counters
        try:
            is_open = tags.unlock(tag) is None
        except RefusedError:
            # A lent device's pack may simply be out of date.
            return [Problem.LOCKED, Problem.UNPROVEN] if tags.venue.key else [Problem.UNPROVEN]
        row = tags.register.tag_with(tag.uid)
        if is_open and tags.is_unproven(tag):
            return [Problem.UNPROVEN]
        if is_open and row and (row.has_password or (tags.venue.key and lacks_password(row, tags.venue))):
            problems.append(Problem.UNPROTECTED)
        try:
            prove_writable(found.contact, found.counters)
        except RefusedError:
            problems.append(Problem.LOCKED)
        except WriteFailedError:
            problems.append(Problem.FAILING)
        return problems

    def give_up(self) -> None:
        registered = self.tags.register.tags
        known = (
            (n, registered[n].uid, registered[n].chip) if n in registered else (n, "", "") for n in self.todo
        )
        self.tags.store.add(*(Finding(*each, (Problem.MISSING,)) for each in known))
        self.todo.clear()

    def read_lives(self, history: VenueHistory) -> set[int]:
        """The items whose tags this check has read, and could trust."""
        return {
            n
            for n, life in history.lives.items()
            if life.findings.checked_at >= self._since and not life.findings.unread
        }

    def finish(self) -> VenueHistory:
        """Compare the tags with each other. Gives the history with all that the check has found."""
        tags = self.tags
        history = VenueHistory(tags.venue, tags.store)
        read = self.read_lives(history)
        counts = {number: found for number in read if (found := history.counts_at(history.lives[number].now))}
        suspects = {
            # A lent device does not know which tags lack earlier visits, and so can't compare them.
            Problem.MISLED: CrossCheck(
                counts if tags.venue.key else {}, tags.venue.settings.half_life
            ).misled(),
            Problem.SILENT: silent_tags(history, counts),
        }
        for problem, numbers in suspects.items():
            tags.store.add(*(Finding(n, counts[n].uid, counts[n].chip.name, (problem,)) for n in numbers))
        if self._is_round and not self.left:
            tags.store.add(RoundEnded())
        if any(suspects.values()):
            history = VenueHistory(tags.venue, tags.store)
        share_with_own_reader(tags.place, history)
        tags.changed.clear()
        return history
