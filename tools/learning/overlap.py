"""Which visits of two logs are the same, because the exports overlap.

Each stop gets a *label* that should be the same in both exports, such as its minute and its visit's id. If
the logs nearly always have the same items under the labels that they share, they overlap there. If they
don't, the labels only met by chance, as when a till numbers each month's orders from 1, and another way of
labelling is tried. Visits are then paired by their stops under the shared labels alone, so that a visit which
one export cut short is still found.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tools.evidence.pairs import NOBODY
from tools.learning.log import About, Log

Hashes = NDArray[np.uint64]
Ints = NDArray[np.intp]

_LEAST_AGREEMENT = 0.9
"""Not all stops need agree: an order may have been changed or cancelled between two exports."""
_MINUTES_BEYOND_CHANCE = 10
_ODDS_BEYOND_CHANCE = 1_000


def same_visits(one: Log, other: Log) -> Ints:
    """Two rows: visits of the one log, and those of the other that they are, or are a part or whole of."""
    if _may_overlap(one.about, other.about):
        known = min(one.about.catalogue_length, other.about.catalogue_length)
        for labels in _labellings(one, other, known):
            shared = np.intersect1d(labels[0], labels[1])
            sides = [_Side(log, its, shared, known) for log, its in zip((one, other), labels, strict=True)]
            if _agreement(*sides) >= _LEAST_AGREEMENT:
                return _paired(*sides)
    return np.zeros((2, 0), np.intp)


def _may_overlap(one: About, other: About) -> bool:
    if one.replayed is not None or other.replayed is not None:
        return False
    return not (one.days and other.days) or max(one.days[0], other.days[0]) <= min(one.days[1], other.days[1])


def _labellings(one: Log, other: Log, known: int) -> Iterator[list[Hashes]]:
    """Ways to label the stops of both logs, surest first."""
    logs, clock = (one, other), one.about.clock
    if clock != other.about.clock:
        yield [_hash(log.names[log.visit_of_stop]) for log in logs]
        return
    yield [_hash(log.names[log.visit_of_stop], log.moments) for log in logs]

    # Each export may number its visits afresh. But logs with no id in common are those of two tills.
    numbered_afresh = np.isin(one.names, other.names).any()
    if clock == "none":
        if numbered_afresh and (shift := _shift(one, other, known)) is not None:
            yield [_hash(one.visit_of_stop), _hash(other.visit_of_stop + shift)]
    elif numbered_afresh or (
        clock == "minute" and len(np.intersect1d(one.moments, other.moments)) >= _MINUTES_BEYOND_CHANCE
    ):
        have_people = all((log.groups != NOBODY).any() for log in logs)
        yield [_hash(log.moments, log.groups[log.visit_of_stop] * have_people) for log in logs]


def _hash(*columns: NDArray[np.integer]) -> Hashes:
    """One number for each row. Rows that differ almost surely get different ones, and so do their sums."""
    mixed = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        mixed += column.astype(np.uint64) + np.uint64(1)
        for _ in range(2):
            mixed *= np.uint64(0x9E3779B97F4A7C15)
            mixed ^= mixed >> np.uint64(32)
    return mixed


def _numbered(hashes: Hashes) -> Hashes:
    """Repeats made different, so that the second of a kind in one log meets the second in the other."""
    order = np.argsort(hashes, kind="stable")
    repeat = np.empty(len(hashes), np.intp)
    repeat[order] = np.arange(len(hashes)) - np.searchsorted(hashes[order], hashes[order])
    return _hash(hashes, repeat)


class _Side:
    """One log's stops that the other could have too: those with a shared label and an item known to both."""

    def __init__(self, log: Log, labels: Hashes, shared: Hashes, known: int) -> None:
        chosen = np.isin(labels, shared) & (log.items < known)
        self.stops = _hash(labels[chosen], log.items[chosen])
        self.by_label = np.bincount(np.searchsorted(shared, labels[chosen]), minlength=len(shared))
        self.visits, self._starts = np.unique(log.visit_of_stop[chosen], return_index=True)

    def contents(self) -> Hashes:
        return np.add.reduceat(self.stops, self._starts)

    def stops_by_visit(self, without: Ints) -> dict[int, set[int]]:
        """`without` has places in `visits`."""
        ends = np.append(self._starts[1:], len(self.stops))
        spans = np.delete([self.visits, self._starts, ends], without, axis=1).T.tolist()
        return {visit: set(self.stops[start:end].tolist()) for visit, start, end in spans}


def _agreement(one: _Side, other: _Side) -> float:
    """The stops that both have, as a share of the most that they could have in common."""
    common = np.isin(_numbered(one.stops), _numbered(other.stops), assume_unique=True).sum()
    return float(common / max(1, np.minimum(one.by_label, other.by_label).sum()))


def _paired(one: _Side, other: _Side) -> Ints:
    _, ones, others = np.intersect1d(
        _numbered(one.contents()), _numbered(other.contents()), assume_unique=True, return_indices=True
    )
    left, other_left = one.stops_by_visit(without=ones), other.stops_by_visit(without=others)
    parts = [*_parts(left, other_left), *(pair[::-1] for pair in _parts(other_left, left))]
    return np.hstack([[one.visits[ones], other.visits[others]], np.array(parts, np.intp).reshape(-1, 2).T])


def _parts(parts: dict[int, set[int]], wholes: dict[int, set[int]]) -> Iterator[tuple[int, int]]:
    """Each visit whose stops all lie in a visit of the other log, with that visit. They are used up."""
    having = defaultdict(list)
    for whole, stops in wholes.items():
        for stop in stops:
            having[stop].append(whole)
    for part, stops in parts.items():
        for whole in having[min(stops)] if stops else ():
            if stops <= wholes[whole]:
                wholes[whole] -= stops
                stops.clear()
                yield part, whole
                break


def _shift(one: Log, other: Log, known: int) -> int | None:
    """For logs with nothing but their order to go by: the place in the one at which the other begins."""
    first, second = (
        np.add.reduceat(_hash(log.items) * (log.items < known), log.starts) for log in (one, other)
    )
    if (start := _start_in(first, second)) is not None:
        return start
    return None if (start := _start_in(second, first)) is None else -start


def _start_in(earlier: Hashes, later: Hashes) -> int | None:
    """Where the later log's visits begin to repeat the earlier one's, until either ends.

    The first and the last of them may have been cut short. A run of common visits could be chance.
    """
    _, kinds, counts = np.unique(np.concatenate([earlier, later]), return_inverse=True, return_counts=True)
    rarity = np.log(len(kinds) / counts[kinds[len(earlier) :]])
    for start in np.flatnonzero(earlier[1:] == later[1]).tolist() if len(later) > 1 else ():
        length = min(len(earlier) - start, len(later))
        ours, theirs = earlier[start : start + length], later[:length]
        if ours[1:-1].data == theirs[1:-1].data:
            return int(start) if rarity[:length][ours == theirs].sum() > np.log(_ODDS_BEYOND_CHANCE) else None
    return None
