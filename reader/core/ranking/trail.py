"""The default ranking. It shortlists a few items, describes each by its features, and has a network score it.

The network is the same in every venue, and knows no item: all that it knows of a venue comes from the
catalogue, the prepared evidence, the snapshot and this visit's tags.
"""

from functools import partial

import numpy as np

from reader.core.ranking.explaining import explain
from reader.core.ranking.features import LAGS, describe
from reader.core.ranking.interface import BatchRanking, Candidates
from reader.core.ranking.item_table import NEIGHBOURS, Ints
from reader.core.ranking.network import Network, shipped
from reader.core.ranking.tap_batch import TapBatch

SHORTLIST = 20
_SPARE_CANDIDATES = 8


class Trail(BatchRanking):
    lags = LAGS

    def __init__(self, network: Network | None = None) -> None:
        self._network = network

    def score_batch(self, taps: TapBatch, top: int) -> Candidates:
        """A score is the item's share of the shortlist's chances of being visited, later or next."""
        items, features, ties, is_known = describe(taps, max(SHORTLIST, top + _SPARE_CANDIDATES))
        no_item = taps.table.no_item
        [log_odds] = (self._network or shipped("trail")).scores(features, items.shape)
        odds = np.exp(log_odds.clip(-100, 100)) * (items != no_item)
        scores = odds / odds.sum(1, keepdims=True).clip(1e-300)
        if not is_known.all():
            items, scores = np.where(is_known, items, _by_places(taps, items.shape[1])), scores * is_known
        return Candidates(items, scores, partial(explain, taps, ties))


def _by_places(taps: TapBatch, width: int) -> Ints:
    """With nothing else to go by: the nearest items in order, and one that is surely no near-copy."""
    table, family = taps.table, taps.prepared.family
    items = np.full((len(taps.here), width), table.no_item)
    items[:, :NEIGHBOURS] = table.neighbours(taps.here)
    only_copies = (family[items[:, :NEIGHBOURS]] == family[taps.here, None]).all(1)
    items[only_copies, NEIGHBOURS] = table.shown_as[taps.prepared.past_near_copies[taps.here[only_copies]]]
    return items
