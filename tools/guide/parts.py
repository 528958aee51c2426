"""Which items share a file, so that a request for the file does not tell the host where the visitor is.

Neighbours in a catalogue tend to be neighbours in the building. So the numbers are dealt out like cards, one
to each part in every round. The rounds start at parts 0, 1, 3, 6, 10 and so on, so that a catalogue whose
rooms take turns does not put one room into one part either. static/parts.js finds an item again.
"""

ITEMS_PER_PART = 36
"""The most of those on show that a part has on average. It has at least two thirds as many."""


def part_count(items: int, per_part: int = ITEMS_PER_PART) -> int:
    """1, 2, 3, 4, 6, 8, 12 and so on, so that most changes to a catalogue leave items in their parts."""
    counts = sorted(first << doublings for first in (1, 3) for doublings in range(16))
    return next(count for count in counts if count * per_part >= items)


def deal(items: int, count: int) -> list[list[int]]:
    """The numbers in each of `count` parts. An item's place in its part is its round."""
    parts: list[list[int]] = [[] for _ in range(count)]
    for number in range(items):
        round_ = number // count
        parts[(number + round_ * (round_ + 1) // 2) % count].append(number)
    return parts
