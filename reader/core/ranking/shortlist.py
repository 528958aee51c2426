"""The few items worth scoring at a tap: the heaviest on the last tags read, and the nearest ones.

A key packs an item and a whole-number weight into 32 bits, so that sorting does the grouping and the
choosing, and sums come out the same in any batch.
"""

import numpy as np

from reader.core.ranking.site import NEIGHBOURS, Floats, Ints
from reader.core.ranking.taps import Taps

_UNIT, _MOST = 4096, 4 * 4096
# For each of the last tags: how many of its heaviest entries take part, in shortlists, and their weight.
_SOURCES = ((1.5, 16), (1.0, 10), (0.75, 6), (0.5, 4), (0.5, 2))
_NEARNESS = np.arange(NEIGHBOURS, 0, -1)


def shortlist(taps: Taps, weights: Floats, neighbours: Ints, size: int) -> Ints:
    """`weights` is by row and slot. Gives `size` items a tap, filled up with `nothing`."""
    nothing = taps.site.nothing
    whole = (np.minimum(weights * _UNIT, _MOST).astype(np.intp) + 16) * taps.worth_a_look()
    heaviest = (whole << 16 | taps.items).astype(np.uint32)
    heaviest.sort()
    parts = [neighbours << 16 | _NEARNESS * (1 + taps.site.placed[taps.here, None])]
    for lag, (share, sixteenths) in enumerate(_SOURCES):
        best = heaviest[:, -int(share * size) :][taps.rows[:, lag]]
        parts.append(best << 16 | (best >> 16) * (sixteenths * taps.is_read[:, lag, None]) >> 4)
    keys = np.concatenate(parts, 1, dtype=np.uint32, casting="unsafe")
    keys.sort()
    items, sums = (keys >> 16).astype(np.intp), (keys & 0xFFFF).cumsum(dtype=np.intp).reshape(keys.shape)
    # The last of each item's run gets the run's total.
    is_last = np.ones(keys.shape, bool)
    np.not_equal(items[:, 1:], items[:, :-1], out=is_last[:, :-1])
    ends, totals = np.flatnonzero(is_last), np.zeros(keys.size, np.intp)
    totals[ends] = np.diff(sums.take(ends), prepend=0)
    ranked = (totals.reshape(keys.shape) * taps.allowed(items) << 16 | items ^ 0xFFFF).astype(np.uint32)
    ranked.sort()
    best = ranked[:, : -size - 1 : -1]
    return np.where(best > 0xFFFF, ~best & 0xFFFF, nothing).astype(np.intp)
