"""The numbers that describe each shortlisted item to the network. None of them names an item.

Some describe the item, and some the tap or the venue. Those let one set of weights serve a one-way wing and a
shop, and tell thin evidence from rich. The network rescales them all, so only their shapes matter: counts and
shares are taken as logarithms, after adding the least amount that is worth telling from nothing.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reader.core.ranking.item_table import NEIGHBOURS, Bools, Floats, Ints
from reader.core.ranking.shortlist import BACKWARD, Shortlist, lent_visits, shortlist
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
_FAINT_SHARE, _FAINT_LIKENESS, _FAINT_LIFT = 0.005, 0.05, 0.03
_FEW_VISITORS, _PLENTY_OF_VISITORS = 3, 1000
_LONG_VISIT, _LARGE_CATALOGUE = 50, 4000
_RECENT_STOPS, _SAME_CORNER_STOPS = 4, 2
_SHORT_STEP = 3
"""In places of the catalogue."""
_USUAL_NEIGHBOUR = 6
"""A map's units mean nothing, so distances are set beside that of this item of the shortlist."""
_TINY = 1e-9
Named = Iterator[tuple[str, Floats | Bools]]


class Described(NamedTuple):
    items: Ints
    """For each tap, its shortlist, filled up with `no_item`."""
    features: dict[str, Floats | Bools]
    """Each is by tap and item, or has one column if it is about the tap."""
    ties: Ties
    is_known: Bools
    """For each tap, as a column: whether there is anything to go by besides places."""


def describe(taps: TapBatch, size: int) -> Described:
    ties = Ties(taps)
    chosen = shortlist(taps, ties, size)
    by_lag = ties.by_lag(chosen.items)
    channels, lags, *shape = by_lag.shape
    # By channel, fade, tap and item.
    sums = (_FADES[:, :lags] @ by_lag.reshape(channels, lags, -1)).reshape(channels, -1, *shape)
    facts, prepared = taps.facts(chosen.items), taps.prepared
    pooled = prepared.touches[chosen.items] + prepared.uses[chosen.items] + lent_visits(facts)
    features = dict([
        *_ties(sums),
        *_popularity(taps, ties, chosen.items, facts, pooled),
        *_hearsay(taps, ties, sums),
        *_taste(taps, by_lag, pooled),
        *_habits(taps, ties),
        *_place(taps, chosen),
        *_venue(taps),
    ])  # fmt: skip
    is_counted = sums[: Channel.WORDS, _SLOW].any((0, 2))[:, None] | (features["popularity_known"] > 0)
    is_known = is_counted | taps.prepared.has_likeness
    return Described(chosen.items, features, ties, is_known)


def _log(value: Floats, faint: float) -> Floats:
    """0 for nothing, and then growing as the logarithm."""
    logs: Floats = np.log(value * (1 / faint) + 1)
    return logs


def _log_ratio(ours: Floats, theirs: Floats, faint: float = _FEW_VISITORS) -> Floats:
    logs: Floats = np.log((ours + faint) / (theirs + faint))
    return logs


def _ties(sums: Floats) -> Named:
    names = list(_KEPT_AT_EACH_STOP)
    for channel, fades in _SUMS_USED.items():
        faint = _FAINT_LIKENESS if channel in (Channel.WORDS, Channel.LABELS) else _FAINT_SHARE
        for fade in fades:
            yield f"{channel.name.lower()}_{names[fade]}", _log(sums[channel, fade], faint)
    later = sums[Channel.AFTER, _SLOW] + BACKWARD * sums[Channel.BEFORE, _SLOW] + sums[Channel.LEARNT, _SLOW]
    soon = sums[Channel.STRAIGHT_AFTER, _QUICK] + BACKWARD * sums[Channel.JUST_BEFORE, _QUICK]
    soon += sums[Channel.LEARNT_STRAIGHT, _QUICK]
    for name, share in (("later", later), ("soon", soon)):
        yield f"{name}_part_of_shortlist", _log(share / (share.sum(1, keepdims=True) + _TINY), _FAINT_SHARE)
    yield "later_shortlist_total", _log(later.sum(1, keepdims=True), _FAINT_SHARE)


def _popularity(taps: TapBatch, ties: Ties, items: Ints, facts: Facts, pooled: Floats) -> Named:
    """`pooled` is the sum of an item's touches, learnt visits and visits with lent devices."""
    prepared, own = taps.prepared, taps.readings[:, :1]
    touches, pace = prepared.touches[items], facts.pace if taps.settings.half_life else facts.visits
    for name, count in (("pooled", pooled), ("touches", touches), ("visits", facts.visits), ("pace", pace)):
        yield f"{name}_beside_busiest", _log_ratio(count, count.max(1, keepdims=True))
    busiest = pooled.max(1, keepdims=True)
    yield "pooled_part_of_busiest", pooled / (busiest + _FEW_VISITORS)
    yield "popularity_known", _log(np.minimum(busiest, _PLENTY_OF_VISITORS), _FEW_VISITORS)
    here = taps.here[:, None]
    lent_here = np.sqrt(taps.visits[own] * np.minimum(ties.pace[own], taps.visits[own]))
    pooled_here = prepared.touches[here] + prepared.uses[here] + lent_here
    yield "busier_than_here", _log_ratio(pooled, pooled_here) * (busiest > 0)
    yield "learnt_visits_here", _log(np.minimum(prepared.uses[here], _PLENTY_OF_VISITORS), _FEW_VISITORS)
    yield "tag_visits_here", _log(np.minimum(ties.basis[own], _PLENTY_OF_VISITORS), _FEW_VISITORS)
    # An entrance is popular, but nobody goes there later. A basis runs from one half-life to two.
    half_life = taps.settings.half_life
    basis = (np.minimum(facts.writers, 1.5 * half_life) if half_life else facts.visits) + _FEW_VISITORS
    yield "stops_before", _log(facts.before / basis, 1)


