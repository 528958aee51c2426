"""The paper's rankings, from the counts of the tag in hand alone."""

import numpy as np

from reader.core.ranking.interface import BatchRanking, Candidates
from reader.core.ranking.item_table import Floats, Ints
from reader.core.ranking.reasons import Reason
from reader.core.ranking.tap_batch import TapBatch
from reader.core.ranking.totals import Facts
from tagformat import head_arrays
from tagformat.scales import RATIOS

_RATIOS = np.array(RATIOS)


class Alg(BatchRanking):
    """R_i(r) = (1 + F_i / F_r) N_ir.

    From a tag's slots, the ratio is as the last visitor from i left it (Figure 3). Where the snapshot has
    the tag's ledger, every N_ir takes part, and F_i is the snapshot's (Figure 2).
    """

    def score_batch(self, taps: TapBatch, top: int) -> Candidates:
        own, no_item = taps.readings[:, 0], taps.table.no_item
        items = np.minimum(taps.slots.items[own], no_item).astype(np.intp)
        counts = head_arrays.before(taps.slots.counts[own]).astype(float)
        ratios = _RATIOS[taps.slots.ratio_codes[own]]
        if any(group.totals.ledgers for group in taps.groups):
            items, counts, ratios = _with_ledgers(taps, items, counts, ratios)
        return Candidates(np.where(counts > 0, items, no_item), (1 + ratios) * counts, Reason.SEEN_TOGETHER)

    def odds(self, scores: Floats) -> Floats:
        return np.sqrt(scores)


class Prob(Alg):
    """A draw, with odds by the root of R_i(r)."""

    always_draws = True


def _with_ledgers(taps: TapBatch, items: Ints, counts: Floats, ratios: Floats) -> tuple[Ints, Floats, Floats]:
    """The same three, with a column for every item."""
    shape, each = (len(items), len(taps.table.numbers)), np.arange(len(items))[:, None]
    all_counts, all_ratios = np.zeros(shape), np.zeros(shape)
    all_counts[each, items], all_ratios[each, items] = counts, ratios
    visits_here = np.maximum(taps.visits[taps.readings[:, 0]], 1)
    for totals, span, *_ in taps.groups:
        places, others, ledger_counts = totals.ledgers.came_from.rows_of(taps.here[span])
        places += span.start
        # The slots are newer than the last round, but may have lost and regained an entry.
        all_counts[places, others] = np.maximum(all_counts[places, others], ledger_counts)
        visits = Facts(*totals.facts).visits[others]
        all_ratios[places, others] = np.where(
            visits, visits / visits_here[places], all_ratios[places, others]
        )
    return np.broadcast_to(taps.table.numbers, shape), all_counts, all_ratios
