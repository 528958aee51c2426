"""The lists that lent readers would give, worked out for many taps at once.

A real reader ranks each tap, and then puts the tag's head into its snapshot. Lists never affect counts, and
our rankings ignore the snapshot's rows for items already seen. So visits on different readers can be ranked
together, and their heads put into the snapshots afterwards.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, repeat
from typing import NamedTuple

import numpy as np

from reader.core.ranking.interface import Scored
from reader.core.ranking.ranker import Ranker
from reader.core.ranking.tap_batch import Walk
from reader.core.ranking.totals import Totals
from tagformat.head import Head


class Turn(NamedTuple):
    """A visitor's time with a reader, or a part of it."""

    walk: Walk
    left: Sequence[Head | None]
    """From the first stop that is asked about on: the head that its tap left, if the reader keeps it."""


def new_snapshots(readers: int, items: int) -> list[Totals]:
    return [Totals(items) for _ in range(readers)]


def in_turn(snapshots: Sequence[Totals]) -> Iterator[Totals | None]:
    """Each visitor's snapshot. With none to take, every visitor has a reader that remembers nothing."""
    return cycle(snapshots) if snapshots else repeat(None)


def rank_turns(ranker: Ranker, turns: Iterable[Turn], top: int) -> Scored:
    """A list for each tap that is asked about, in order."""
    if ranker.needs_fresh_totals:
        turns = (part for turn in turns for part in _tap_by_tap(turn))
    parts = [ranker.rank(walks, top) for walks in rounds(turns)]
    return Scored(*map(np.concatenate, zip(*parts, strict=True)))


def rounds(turns: Iterable[Turn]) -> Iterator[list[Walk]]:
    """Runs of walks in which no reader comes twice. When the next is taken, the snapshots move on."""
    waiting: list[Turn] = []
    busy: set[Totals] = set()
    for turn in turns:
        if turn.walk.totals in busy:
            yield [each.walk for each in waiting]
            _remember(waiting)
            waiting, busy = [], set()
        waiting.append(turn)
        if turn.walk.totals:
            busy.add(turn.walk.totals)
    yield [each.walk for each in waiting]
    _remember(waiting)


def _tap_by_tap(turn: Turn) -> Iterator[Turn]:
    stops, asked, totals = turn.walk
    for place, head in enumerate(turn.left, asked.start):
        yield Turn(Walk(stops, range(place, place + (place in asked)), totals), [head])


def _remember(turns: Iterable[Turn]) -> None:
    for (stops, asked, totals), left in turns:
        if totals:
            for place, head in enumerate(left, asked.start):
                if head:
                    totals.put(stops[place].item, head)
