"""Many heads decoded at once, into arrays. head.py describes the bytes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagformat.head import CARRIED_BITS, COUNT_BITS, RATIO_SHIFT, Head
from tagformat.layout import MAX_ITEMS
from tagformat.scales import CARRIED, COUNTS, NEXT_PARTS, RATIO_ONE

EMPTY = MAX_ITEMS
"""The item of an empty slot. No catalogue reaches this number."""
Words = NDArray[np.uint32]
Counts = NDArray[np.float32]

_PAIR = np.dtype([("counts0", "<u4"), ("keys", "<u2", 2), ("counts1", "<u4")])
_COUNT_MASK = (1 << COUNT_BITS) - 1
_COUNTS = np.array(COUNTS, np.float32)
# These two are looked up by all the bits above the two plain counts: `after`, then `next_parts`.
_AFTER = np.tile(np.array(CARRIED, np.float32), NEXT_PARTS + 1)
_STRAIGHT_AFTER = (_AFTER * (np.arange(len(_AFTER)) >> CARRIED_BITS) / NEXT_PARTS).astype(np.float32)


class Slots(NamedTuple):
    """Each array has a row for each head and a column for each slot. Smaller heads end in empty slots."""

    items: NDArray[np.uint16]
    counts: Words
    """Still packed. The functions below unpack them."""
    ratio_codes: NDArray[np.uint16]


def decode_slots(heads: Sequence[Head]) -> Slots:
    """Slot s is in bucket s // ways."""
    shapes, bodies = [head.shape for head in heads], [head.body for head in heads]
    if shapes.count(shapes[0]) == len(shapes):
        del shapes[1:]
    else:
        width = max(map(len, bodies))
        bodies = [body.ljust(width, b"\0") for body in bodies]
    pairs = np.frombuffer(b"".join(bodies), _PAIR).reshape(len(heads), -1)
    counts = np.empty((len(heads), 2 * pairs.shape[1]), np.uint32)
    counts[:, 0::2], counts[:, 1::2] = pairs["counts0"], pairs["counts1"]
    keys = pairs["keys"].reshape(counts.shape)
    sizes = np.array([(shape.buckets, shape.ways, shape.item_mask) for shape in shapes], np.uint32)
    buckets, ways, item_mask = sizes.T[..., None]
    items = (keys & item_mask) * buckets + np.arange(counts.shape[1], dtype=np.uint32) // ways
    items = np.where(counts, np.minimum(items, EMPTY), EMPTY).astype(np.uint16)
    return Slots(items, counts, (keys & ~item_mask.astype(np.uint16)) >> RATIO_SHIFT)


def with_own_counts_only(head: Head, least: int) -> Head:
    """A copy with nothing that was carried from other tags, and no count below `least`."""
    copy = head.copy()
    pairs, smallest = np.frombuffer(copy.body, _PAIR), np.searchsorted(_COUNTS, least)
    for counts in (pairs["counts0"], pairs["counts1"]):
        codes = [counts >> shift & _COUNT_MASK for shift in (0, COUNT_BITS)]
        counts[:] = codes[0] * (codes[0] >= smallest) | codes[1] * (codes[1] >= smallest) << COUNT_BITS
    pairs["keys"] &= head.shape.item_mask
    pairs["keys"] |= RATIO_ONE << RATIO_SHIFT & ~head.shape.item_mask
    return copy


def before(counts: Words) -> Counts:
    return _COUNTS.take(counts & _COUNT_MASK)


def just_before(counts: Words) -> Counts:
    return _COUNTS.take(counts >> COUNT_BITS & _COUNT_MASK)


def after(counts: Words) -> Counts:
    return _AFTER.take(counts >> 2 * COUNT_BITS)


def straight_after(counts: Words) -> Counts:
    """Those of `after` who went straight there."""
    return _STRAIGHT_AFTER.take(counts >> 2 * COUNT_BITS)
