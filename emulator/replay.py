"""A visit log played through real tag bytes."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from emulator.field import touch
from emulator.measures import mark, warm_up
from emulator.store import Tags
from reader.contact import Contact
from reader.core.catalogue import Catalogue
from reader.core.ranking.ranker import NONE, Ranker
from reader.core.ranking.recommendation import describe
from reader.core.ranking.totals import Totals
from reader.core.stop import Stop
from reader.counting import count_visit
from reader.history import History
from reader.tap import Tap

_BATCH_TAPS = 256


def replay(
    tags: Tags, visits: Iterable[Sequence[int]], top: int = 3, snapshots: Sequence[Totals] = ()
) -> Iterator[list[Tap]]:
    """The taps of each visit, as `Reader.tap` would give them.

    Lists do not affect counts, so they are worked out for many taps at once, which is quicker.
    """
    venue = tags.venue
    ranker, catalogue = Ranker(venue.catalogue, venue.settings), venue.catalogue
    turns = cycle(snapshots)
    for batch in _batches(visits):
        walks: list[list[Stop]] = [[] for _ in batch]
        contacts = []
        for visit, walk in zip(batch, walks, strict=True):
            history, totals = History(), next(turns, None)
            for number in visit:
                tag = touch(tags[number])
                contact = Contact(tag, venue.id)
                first_ms = tag.meter.elapsed_ms
                walk.append(Stop(contact.layout.label.item, contact.head))
                contacts.append((count_visit(contact, history, venue), first_ms, tag.meter))
                if totals:
                    totals.put(number, contact.head)
        rows = zip(*(column.tolist() for column in ranker.rank(walks, top)), contacts, strict=True)
        for walk in walks:
            yield [
                Tap.of(catalogue.item(stop.item).id, describe(catalogue, stop.item, *lists), *contact)
                for stop, (*lists, contact) in zip(walk, rows, strict=False)
            ]


def _batches(visits: Iterable[Sequence[int]]) -> Iterator[list[Sequence[int]]]:
    batch, taps = [], 0
    for visit in visits:
        batch.append(visit)
        taps += len(visit)
        if taps >= _BATCH_TAPS:
            yield batch
            batch, taps = [], 0
    if batch:
        yield batch


class Tally:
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
