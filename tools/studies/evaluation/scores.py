"""From lists to figures with 95% confidence intervals.

The taps of one visit succeed or fail together, so the visit is the unit of every interval.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from emulator.measures import Ints, Marks, mark
from tools.studies.evaluation.trial import Trial

Floats = NDArray[np.float64]
MEASURES = Marks._fields
CONFIDENCE = 0.95
_BUFFER_CELLS = 100_000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def _around(value: float, variance: float, visits: int, least: float) -> Estimate:
    """One visit says nothing about the spread, so its interval is the whole range."""
    half = float(stdtrit(visits - 1, (1 + CONFIDENCE) / 2)) * variance**0.5 if visits > 1 else 2.0
    return Estimate(value, max(least, value - half), min(1.0, value + half))


def per_tap(sums: Floats, taps: Ints, least: float = 0.0) -> Estimate:
    """The mean over taps, from each visit's sum, with the cluster-robust variance of a ratio."""
    visits, total = int(np.count_nonzero(taps)), int(taps.sum())
    value = float(sums.sum()) / total
    variance = float(((sums - value * taps) ** 2).sum()) / total**2 * visits / max(1, visits - 1)
    return _around(value, variance, visits, least)


class Scorecard(NamedTuple):
    """How one contender did, visit by visit. It covers the warm-up too, for the learning curve."""

    taps: Ints
    sums: Floats
    """A row for each of MEASURES, and a column for each visit."""
    warm: int
    coverage: Estimate
    """The share of the catalogue that was recommended at some scored tap."""

    def estimate(self, measure: str, visits: slice | None = None) -> Estimate:
        visits = visits or slice(self.warm, None)
        return per_tap(self.sums[MEASURES.index(measure), visits], self.taps[visits])

    def lead_over(self, other: "Scorecard", measure: str) -> Estimate:
        """The difference on the same taps, which is known more closely than either figure."""
        row = MEASURES.index(measure)
        return per_tap((self.sums[row] - other.sums[row])[self.warm :], self.taps[self.warm :], least=-1.0)

    def figures(self) -> dict[str, Estimate]:
        return {measure: self.estimate(measure) for measure in MEASURES} | {"coverage": self.coverage}


class Scorer:
    """Marks the lists of some contenders as they come, and keeps only sums."""

    def __init__(self, trial: Trial, contenders: int) -> None:
        self._trial = trial
        self._taps = np.zeros(len(trial), np.intp)
        self._sums = np.zeros((contenders, len(MEASURES), len(trial)))
        # For each item: how many scored visits were recommended it, and one of them.
        self._offers, self._offered_to = np.zeros((2, contenders, trial.items), np.intp)
        self._visits: list[int] = []
        self._lists: list[Ints] = []
        self._cells = 0

    def add(self, visits: Iterable[int], lists: Ints) -> None:
        """`lists` is by contender, tap and place, for all but the last stop of those that are `asked`."""
        self._visits += (visit for visit in visits if self._trial.asked[visit])
        self._lists.append(lists)
        self._cells += lists[0].size
        if self._cells >= _BUFFER_CELLS:
            self._mark()

    def _mark(self) -> None:
        trial, indexes = self._trial, self._visits
        if not indexes:
            return
        visits, taps = [trial[index].tolist() for index in indexes], trial.taps[indexes]
        self._taps[indexes] = taps
        owners = np.repeat(indexes, taps)[:, None]
        for contender, lists in enumerate(np.concatenate(self._lists, axis=1)):
            self._sums[contender][:, indexes] = np.add.reduceat(mark(visits, lists), taps.cumsum() - taps, 1)
            offers = (owners * trial.items + lists)[(owners >= trial.warm) & (lists >= 0)]
            offered_to, items = np.divmod(np.unique(offers), trial.items)
            self._offers[contender] += np.bincount(items, minlength=trial.items)
            self._offered_to[contender, items] = offered_to
        self._visits, self._lists, self._cells = [], [], 0

    def cards(self) -> list[Scorecard]:
        self._mark()
        return [
            Scorecard(self._taps, sums, self._trial.warm, self._coverage(offers, offered_to))
            for sums, offers, offered_to in zip(self._sums, self._offers, self._offered_to, strict=True)
        ]

    def _coverage(self, offers: Ints, offered_to: Ints) -> Estimate:
        """By the jackknife: leaving a visit out loses the items that only it was recommended."""
        trial = self._trial
        lost = np.bincount(offered_to[offers == 1], minlength=len(trial)) / trial.items
        lost = lost[trial.warm :][self._taps[trial.warm :] > 0]
        value = np.count_nonzero(offers) / trial.items
        return _around(float(value), float(lost.var()) * (len(lost) - 1), len(lost), 0.0)
