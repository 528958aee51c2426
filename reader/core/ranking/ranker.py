"""From scores to lists: the paper's Figure 2, for any of the algorithms. No I/O."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from reader.core.catalogue import Catalogue
from reader.core.ranking import paper, trail
from reader.core.ranking.interface import Ranking, Situation
from reader.core.ranking.reasons import Reason
from reader.core.ranking.recommendation import NONE as NONE
from reader.core.ranking.recommendation import Recommendation, in_words
from reader.core.ranking.site import Floats, Ints, Site
from reader.core.ranking.taps import Taps, Which
from reader.core.ranking.totals import Totals
from reader.core.settings import Settings
from reader.core.stop import Stop

# Batches that stay in the processor's cache, with tables by item that stay small in any catalogue.
_BATCH_TAPS = 400
_BATCH_CELLS = 4_000_000
_TAPS_BETWEEN_NEW_ITEMS = 4

Walk = Sequence[Stop]


class Lists(NamedTuple):
    """A row for each tap. `items` holds item numbers, best first, and NONE once nothing is left to see."""

    items: Ints
    scores: Floats
    reasons: Ints


class Ranker:
    def __init__(self, catalogue: Catalogue, settings: Settings, ranking: Ranking | None = None) -> None:
        """Without a `ranking`, it is the one that the settings name."""
        self.site, self.settings = Site(catalogue), settings
        self._catalogue, self._ranking = catalogue, ranking

    def recommend(
        self, stops: Sequence[Stop], totals: Totals | None = None, top: int = 3, *, surprise: bool = False
    ) -> list[Recommendation]:
        """Where to go after the last of some stops."""
        if self._ranking is None:
            lists = self.rank([stops], top, "last", surprise=surprise)
            return in_words(self._catalogue, *(column[0].tolist() for column in lists))
        totals, seen = totals or Totals(len(self._catalogue)), {stop.item for stop in stops}
        scores = self._ranking.scores(Situation(stops, totals, self._catalogue, self.settings))
        best = sorted((n for n in scores if self.site.open[n] and n not in seen), key=lambda n: -scores[n])
        best = best[:top]
        return in_words(self._catalogue, best, [scores[n] for n in best], [Reason.SUGGESTED.code] * len(best))

    def rank(self, walks: Sequence[Walk], top: int, which: Which = "all", *, surprise: bool = False) -> Lists:
        """The lists for taps of some visits, in order. `surprise` draws by score, as `prob` does."""
        parts = [self._rank(taps, top, surprise) for taps in self.batches(walks, which)]
        if len(parts) == 1:
            return parts[0]
        empty = Lists(np.empty((0, top), np.intp), np.empty((0, top)), np.empty((0, top), np.intp))
        return Lists(*map(np.concatenate, zip(empty, *parts, strict=True)))

    def batches(self, walks: Sequence[Walk], which: Which) -> Iterator[Taps]:
        settings, shortest = self.settings, 2 if which == "all but last" else 1
        lags = trail.LAGS if settings.algorithm == "trail" else 1
        limit = min(_BATCH_TAPS, _BATCH_CELLS // (self.site.nothing + 1))
        batch, size = [], 0
        for walk in walks:
            if len(walk) >= shortest:
                batch.append(walk)
                size += len(walk)
            if size >= limit:
                yield Taps(self.site, batch, which, lags, settings.same_cluster)
                batch, size = [], 0
        if batch:
            yield Taps(self.site, batch, which, lags, settings.same_cluster)

    def _rank(self, taps: Taps, top: int, surprise: bool) -> Lists:
        algorithm, nothing = self.settings.algorithm, self.site.nothing
        if algorithm == "trail":
            items, scores, reasons = trail.score(taps, self.settings.half_life, top)
        else:
            items, scores = paper.estimates(taps)
            reasons = np.full(items.shape, Reason.SEEN_TOGETHER.code)
        # Rounding hides the last bits, which may differ with the size of a batch.
        scores = scores.round(6)
        keys = scores
        if surprise or algorithm == "prob":
            keys = paper.lottery(taps, items, scores if algorithm == "trail" else np.sqrt(scores))
        order = np.argsort(np.where(items == nothing, 1, -keys), kind="stable")[:, :top]
        chosen, size, ranked = (np.arange(len(items))[:, None], order), (len(items), top), order.shape[1]
        lists = Lists(np.full(size, nothing), np.zeros(size), np.zeros(size, np.intp))
        for column, values in zip(lists, (items, scores, reasons), strict=True):
            column[:, :ranked] = values[chosen]
        for tap in np.flatnonzero(lists.items[:, -1] == nothing).tolist():
            self._fill(taps, tap, lists)
        for tap, place in np.argwhere(lists.reasons == Reason.NOT_SEEN.code).tolist():
            lists.reasons[tap, place] = self.site.reason(taps.here[tap], lists.items[tap, place]).code
        if len(self.site.new) and top > 1:
            self._offer_new(taps, lists)
        return lists

    def _fill(self, taps: Taps, tap: int, lists: Lists) -> None:
        """Where counts run out, go by the catalogue."""
        site, row = self.site, lists.items[tap]
        barred = ~taps.allowed(np.arange(site.nothing + 1)[None], tap)[0]
        barred[row] = True
        have = int((row != site.nothing).sum())
        more = site.by_nearness(taps.here[tap], len(row) - have, barred)
        row[have:], lists.scores[tap, have:], lists.reasons[tap, have:] = NONE, 0, Reason.NOT_SEEN.code
        row[have : have + len(more)] = more

    def _offer_new(self, taps: Taps, lists: Lists) -> None:
        """Now and then the last place goes to a new item that this tag has not heard of."""
        site, own = self.site, taps.rows[:, 0]
        turns, rests = np.divmod(taps.visits[own] + taps.here, _TAPS_BETWEEN_NEW_ITEMS)
        for tap in np.flatnonzero(rests == 0).tolist():
            unheard = ~np.isin(site.new, [*taps.items[own[tap]], *lists.items[tap]])
            choices = site.new[taps.allowed(site.new[None], tap)[0] & unheard]
            close = choices[site.cluster[choices] == site.cluster[taps.here[tap]]]
            # Its own cluster gets three turns in four, and the rest of the venue the fourth.
            choices = close if turns[tap] % 4 else choices
            if len(choices):
                choice = choices[paper.lottery(taps, choices[None], np.ones(1), slice(tap, tap + 1)).argmax()]
                lists.items[tap, -1], lists.scores[tap, -1], lists.reasons[tap, -1] = (
                    choice,
                    0,
                    Reason.NEW.code,
                )
