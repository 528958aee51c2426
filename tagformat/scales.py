"""The scales on which an entry's figures are stored in a few bits. Each table gives the value of a code."""

from bisect import bisect_left, bisect_right
from math import log2

EXACT_COUNT = 512
# `before` and `just_before`, in ten bits: every number up to 512, then ever wider steps to about 260,000.
COUNTS = tuple(code + max(0, code - EXACT_COUNT) ** 3 // 512 for code in range(1024))
# `after`, which is carried from another tag, in seven bits: every number up to 16, then 8 to each doubling.
CARRIED = tuple(code if code < 8 else (8 + code % 8) << (code // 8 - 1) for code in range(128))
_CARRIED_MIDPOINTS = tuple((CARRIED[code] + CARRIED[code + 1]) / 2 for code in range(127))
NEXT_PARTS = 31
RATIO_STEPS_PER_DOUBLING = 5
RATIO_ONE = 32


def count_code(value: int) -> int:
    """The code of the largest count that is no more than `value`."""
    return value if value <= EXACT_COUNT else bisect_right(COUNTS, value) - 1


def carried_code(value: float) -> int:
    """The code of the nearest carried figure."""
    return bisect_left(_CARRIED_MIDPOINTS, value)


def ratio_position(ratio: float) -> float:
    """Where a ratio falls on the six-bit scale, before rounding."""
    return min(63.0, max(0.0, RATIO_ONE + RATIO_STEPS_PER_DOUBLING * log2(ratio)))


RATIOS = tuple(2 ** ((code - RATIO_ONE) / RATIO_STEPS_PER_DOUBLING) for code in range(64))
