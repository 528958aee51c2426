"""The guide along a log: what each build of it may rest on, and the lists that phones then show."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from emulator.bare_heads import BareHeads
from emulator.measures import Ints
from reader.core.ranking.evidence import Evidence
from reader.core.ranking.guide_rows import GuideRows
from reader.core.ranking.popularity import Shows, TouchCounts, recent_touches
from reader.core.ranking.ranker import MOST_NEAR_COPIES
from reader.core.ranking.recommendation import NONE
from reader.core.ranking.totals import Row, Totals
from tools.evidence.pairs import LearntVisit, count_pairs
from tools.studies.evaluation.trial import Trial

REBUILDS = 5
DAYS_BETWEEN_BUILDS = 30
"""A log's own times are not used, since many have none."""
_TAPS_AT_ONCE = 48


class Mix(NamedTuple):
    """What a venue learns from its visitors."""

    lent_share: float = 0.0
    """The chance that a visitor carries a lent device, and so teaches the tags."""
    rounds: bool = True
    """Whether staff read the tags' touch counters, which count every visitor once at each stop."""
    learnt: bool = False
    """Whether the log so far is taken in, as by `tagtrail learn`."""
    ordered: bool = True
    """False if it is taken in as baskets."""


DAY_ONE, EVERYBODY_BORROWS = Mix(rounds=False), Mix(lent_share=1.0)


class Build(NamedTuple):
    visits: range
    """Those that it serves."""
    totals: Totals
    evidence: Evidence


