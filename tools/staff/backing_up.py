"""The round of `backup`. Each reading is in the register at once, so a killed round resumes."""

import time
from pathlib import Path

from reader.links.tag import Tag
from reader.storage import envelope
from reader.storage.backup import KIND, WORN, Backup, Record, estimate_wear, load_backup, new_backup
from tagformat.errors import State, TagtrailError
from tagformat.layout import NoRoomError
from tools.staff.bench import Bench, Job, Outcome, in_visits
from tools.staff.survey import Finding, has_frame

ROUND_S = 12 * 3600
"""For this long, a reading of an unfinished round stands."""


class BackupRound(Job):
    def __init__(self, bench: Bench, out: Path, *, restart: bool = False) -> None:
        """Refuses, before any tag is read, an `out` whose contents would be lost."""
        self._overwritten = _earlier_backup(bench, out)
        if restart or bench.emulated:
            bench.register.end_round()
        self._records = bench.register.readings_since(time.time() - ROUND_S)
        active = bench.venue.catalogue.active
        super().__init__(bench, (number for number in active if number not in self._records), len(active))

    def serve(self, tag: Tag) -> Outcome:
        bench, found = self.bench, self.bench.survey(tag)
        number = bench.identify(tag, found)
        if found.contact and found.counters:
            visits = found.counters.head.visits
            wear = estimate_wear(tag.chip, visits, found.holder.inherited if found.holder else 0)
            record = Record(
                tag.uid, tag.chip, found.state, found.counters, wear, self._audit(tag, found, number)
            )
            worn = f" It has used {wear:.0%} of its life: replace it." if wear >= WORN else ""
            outcome = Outcome("read", number, f"{in_visits(found.counters)}.{worn} {record.note}".strip())
        else:
            if found.counters:
                bench.register.keep_reading(
                    number, Record(tag.uid, tag.chip, State.OURS, found.counters), None
                )
            record = Record(tag.uid, tag.chip, found.state, None, note=found.note)
            outcome = Outcome("damaged", number, found.note)
        bench.register.keep_reading(number, record, time.time())
        self._records[number] = record
        return outcome

    def _audit(self, tag: Tag, found: Finding, number: int) -> str:
        if found.holder and has_frame(tag.chip, found.frame, found.holder.frame):
            return ""
        try:
            if has_frame(tag.chip, found.frame, self.bench.venue.blank_tag(number, tag.chip)[0]):
                return ""
        except NoRoomError:
            pass
        return "Its link is not the one that it was given. Flash it again."

    def backup(self) -> Backup:
        """What the round has found, with the last known counts of each item that it has none for."""
        bench, old = self.bench, self._overwritten
        known = {number: old.best(number) for number in (*old.records, *old.earlier)} if old else {}
        known |= bench.register.last_sound()
        for draft in bench.register.unfinished():
            holder = bench.register.holder_with(draft.uid)
            if holder and draft.counters and draft.counters.head.visits:
                known[holder.item] = Record(draft.uid, draft.chip, State.OURS, draft.counters)
        earlier = {
            number: record
            for number, record in known.items()
            if record and _has_visits(record) and not _has_visits(self._records.get(number))
        }
        return new_backup(bench.venue, self._records, emulated=bench.emulated)._replace(earlier=earlier)


def _has_visits(record: Record | None) -> bool:
    return bool(record and record.counters and record.counters.head.visits)


def _earlier_backup(bench: Bench, out: Path) -> Backup | None:
    if not envelope.holds_one(out, KIND):
        return None
    old = load_backup(out)
    if old.venue.id != bench.venue.id:
        raise TagtrailError(f"{out} is a backup of another venue. Choose another name.")
    if old.emulated != bench.emulated:
        kind = "emulated" if old.emulated else "real"
        raise TagtrailError(f"{out} is a backup of the {kind} tags. Check --reader, or choose another name.")
    if len(old.venue.catalogue) > len(bench.venue.catalogue):
        raise TagtrailError(f"{out} has items that are newer than this folder. Choose another name.")
    return old
