"""The round of `backup`. Each reading is in the register at once, so a killed round resumes."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from reader.contact import WriteFailedError
from reader.links.tag import RefusedError, Tag
from reader.storage import envelope
from reader.storage.backup import (
    KIND,
    Backup,
    Survey,
    carry_forward,
    load_backup,
    new_backup,
    require_no_newer_items,
    save_backup,
)
from reader.storage.folder import require_not_a_venues_file
from reader.storage.kept_backups import Source, keep_backup, latest_backup
from reader.storage.record import WORN, Problem, Record
from reader.venue import Venue
from tagformat.errors import TagtrailError
from tagformat.layout import NoRoomError
from tools.options import counted
from tools.staff.examining import Reading
from tools.staff.outdated import is_same_message
from tools.staff.plausibility import CrossCheck, silent_tags
from tools.staff.progress import Control, Outcome, Summary
from tools.staff.readers_records import readers_histories
from tools.staff.rounds import open_venue_tags, run
from tools.staff.venue_tags import Job, Result, VenueTags
from tools.staff.writing import prove_writable

ROUND_S = 12 * 3600
"""For this long, a reading of an unfinished round stands."""

ADVICE = {
    Problem.LOCKED: "It refuses to be written, so it counts nobody. Replace it.",
    Problem.FAILING: "It does not keep what is written to it. Replace it.",
    Problem.UNPROVEN: "It does not know its password, so it may be a copy, and its counts are not used.",
    Problem.INFLATED: "It gained more visits than is possible. `restore --force` rolls it back.",
    Problem.MISLED: "It holds impossible figures for other items. `restore` mends them.",
    Problem.SILENT: "It gained no visit while its neighbours were busy. Check that visitors can reach it.",
    Problem.ALTERED: "Its link is not the one that it was given. Flash it again.",
    Problem.UNPROTECTED: "It has no password. Flashing it again gives it one, and keeps its counts.",
}


class BackupResult(NamedTuple):
    summary: Summary
    backup: Backup
    kept: Path
    """Its dated copy in the venue's folder."""


def back_up(
    folder: Path, control: Control, out: Path | None = None, *, restart: bool = False
) -> BackupResult:
    """Read every tag, and save a backup in the venue's folder and at `out`. One that lay there is kept."""
    venue = Venue.load(folder)
    replaced = _backup_at(out, venue, emulated=control.emulated) if out else None
    with open_venue_tags(folder, venue, emulated=control.emulated) as tags:
        job = BackupRound(tags, restart=restart)
        if job.left < job.total:
            control.say(
                f"Resuming: {job.total - job.left:,} tags are read already. --restart reads them again."
            )
        summary = run(job, control)
        backup, kept = job.finish(replaced)
        if out:
            save_backup(out, backup)
    return BackupResult(summary, backup, kept)


def _backup_at(out: Path, venue: Venue, *, emulated: bool) -> Backup | None:
    """Refuses, before any tag is read, a file that is not an earlier backup of the same tags."""
    if not envelope.holds_one(out, KIND):
        return None
    require_not_a_venues_file(out)
    old = load_backup(out)
    if old.venue.id != venue.id:
        raise TagtrailError(f"{out} is a backup of another venue. Choose another name.")
    if old.emulated != emulated:
        kind = "emulated" if old.emulated else "real"
        raise TagtrailError(f"{out} is a backup of the {kind} tags. Check --reader, or choose another name.")
    require_no_newer_items(old, venue, out)
    return old


