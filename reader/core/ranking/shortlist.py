"""The few items worth scoring at a tap.

Several sources each put the unseen items in an order: the ties of each of the latest stops, popularity,
nearness, and the catalogue's own order. A source gives most votes to its first item and ever fewer to the
rest. The items with most votes are the shortlist. Votes are whole numbers, which add up alike in any batch.
"""

from typing import NamedTuple

import numpy as np

from reader.core.ranking.item_table import Floats, Ints
from reader.core.ranking.lookup import Lookup
from reader.core.ranking.tap_batch import TapBatch
from reader.core.ranking.ties import Channel, Ties
from reader.core.ranking.totals import Facts

BACKWARD = 0.4
"""What a visitor who came from an item says about going there, beside one who went."""
_STRENGTHS = {
    Channel.AFTER: 1.0,
    Channel.STRAIGHT_AFTER: 2.0,
    Channel.BEFORE: BACKWARD,
    Channel.JUST_BEFORE: BACKWARD,
    Channel.LEARNT: 0.7,
    Channel.LEARNT_STRAIGHT: 2.0,
    Channel.WORDS: 0.3,
    Channel.LABELS: 0.15,
}
"""What each figure adds to the strength of a tie, by which a stop orders its ties."""
_STRENGTH_STEPS, _STRONGEST = 100_000, 10.0
# The votes of each source. An item gets them divided by its place in the source's order, plus _SECOND_CHANCE.
_HERE_VOTES, _POPULAR_VOTES, _NEAR_VOTES, _ORDER_VOTES = 15_000, 10_000, 8_000, 7_000
_EARLIER_VOTES = (6_000, 4_000, 3_000, 3_000, 3_000, 3_000)
_SECOND_CHANCE = 3
_ITEMS_OF_AN_EARLIER_STOP, _ITEMS_EITHER_SIDE = 10, 5
_PRIOR_PACE = 3


class Shortlist(NamedTuple):
    """Each array has a row for each tap, filled up with `no_item`."""

    items: Ints
    neighbours: Ints


def shortlist(taps: TapBatch, ties: Ties, size: int) -> Shortlist:
    table, neighbours = taps.table, taps.table.neighbours(taps.here)
    strongest = _strongest(taps, ties, size)
    sources = [(strongest[taps.readings[:, 0]], _HERE_VOTES), (most_popular(taps, size), _POPULAR_VOTES)]
    onward = taps.prepared.past_near_copies[taps.here]
    steps = np.arange(_ITEMS_EITHER_SIDE)
    beside = np.stack([onward[:, None] + steps, taps.here[:, None] - 1 - steps], 2).reshape(len(onward), -1)
    beside = beside.clip(-1, table.no_item)
    # In a catalogue with no order, these only fill the places that nothing else wants.
    order_votes = 1 + int(_ORDER_VOTES * taps.prepared.trust_in_order)
    near_votes = _NEAR_VOTES if table.has_places else order_votes // 2
    sources += [(neighbours, near_votes), (table.shown_as[beside], order_votes)]
    for lag, votes in zip(range(1, taps.readings.shape[1]), _EARLIER_VOTES, strict=False):
        # The visitor has seen up to `lag` of these since, and they must not take up places.
        items = strongest[taps.readings[:, lag], : _ITEMS_OF_AN_EARLIER_STOP + lag]
        is_taken = (taps.allowed(items).cumsum(1) <= _ITEMS_OF_AN_EARLIER_STOP) & taps.is_read[:, lag, None]
        sources.append((np.where(is_taken, items, table.no_item), votes))
    return Shortlist(_most_voted(taps, sources, size), neighbours)


def _strongest(taps: TapBatch, ties: Ties, size: int) -> Ints:
    """For each reading, the items with the strongest ties to it that were still unseen then."""
    strength = sum(ties.values[channel] * worth for channel, worth in _STRENGTHS.items())
    weakness = (_STRENGTH_STEPS * (1 - np.take(strength, ties.ties) / _STRONGEST)).astype(np.intp).clip(0)
    # Sorting one number is many times quicker than sorting by three.
    shape = len(taps.heads), _STRENGTH_STEPS + 1, len(taps.table.numbers)
    keys = np.ravel_multi_index((ties.readings, weakness, ties.items), shape)
    keys = np.sort(keys[taps.allowed_when_read(ties.readings, ties.items)])
    bounds = keys.searchsorted(np.arange(shape[0] + 1) * shape[1] * shape[2])
    places = bounds[:-1, None] + np.arange(size)
    keys = np.append(keys, taps.table.no_item)
    return np.asarray(keys.take(np.where(places < bounds[1:, None], places, -1)) % shape[2])


def lent_visits(facts: Facts) -> Floats:
    """Visitors with lent devices. It takes both many over a tag's life and some of late."""
    return np.sqrt(facts.visits * np.minimum(facts.pace + _PRIOR_PACE, facts.visits))


def most_popular(taps: TapBatch, size: int) -> Ints:
    """For each tap, the unseen items that most people touch, use or tap, in order."""
    table, prepared = taps.table, taps.prepared.popularity
    found = np.full((len(taps.here), size), table.no_item)
    for totals, span in taps.snapshots():
        counts = prepared + table.summed_by_work(lent_visits(Facts(*totals.facts))) if totals else prepared
        # Enough of the best to leave some when all that the visitor has seen are among them.
        wanted = size + int(taps.depth[span].max(initial=0)) + 1
        is_many = wanted < len(counts) and not taps.settings.same_cluster
        least = np.partition(counts, -wanted)[-wanted] if is_many else 0
        best = np.append(np.flatnonzero(counts > least), np.flatnonzero(counts == (least or -1))[:wanted])
        best = best[np.argsort(-counts[best], stable=True)]
        allowed = taps.allowed(best[None], span)
        places = allowed.cumsum(1)
        rows, columns = np.nonzero(allowed & (places <= size))
        found[span][rows, places[rows, columns] - 1] = best[columns]
    return found


def _most_voted(taps: TapBatch, sources: list[tuple[Ints, int]], size: int) -> Ints:
    items = np.concatenate([order for order, _ in sources], 1)
    widths, allowed = np.array([order.shape[1] for order, _ in sources]), taps.allowed(items)
    so_far = np.pad(allowed, ((0, 0), (1, 0))).cumsum(1)
    places = so_far[:, :-1] - so_far[:, widths.cumsum() - widths].repeat(widths, 1)
    votes = np.repeat([votes for _, votes in sources], widths) / (places + _SECOND_CHANCE)
    # All of an item's votes go to the first place at which its tap has it.
    stride, numbers = len(taps.table.numbers), np.arange(items.size)
    cells = (np.arange(len(items))[:, None] * stride + items).ravel()
    firsts = Lookup(len(items) * stride, cells, numbers, items.size)[cells]
    sums = np.bincount(firsts, (np.ceil(votes) * allowed).ravel(), items.size).reshape(items.shape)
    # By votes, and then with the lowest number first.
    keys = np.sort(items - sums.astype(np.intp) * stride)[:, :size]
    return np.where(keys < 0, keys % stride, taps.table.no_item)
