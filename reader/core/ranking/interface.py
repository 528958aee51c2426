"""What a ranking is: anything that gives items a score."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from math import isfinite
from numbers import Integral, Real
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from reader.core.catalogue import Catalogue
from reader.core.draws import DRAWS, draw
from reader.core.ranking.evidence import NO_EVIDENCE, Evidence
from reader.core.ranking.item_table import Floats, Ints, ItemTable
from reader.core.ranking.prepared import Prepared
from reader.core.ranking.reasons import Reason
from reader.core.ranking.tap_batch import TapBatch, Walk
from reader.core.ranking.totals import Totals
from reader.core.settings import Settings
from reader.core.stop import Stop
from tagformat.errors import TagtrailError


class Situation(NamedTuple):
    """All that a reader knows at a tap."""

    stops: Sequence[Stop]
    """The visit so far. The last stop is the tag in hand."""
    totals: Totals
    """The reader's snapshot. It has no rows on a reader that remembers nothing."""
    catalogue: Catalogue
    settings: Settings
    evidence: Evidence = NO_EVIDENCE


@runtime_checkable
class Ranking(Protocol):
    def scores(self, situation: Situation) -> Mapping[int, float]:
        """From item number to score, higher being better.

        The reader leaves out what is seen, closed or retired, and fills a short list from the catalogue.
        """


class RankingError(TagtrailError):
    """A ranking of the user's own can't be used."""


class Scored(NamedTuple):
    """Lists. Each array has a row for each tap."""

    items: Ints
    scores: Floats
    reasons: Ints
    """Codes of `Reason`."""
    keywords: Ints
    """As in a `Recommendation`."""


class Candidates(NamedTuple):
    """For each tap, any items in any order, with `no_item` for none."""

    items: Ints
    scores: Floats
    why: Reason | Callable[[Ints], tuple[Ints, Ints]]
    """One reason for all, or from the items that get listed to their `reasons` and `keywords`."""


item_table = lru_cache(maxsize=4)(ItemTable)


class BatchRanking(ABC):
    """A ranking that can also score many taps in one go, which is some thirty times quicker.

    Its lists must not depend on the snapshot's rows for items that the visitor has seen. A whole visit can
    then be ranked with the snapshot from before it, although a real reader replaces those rows as it goes.
    """

    lags = 1
    """How many of the latest stops' heads it reads."""
    always_draws = False
    """Whether the list is drawn by lot even with no `surprise`."""

    @abstractmethod
    def score_batch(self, taps: TapBatch, top: int) -> Candidates: ...

    def odds(self, scores: Floats) -> Floats:
        """The odds in a draw by lot."""
        return scores

    def scores(self, situation: Situation) -> Mapping[int, float]:
        stops, totals, catalogue, settings, evidence = situation
        prepared = Prepared(item_table(catalogue), evidence)
        taps = TapBatch(prepared, settings, [Walk.at_end(stops, totals)], self.lags)
        items, scores, _ = self.score_batch(taps, top=3)
        if self.always_draws:
            scores = lottery(taps, items, self.odds(scores))
        allowed = taps.allowed(items)
        return dict(zip(items[allowed].tolist(), scores[allowed].tolist(), strict=True))


def lottery(taps: TapBatch, items: Ints, odds: Floats, rows: slice | Ints = slice(None)) -> Floats:
    """Keys whose falling order is a draw without replacement. The tag and its visits are the seed."""
    seed = draw(taps.here[rows].astype(np.uint64), taps.visits[taps.readings[rows, 0]].astype(np.uint64))
    uniform: Floats = (draw(items.astype(np.uint64), seed[:, None]) + 0.5) / DRAWS
    return odds / -np.log(uniform)


class TapByTap(BatchRanking):
    """Asks a user's ranking about each tap of a batch."""

    def __init__(self, ranking: Ranking) -> None:
        if isinstance(ranking, type) or not isinstance(ranking, Ranking):
            raise RankingError(f"A ranking is an object with a method scores(situation), not {ranking!r}.")
        self._ranking, self._name = ranking, type(ranking).__name__

    def score_batch(self, taps: TapBatch, top: int) -> Candidates:
        table, found = taps.table, []
        for stops, asked, totals in taps.walks:
            totals = totals or Totals(0)
            for place in asked:
                situation = Situation(
                    stops[: place + 1], totals, table.catalogue, taps.settings, taps.prepared.evidence
                )
                found.append(self._checked(self._ranking.scores(situation)))
        items = np.full((len(found), max(map(len, found))), table.no_item)
        scores = np.zeros(items.shape)
        for tap, given in enumerate(found):
            items[tap, : len(given)], scores[tap, : len(given)] = list(given), list(given.values())
        # A tag may know items that an old pack does not.
        items[(items < 0) | (items > table.no_item)] = table.no_item
        return Candidates(items, scores, Reason.SUGGESTED)

    def odds(self, scores: Floats) -> Floats:
        return np.maximum(scores, 0)

    def _checked(self, scores: object) -> Mapping[int, float]:
        rule = "scores() must give a dict from item numbers to finite numbers"
        if not isinstance(scores, Mapping):
            raise RankingError(f"{self._name}.{rule}, but gave a {type(scores).__name__}.")
        for item, score in scores.items():
            if not (
                isinstance(item, int | Integral) and isinstance(score, float | int | Real) and isfinite(score)
            ):
                raise RankingError(f"{self._name}.{rule}, but gave {item!r}: {score!r}.")
        return scores
