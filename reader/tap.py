"""The tap: read, recommend, write, verify."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from reader.contact import Contact
from reader.core.ranking.evidence import NO_EVIDENCE
from reader.core.ranking.interface import Ranking
from reader.core.ranking.ranker import Ranker
from reader.core.ranking.recommendation import Recommendation
from reader.core.stop import Stop
from reader.counting import CountOutcome, count_visit, outcome_of_return
from reader.history import History, Status
from reader.links.tag import Meter, Tag
from reader.snapshot import Snapshot
from reader.venue import Venue
from tagformat.errors import TagtrailError


class Tap(NamedTuple):
    item: str
    recommendations: list[Recommendation]
    counted: bool
    """Whether this tap counted the visitor."""
    note: str
    """Why not, in words for the visitor."""
    pulled_away: bool
    first_ms: float
    """From activation until the recommendations could be shown."""
    total_ms: float
    commands: int
    writes: int
    modelled: bool
    """True when the times come from the emulator's model."""
    status: Status
    """Whether the tag holds this visit, from this tap or an earlier one."""

    @classmethod
    def of(
        cls, item: str, found: list[Recommendation], outcome: CountOutcome, first_ms: float, meter: Meter
    ) -> "Tap":
        result = outcome.counted, outcome.note, outcome.pulled_away
        times = round(first_ms, 2), round(meter.elapsed_ms, 2)
        return cls(item, found, *result, *times, meter.commands, meter.writes, meter.modelled, outcome.status)

    def as_json(self, visitor: str) -> dict[str, Any]:
        found = [recommendation._asdict() for recommendation in self.recommendations]
        return {"visitor": visitor, **self._asdict(), "recommendations": found}


class Reader:
    """A visitor's device in one venue. It keeps nothing of a visit: the history does."""

    def __init__(
        self, venue: Venue, ranking: Ranking | None = None, snapshot: Snapshot | None = None
    ) -> None:
        """With no `snapshot`, it keeps nothing between taps, and lists rest on this visit's tags alone."""
        self.venue, self.snapshot, self._ranking = venue, snapshot, ranking
        self._evidence = snapshot.evidence if snapshot else NO_EVIDENCE
        self._rankers = {False: Ranker(venue.catalogue, venue.settings, ranking, self._evidence)}

    def tap(
        self,
        tag: Tag,
        history: History,
        top: int = 3,
        *,
        surprise: bool = False,
        same_cluster: bool = False,
        on_ready: Callable[[str, list[Recommendation]], None] | None = None,
    ) -> Tap:
        """Recommend, then count the visitor. `on_ready` gets the item and its list before any write.

        Raises UnusableTagError for a tag that is not this venue's, and TagLostError if it leaves before it
        is read. Once it is read there is always a list, whether or not the tag can be written.
        """
        contact = None if tag.uid in history.finished else self._contact(tag)
        here = Stop(contact.layout.label.item, contact.head) if contact else history.finished[tag.uid]
        item = self.venue.catalogue.item(here.item).id
        found = self.recommend([*history.stops, here], top, surprise=surprise, same_cluster=same_cluster)
        first_ms = tag.meter.elapsed_ms
        if on_ready:
            on_ready(item, found)
        if not contact:
            history.save()  # So that the visit does not end for want of taps.
            return Tap.of(item, found, outcome_of_return(history, here), first_ms, tag.meter)
        outcome = count_visit(contact, history, self.venue)
        tap = Tap.of(item, found, outcome, first_ms, tag.meter)
        if self.snapshot:
            self.snapshot.take(contact, outcome, history)
        return tap

    def _contact(self, tag: Tag) -> Contact:
        try:
            return Contact(tag, self.venue.id)
        except TagtrailError:
            if self.snapshot:
                self.snapshot.note_failed_tap(tag)
            raise

    def recommend(
        self, stops: Sequence[Stop], top: int = 3, *, surprise: bool = False, same_cluster: bool = False
    ) -> list[Recommendation]:
        """Where to go after the last of some stops, with no tag at hand."""
        if same_cluster not in self._rankers:
            settings = self.venue.settings._replace(same_cluster=True)
            self._rankers[True] = Ranker(self.venue.catalogue, settings, self._ranking, self._evidence)
        totals = self.snapshot.totals if self.snapshot else None
        return self._rankers[same_cluster].recommend(stops, totals, top, surprise=surprise)