def periods(trial: Trial) -> list[range]:
    """The visits that each build of the guide serves."""
    bounds = [len(trial) * step // (REBUILDS + 1) for step in range(REBUILDS + 2)]
    return list(map(range, bounds, bounds[1:]))


def borrowers(trial: Trial, lent_share: float) -> Ints:
    """The visits that are made with a lent device. A larger share has all those of a smaller one."""
    return np.flatnonzero(np.random.default_rng(0).random(len(trial)) < lent_share)


def totals_of(tags: BareHeads, items: int) -> Totals:
    return Totals(items, ((item, Row(head)) for item, head in tags.heads.items()))


def evidence_before(trial: Trial, spans: Sequence[range], mix: Mix) -> Evidence:
    """After these spans of visits, with a round at the end of each."""
    touches = learnt = None
    if spans and mix.rounds:
        items = np.arange(trial.items)
        counts = [
            np.bincount(trial.stops[: trial.bounds[span.stop]], minlength=trial.items) for span in spans
        ]
        days = DAYS_BETWEEN_BUILDS * np.arange(1, len(spans) + 1)
        read = TouchCounts(np.tile(items, len(spans)), days.repeat(trial.items), np.concatenate(counts))
        touches = recent_touches(trial.items, read, Shows(items, 0 * items, np.full(trial.items, np.inf)))
    if spans and mix.learnt:
        visits = (LearntVisit(trial[index].tolist(), mix.ordered) for index in range(spans[-1].stop))
        learnt = count_pairs(trial.items, visits)
    return Evidence(trial.likeness, touches, learnt)


def builds(trial: Trial, tags: BareHeads, mix: Mix) -> Iterator[Build]:
    """`tags` are blank, and get the borrowers' visits."""
    spans, lent = [range(len(trial))] if mix == DAY_ONE else periods(trial), borrowers(trial, mix.lent_share)
    for place, span in enumerate(spans):
        yield Build(span, totals_of(tags, trial.items), evidence_before(trial, spans[:place], mix))
        if span.stop < len(trial):
            for index in lent[slice(*lent.searchsorted([span.start, span.stop]))]:
                tags.walk(trial[index].tolist())


class Phones:
    """What `add_rows` gives, for all the taps of a visit at once. A test holds the two equal."""

    def __init__(self, guide: GuideRows) -> None:
        self._no_item, width = len(guide.rows), max(map(len, guide.rows))
        # By field, row and entry. Short rows are filled up with entries for no item.
        self._rows = np.zeros((5, len(guide.rows), width), np.intp)
        self._rows[0] = self._no_item
        for number, row in enumerate(guide.rows):
            if row:
                items, steps, tastes, _, _, is_near_copy, is_offered = zip(*row, strict=True)
                self._rows[:, number, : len(row)] = items, steps, tastes, is_near_copy, is_offered
        self._shown_as, self._family = np.array(guide.shown_as), np.array(guide.family)
        self._reserve, self._lags = [each.item for each in guide.reserve], len(guide.fades)
        # By tap and stop, for a run of stops: what the stop's row is multiplied by at the tap.
        places = np.arange(self._lags + _TAPS_AT_ONCE)
        lags = places[:, None] - places
        self._is_summed = (lags >= 0) & (lags < self._lags)
        of_step, of_taste = np.array(guide.fades, np.float32).T
        self._of_step = of_step.take(lags, mode="clip") * self._is_summed
        self._of_taste = of_taste.take(lags, mode="clip") * self._is_summed

    def lists(self, visit: Ints, top: int) -> Ints:
        """For all but the last stop of a visit that has no returns."""
        taps = len(visit) - 1
        parts = (
            self._lists(visit[: min(taps, first + _TAPS_AT_ONCE)], first, top)
            for first in range(0, taps, _TAPS_AT_ONCE)
        )
        return np.concatenate([np.empty((0, top), np.intp), *parts])

    def _lists(self, visit: Ints, first_tap: int, top: int) -> Ints:
        stops = visit[max(0, first_tap - self._lags + 1) :]
        taps = slice(len(stops) - (len(visit) - first_tap), len(stops))
        items, steps, tastes, is_near_copy, is_offered = self._rows[:, stops]
        # A column for each item that any of these rows names, in the catalogue's order.
        column_of = np.zeros(self._no_item + 1, np.intp)
        column_of[items] = column_of[self._no_item] = 1
        named = np.flatnonzero(column_of)
        column_of[:], column_of[named] = len(named) - 1, np.arange(len(named))
        cells = np.arange(len(stops))[:, None], column_of[items]

        def summed(factors: NDArray[Any], values: Ints | int) -> NDArray[np.float32]:
            by_stop = np.zeros((len(stops), len(named)), np.float32)
            by_stop[cells] = values
            return np.asarray(factors[taps, : len(stops)].astype(np.float32) @ by_stop)

        sums = summed(self._of_step, steps) + summed(self._of_taste, tastes)
        # Whole numbers this small are exact, and these tiers lie further apart than any two sums.
        tier = np.float32(2**21)
        sums[summed(self._is_summed, 1) == 0] = sums[:, -1] = -np.inf
        tap, seen = np.nonzero(np.tri(len(sums), len(visit), first_tap, bool))
        sums[tap, column_of[self._shown_as[visit]][seen]] = -np.inf
        near_copies = None
        if is_near_copy.any():
            kin = self._family[stops][:, None] == self._family[stops]
            near_copies = summed(kin & self._is_summed[: len(stops), : len(stops)], is_near_copy) > 0
        lists, each, copies = np.empty((len(sums), top), np.intp), np.arange(len(sums)), np.zeros(len(sums))
        offered = summed(np.eye(len(stops)), is_offered) > 0 if is_offered.any() else None
        for place in range(top):
            best = sums.argmax(1)
            if place and offered is not None:
                waiting = offered & (sums > -np.inf)
                is_due = waiting.sum(1) >= top - place
                best = np.where(is_due, np.where(waiting, sums, -np.inf).argmax(1), best)
            lists[:, place] = np.where(sums[each, best] > -np.inf, named[best], NONE)
            sums[each, best] = -np.inf
            if near_copies is not None:
                copies += near_copies[each, best]
                full = np.flatnonzero(near_copies[each, best] & (copies == MOST_NEAR_COPIES))
                sums[full] -= 2 * tier * near_copies[full]
        for short in np.flatnonzero(lists[:, -1] == NONE).tolist():
            listed = lists[short][lists[short] != NONE].tolist()
            passed = {*listed, *self._shown_as[visit[: first_tap + short + 1]].tolist()}
            listed += [item for item in self._reserve if item not in passed][: top - len(listed)]
            lists[short, : len(listed)] = listed
        return lists
