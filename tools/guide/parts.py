"""Which items share a file, so that a request for the file does not tell the host where the visitor is.

Neighbours in a catalogue tend to be neighbours in the building. So the numbers are dealt out like cards, one
to each part in every round. Each round starts one part further on than the one before moved, so that a
catalogue whose rooms take turns can't put one room into one part either. static/parts.js finds an item again.
"""

ITEMS_PER_PART = 64
"""The most of those on show that a part has on average. It has at least half as many."""


def part_count(items: int, per_part: int = ITEMS_PER_PART) -> int:
    """A power of two, so that most changes to the catalogue leave most items in their parts."""
    count = 1
    while count * per_part < items:
        count *= 2
    return count


def deal(items: int, count: int) -> list[list[int]]:
    """The numbers in each of `count` parts. An item's place in its part is its round."""
    parts: list[list[int]] = [[] for _ in range(count)]
    for number in range(items):
        round_ = number // count
        parts[(number + round_ * (round_ + 1) // 2) % count].append(number)
    return parts
