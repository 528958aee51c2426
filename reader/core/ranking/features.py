"""The numbers that describe each shortlisted item to the network. None of them names an item.

Some describe the item, and some the tap. Those let one set of weights serve a one-way wing and a shop, and
tell thin evidence from rich.
"""

from typing import NamedTuple

import numpy as np

from reader.core.ranking.item_table import Bools, Floats, Ints
from reader.core.ranking.place_features import order_features, place_features, steps_through_catalogue
from reader.core.ranking.scaling import FEW_VISITORS, TINY, Named, log_ratio, logged, part_of_row
from reader.core.ranking.shortlist import BACKWARD, lent_visits, shortlist
from reader.core.ranking.tap_batch import TapBatch
from reader.core.ranking.ties import Channel, Ties
from reader.core.ranking.totals import Facts

LAGS = 10
"""How many of the latest stops are read."""
_KEPT_AT_EACH_STOP = {"here": 0.0, "quick": 0.3, "slow": 0.95}
"""Ties are summed over the stops in three ways: for the tag in hand alone, and with two fades."""
_HERE, _QUICK, _SLOW = range(len(_KEPT_AT_EACH_STOP))
_FADES = np.array(list(_KEPT_AT_EACH_STOP.values()))[:, None] ** np.arange(LAGS)
_SUMS_USED = {
    Channel.AFTER: (_HERE, _QUICK, _SLOW),
    Channel.STRAIGHT_AFTER: (_HERE, _QUICK),
    Channel.BEFORE: (_HERE, _SLOW),
    Channel.JUST_BEFORE: (_HERE, _QUICK),
    Channel.LEARNT: (_HERE, _SLOW),
    Channel.LEARNT_STRAIGHT: (_HERE,),
    Channel.WORDS: (_HERE, _SLOW),
    Channel.LABELS: (_HERE, _SLOW),
}
_FAINT_LIKENESS, _FAINT_LIFT, _FAINT_PART_OF_VENUE, _ONE_ALIKE_ITEM = 0.05, 0.03, 0.001, 0.5
_PLENTY_OF_VISITORS, _LONG_VISIT = 1000, 50
_VISITORS_FOR_HALF_TRUST = 250
"""It is divided by the root of the number of items."""


class Described(NamedTuple):
    items: Ints
    """For each tap, its shortlist, filled up with `no_item`."""
    features: dict[str, Floats | Bools]
    """Each is by tap and item, or has one column if it is about the tap."""
    ties: Ties
    is_known: Bools
    """For each tap, as a column: whether there is anything to go by besides places."""


def describe(taps: TapBatch, size: int, venue_steps: Floats | None = None) -> Described:
    """The guide gives `venue_steps`: `steps_through_catalogue` over all tags. It has lost the rare counts,
    so those that are left look stronger than they are, and are doubted until they rest on many visitors."""
    ties = Ties(taps)
    chosen = shortlist(taps, ties, size)
    items, by_lag = chosen.items, ties.by_lag(chosen.items)
    channels, lags, *shape = by_lag.shape
    # By channel, fade, tap and item.
    sums = (_FADES[:, :lags] @ by_lag.reshape(channels, lags, -1)).reshape(channels, -1, *shape)
    facts = taps.facts(items)
    pooled = taps.prepared.popularity[items] + lent_visits(facts)
    trust = np.ones((len(items), 1)) if venue_steps is None else _trust_in_counts(taps, ties)
    if venue_steps is None:
        venue_steps = _over_visit(taps, steps_through_catalogue(taps.tags, taps.slots))
    steps_known = (
        sums[Channel.STRAIGHT_AFTER, _HERE] * ties.basis[taps.readings[:, :1]]
        + sums[Channel.LEARNT_STRAIGHT, _HERE] * taps.prepared.uses[taps.here, None]
    ).sum(1, keepdims=True)
    features = dict([
        *_ties(sums, trust),
        *_popularity(taps, ties, items, facts, pooled),
        *_hearsay(taps, ties, sums),
        *_taste(taps, by_lag, (pooled + 1) * (items != taps.table.no_item), trust),
        *place_features(taps, chosen, pooled, steps_known),
        *order_features(taps, items, venue_steps),
    ])  # fmt: skip
    is_counted = sums[: Channel.WORDS, _SLOW].any((0, 2))[:, None] | (features["popularity_known"] > 0)
    return Described(items, features, ties, is_counted | taps.prepared.has_likeness)


def _over_visit(taps: TapBatch, by_reading: Floats) -> Floats:
    """From rows with a figure for each reading, to a column for each row: the faded sums of each tap."""
    fades = taps.is_read * _FADES[_SLOW, : taps.readings.shape[1]]
    sums: Floats = (by_reading.take(taps.readings, 1) * fades).sum(2, keepdims=True)
    return sums


def _trust_in_counts(taps: TapBatch, ties: Ties) -> Floats:
    """From 0 to 1. Three visitors who agree say little among twenty items, and much among thousands."""
    visitors = ties.basis[taps.readings[:, :1]] + taps.prepared.uses[taps.here, None]
    trust: Floats = visitors / (visitors + _VISITORS_FOR_HALF_TRUST / np.sqrt(taps.table.listed_count or 1))
    return trust


