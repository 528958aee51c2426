"""The default ranking. It shortlists from the last few tags, then estimates two chances for each candidate:
that the visitor goes there later, and that they go there next.

The estimate is a small fixed network over shares of counts. It is the same in every venue, and knows no
item: all that it knows of a venue comes from the catalogue and from this visit's tags.
"""

from typing import NamedTuple

import numpy as np

from reader.core.ranking import weights
from reader.core.ranking.reasons import Reason
from reader.core.ranking.shortlist import shortlist
from reader.core.ranking.site import NEIGHBOURS, Floats, Ints
from reader.core.ranking.taps import Taps
from tagformat.scales import RATIO_ONE, RATIO_STEPS_PER_DOUBLING

LAGS = 10
SHORTLIST = 12
NEXT_WEIGHT = 0.8
FEATURES = 23
_PRIOR_VISITS = 5.0
_BACKWARD = 0.4
_NEARNESS = np.append(1 / np.arange(1, NEIGHBOURS + 1), 0)
# How much a tag counts, by how long ago it was read: this one alone, a quick fade and a slow one.
_FADES = np.array([0.0, 0.3, 0.85])[:, None] ** np.arange(LAGS)
# What a row holds about an item: four shares of the tag's visitors, that it has an entry, and its popularity.
_AFTER, _STRAIGHT_AFTER, _BEFORE, _JUST_BEFORE, _KNOWN, _POPULAR = _CHANNELS = range(6)
_HERE, _QUICK, _SLOW = range(3)
_REASONS = np.array(
    [
        why.code
        for why in (Reason.NOT_SEEN, Reason.EARLIER_STOPS, Reason.SEEN_TOGETHER, Reason.LATER, Reason.NEXT)
    ]
)


class Evidence(NamedTuple):
    items: Ints
    """For each tap, its shortlist, filled up with `nothing`."""
    features: Floats
    """By feature, tap and candidate."""
    reasons: Ints


def gather(taps: Taps, half_life: int | None, size: int) -> Evidence:
    site, (row_count, slots) = taps.site, taps.items.shape
    # By channel, row and slot. The extra slot 0 is where an item that a row lacks finds zeros.
    table = np.zeros((len(_CHANNELS), row_count, slots + 1))
    filled, scale = table[..., 1:], 1 / (taps.weights(half_life) + _PRIOR_VISITS)
    for channel, counts in enumerate((*taps.after(), taps.before(), taps.just_before())):
        np.multiply(counts, scale, out=filled[channel])
    busy = np.log2((taps.pace if half_life else taps.visits) + 1.0)
    filled[_KNOWN] = 1
    filled[_POPULAR] = (taps.ratio_codes - RATIO_ONE) / RATIO_STEPS_PER_DOUBLING + busy[:, None]
    heft = table[_AFTER] + table[_STRAIGHT_AFTER] + _BACKWARD * (table[_BEFORE] + table[_JUST_BEFORE])
    neighbours = site.neighbours(taps.here)
    items = shortlist(taps, heft[:, 1:], neighbours, size)

    # Each row's slot for each item. The extra last row, all zeros, stands for stops before the first.
    slot_of = np.zeros((row_count + 1, site.nothing + 1), np.uint8 if slots < 256 else np.uint16)
    slot_of.put(np.arange(row_count)[:, None] * (site.nothing + 1) + taps.items, np.arange(1, slots + 1))
    slot_of[:, site.nothing] = 0
    rows = taps.rows.T[:, :, None]
    slot = slot_of.take(np.where(taps.is_read.T[:, :, None], rows, row_count) * (site.nothing + 1) + items)
    found = table.reshape(len(_CHANNELS), -1).take((rows * (slots + 1) + slot).reshape(LAGS, -1), 1)
    sums = (_FADES @ found).reshape(len(_CHANNELS), len(_FADES), *items.shape)
    features = _features(taps, sums, busy[taps.rows[:, :1]])

    features[-2] = 0
    if site.placed.any():
        place = np.full(items.shape, NEIGHBOURS)
        for rank in range(NEIGHBOURS):
            place[items == neighbours[:, rank, None]] = rank
        features[-2] = _NEARNESS[place] * site.placed[taps.here, None]
    features[-1] = (site.cluster[items] == site.cluster[taps.here, None]) & site.has_clusters
    return Evidence(items, features, _reasons(sums))


def _features(taps: Taps, sums: Floats, busy: Floats) -> Floats:
    """All but the last two, which come from the catalogue. Each is roughly centred."""
    features = np.empty((FEATURES, *sums.shape[2:]))
    features[:12] = sums[:_KNOWN].reshape(12, *sums.shape[2:])
    later = sums[_AFTER, _SLOW] + _BACKWARD * sums[_BEFORE, _SLOW]
    soon = sums[_STRAIGHT_AFTER, _QUICK] + _BACKWARD * sums[_JUST_BEFORE, _QUICK]
    for place, share in ((12, later), (14, soon)):
        total = share.sum(1, keepdims=True) + 1e-9
        features[place], features[place + 1] = share / total, total
    shares = features[:16]
    shares *= 20
    shares += 0.2
    np.log(shares, out=shares)
    shares *= 0.5
    known = sums[_KNOWN, _SLOW]
    features[16] = (sums[_POPULAR, _SLOW] - busy * known) / (known + 1e-9) * 0.3
    features[17] = known * 0.25
    features[18] = sums[_KNOWN, _HERE]
    features[19] = np.log1p(np.minimum(taps.visits[taps.rows[:, :1]], 2000)) * 0.25 - 1
    features[20] = np.log1p(np.minimum(taps.depth[:, None], 50)) * 0.5
    return features


def _reasons(sums: Floats) -> Ints:
    """Each condition implies the one before it, so their number picks the strongest reason."""
    after, straight = sums[_AFTER, _HERE], sums[_STRAIGHT_AFTER, _HERE]
    strength = (sums[_KNOWN, ::_SLOW] > 0).sum(0) + (after > 0) + (straight > after / 3)
    reasons: Ints = _REASONS.take(strength)
    return reasons


_LAYERS = [
    np.array(layer) for layer in (weights.HIDDEN, weights.HIDDEN_BIAS, weights.OUTPUT, weights.OUTPUT_BIAS)
]


def chances(features: Floats, layers: list[Floats]) -> Floats:
    """The chance of later and that of next, by tap and candidate."""
    hidden, hidden_bias, output, output_bias = layers
    inner = hidden.T @ features.reshape(FEATURES, -1)
    inner += hidden_bias[:, None]
    odds_against: Floats = np.exp(-output.T @ np.tanh(inner, out=inner) - output_bias[:, None])
    return (1 / (1 + odds_against)).reshape(2, *features.shape[1:])


def blend(chance: Floats) -> Floats:
    blended: Floats = (chance[0] + NEXT_WEIGHT * chance[1]) / (1 + NEXT_WEIGHT)
    return blended


def score(taps: Taps, half_life: int | None, top: int) -> tuple[Ints, Floats, Ints]:
    evidence = gather(taps, half_life, max(SHORTLIST, top + 4))
    return evidence.items, blend(chances(evidence.features, _LAYERS)), evidence.reasons
