"""The best true reason for each listed item."""

import numpy as np

from reader.core.ranking.evidence import Bond, Table
from reader.core.ranking.item_table import Bools, Ints
from reader.core.ranking.popularity import FEWEST_TOUCHES
from reader.core.ranking.reasons import AS_EARLIER, REASONS, Reason
from reader.core.ranking.tap_batch import TapBatch
from reader.core.ranking.ties import Channel, Ties

FEWEST_VISITORS = 3
"""Of fewer people, no reason says "visitors" or "popular"."""
_OFTEN_NEXT = 1 / 3
"""The share of those who go to an item that must go straight there."""
_POPULAR_OVER_USUAL = 1.25
_CLEARLY_ALIKE = 0.1
_BY_BOND = {
    Bond.WORDS: Reason.ALIKE,
    Bond.MAKER: Reason.SAME_MAKER,
    Bond.KEYWORD: Reason.SAME_KEYWORD,
    Bond.PERIOD: Reason.SAME_PERIOD,
    Bond.SALES: Reason.BOUGHT_TOGETHER,
    Bond.LOANS: Reason.BORROWED_TOGETHER,
    Bond.VISITS: Reason.SEEN_TOGETHER,
}
_CODE_OF_BOND = np.array([_BY_BOND[bond].code for bond in Bond])
_CODE_AS_EARLIER = np.array([AS_EARLIER[why].code for why in REASONS])
_NONE = Reason.NOT_SEEN.code


def explain(taps: TapBatch, ties: Ties, items: Ints) -> tuple[Ints, Ints]:
    """For a row of items for each tap: the codes of their reasons, and which keyword each names, if any."""
    values, readings = ties.by_lag(items), taps.readings.T[..., None]

    def enough(channel: Channel) -> Bools:
        return np.asarray(ties.visitors(values[channel], readings).round() >= FEWEST_VISITORS)

    # Each stop gives a reason. The better a reason is, the lower is its code.
    is_next = enough(Channel.STRAIGHT_AFTER) & (
        values[Channel.STRAIGHT_AFTER] > _OFTEN_NEXT * values[Channel.AFTER]
    )
    counted = [is_next, enough(Channel.AFTER), enough(Channel.BEFORE)]
    codes = np.select(counted, [Reason.NEXT.code, Reason.LATER.code, Reason.SEEN_TOGETHER.code], _NONE)
    keywords = np.zeros(codes.shape, np.intp)
    is_alike = values[Channel.WORDS] + values[Channel.LABELS] >= _CLEARLY_ALIKE
    for table, is_tied in (
        (taps.prepared.paired, values[Channel.LEARNT] > 0),
        (taps.prepared.alike, is_alike),
    ):
        if is_tied.any():
            lag, tap, place = tied = np.nonzero(is_tied)
            entries = _entries(table, taps.tags[taps.readings[tap, lag]], items[tap, place])
            codes[tied] = np.minimum(codes[tied], _CODE_OF_BOND.take(entries["bond"], mode="clip"))
            if table is taps.prepared.alike:
                keywords[tied] = entries["keyword"]
    codes[1:] = _CODE_AS_EARLIER[codes[1:]]
    best = codes.argmin(0)[None]
    code, keyword = (np.take_along_axis(each, best, 0)[0] for each in (codes, keywords))
    code = np.minimum(code, np.where(is_popular(taps, items), Reason.POPULAR.code, _NONE))
    code = np.minimum(code, taps.table.reasons(taps.here, items))
    return code, keyword * (code == Reason.SAME_KEYWORD.code)


def _entries(table: Table, tags: Ints, items: Ints) -> Table:
    found: Table = table[tags, (table["item"][tags] == items[:, None]).argmax(1)]
    return found


def is_popular(taps: TapBatch, items: Ints) -> Bools:
    """Clearly busier than the usual item, by a count that is large enough to mean several people."""
    prepared, listed = taps.prepared, max(1, taps.table.listed_count)
    touches, uses = (
        counts[items] > max(least, _POPULAR_OVER_USUAL * counts.sum() / listed)
        for counts, least in ((prepared.touches, FEWEST_TOUCHES), (prepared.uses, 0))
    )
    # Touches include the taps of lent devices, and know better what is popular now.
    if prepared.touches.any():
        return np.asarray(touches | uses)
    visits = taps.facts(items).visits
    usual = taps.visits_to_the_rest() / np.maximum(listed - 1 - taps.depth[:, None], 1)
    return np.asarray(uses | (visits >= FEWEST_VISITORS) & (visits > _POPULAR_OVER_USUAL * usual))
