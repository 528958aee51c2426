"""Counting a visitor on a tag: at most once a visit, however often the tap is cut and tried again."""

from collections import defaultdict
from typing import NamedTuple

from reader.contact import Contact, WriteFailedError, unlock
from reader.core.stop import Stop
from reader.core.update import in_window, update, update_segment
from reader.history import History, Intent
from reader.links.tag import ReaderError, RefusedError, TagLostError
from reader.venue import Venue
from tagformat.errors import UnusableTagError
from tagformat.head import MAX_VISITS, encode_head

PULLED_AWAY = "The tag was pulled away early. Hold it a little longer, and this visit will count."
_REFUSED = "The tag refused to be written: it is locked, or this reader's pack is out of date."
_WORN = "This tag has counted all the visits that it can."
_SEEN = "Already counted on this visit."
_UNSURE = "An earlier try may have been counted, so this one was not."


class Outcome(NamedTuple):
    counted: bool
    note: str = ""
    """Why not, in words for the visitor."""
    pulled_away: bool = False


def count_visit(contact: Contact, history: History, venue: Venue) -> Outcome:
    """Add the tag's item to the history, and the visitor to the tag. A failed write is not an error."""
    here, seen = contact.layout.label.item, history.items
    is_new = here not in seen
    if is_new:
        history.stops.append(Stop(here, contact.head))
        history.uncounted[here] = None
        seen.append(here)
    earlier_try = history.uncounted.get(here)
    outcome, counting = Outcome(False, _SEEN), False
    try:
        contact.settle()
        if earlier_try and contact.head.visits > earlier_try.visits_before:
            ours = encode_head(contact.layout, contact.head).startswith(earlier_try.seal_after)
            outcome = Outcome(True) if ours else Outcome(False, _UNSURE)
        elif contact.head.visits == MAX_VISITS:
            outcome = Outcome(False, _WORN)
        elif here in history.uncounted:
            outcome, counting = Outcome(True), True
            _count(contact, history, history.stops[: seen.index(here)], venue)
        if not counting and not contact.at_rest:
            _unlock(contact, venue)
            contact.commit(contact.head, {})
        history.uncounted.pop(here, None)
    except (TagLostError, ReaderError, RefusedError, WriteFailedError) as error:
        lost = isinstance(error, TagLostError)
        note = PULLED_AWAY if lost else _REFUSED if isinstance(error, RefusedError) else str(error)
        if counting and contact.counted:
            del history.uncounted[here]
        elif counting and not contact.may_have_counted:
            history.uncounted[here] = None if contact.at_rest else earlier_try
        if here in history.uncounted:
            outcome = Outcome(False, note)
        outcome = outcome._replace(pulled_away=lost)
    except UnusableTagError:
        # Damage found late, in the ledger. Carry nothing away from this tag.
        if is_new:
            del history.stops[-1], history.uncounted[here]
        raise
    finally:
        history.save()
    return outcome


def _unlock(contact: Contact, venue: Venue) -> None:
    # If no password fits, the tag may simply have none. The first write will tell.
    unlock(contact.tag, venue.tag_secrets(contact.tag.uid))


def _count(contact: Contact, history: History, earlier: list[Stop], venue: Venue) -> None:
    here, shape = contact.layout.label.item, contact.head.shape
    by_segment = defaultdict(list)
    if shape.segments:
        for stop in in_window(earlier, venue.settings):
            by_segment[stop.item % shape.segments].append(stop.item)
    segments = contact.read_segments(by_segment) if by_segment else {}
    head = update(contact.head, here, earlier, venue.settings)
    for index, items in by_segment.items():
        update_segment(shape, segments[index], items, head.visits)

    def save_intent(seal: bytes) -> None:
        history.uncounted[here] = Intent(contact.head.visits, seal)
        history.save()

    _unlock(contact, venue)
    contact.commit(head, segments, save_intent)
