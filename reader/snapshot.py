"""A reader's snapshot: the latest totals that it has read from each tag, across visitors and restarts.

Lists use each reading at once. Saving has a thread of its own, and no list waits for it.
"""

import logging
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Lock

from reader.contact import Contact
from reader.core import ageing
from reader.core.ranking.evidence import NO_EVIDENCE, Evidence, EvidenceError, decode_evidence
from reader.core.ranking.totals import Row, Totals
from reader.core.settings import Settings
from reader.core.stop import Trust
from reader.counting import CountOutcome
from reader.history import History, Status
from reader.links.tag import ReaderError, RefusedError, Tag, TagLostError
from reader.storage.place import EVIDENCE_FILE, Place
from reader.storage.recorded_tags import recorded_item
from reader.storage.snapshot import SavedSnapshot, Seen, StoredRow
from reader.venue import Venue
from tagformat.errors import TagtrailError
from tagformat.head import Head

_WRITES_BETWEEN_COUNTER_READS = 8
# Halving rounds counts, so an honest tag's shares can add up to a little more than they should.
_ROUNDING_ROOM = 1.5
_log = logging.getLogger(__name__)


def totals_of(venue: Venue, rows: Mapping[int, StoredRow]) -> Totals:
    return Totals(
        len(venue.catalogue), ((n, Row(row.head, row.ledger, row.phones)) for n, row in rows.items())
    )


def saved_evidence(folder: str | Path) -> Evidence:
    """What the folder's pack brought or, in a master folder, what was last prepared there."""
    path = Path(folder, EVIDENCE_FILE)
    try:
        return decode_evidence(path.read_bytes()) if path.exists() else NO_EVIDENCE
    except EvidenceError as error:
        _log.warning("Lists do without %s until the next pack, round or merge. %s", path, error)
        return NO_EVIDENCE


class Snapshot:
    def __init__(
        self, venue: Venue, folder: str | Path | None = None, *, emulated: bool = False, save: bool = True
    ) -> None:
        """It starts from what `folder` has saved of its real tags, or of its `emulated` ones.

        With no folder, or without `save`, what it learns stays in memory.
        """
        saved = None if folder is None else SavedSnapshot(Place(Path(folder).absolute(), emulated))
        self.totals = totals_of(venue, saved.rows() if saved else {})
        self.evidence = NO_EVIDENCE if folder is None else saved_evidence(folder)
        self._venue, self._saved = venue, saved if save else None
        self._lock, self._saver = Lock(), ThreadPoolExecutor(1)
        self._unsaved: list[Seen] = []
        self._unsaved_visits = 0

    def take(self, contact: Contact, outcome: CountOutcome, history: History) -> None:
        """Learn from a tap that has read its tag, and has just ended."""
        head, tag, item = outcome.head, contact.tag, contact.layout.label.item
        unconfirmed = history.stops[history.items.index(item)].trust is not Trust.PASSWORD
        if head is None or (unconfirmed and not _could_be_walked(head, self._venue.settings)):
            return self.note_failed_tap(tag)
        self.totals.put(item, head)
        if self._saved is None:
            return
        is_due = not outcome.pulled_away and head.writers % _WRITES_BETWEEN_COUNTER_READS == 1
        touches = _read_touch_counter(tag) if is_due else None
        counter = None if touches is None else (head.visits, touches)
        seen = Seen(item, tag.uid, tag.chip.name, StoredRow.of(head), unconfirmed, counter)
        if not outcome.is_visit:
            seen.other_touches = 1
        elif len(self._venue.generations) == 1:
            # During a rekey a tap may try two passwords, which a chip counts as two touches. Leaving such
            # taps out of the tally keeps those touches in doubt, so that they never pass for phones.
            seen.taps = 1
        counted_stops = sum(history.status(each) is Status.COUNTED for each in history.items)
        self._note(seen, visits=outcome.counted and counted_stops == 1)

    def note_failed_tap(self, tag: Tag) -> None:
        """Its touch must not pass for a phone. Nothing is kept of a tag that is not on record."""
        if self._saved and tag.chip.has_touch_counter:
            item = recorded_item(self._venue.recorded_tags, tag.uid)
            if item is not None:
                self._note(Seen(item, tag.uid, tag.chip.name, other_touches=1), visits=0)

    def wait_until_saved(self) -> None:
        self._saver.submit(self._save).result()

    def close(self) -> None:
        """Save what is left, and end the thread that saves."""
        self._saver.submit(self._save)
        self._saver.shutdown()

    def _note(self, seen: Seen, visits: int) -> None:
        with self._lock:
            self._unsaved.append(seen)
            self._unsaved_visits += visits
        self._saver.submit(self._save)

    def _save(self) -> None:
        with self._lock:
            news, visits = list(self._unsaved), self._unsaved_visits
        if not news or not self._saved:
            return
        try:
            self._saved.add(news, visits)
        except (TagtrailError, OSError) as error:
            return _log.warning("The snapshot was not saved, and will be tried again: %s", error)
        with self._lock:
            del self._unsaved[: len(news)]
            self._unsaved_visits -= visits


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