class BackupRound(Job):
    def __init__(self, tags: VenueTags, *, restart: bool = False) -> None:
        if restart or tags.emulated:
            tags.register.end_round()
        self._records, first_s = tags.register.round_since(time.time() - ROUND_S)
        self._resumed_from = datetime.fromtimestamp(int(first_s), UTC) if first_s else None
        active = tags.venue.catalogue.active
        super().__init__(tags, (number for number in active if number not in self._records), len(active))

    def serve(self, tag: Tag, found: Reading) -> Result:
        tags, number = self.tags, self.tags.identify(tag, found)
        if found.error or not found.counters:
            if found.counters:
                tags.remember(number, tags.record(tag, found, found.counters))
            record = Record(
                tag.uid, tag.chip.name, found.state, detail=found.error.detail if found.error else ""
            )
            result = Result(Outcome.DAMAGED, number, str(found.error))
        else:
            record = tags.record(tag, found, found.counters)
            record = record.with_problems(
                *self._check_link(tag, found, number), *self._check_writing(tag, found, record)
            )
            record = tags.remember(number, record) if record.is_trusted else record
            advice = advice_for(record)
            note = " ".join([f"{counted(record.visits, 'visit')}.", *advice])
            result = Result(Outcome.READ, number, note, needs_attention=bool(advice))
        if not tags.emulated:
            tags.register.add_to_round(number, record)
        self._records[number] = record
        return result

    def serve_unused(self, number: int, record: Callable[[], Record]) -> Result:
        self._records[number] = record()
        return Result(Outcome.READ, number, "0 visits.")

    def _check_link(self, tag: Tag, found: Reading, number: int) -> list[Problem]:
        if found.registered and is_same_message(tag.chip, found.frame, found.registered.frame):
            return []
        with suppress(NoRoomError):
            if is_same_message(tag.chip, found.frame, self.tags.venue.blank_tag(number, tag.chip)[0]):
                return []
        return [Problem.ALTERED]

    def _check_writing(self, tag: Tag, found: Reading, record: Record) -> list[Problem]:
        """Try the tag's password, and then a write. A tag that passes starts to count touches."""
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
        if is_open and row and (row.has_password or (tags.venue.key and row.lacks_password(tags.venue))):
            problems.append(Problem.UNPROTECTED)
        try:
            prove_writable(found.contact, found.counters)
        except RefusedError:
            return [*problems, Problem.LOCKED]
        except WriteFailedError:
            return [*problems, Problem.FAILING]
        if tags.venue.key:
            tags.start_touch_counter(tag, found, record.own_visits)
        return problems

    def finish(self, replaced: Backup | None = None) -> tuple[Backup, Path]:
        """Keep the backup in the venue's folder, and before it the one whose file it is about to replace."""
        tags = self.tags
        if replaced:
            keep_backup(tags.folder, replaced, Source.ROUND)
        backup = self._backup(replaced)
        kept = keep_backup(tags.folder, backup, Source.ROUND)
        tags.learnt.update(backup.known)
        if not self.left:
            tags.register.end_round()
        return backup, kept

    def _backup(self, other: Backup | None) -> Backup:
        """What the round has found, with all that earlier rounds and `other` knew, and the tags compared."""
        tags = self.tags
        previous = latest_backup(tags.folder, emulated=tags.emulated, before=self._resumed_from)
        half_written = {
            write.item: Record.of(write.uid, write.chip, write.counters)
            for write in tags.register.pending()
            if write.item is not None and write.counters and write.item not in self._records
        }
        backup = carry_forward(
            new_backup(tags.venue, self._records, emulated=tags.emulated),
            tags.retired_records(),
            tags.register.all_last_sound(),
            half_written,
            *readers_histories(tags.folder, tags.venue, emulated=tags.emulated),
            *(each.known for each in (previous, other) if each),
        )
        records = dict(backup.records)
        trusted = {number: record for number, record in records.items() if record.is_trusted}
        for number in CrossCheck(trusted, tags.venue.settings.half_life).misled():
            records[number] = records[number].with_problems(Problem.MISLED)
        for number in silent_tags(backup, previous):
            records[number] = records[number].with_problems(Problem.SILENT)
        return backup._replace(records=records, survey=Survey.TESTED)


def advice_for(record: Record) -> list[str]:
    """A sentence or two for each thing that staff should do about a tag whose counts could be read."""
    advice = [ADVICE[problem] for problem in record.problems]
    if record.wear >= WORN:
        advice.append(f"It has used {record.wear:.0%} of its life: replace it.")
    if record.lost:
        advice.append(f"It lacks {counted(record.lost_visits, 'earlier visit')}, which `restore` gives back.")
    return advice


LIST_ADVICE = {
    "damaged": "`restore` mends them.",
    "worn": "Replace them with `restore`.",
    "locked": "They count nobody. Replace them with `restore`.",
    "silent": "They gained no visit while their neighbours were busy. Check that visitors can reach them.",
    "inflated": "Visitors can't have made their counts. `restore` mends them, and keeps their visits.",
    "unproven": "They don't know their passwords, and may be copies. Look at them.",
    "altered": "Their links are not the ones that they were given. Flash them again.",
    "unprotected": "`flash` gives them a password, and keeps their counts.",
    "unrestored": "They were replaced or rolled back. `restore` adds their earlier visits.",
}


def lists_of(backup: Backup) -> dict[str, list[int]]:
    """The items whose tags need attention, under the names that `tagtrail backup` gives."""
    single = (Problem.LOCKED, Problem.SILENT, Problem.UNPROVEN, Problem.ALTERED, Problem.UNPROTECTED)
    return {
        "missed": backup.missed,
        "damaged": backup.damaged,
        "worn": backup.worn,
        "inflated": backup.having(Problem.INFLATED, Problem.MISLED),
        **{problem.value: backup.having(problem) for problem in single},
        "unrestored": backup.unrestored,
    }