def _hearsay(taps: TapBatch, ties: Ties, sums: Floats) -> Named:
    """A reader with no snapshot knows of popularity only what the tags have heard of each other."""
    slots = sums[Channel.IN_SLOT, _SLOW]
    heard = sums[Channel.LOG_PACE, _SLOW] - np.log2(ties.pace[taps.readings[:, :1]] + 1.0) * slots
    yield "busier_as_tags_heard", heard / (slots + _TINY)
    yield "in_slots_slow", slots


def _taste(taps: TapBatch, by_lag: Floats, popularity: Floats) -> Named:
    """A lift is how much more often the item goes with a stop than its popularity explains."""
    together = by_lag[Channel.AFTER] + by_lag[Channel.BEFORE] + by_lag[Channel.LEARNT]
    usual = (popularity + 1) / (popularity + 1).sum(1, keepdims=True)
    lifts = _log_ratio(together, usual * together.sum(2, keepdims=True), _FAINT_LIFT)
    stops = np.sqrt(taps.is_read.sum(1, keepdims=True))
    yield "lift_here", lifts[0]
    yield "lift_earlier", lifts[1:].sum(0) / stops
    # Stops in one corner of a building agree on what is near. Only taste makes distant stops agree too.
    yield "lift_much_earlier", lifts[_SAME_CORNER_STOPS:].sum(0) / stops


def _habits(taps: TapBatch, ties: Ties) -> Named:
    """How people move in this part of the venue, from the slots of the tags that were read."""
    readings, items, values = ties.own
    tags, fades = taps.tags.take(readings), taps.is_read * _FADES[_SLOW, : taps.readings.shape[1]]
    steps, gaps = values[Channel.JUST_BEFORE], tags - items

    def visitors(shares: Floats) -> Floats:
        by_reading = np.bincount(readings, shares, len(taps.heads)) * ties.basis
        found: Floats = (by_reading.take(taps.readings) * fades).sum(1, keepdims=True)
        return found

    came, all_steps = visitors(values[Channel.BEFORE]), visitors(steps) + _FEW_VISITORS
    yield "counts_carried_back", np.minimum((visitors(values[Channel.AFTER]) + 1) / (came + 1), 1)
    yield "steps_follow_catalogue", visitors(steps * ((gaps > 0) & (gaps <= _SHORT_STEP))) / all_steps
    yield "stops_before_here", _log(came / all_steps, 1)
    yield "stops_so_far", _log(np.minimum(taps.depth[:, None], _LONG_VISIT) * 1.0, 1)


def _place(taps: TapBatch, chosen: Shortlist) -> Named:
    table, here, items = taps.table, taps.here[:, None], chosen.items
    has_order = taps.prepared.has_order
    yield (
        "nearness",
        (items[:, :, None] == chosen.neighbours[:, None]) @ (has_order / np.arange(1, NEIGHBOURS + 1)),
    )
    earlier = taps.tags[taps.readings[:, 1 : 1 + _RECENT_STOPS]]
    closeness = np.zeros(items.shape)
    if table.placed.any():
        distances = table.distances(here, items) + _TINY
        usual = np.fmax.reduce(np.sort(distances)[:, :_USUAL_NEIGHBOUR], 1, keepdims=True)
        closeness = np.nan_to_num(np.log(usual / distances)).clip(-3, 3)
    yield "closeness", closeness
    yield "same_room", table.in_same_room(here, items)
    were_there = table.in_same_room(earlier[..., None], items[:, None])
    yield "room_of_earlier_stops", (were_there & taps.is_read[:, 1 : 1 + _RECENT_STOPS, None]).sum(1)
    yield "other_floor", table.on_other_floor(here, items)
    steps, gaps = table.route[items] - table.route[here], items - here
    yield "onward_on_route", (steps > 0) / np.sqrt(np.fmax(steps, 1))
    yield "behind_on_route", steps < 0
    yield "beside_in_catalogue", has_order / np.maximum(np.abs(gaps), 1)
    yield "later_in_catalogue", np.sign(gaps) * has_order


def _venue(taps: TapBatch) -> Named:
    table, each_tap = taps.table, np.ones((len(taps.here), 1))
    yield "catalogue_size", each_tap * np.log(np.clip(table.listed_count, 1, _LARGE_CATALOGUE))
    yield "has_rooms", each_tap * table.has_clusters
    yield "is_on_a_map", table.placed[taps.here, None]
    yield "order_follows_likeness", each_tap * taps.prepared.order_follows_likeness
