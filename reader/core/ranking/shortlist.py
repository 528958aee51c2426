"""The few items worth scoring at a tap: the heaviest on the last tags read, the most popular, the nearest.

Sorting does all the grouping and choosing, on whole numbers that pack two or three fields. The field in the
highest bits decides the order, and the others ride along. Whole numbers also add up alike in any batch.
"""

from typing import NamedTuple

import numpy as np

from reader.core.ranking.item_table import NEIGHBOURS, Floats, Ints
from reader.core.ranking.pair_counts import Channel, PairCounts
from reader.core.ranking.tap_batch import TapBatch
from reader.core.ranking.totals import Facts

BACKWARD = 0.4
"""What a visitor who came from an item says about going there, beside one who went."""
POPULAR = 12
_FIELD_BITS, _FIELD = 16, 0xFFFF
"""An item number or a weight."""
_ALL_VISITORS = 2048
"""The weight of a share of 1. With the sources below, an item's total stays within its field."""
_LEAST_WEIGHT = 24
"""Puts any item that has a count ahead of those that are only near or popular."""
_SURE_PLACE = 16_000
# For each of the latest stops: how many of its heaviest items take part, in shortlists, and their weight.
_SOURCES = ((1.0, 1.0), (0.7, 0.625), (0.5, 0.375), (0.3, 0.25), (0.3, 0.125))
_NEAR_WEIGHTS = np.arange(NEIGHBOURS, 0, -1) + _SURE_PLACE * (np.arange(NEIGHBOURS) < 3)
_POPULAR_WEIGHTS = 2 * np.arange(POPULAR, 0, -1) + _SURE_PLACE * (np.arange(POPULAR) < 4)
_PRIOR_PACE = 3


class Shortlist(NamedTuple):
    """Each array has a row for each tap, filled up with `no_item`."""

    items: Ints
    neighbours: Ints
    popular: Ints
    """The most popular items that the visitor has not seen, in order."""


def shortlist(taps: TapBatch, counts: PairCounts, size: int) -> Shortlist:
    neighbours, popular = taps.table.neighbours(taps.here), _popular(taps)
    near = _NEAR_WEIGHTS.take(np.maximum(taps.allowed(neighbours).cumsum(1) - 1, 0))
    heavy, weights = _heaviest(taps, counts, size)
    items = np.concatenate([heavy, neighbours, popular], 1)
    weights = np.concatenate([weights, near, np.broadcast_to(_POPULAR_WEIGHTS, popular.shape)], 1)
    return Shortlist(_largest_sums(taps, items, weights, size), neighbours, popular)


def _heaviest(taps: TapBatch, counts: PairCounts, size: int) -> tuple[Ints, Ints]:
    """For each tap, the items that each of its latest readings says most for, and their weights."""
    readings, items, values = counts.merged
    shares = values[Channel.AFTER] + values[Channel.STRAIGHT_AFTER]
    shares += BACKWARD * (values[Channel.BEFORE] + values[Channel.JUST_BEFORE])
    weights = (np.minimum(shares, 3) * _ALL_VISITORS).astype(np.intp) + _LEAST_WEIGHT
    # By reading, then weight, then item. So each reading's heaviest items end its run.
    keys = ((readings << _FIELD_BITS | weights) << _FIELD_BITS | items)[
        taps.allowed_when_read(readings, items)
    ]
    keys.sort()
    bounds = keys.searchsorted(np.arange(len(taps.heads) + 1) << 2 * _FIELD_BITS)
    places = bounds[1:, None] - np.arange(1, size + len(_SOURCES))
    best = np.append(keys, taps.table.no_item).take(np.where(places >= bounds[:-1, None], places, -1))
    parts = []
    for lag, (share, fade) in enumerate(_SOURCES[: taps.readings.shape[1]]):
        # The visitor has seen up to `lag` of these since, and they must not take up places.
        wanted = int(share * size)
        found = best[:, : wanted + lag][taps.readings[:, lag]]
        allowed = taps.allowed(found & _FIELD) & taps.is_read[:, lag, None]
        faded = ((found >> _FIELD_BITS & _FIELD) * fade).astype(np.intp)
        parts.append((found & _FIELD, faded * (allowed & (allowed.cumsum(1) <= wanted))))
    all_items, all_weights = (np.concatenate(each, 1) for each in zip(*parts, strict=True))
    return all_items, all_weights


def popularity(facts: Facts) -> Floats:
    """It takes both many visitors over a tag's life and some of late."""
    return (facts.visits + facts.phones) * (facts.pace + _PRIOR_PACE)


def _popular(taps: TapBatch) -> Ints:
    table = taps.table
    found = np.full((len(taps.here), POPULAR), table.no_item)
    for totals, span, *_ in taps.groups:
        values = popularity(Facts(*totals.facts))
        if table.has_copies or not table.listed[:-1].all():
            values = np.bincount(table.shown_as, values, len(values)).astype(float)
        # By popularity, then by item with the lowest number winning.
        keys = values[:-1].astype(np.intp) << _FIELD_BITS | _FIELD - table.numbers[:-1]
        wanted = POPULAR + int(taps.depth[span].max(initial=0)) + 1
        if wanted < len(keys) and not taps.settings.same_cluster:
            keys = np.partition(keys, -wanted)[-wanted:]
        ranked = _FIELD - (np.sort(keys[keys > _FIELD])[::-1] & _FIELD)
        allowed = taps.allowed(ranked[None], span)
        places = allowed.cumsum(1)
        rows, columns = np.nonzero(allowed & (places <= POPULAR))
        found[span][rows, places[rows, columns] - 1] = ranked[columns]
    return found


def _largest_sums(taps: TapBatch, items: Ints, weights: Ints, size: int) -> Ints:
    """For each tap, the allowed items whose weights add up to most."""
    # By item, then weight. The last of each item's run gets the run's total.
    keys = (items << _FIELD_BITS | weights).astype(np.uint32)
    keys.sort()
    items, running = (keys >> _FIELD_BITS).astype(np.intp), (keys & _FIELD).cumsum(dtype=np.intp)
    is_last = np.ones(keys.shape, bool)
    np.not_equal(items[:, 1:], items[:, :-1], out=is_last[:, :-1])
    ends, sums = np.flatnonzero(is_last), np.zeros(keys.size, np.intp)
    sums[ends] = np.diff(running.take(ends), prepend=0)
    # By total, then by item with the lowest number winning.
    ranked = (sums.reshape(keys.shape) * taps.allowed(items) << _FIELD_BITS | _FIELD - items).astype(
        np.uint32
    )
    ranked.sort()
    best = ranked[:, : -size - 1 : -1].astype(np.intp)
    return np.where(best > _FIELD, _FIELD - (best & _FIELD), taps.table.no_item)
