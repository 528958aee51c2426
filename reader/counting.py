"""Counting a visitor on a tag: at most once a visit, however often the tap is cut and tried again."""

from collections import defaultdict
from typing import NamedTuple

from reader.contact import Contact, Progress, WriteFailedError, unlock
from reader.core.stop import Stop, Trust
from reader.core.update import counted_stops, is_in_sample, update, update_segment
from reader.history import History, Intent, Status
from reader.links.tag import ReaderError, RefusedError, TagLostError
from reader.trust import establish_trust
from reader.venue import Venue
from tagformat.errors import UnusableTagError
from tagformat.head import MAX_VISITS, Head, encode_head
from tagformat.ledger import Segment

_PULLED_AWAY = "The tag was pulled away early. Hold it a little longer, and this visit will count."
_PULLED_AWAY_UNSURE = "The tag was pulled away early, so this visit may not have been counted. Hold it again."
_REFUSED = "The tag refused to be written: it is locked, or this reader's pack is out of date."
_NOT_OURS = "The tag refused this venue's password: it is a copy, or this reader's pack is out of date."
_NOT_RECORDED = "This is not the item's tag on record: it is a copy, or this reader's pack is out of date."
_SETTLED = {
    Status.COUNTED: "Already counted on this visit.",
    Status.NOT_COUNTED: "This tag has counted all the visits that it can.",
    Status.UNSURE: "An earlier try was cut short, and this visit may not have been counted.",
    Status.NOT_SAMPLED: "This much-used tag counts a sample of its visitors, and was only read this time.",
}


class CountOutcome(NamedTuple):
    counted: bool
    """Whether this tap counted the visitor, or found that an earlier try had."""
    note: str = ""
    """Why not, in words for the visitor."""
    pulled_away: bool = False
    status: Status = Status.COUNTED
    """Whether the tag holds this visit, from this tap or an earlier one."""
    head: Head | None = None
    """The tag as this tap left it, if it has shown that it is ours."""

    @property
    def is_visit(self) -> bool:
        """Whether the tag's visits take in this touch, if only in the estimate of a tag that samples."""
        return self.counted or self.status is Status.NOT_SAMPLED


def outcome_of_return(history: History, stop: Stop) -> CountOutcome:
    """For a tag in `History.finished`, which is not read again."""
    status = history.status(stop.item)
    return CountOutcome(False, _SETTLED[status], status=status, head=stop.head)


def count_visit(contact: Contact, history: History, venue: Venue) -> CountOutcome:
    """Add the tag's item to the history, and the visitor to the tag. A failed write is not an error."""
    return _Counting(contact, history, venue).run()


class _Counting:
    def __init__(self, contact: Contact, history: History, venue: Venue) -> None:
        self._contact, self._history, self._venue = contact, history, venue
        self._here = contact.layout.label.item
        self._trust = Trust.NONE
        self._left: Head | None = None

    def run(self) -> CountOutcome:
        history, here = self._history, self._here
        is_new = here not in history.items
        if is_new:
            history.stops.append(Stop(here, self._contact.head, Trust.NONE))
            history.uncounted[here] = None
        was_due, trouble, lost = here in history.uncounted, "", False
        try:
            trouble = self._work()
            if self._left:
                history.finished[self._contact.tag.uid] = Stop(here, self._left)
        except TagLostError:
            lost = True
            trouble = _PULLED_AWAY_UNSURE if history.status(here) is Status.UNSURE else _PULLED_AWAY
        except RefusedError:
            trouble = _REFUSED
        except (ReaderError, WriteFailedError) as error:
            trouble = str(error)
        except UnusableTagError:
            # Damage found late, in the ledger. Carry nothing away from this tag.
            if is_new:
                del history.stops[-1], history.uncounted[here]
            raise
        finally:
            history.save()
        status = history.status(here)
        counted = was_due and status is Status.COUNTED
        note = "" if counted else trouble if here in history.uncounted else _SETTLED[status]
        return CountOutcome(counted, note, lost, status, self._left)

    def _work(self) -> str:
        """Count the visitor if that is due, and mend the tag if a tap was cut. Gives any reason why not."""
        contact, history, here = self._contact, self._history, self._here
        contact.settle()
        self._trust = establish_trust(contact.tag, here, self._venue)
        if self._trust is Trust.NONE:
            # Writing would hand the visitor's stops to whoever made the tag.
            return _NOT_OURS if contact.tag.chip.has_password else _NOT_RECORDED
        self._left, place = contact.head, history.items.index(here)
        if history.stops[place].trust is Trust.NONE:
            history.stops[place] = Stop(here, contact.head, self._trust)
        status = self._reason_not_to_count() if here in history.uncounted else history.status(here)
        if status is None:
            self._count(history.stops[:place])
            return ""
        if not contact.at_rest:
            self._commit(contact.head, {})
        # Not before the mending: until then an earlier try may lie on a weak page, and yet be lost.
        history.uncounted.pop(here, None)
        if status is not Status.COUNTED:
            history.given_up[here] = status
        return ""

    def _reason_not_to_count(self) -> Status | None:
        contact, head = self._contact, self._contact.head
        earlier = self._history.uncounted[self._here]
        if earlier and head.visits > earlier.visits_before:
            one_tap_since = head.visits == earlier.visits_before + head.weight_at(earlier.visits_before)
            has_our_seal = encode_head(contact.layout, head).startswith(earlier.seal_after)
            # Another seal proves that the one tap was another visitor's. Our seal proves nothing, because
            # another visitor with the same stops leaves the same bytes.
            if has_our_seal or not one_tap_since:
                return Status.COUNTED if earlier.acknowledged else Status.UNSURE
        if head.visits + head.weight > MAX_VISITS:
            return Status.NOT_COUNTED
        return None if is_in_sample(head, self._here, self._history.seed) else Status.NOT_SAMPLED

    def _count(self, earlier: list[Stop]) -> None:
        contact, history, here, settings = self._contact, self._history, self._here, self._venue.settings
        shape, by_segment = contact.head.shape, defaultdict(list)
        if shape.segments:
            for stop in counted_stops(earlier, settings):
                by_segment[stop.item % shape.segments].append(stop.item)
        segments = contact.read_segments(by_segment) if by_segment else {}
        head = update(contact.head, here, earlier, settings)
        for index, items in by_segment.items():
            update_segment(shape, segments[index], items, head.visits, contact.head.weight)
        earlier_try = history.uncounted[here]
        intent = history.uncounted[here] = Intent(contact.head.visits, contact.seal_for(head, segments))
        history.save()
        try:
            self._commit(head, segments)
        finally:
            if contact.progress is Progress.CHECKED:
                del history.uncounted[here]
                self._left = head
            elif contact.progress is Progress.NOT_WRITTEN:
                history.uncounted[here] = None if contact.at_rest else earlier_try
            else:
                history.uncounted[here] = intent._replace(acknowledged=contact.progress is Progress.WRITTEN)

    def _commit(self, head: Head, segments: dict[int, Segment]) -> None:
        contact = self._contact
        try:
            contact.commit(head, segments)
        except RefusedError:
            # A tag that was taken to be open has a password after all.
            if self._trust is Trust.PASSWORD or not unlock(
                contact.tag, self._venue.tag_secrets(contact.tag.uid)
            ):
                raise
            contact.commit(head, segments)
