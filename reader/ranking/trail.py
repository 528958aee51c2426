"""The default ranking. It shortlists from the last few tags, then estimates two chances for each candidate:
that the visitor goes there later, and that they go there next.

The estimate is a small fixed network over shares of counts. It is the same in every venue, and knows no
item: all that it knows of a venue comes from the catalogue and from this visit's tags.
"""

from typing import NamedTuple

import numpy as np

from reader.ranking import weights
from reader.ranking.reasons import Reason
from reader.ranking.site import NEIGHBOURS, Floats, Ints
from reader.ranking.taps import Taps
from tagformat.scales import RATIO_ONE, RATIO_STEPS_PER_DOUBLING

LAGS = 8
SHORTLIST = 12
NEXT_WEIGHT = 1.0
_PRIOR_VISITS = 5.0
_BACKWARD = 0.4
_UNIT = 2**16
_SHORTLIST_FADE = (256 * 0.6 ** np.arange(LAGS)).astype(np.intp)
_NEARNESS = 1 / np.arange(1, NEIGHBOURS + 1)
# How much a tag counts, by how long ago it was read: this one alone, a quick fade and a slow one.
_FADES = np.array([0.0, 0.3, 0.8])[:, None] ** np.arange(LAGS)
_SHARES = 4
_CHANNELS = _SHARES + 2
# Sums each channel over the lags under every fade, as one matrix product.
_SUMS = np.einsum("fl,cd->lcfd", _FADES, np.eye(_CHANNELS)).reshape(LAGS * _CHANNELS, -1)


class Evidence(NamedTuple):
    items: Ints
    """For each tap, its shortlist, filled up with `nothing`."""
    features: Floats
    reasons: Ints


def gather(taps: Taps, half_life: int | None, size: int) -> Evidence:
    site, slots = taps.site, taps.items.shape[1]
    # By row and slot. The extra last slot is where a candidate that a row lacks finds zeros.
    table = np.zeros((len(taps.items), slots + 1, _CHANNELS))
    scale = 1 / (taps.weights(half_life) + _PRIOR_VISITS)
    for channel, counts in enumerate((*taps.after(), taps.before(), taps.just_before())):
        np.multiply(counts, scale, out=table[:, :-1, channel])
    busy = np.log2((taps.pace if half_life else taps.visits) + 1.0)
    table[:, :-1, 4] = 1
    table[:, :-1, 5] = taps.ratio_codes / RATIO_STEPS_PER_DOUBLING + busy[:, None]
    neighbours = site.neighbours(taps.here)
    items = _shortlist(taps, table[:, :-1], neighbours, size)

    slot_of = np.zeros((len(table), site.nothing + 1), np.int16)
    slot_of[np.arange(len(table))[:, None], taps.items] = np.arange(-slots, 0)
    slot_of[:, -1] = 0
    wanted = np.where(taps.is_read[:, None, :], items[:, :, None], site.nothing)
    rows = taps.rows[:, None, :]
    places = rows * (slots + 1) + slots + slot_of.ravel()[rows * (site.nothing + 1) + wanted]
    found = table.reshape(-1, _CHANNELS).take(places, 0).reshape(-1, LAGS * _CHANNELS)
    sums = (found @ _SUMS).reshape(*items.shape, len(_FADES), _CHANNELS)

    own = taps.rows[:, 0]
    previous = np.where(taps.is_read[:, 1], taps.row_items[taps.rows[:, 1]], site.nothing)
    came_by = table[own, slots + slot_of[own, previous]]
    near = ((items[:, :, None] == neighbours[:, None, :]) @ _NEARNESS) * site.placed[taps.here, None]
    together = (site.cluster[items] == site.cluster[taps.here, None]) & site.has_clusters
    features = _features(taps, sums, came_by, busy[own], near, together)
    return Evidence(items, features, _reasons(sums))


