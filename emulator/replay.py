"""A visit log played through real tag bytes."""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from emulator.measures import mark, warm_up
from emulator.ordinary_phone import read_as_phone
from emulator.quick_touch import QuickTouches
from emulator.readers import Turn, in_turn, rank_turns
from emulator.store import Tags
from reader.contact import Contact
from reader.core.catalogue import Catalogue
from reader.core.ranking.evidence import NO_EVIDENCE, Evidence
from reader.core.ranking.ranker import Ranker
from reader.core.ranking.recommendation import NONE, in_words
from reader.core.ranking.tap_batch import Walk
from reader.core.ranking.totals import Totals
from reader.core.stop import Stop
from reader.counting import count_visit, outcome_of_return
from reader.history import History
from reader.storage.snapshot import Seen, StoredRow
from reader.tap import Tap
from tagformat.errors import UnusableTagError
from tagformat.image import decode_image

_BATCH_TAPS = 256


class _Played(NamedTuple):
    """A visit, or a piece of a long one, whose taps have no lists yet."""

    turn: Turn
    taps: list[Tap]
    ends_visit: bool


def replay(
    tags: Tags,
    visits: Iterable[Sequence[int]],
    top: int = 3,
    snapshots: Sequence[Totals] = (),
    *,
    evidence: Evidence = NO_EVIDENCE,
    without_lists: int = 0,
) -> Iterator[list[Tap]]:
    """The taps of each visit, as `Reader.tap` would give them.

    Visitors take readers with these `snapshots` in turn. With none, no reader remembers anything.
    The first visits can go `without_lists`, which saves time where nobody will look at them.
    """
    catalogue = tags.venue.catalogue
    ranker = Ranker(catalogue, tags.venue.settings, evidence=evidence)
    visit: list[Tap] = []
    for batch in _batches(_play(tags, visits, snapshots, without_lists)):
        lists = rank_turns(ranker, (played.turn for played in batch), top)
        rows = zip(*(column.tolist() for column in lists), strict=True)
        for turn, taps, ends_visit in batch:
            for tap in taps if turn.walk.asked else ():
                tap.recommendations.extend(in_words(catalogue, *next(rows)))
            visit += taps
            if ends_visit:
                yield visit
                visit = []


def _play(
    tags: Tags, visits: Iterable[Sequence[int]], snapshots: Sequence[Totals], without_lists: int
) -> Iterator[_Played]:
    venue, touch = tags.venue, QuickTouches()
    for seed, (visit, totals) in enumerate(zip(visits, in_turn(snapshots), strict=False)):
        history = History(seed=seed)
        for start in range(0, len(visit) or 1, _BATCH_TAPS):
            stops, left, taps = list(history.stops), [], []
            for number in visit[start : start + _BATCH_TAPS]:
                tag = touch(tags[number])
                contact = None if tag.uid in history.finished else Contact(tag, venue.id)
                here = Stop(contact.layout.label.item, contact.head) if contact else history.finished[tag.uid]
                first_ms, item = tag.meter.elapsed_ms, here.item
                stops.append(here)
                outcome = (
                    count_visit(contact, history, venue) if contact else outcome_of_return(history, here)
                )
                left.append(outcome.head)
                taps.append(Tap.of(venue.catalogue.item(item).id, [], outcome, first_ms, tag.meter))
            first = len(stops) - len(taps)
            walk = Walk(stops, range(first, first if seed < without_lists else len(stops)), totals)
            yield _Played(Turn(walk, left), taps, start + _BATCH_TAPS >= len(visit))


def _batches(pieces: Iterable[_Played]) -> Iterator[list[_Played]]:
    batch, taps = [], 0
    for piece in pieces:
        batch.append(piece)
        taps += len(piece.taps)
        if taps >= _BATCH_TAPS:
            yield batch
            batch, taps = [], 0
    if batch:
        yield batch


def with_phones(
    tags: Tags, visits: Iterable[Sequence[int]], is_lent: Iterable[bool]
) -> Iterator[Sequence[int]]:
    """The visits of those who borrow a device. In between, the others touch their stops with phones."""
    for stops, borrows in zip(visits, is_lent, strict=True):
        if borrows:
            yield stops
        else:
            for number in stops:
                read_as_phone(tags[number])


def seen_by_readers(tags: Tags, visits: Mapping[int, int]) -> Iterator[Seen]:
    """For the folder's snapshot, once its readers have brought each of these items so many visits."""
    for item, taps in visits.items():
        firmware = tags.peek(item)
        with suppress(UnusableTagError):
            head = decode_image(firmware.chip, firmware.user_area()).head
            yield Seen(item, firmware.uid, firmware.chip.name, StoredRow.of(head), taps=taps)


class ReplayFigures:
    """The quality and the tap times of a replay, gathered visit by visit."""

    def __init__(self, catalogue: Catalogue, visits: int, top: int) -> None:
        self._numbers, self._top, self._unscored = catalogue.numbers, top, warm_up(visits)
        self._visitors = self._taps = 0
        self._scored: list[list[int]] = []
        self._lists, self._costs = array("i"), array("d")

    def add(self, taps: Sequence[Tap]) -> None:
        self._visitors += 1
        self._taps += len(taps)
        firsts: dict[int, Tap] = {}
        for tap in taps:
            firsts.setdefault(self._numbers[tap.item], tap)
            if tap.counted:
                self._costs.extend((tap.first_ms, tap.total_ms, tap.writes))
        if self._visitors > self._unscored:
            self._scored.append(list(firsts))
            for tap in list(firsts.values())[:-1]:
                listed = [self._numbers[found.item] for found in tap.recommendations]
                self._lists.extend(listed + [NONE] * (self._top - len(listed)))

    def summary(self) -> dict[str, Any]:
        """Times are those of counted taps: a return writes nothing, and would flatter them."""
        marks = mark(self._scored, np.array(self._lists, np.intp).reshape(-1, self._top))
        costs = np.array(self._costs or (0, 0, 0)).reshape(-1, 3)
        medians, slowest = np.percentile(costs, (50, 99), axis=0).round(1).tolist()
        return {
            "visitors": self._visitors,
            "taps": self._taps,
            "counted": len(self._costs) // 3,
            "scored": len(marks.hit),
            **marks.means(),
            "modelled": True,
            **{
                name: {"median": medians[column], "p99": slowest[column]}
                for column, name in enumerate(("first_ms", "total_ms", "writes"))
            },
        }
