"""From scores to lists: the paper's Figure 2, for any ranking."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from reader.core.catalogue import Catalogue
from reader.core.ranking.evidence import NO_EVIDENCE, Evidence
from reader.core.ranking.interface import BatchRanking, Ranking, Scored, TapByTap, item_table, lottery
from reader.core.ranking.item_table import Ints
from reader.core.ranking.offers import offer
from reader.core.ranking.paper import Alg, Prob
from reader.core.ranking.prepared import Prepared
from reader.core.ranking.recommendation import NONE, Recommendation, in_words
from reader.core.ranking.tap_batch import TapBatch, Walk, batches
from reader.core.ranking.totals import Totals
from reader.core.ranking.trail import Trail
from reader.core.settings import Algorithm, Settings
from reader.core.stop import Stop

RANKINGS: dict[Algorithm, Callable[[], Ranking]] = {"trail": Trail, "alg": Alg, "prob": Prob}
MOST_NEAR_COPIES = 2
"""Further near-copies of the item in hand come after all other candidates."""


class Ranker:
    def __init__(
        self,
        catalogue: Catalogue,
        settings: Settings,
        ranking: Ranking | None = None,
        evidence: Evidence = NO_EVIDENCE,
    ) -> None:
        """Without a `ranking`, it is the one that the settings name."""
        self.table, self.settings = item_table(catalogue), settings
        self.prepared = Prepared(self.table, evidence)
        ranking = RANKINGS[settings.algorithm]() if ranking is None else ranking
        # A user's subclass of one of ours is asked tap by tap if it has scores of its own.
        if not (isinstance(ranking, BatchRanking) and type(ranking).scores is BatchRanking.scores):
            ranking = TapByTap(ranking)
        self._ranking = ranking
        self.needs_fresh_totals = isinstance(ranking, TapByTap)
        """Whether a tap's list may depend on what the same visit's earlier taps put into the snapshot."""

    def recommend(
        self, stops: Sequence[Stop], totals: Totals | None = None, top: int = 3, *, surprise: bool = False
    ) -> list[Recommendation]:
        """Where to go after the last of some stops."""
        lists = self.rank([Walk.at_end(stops, totals)], top, surprise=surprise)
        return in_words(self.table.catalogue, *(column[0].tolist() for column in lists))

    def rank(self, walks: Iterable[Walk], top: int, *, surprise: bool = False) -> Scored:
        """A list for each tap that is asked about, best first, with NONE once nothing is left to see."""
        parts = []
        for taps in self.batches(walks, self._ranking.lags):
            parts.append(lists := self.best(taps, top, surprise))
            offer(taps, lists)
            lists.items[lists.items == self.table.no_item] = NONE
        if len(parts) == 1:
            return parts[0]
        nothing = np.empty((0, top), np.intp)
        return Scored(
            *map(
                np.concatenate,
                zip(Scored(nothing, nothing.astype(float), nothing, nothing), *parts, strict=True),
            )
        )

    def batches(self, walks: Iterable[Walk], lags: int) -> Iterator[TapBatch]:
        return batches(self.prepared, self.settings, walks, lags)

    def best(self, taps: TapBatch, top: int, surprise: bool = False) -> Scored:
        """Full lists, before any promoted or new item is offered."""
        ranking, no_item = self._ranking, self.table.no_item
        items, scores, why = ranking.score_batch(taps, top)
        # Rounding hides the last bits, which may differ with the size of a batch.
        scores = scores if self.needs_fresh_totals else scores.round(6)
        keys = lottery(taps, items, ranking.odds(scores)) if surprise or ranking.always_draws else scores
        items = np.where(taps.allowed(items), items, no_item)
        order = np.argsort(np.where(items == no_item, np.inf, -keys), stable=True)
        if self.table.has_copies:
            items, order = self._best_copies(items, order)
        if isinstance(ranking, Trail):
            order = self._few_near_copies(taps, items, order)
        chosen, size = (np.arange(len(items))[:, None], order[:, :top]), (len(items), top)
        listed, listed_scores = np.full(size, no_item), np.zeros(size)
        listed[:, : order.shape[1]], listed_scores[:, : order.shape[1]] = items[chosen], scores[chosen]
        is_empty = listed == no_item
        listed_scores[is_empty] = 0
        if is_empty.any():
            self._fill(taps, listed)
        if callable(why):
            return Scored(listed, listed_scores, *why(listed))
        reasons = np.where(is_empty, self.table.reasons(taps.here, listed), why.code)
        return Scored(listed, listed_scores, reasons, np.zeros(size, np.intp))

    def _few_near_copies(self, taps: TapBatch, items: Ints, order: Ints) -> Ints:
        ranked, family = np.take_along_axis(items, order, 1), self.prepared.family
        is_copy = family[ranked] == family[taps.here, None]
        too_many = is_copy & (is_copy.cumsum(1) > MOST_NEAR_COPIES)
        if not too_many.any():
            return order
        tiers = np.where(ranked == self.table.no_item, 2, too_many)
        return np.take_along_axis(order, np.argsort(tiers, stable=True), 1)

    def _best_copies(self, items: Ints, order: Ints) -> tuple[Ints, Ints]:
        """The same, with only the best copy of each work left in a tap's row."""
        each = np.arange(len(items))[:, None]
        works = each * len(self.table.numbers) + self.table.work[items[each, order]]
        is_best = np.zeros(items.shape, bool)
        is_best.flat[np.unique(works, return_index=True)[1]] = True
        items[each, order] = np.where(is_best, items[each, order], self.table.no_item)
        return items, order[each, np.argsort(items[each, order] == self.table.no_item, stable=True)]

    def _fill(self, taps: TapBatch, lists: Ints) -> None:
        """Where scores run out, go by the catalogue: the neighbours first, and then all the rest."""
        table = self.table
        short = np.flatnonzero(lists[:, -1] == table.no_item)
        self._fill_from(taps, lists, short, table.neighbours(taps.here[short]))
        for tap in np.flatnonzero(lists[:, -1] == table.no_item)[:, None]:
            allowed = table.numbers[taps.allowed(table.numbers[None], tap)[0]]
            self._fill_from(
                taps, lists, tap, table.by_nearness(taps.here[tap], allowed[None], 2 * lists.shape[1])
            )

    def _fill_from(self, taps: TapBatch, lists: Ints, rows: Ints, items: Ints) -> None:
        listed = self.table.shown_as[lists[rows]]
        usable = taps.allowed(items, rows) & (items[:, :, None] != listed[:, None]).all(2)
        places = usable.cumsum(1) - 1 + (listed != self.table.no_item).sum(1, keepdims=True)
        row, column = np.nonzero(usable & (places < lists.shape[1]))
        lists[rows[row], places[row, column]] = items[row, column]
