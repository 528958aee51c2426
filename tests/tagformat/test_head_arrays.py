from random import Random

import pytest

from tagformat import head_arrays
from tagformat.head import Entry, Head
from tagformat.layout import Shape
from tagformat.scales import CARRIED, COUNTS, NEXT_PARTS, RATIO_ONE

SHAPES = (Shape(1, 8), Shape(28, 2), Shape(27, 2, extra_bits=2), Shape(1, 4, extra_bits=6))


def random_head(shape, chance):
    head = Head(shape)
    for bucket in range(shape.buckets):
        items = chance.sample(range(bucket, min(shape.item_limit, 65_000), shape.buckets), shape.ways)
        figures = (COUNTS[1:8] + COUNTS[-3:], COUNTS[:5], CARRIED, range(NEXT_PARTS + 1), range(64))
        entries = [Entry(item, *map(chance.choice, figures)) for item in items]
        entries = [entry._replace(just_before=min(entry[1:3])) for entry in entries]
        head.set_bucket(bucket, entries[: chance.randint(0, shape.ways)])
    return head


@pytest.mark.parametrize("shapes", [*([shape] * 3 for shape in SHAPES), SHAPES])
def test_arrays_hold_what_the_entries_hold(shapes):
    heads = [random_head(shape, Random(seed)) for seed, shape in enumerate(shapes)]
    for head, items, counts, ratios in zip(heads, *head_arrays.decode_slots(heads), strict=True):
        unpack = head_arrays.before, head_arrays.just_before, head_arrays.after, head_arrays.straight_after
        slots = zip(items, *(each(counts) for each in unpack), ratios, strict=True)
        found = sorted(slot for slot in slots if slot[0] != head_arrays.EMPTY)
        for slot, entry in zip(found, head.entries(), strict=True):
            straight = entry.after * entry.next_parts / NEXT_PARTS
            assert slot == pytest.approx((*entry[:4], straight, entry.ratio_code))


def test_small_and_carried_counts_can_be_removed():
    head = random_head(Shape(28, 2), Random(0))
    expected = [
        Entry(entry.item, entry.before, entry.just_before * (entry.just_before >= 3), 0, 0, RATIO_ONE)
        for entry in head.entries()
        if entry.before >= 3
    ]
    assert head_arrays.with_own_counts_only(head, 3).entries() == expected != head.entries()
