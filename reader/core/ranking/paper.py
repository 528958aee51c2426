"""The paper's rankings, from the tag in hand alone."""

import numpy as np

from reader.core.draws import DRAWS, draw
from reader.core.ranking.site import Floats, Ints
from reader.core.ranking.taps import Taps
from tagformat.scales import RATIOS

_RATIOS = np.array(RATIOS)


def estimates(taps: Taps) -> tuple[Ints, Floats]:
    """R_i(r) = (1 + F_i / F_r) N_ir, with the ratio as the last visitor from i left it (Figure 3)."""
    own = taps.rows[:, 0]
    items, values = taps.items[own], ((1 + _RATIOS[taps.ratio_codes]) * taps.before())[own]
    return np.where(taps.allowed(items) & (values > 0), items, taps.site.nothing), values


def lottery(taps: Taps, items: Ints, weights: Floats, rows: slice = slice(None)) -> Floats:
    """Keys whose falling order is a draw without replacement, each item with odds by its weight."""
    occasion = draw(taps.here[rows].astype(np.uint64), taps.visits[taps.rows[rows, 0]].astype(np.uint64))
    uniform: Floats = (draw(items.astype(np.uint64), occasion[:, None]) + 0.5) / DRAWS
    return weights / -np.log(uniform)
