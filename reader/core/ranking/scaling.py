"""How counts and shares become features. The network rescales them all, so only their shapes matter."""

from collections.abc import Iterator

import numpy as np

from reader.core.ranking.item_table import Bools, Floats

Named = Iterator[tuple[str, Floats | Bools]]
FAINT_SHARE = 0.005
FEW_VISITORS = 3
TINY = 1e-9


def logged(value: Floats, faint: float = FAINT_SHARE) -> Floats:
    """0 for nothing, and then growing as the logarithm. `faint` is the least worth telling from nothing."""
    logs: Floats = np.log(value * (1 / faint) + 1)
    return logs


def log_ratio(ours: Floats, theirs: Floats, faint: float = FEW_VISITORS) -> Floats:
    logs: Floats = np.log((ours + faint) / (theirs + faint))
    return logs


def part_of_row(values: Floats) -> Floats:
    parts: Floats = values / (values.sum(1, keepdims=True) + TINY)
    return parts
