"""The default ranking. It shortlists from the last few tags and the snapshot, then estimates two chances for
each candidate: that the visitor goes there later, and that they go there next.

The estimate is a small fixed network over shares of counts. It is the same in every venue, and knows no
item: all that it knows of a venue comes from the catalogue, the snapshot and this visit's tags.
"""

import numpy as np

from reader.core.ranking import weights
from reader.core.ranking.features import LAGS, gather
from reader.core.ranking.interface import BatchRanking, Scored
from reader.core.ranking.item_table import Floats
from reader.core.ranking.network import Network
from reader.core.ranking.tap_batch import TapBatch

SHORTLIST = 20
_NEXT_POWER = 0.19


def blend(chances: Floats) -> Floats:
    """A score from 0 to 1.

    Chances of next are far smaller in a shop than in a museum. As a factor, they have the same say in both.
    """
    later, next_ = chances
    blended: Floats = np.exp(2 * (np.sqrt(later) - 1)) * next_**_NEXT_POWER
    return blended


class Trail(BatchRanking):
    lags = LAGS

    def __init__(self, network: Network | None = None) -> None:
        self._network = network or Network.from_text(weights.TRAIL)

    def score_batch(self, taps: TapBatch, top: int) -> Scored:
        evidence = gather(taps, max(SHORTLIST, top + 8))
        scores = blend(self._network.chances(evidence.features, evidence.items.shape))
        # With no counts at all, the catalogue's own order is all that there is to say.
        items = np.where(evidence.has_counts, evidence.items, taps.table.no_item)
        return Scored(items, scores, evidence.reasons)
