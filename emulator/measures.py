"""How good a list was, judged by where the visitor then went.

Returns to an item are left out. The first fifth of the visits only warm up. Every later tap is scored,
except the last of each visit.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.intp]


def warm_up(visits: int) -> int:
    """How many of the first visits are not scored."""
    return visits // 5


class Marks(NamedTuple):
    """A value for each scored tap."""

    hit: NDArray[np.float64]
    precision: NDArray[np.float64]
    next_stop: NDArray[np.float64]
    recall: NDArray[np.float64]

    def means(self) -> dict[str, float | None]:
        return {
            name: float(values.mean()) if len(values) else None for name, values in self._asdict().items()
        }


def steps_ahead(visits: Sequence[Sequence[int]], lists: Ints) -> Ints:
    """For each listed item, how many stops later the visitor reached it. Zero if they never did.

    `visits` have no returns. `lists` has a row for each stop but the last of each, with -1 for no item.
    """
    lengths = np.array([len(visit) for visit in visits], np.intp)
    items = np.array([item for visit in visits for item in visit], np.intp)
    if not lists.size:
        return np.zeros(lists.shape, np.intp)
    span = int(max(items.max(), lists.max())) + 2
    base = np.arange(len(visits)).repeat(lengths) * span + 1
    order = np.argsort(base + items)
    keys = (base + items)[order]
    taps = np.delete(np.arange(len(items)), lengths.cumsum() - 1)[:, None]
    wanted = base[taps] + lists
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[places] == wanted, np.maximum(order[places] - taps, 0), 0)


def mark(visits: Sequence[Sequence[int]], lists: Ints) -> Marks:
    return _marks(steps_ahead(visits, lists), _stops_to_come(visits))


def mark_each_length(visits: Sequence[Sequence[int]], lists: Ints) -> list[Marks]:
    """As if the lists had been cut to one item, to two, and so on."""
    ahead, to_come = steps_ahead(visits, lists), _stops_to_come(visits)
    return [_marks(ahead[:, :top], to_come) for top in range(1, lists.shape[1] + 1)]


def _stops_to_come(visits: Sequence[Sequence[int]]) -> Ints:
    return np.array([left for visit in visits for left in range(len(visit) - 1, 0, -1)], np.intp)


def _marks(ahead: Ints, to_come: Ints) -> Marks:
    good = (ahead > 0).sum(1)
    return Marks((good > 0) * 1.0, good / ahead.shape[1], (ahead == 1).any(1) * 1.0, good / to_come)