def _ties(sums: Floats, trust: Floats) -> Named:
    names = list(_KEPT_AT_EACH_STOP)
    for channel, fades in _SUMS_USED.items():
        for fade in fades:
            name, ties = f"{channel.name.lower()}_{names[fade]}", sums[channel, fade]
            if channel in (Channel.WORDS, Channel.LABELS):
                yield name, logged(ties, _FAINT_LIKENESS)
            else:
                yield name, logged(ties) * trust
    later = sums[Channel.AFTER, _SLOW] + BACKWARD * sums[Channel.BEFORE, _SLOW] + sums[Channel.LEARNT, _SLOW]
    soon = sums[Channel.STRAIGHT_AFTER, _QUICK] + BACKWARD * sums[Channel.JUST_BEFORE, _QUICK]
    yield "later_part_of_shortlist", logged(part_of_row(later)) * trust
    soon += sums[Channel.LEARNT_STRAIGHT, _QUICK]
    yield "soon_part_of_shortlist", logged(part_of_row(soon)) * trust


def _popularity(taps: TapBatch, ties: Ties, items: Ints, facts: Facts, pooled: Floats) -> Named:
    """`pooled` is the sum of an item's touches, learnt visits and visits with lent devices."""
    prepared, own, here = taps.prepared, taps.readings[:, :1], taps.here[:, None]
    half_life, busiest = taps.settings.half_life, pooled.max(1, keepdims=True)
    pace = facts.pace if half_life else facts.visits
    for name, count in (("pooled", pooled), ("visits", facts.visits), ("pace", pace)):
        yield f"{name}_beside_busiest", log_ratio(count, count.max(1, keepdims=True))
    whole = prepared.popularity.sum() + taps.visits_to_the_rest() + FEW_VISITORS
    yield "part_of_venue", logged((prepared.popularity[items] + facts.visits) / whole, _FAINT_PART_OF_VENUE)
    lent_here = np.sqrt(taps.visits[own] * np.minimum(ties.pace[own], taps.visits[own]))
    yield "busier_than_here", log_ratio(pooled, prepared.popularity[here] + lent_here) * (busiest > 0)
    # Before anything is counted: a venue has more of what people want.
    yield "like_many_others", logged(prepared.likeness_to_all[items], _ONE_ALIKE_ITEM)
    known = {"popularity": busiest, "learnt_visits": prepared.uses[here], "tag_visits": ties.basis[own]}
    for name, visitors in known.items():
        yield f"{name}_known", logged(np.minimum(visitors, _PLENTY_OF_VISITORS), FEW_VISITORS)
    # An entrance is popular, but nobody goes there later. A basis runs from one half-life to two.
    basis = (np.minimum(facts.writers, 1.5 * half_life) if half_life else facts.visits) + FEW_VISITORS
    yield "stops_before", logged(facts.before / basis, 1)


def _hearsay(taps: TapBatch, ties: Ties, sums: Floats) -> Named:
    """A reader with no snapshot knows only what the tags have heard of each other."""
    slots = sums[Channel.IN_SLOT, _SLOW]
    heard = sums[Channel.LOG_PACE, _SLOW] - np.log2(ties.pace[taps.readings[:, :1]] + 1.0) * slots
    yield "busier_as_tags_heard_slow", heard / (slots + TINY)
    yield "in_slots_slow", slots
    # Where everybody walks one way, no tag hears where its visitors went.
    readings, _, shares = ties.own
    by_tag = [np.bincount(readings, shares[way], len(taps.heads)) for way in (Channel.AFTER, Channel.BEFORE)]
    went, came = _over_visit(taps, np.array(by_tag) * ties.basis)
    yield "counts_carried_back_slow", np.minimum((went + 1) / (came + 1), 1)


def _taste(taps: TapBatch, by_lag: Floats, popularity: Floats, trust: Floats) -> Named:
    """A lift is how much more often the item goes with a stop than its popularity explains."""
    together = by_lag[Channel.AFTER] + by_lag[Channel.BEFORE] + by_lag[Channel.LEARNT]
    usual = part_of_row(popularity)
    lifts = log_ratio(together, usual * together.sum(2, keepdims=True), _FAINT_LIFT)
    here, earlier = lifts[0], lifts[1:].sum(0) / np.sqrt(taps.is_read.sum(1, keepdims=True))
    yield "lift_here", here * trust
    yield "lift_earlier", earlier
    yield "lift_here_and_earlier", np.minimum(here, earlier).clip(0)
    # One stop can rule an item out, or speak for it, whatever the others say.
    yield "lowest_lift_here_or_earlier", lifts.min(0, initial=0)
    yield "highest_lift_here_or_earlier", lifts.max(0, initial=0)
    # Where taste leads visitors, the stops of one visit speak for the same items.
    yield "earlier_stops_agree", (usual * here * earlier).sum(1, keepdims=True).clip(-1, 1)
    yield "earlier_stops", logged(np.minimum(taps.depth[:, None], _LONG_VISIT) * 1.0, 1)
