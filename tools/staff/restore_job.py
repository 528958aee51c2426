"""What `restore` does with each tag: it gives back lost counts, and mends impossible ones."""

from reader.links.tag import Tag
from tagformat.errors import TagtrailError
from tagformat.image import Counters
from tagformat.messages import Message, Remedy, Step
from tagformat.text import counted
from tools.history.fitting import fit_counters
from tools.history.history import VenueHistory
from tools.staff.assigning import AssigningJob, AssigningOptions
from tools.staff.examining import Examined
from tools.staff.forward_counts import ForwardCounts
from tools.staff.plausibility import CrossCheck
from tools.staff.progress import TagOutcome
from tools.staff.venue_tags import TagResult, VenueTags


class Restore(AssigningJob):
    def __init__(
        self,
        tags: VenueTags,
        choices: AssigningOptions,
        saved: VenueHistory | None = None,
        *,
        forward: bool = False,
    ) -> None:
        """`saved` is a backup's history. Tags get it only by force, or where ours knows nothing."""
        tags.catch_up()
        self._history, self._half_life = VenueHistory(tags.venue, tags.store), tags.venue.settings.half_life
        self._saved = saved = saved or self._history
        known = {number for number, life in saved.lives.items() if saved.counts_at(life.now)}
        if choices.item is not None and choices.item not in known:
            raise TagtrailError(
                f"No counts are saved for {tags.name(choices.item)}.",
                Remedy(Step.FLASH, "give it an empty tag"),
            )
        todo = (
            [n for n in tags.venue.catalogue.active if n in known] if choices.item is None else [choices.item]
        )
        # Naming the item is all that it takes to move it to a new tag.
        super().__init__(tags, choices._replace(replace=choices.item is not None), todo)
        # Visitors' ways change, so carried figures are judged by the newest that is known of each tag.
        latest = ((number, self._history.counts_at(life.now)) for number, life in self._history.lives.items())
        self._check = CrossCheck({number: counts for number, counts in latest if counts}, self._half_life)
        all_counts = filter(None, map(saved.whole_counters, saved.lives.values()))
        self._forward = ForwardCounts(all_counts, self._half_life) if forward else None

    def serve(self, tag: Tag, found: Examined) -> TagResult:
        return self._restore(tag, found)

    def _restore(self, tag: Tag, found: Examined, *, keep_frame: bool = False) -> TagResult:
        number = self.claim(tag, found)
        own, saved = self.own_counts(tag, found, number), self._saved.life(number)
        counts, then = self._choose(number, own), self._saved.counts_at(saved.now)
        mended = counts and self._check.mend(counts, then if then and then.uid == tag.uid else None)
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
            return TagResult(TagOutcome.RESTORED, number, f"It has {visits}.{mending}")
        if self.tags.life(number).visits <= counters.head.visits < saved.visits and not self._is_own_history:
            offer = Remedy(Step.FORCE, f"give it the backup's {saved.visits:,} in their place")
            return TagResult(TagOutcome.KEPT, number, Message(f"It keeps its own {visits}.", offer))
        outcome = TagOutcome.UPDATED if wrote else TagOutcome.UNCHANGED
        return TagResult(outcome, number, f"It keeps its {visits}.{mending}", needs_attention=bool(mending))

    @property
    def _is_own_history(self) -> bool:
        return self._saved is self._history

    def _choose(self, number: int, own: Counters | None) -> Counters | None:
        """Without `force`, no visit that the tag has counted is given up, and none is added twice."""
        life = self.tags.life(number)
        has_visits = life.visits or (own and own.head.visits)
        if not self._is_own_history and (self.choices.force or not has_visits):
            whole = self._saved.whole_counters(self._saved.life(number))
        elif own and own.head.visits >= life.visits and not self.choices.force:
            return own
        else:
            whole = self._history.whole_counters(life)
        return own if not whole or (own and _is_same(own, whole)) else whole


def _is_same(one: Counters, other: Counters) -> bool:
    return (one.head.visits, one.head.body, one.before) == (other.head.visits, other.head.body, other.before)
