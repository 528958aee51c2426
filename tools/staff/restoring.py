"""The round of `restore`: counts from a backup onto tags that have lost theirs, or never had any."""

from reader.links.tag import Tag
from reader.storage.backup import Backup, Record
from tagformat.errors import TagtrailError
from tagformat.image import Counters
from tools.staff.assigning import Choices, claim, lay_out_for, learnt, place, prompt_for
from tools.staff.bench import Bench, Job, Outcome, in_visits
from tools.staff.fitting import ForwardCounts, fit_counters, newest
from tools.staff.survey import Finding


class Restore(Job):
    def __init__(self, bench: Bench, backup: Backup, choices: Choices, *, forward: bool = False) -> None:
        venue = bench.venue
        if backup.venue.id != venue.id:
            raise TagtrailError("The backup is of another venue. Its item numbers mean nothing here.")
        for ours, theirs in zip(venue.catalogue.items, backup.venue.catalogue.items, strict=False):
            if ours.id != theirs.id and not theirs.id.startswith("#"):
                raise TagtrailError(
                    f"The backup has {theirs.id!r} where this folder has {ours.id!r}. "
                    "It was made from another copy of the folder, which has since gone its own way."
                )
        if choices.item is None:
            todo = [number for number in venue.catalogue.active if backup.best(number)]
        elif backup.best(choices.item):
            todo = [choices.item]
        else:
            raise TagtrailError(
                f"The backup has no counts for {bench.name(choices.item)}. Use an older one, or `flash`."
            )
        super().__init__(bench, todo)
        self._backup = backup
        # Naming the item is all that it takes to move it to a new tag.
        self._choices = choices._replace(replace=choices.item is not None)
        self._forward = ForwardCounts(backup.counters, venue.settings.half_life) if forward else None

    def prompt(self) -> str:
        return prompt_for(self.bench, self.todo, self._choices) or super().prompt()

    def serve(self, tag: Tag) -> Outcome:
        return self._restore(tag, self.bench.survey(tag))

    def _restore(self, tag: Tag, found: Finding, *, keep_frame: bool = False) -> Outcome:
        bench, choices = self.bench, self._choices
        number = claim(bench, tag, found, self.todo, choices)
        own, record = learnt(bench, found, number), self._backup.best(number)
        counts = self._choose(tag, found, own, record)
        frame, counters = lay_out_for(bench, tag, found, number, counts, choices)
        if keep_frame and found.contact and counts:
            label, half_life = found.contact.layout.label, bench.venue.settings.half_life
            frame, counters = found.frame, fit_counters(counts, label, half_life)
        if self._forward:
            counters = self._forward.fill(counters)
        known_open = found.holder and found.holder.generation is None and not found.draft
        protect = not (choices.open or bench.venue.settings.open or known_open)
        wrote = place(bench, tag, found, frame, counters, protect=protect)
        visits = in_visits(counters)
        if counts is not own or not found.contact:
            return Outcome("restored", number, f"It has {visits}.")
        saved = record.counters.head.visits if record and record.counters else 0
        if saved > counters.head.visits:
            note = f"It keeps its own {visits}. --force gives it the backup's {saved:,} in their place."
            return Outcome("kept", number, note)
        return Outcome("updated" if wrote else "unchanged", number, f"It keeps its {visits}.")

    def _choose(
        self, tag: Tag, found: Finding, own: Counters | None, record: Record | None
    ) -> Counters | None:
        """Visits that a sound tag has counted are given up only for more visits of that same tag."""
        if not record or not record.counters or (own and self._is_same(own, record.counters)):
            return own
        if self._choices.force:
            return record.counters
        apart = record.uid != tag.uid and (found.contact or self._backup.emulated != self.bench.emulated)
        return own if own and own.head.visits and apart else newest(own, record.counters)

    @staticmethod
    def _is_same(one: Counters, other: Counters) -> bool:
        return (one.head.visits, one.head.body, one.before) == (
            other.head.visits,
            other.head.body,
            other.before,
        )
