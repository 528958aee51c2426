"""What `restore` does with each tag: it gives back lost counts, and mends impossible ones."""

from reader.links.tag import Tag
from reader.storage.backup import Backup, for_venue
from reader.storage.record import Record, follow
from tagformat.errors import TagtrailError
from tagformat.image import Counters
from tools.options import counted
from tools.staff.assigning import AssigningJob, Choices
from tools.staff.examining import Reading
from tools.staff.fitting import ForwardCounts, fit_counters, with_lost_counts
from tools.staff.plausibility import CrossCheck
from tools.staff.progress import Outcome, Remedy
from tools.staff.venue_tags import Result, VenueTags


class Restore(AssigningJob):
    def __init__(self, tags: VenueTags, backup: Backup, choices: Choices, *, forward: bool = False) -> None:
        self._saved, self._half_life = for_venue(backup, tags.venue).known, tags.venue.settings.half_life
        if choices.item is None:
            todo = [number for number in tags.venue.catalogue.active if number in self._saved]
        elif choices.item in self._saved:
            todo = [choices.item]
        else:
            raise TagtrailError(
                f"The backup has no counts for {tags.name(choices.item)}. Use an older one, or `flash`."
            )
        # Naming the item is all that it takes to move it to a new tag.
        super().__init__(tags, choices._replace(replace=choices.item is not None), todo)
        self._is_warm_up = backup.emulated != tags.emulated
        self._check = CrossCheck({} if self._is_warm_up else self._latest_readings(), self._half_life)
        all_counts = (with_lost_counts(record, self._half_life) for record in self._saved.values())
        self._forward = ForwardCounts(all_counts, self._half_life) if forward else None

    def _latest_readings(self) -> dict[int, Record]:
        """Visitors' ways change, so carried figures are judged by the newest that is known of each tag."""
        readings = dict(self._saved)
        for number, record in self.tags.latest_records().items():
            if number not in readings or record.visits > readings[number].visits:
                readings[number] = record
        return readings

    def serve(self, tag: Tag, found: Reading) -> Result:
        return self._restore(tag, found)

    def _restore(self, tag: Tag, found: Reading, *, keep_frame: bool = False) -> Result:
        number = self.claim(tag, found)
        own, saved = self.own_counts(found, number), self._saved.get(number)
        counts = self._choose(tag, found, own, saved) if saved else own
        mended = counts and self._check.mend(counts, saved if saved and saved.uid == tag.uid else None)
        frame, counters = self.lay_out(tag, found, number, mended)
        if keep_frame and found.contact and mended:
            frame, counters = found.frame, fit_counters(mended, found.contact.layout.label, self._half_life)
        if self._forward:
            counters = self._forward.fill(counters)
        is_open = bool(found.registered and found.registered.generation is None and not found.pending)
        wrote = self.place(tag, found, frame, counters, keep_open=is_open)
        visits = counted(counters.head.visits, "visit")
        mending = (
            " Figures that the other tags do not bear out were mended."
            if counts and mended and not _is_same(counts, mended)
            else ""
        )
        if counts is not own or not found.contact:
            return Result(Outcome.RESTORED, number, f"It has {visits}.{mending}")
        if saved and saved.lifetime_visits > counters.head.visits:
            offer = f"--force gives it the backup's {saved.lifetime_visits:,} in their place."
            return Result(Outcome.KEPT, number, f"It keeps its own {visits}. {offer}", remedy=Remedy.FORCE)
        outcome = Outcome.UPDATED if wrote else Outcome.UNCHANGED
        return Result(outcome, number, f"It keeps its {visits}.{mending}", needs_attention=bool(mending))

    def _choose(self, tag: Tag, found: Reading, own: Counters | None, saved: Record) -> Counters:
        """Without `force`, no visit that the tag has counted is given up, and none is added twice."""
        if own and not self.choices.force:
            present = follow(saved, self.tags.record(tag, found, own))
            # Without the register's word, another tag's visits may or may not be among this one's.
            is_unrelated = found.contact and present.uid != saved.uid and present.inherited is None
            if not present.lost or (own.head.visits and (self._is_warm_up or is_unrelated)):
                return own
            if present.lifetime_visits > saved.lifetime_visits:
                saved = present
        whole = with_lost_counts(saved, self._half_life)
        return own if own and _is_same(own, whole) else whole


def _is_same(one: Counters, other: Counters) -> bool:
    return (one.head.visits, one.head.body, one.before) == (other.head.visits, other.head.body, other.before)
