"""About how many visitors made the taps.

Every tap of a visit but the first is counted as the end of one path. So the taps that no path explains are
first taps, and there is one for each visit. A full tag drops its rarest paths, whose taps then pass for first
ones. That makes the figure an upper bound, and a generous guess at what was dropped gives a lower one.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tools.history.periods import Count
from tools.report.flows import Paths

_NARROW_RANGE = 1.15


class Visitors(NamedTuple):
    least: int
    most: int

    @property
    def estimate(self) -> int | None:
        """None if the tags have dropped too many paths for one figure to be fair."""
        return self.most if self.most <= _NARROW_RANGE * self.least else None


def estimate_visitors(counts: Mapping[int, Count], paths: Paths) -> Visitors:
    items, taps = list(counts), np.array([count.taps for count in counts.values()], float)
    # Rounding can take one tag's first taps below zero. Cutting that off would bias the sum upwards.
    first_taps = taps - paths.explained[items]
    most, doubtful = first_taps.sum(), np.minimum(first_taps.clip(0), paths.dropped[items]).sum()
    # Nobody is counted twice at one item.
    busiest = int(taps.max(initial=0))
    return Visitors(max(busiest, round(float(most - doubtful))), max(busiest, round(float(most))))
