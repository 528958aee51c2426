"""A reader's snapshot: the latest totals that it has read from each tag, across visitors and restarts.

Lists use each reading at once. Readings reach the disk only once several visits are mixed in them, so that
two saved copies never differ by one person's route. Saving has a thread of its own, and no list waits for it.
"""

import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Lock

from reader.contact import Contact
from reader.core import ageing
from reader.core.ranking.totals import Row, Totals
from reader.core.settings import Settings
from reader.core.stop import Trust
from reader.counting import Outcome
from reader.history import History
from reader.links.tag import ReaderError, RefusedError, Tag, TagLostError
from reader.storage.readings import Reading
from reader.storage.snapshot import SavedSnapshot, Summary
from reader.venue import Venue
from tagformat.errors import TagtrailError
from tagformat.head import Head

VISITS_BETWEEN_SAVES = 5
_WRITES_BETWEEN_COUNTER_READS = 8
# Halving rounds counts, so an honest tag's shares can add up to a little more than they should.
_ROUNDING_ROOM = 1.5
_log = logging.getLogger(__name__)


def totals_of(venue: Venue, summaries: dict[int, Summary]) -> Totals:
    rows = ((item, Row(each.head, each.ledger, each.phones)) for item, each in summaries.items())
    return Totals(len(venue.catalogue), rows)


def warn_unsaved(error: Exception) -> None:
    _log.warning("The snapshot was not saved, and will be tried again: %s", error)


class Snapshot:
    def __init__(
        self, venue: Venue, folder: str | Path | None = None, *, emulated: bool = False, save: bool = True
    ) -> None:
        """It starts from what `folder` has saved of its real tags, or of its `emulated` ones.

        With no folder, or without `save`, what it learns stays in memory.
        """
        saved = None if folder is None else SavedSnapshot(folder, venue, emulated=emulated)
        self.totals = totals_of(venue, saved.summaries() if saved else {})
        self._settings, self._saved = venue.settings, saved if save else None
        self._lock = Lock()
        self._unsaved: dict[tuple[int, str], Reading] = {}
        self._unsaved_visits: set[int] = set()
        self._saver = ThreadPoolExecutor(1)

    def take(self, contact: Contact, outcome: Outcome, history: History, *, is_return: bool) -> None:
        """Learn from a tap that has just ended."""
        head, tag, label = outcome.head, contact.tag, contact.layout.label
        if head is None:
            return
        unconfirmed = history.stops[history.items.index(label.item)].trust is not Trust.PASSWORD
        if unconfirmed and not _could_be_walked(head, self._settings):
            return
        self.totals.put(label.item, head)
        if self._saved is None:
            return
        is_due = not outcome.pulled_away and head.writers % _WRITES_BETWEEN_COUNTER_READS == 1
        touches = _read_touch_counter(tag) if is_due else None
        uncounted_touches = None if touches is None else touches - head.visits
        with self._lock:
            # Saving as a visit begins leaves the ones before it whole.
            if history.seed not in self._unsaved_visits and len(self._unsaved_visits) >= VISITS_BETWEEN_SAVES:
                self._saver.submit(self._save, self._saved, list(self._unsaved.values()))
                self._unsaved, self._unsaved_visits = {}, set()
            self._note(
                Reading(tag.uid, tag.chip, label, head, uncounted_touches, int(is_return), unconfirmed)
            )
            if not is_return:
                self._unsaved_visits.add(history.seed)

    def wait_until_saved(self) -> None:
        """Wait for any save that is under way. The latest few visits stay unsaved."""
        self._saver.submit(lambda: None).result()

    def _note(self, reading: Reading) -> None:
        key = reading.label.item, reading.uid
        if earlier := self._unsaved.pop(key, None):
            if reading.uncounted_touches is None and earlier.uncounted_touches is not None:
                reading = reading._replace(uncounted_touches=earlier.uncounted_touches + reading.returns)
            reading = reading._replace(returns=reading.returns + earlier.returns)
        self._unsaved[key] = reading

    def _save(self, saved: SavedSnapshot, readings: list[Reading]) -> None:
        try:
            saved.add(readings)
        except (TagtrailError, OSError) as error:
            warn_unsaved(error)
            with self._lock:
                later, self._unsaved = self._unsaved, {}
                for reading in (*readings, *later.values()):
                    self._note(reading)


def _read_touch_counter(tag: Tag) -> int | None:
    with suppress(TagLostError, ReaderError, RefusedError):
        return tag.read_touch_counter()
    return None


def _could_be_walked(head: Head, settings: Settings) -> bool:
    """A visitor comes straight from one item, and is counted for no more earlier items than the window."""
    straight = earlier = 0.0
    for entry in head.entries():
        basis = ageing.basis(head, entry.item, settings.half_life)
        straight, earlier = straight + entry.just_before / basis, earlier + entry.before / basis
    return straight <= _ROUNDING_ROOM and earlier <= _ROUNDING_ROOM * (settings.window or earlier)