def _shortlist(taps: Taps, table: Floats, neighbours: Ints, size: int) -> Ints:
    """The allowed items with most faded weight. Whole numbers make the sums the same in any batch."""
    nothing, count = taps.site.nothing, len(taps.rows)
    weight = table[..., 0] + table[..., 1] + _BACKWARD * (table[..., 2] + table[..., 3])
    whole = (np.minimum(weight, 8) * _UNIT).astype(np.intp) + 1
    fade = (_SHORTLIST_FADE * taps.is_read)[:, :, None]
    read = (taps.items << 32)[taps.rows] + whole[taps.rows] * fade
    close = (neighbours << 32) + np.arange(NEIGHBOURS, 0, -1) * (
        1 + taps.site.placed[taps.here, None] * _UNIT
    )
    keys = np.concatenate([read.reshape(count, -1), close], 1)
    keys.sort()
    items = keys >> 32
    is_last = np.ones(keys.shape, bool)
    np.not_equal(items[:, 1:], items[:, :-1], out=is_last[:, :-1])
    ends = np.flatnonzero(is_last)
    totals = np.diff((keys & 0xFFFFFFFF).ravel().cumsum()[ends], prepend=0)
    # One row of distinct items for each tap.
    distinct = is_last.sum(1)
    filled = np.arange(max(size, distinct.max())) < distinct[:, None]
    candidates, scores = np.full(filled.shape, nothing), np.zeros(filled.shape, np.intp)
    candidates[filled], scores[filled] = items.ravel()[ends], totals
    ranked = candidates - (scores * taps.allowed(candidates) << 20)
    ranked.sort()
    best = ranked[:, :size]
    return np.where(best < 0, best & 0xFFFFF, nothing)


def _features(
    taps: Taps, sums: Floats, came_by: Floats, busy: Floats, near: Floats, together: Ints
) -> Floats:
    """Roughly centred, for each tap and candidate."""
    features = np.empty((*near.shape, 25))
    features[..., :12] = sums[..., :_SHARES].reshape(*near.shape, -1)
    later = sums[..., 2, 0] + _BACKWARD * sums[..., 2, 2]
    soon = sums[..., 1, 1] + _BACKWARD * sums[..., 1, 3]
    for column, share in ((12, later), (14, soon)):
        total = share.sum(1, keepdims=True) + 1e-9
        features[..., column], features[..., column + 1] = share / total, total
    # Whether the visitor came the usual way, or against the flow.
    features[..., 16:18] = came_by[:, None, 1:4:2]
    features[..., :18] = np.log(features[..., :18] + 0.01) * 0.5 + 1.5
    known = sums[..., 2, 4]
    offset = busy[:, None] + RATIO_ONE / RATIO_STEPS_PER_DOUBLING
    features[..., 18] = (sums[..., 2, 5] - offset * known) / (known + 1e-9) * 0.3
    features[..., 19] = known * 0.25
    features[..., 20] = sums[..., 0, 4]
    features[..., 21] = np.log1p(np.minimum(taps.visits[taps.rows[:, :1]], 2000)) * 0.25 - 1
    features[..., 22] = np.log1p(np.minimum(taps.depth[:, None], 50)) * 0.5
    features[..., 23], features[..., 24] = near, together
    return features


def _reasons(sums: Floats) -> Ints:
    after, straight = sums[..., 0, 0], sums[..., 0, 1]
    reasons = np.full(after.shape, Reason.NO_COUNTS)
    reasons[sums[..., 2, 4] > 0] = Reason.EARLIER_STOPS
    reasons[sums[..., 0, 4] > 0] = Reason.BOTH
    reasons[after > 0] = Reason.LATER
    reasons[straight > after / 3] = Reason.NEXT
    return reasons


_LAYERS = [
    np.array(layer) for layer in (weights.HIDDEN, weights.HIDDEN_BIAS, weights.OUTPUT, weights.OUTPUT_BIAS)
]


def chances(features: Floats, layers: list[Floats]) -> Floats:
    """Later, and next, for each candidate."""
    hidden, hidden_bias, output, output_bias = layers
    inner = np.tanh(features.reshape(-1, len(hidden)) @ hidden + hidden_bias)
    odds_against: Floats = np.exp(-(inner @ output + output_bias))
    return (1 / (1 + odds_against)).reshape(*features.shape[:-1], 2)


def blend(later_and_next: Floats) -> Floats:
    return (later_and_next[..., 0] + NEXT_WEIGHT * later_and_next[..., 1]) / (1 + NEXT_WEIGHT)


def score(taps: Taps, half_life: int | None, top: int) -> tuple[Ints, Floats, Ints]:
    evidence = gather(taps, half_life, max(SHORTLIST, top + 4))
    return evidence.items, blend(chances(evidence.features, _LAYERS)), evidence.reasons
