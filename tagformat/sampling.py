"""Sampling, by which a tag outlives its rated writes.

Every counted tap rewrites the same two pages. So once a tag has used half of its writes, only one visitor
in `weight` writes to it, and adds `weight` to its visits. The weight follows from the visits and the chip
alone, so readers agree on it with nothing more stored on the tag.
"""

from collections.abc import Iterator

# From the half-way point, each of these weights lasts for a tenth of the rated writes. The last never ends.
_WEIGHTS = (4, 12, 32, 64)


def _stages(endurance: int) -> Iterator[tuple[int, int, int]]:
    """Each weight, with the number of visits and the number of writes at which it takes over."""
    yield 1, 0, 0
    visits = writes = endurance // 2
    for weight in _WEIGHTS:
        yield weight, visits, writes
        visits, writes = visits + weight * (endurance // 10), writes + endurance // 10


def is_sampled(visits: int, endurance: int) -> bool:
    """Whether a count of visits is an estimate. An endurance of 0 stands for a tag that never wears."""
    return 0 < endurance // 2 < visits


def weight_at(visits: int, endurance: int) -> int:
    """How many visitors the next one to write stands for."""
    if not is_sampled(visits + 1, endurance):
        return 1
    return max(weight for weight, start, _ in _stages(endurance) if start <= visits)


def writes_for(visits: int, endurance: int) -> int:
    """How many taps wrote to a tag that has counted these visits."""
    if not is_sampled(visits, endurance):
        return visits
    weight, start, writes = max(stage for stage in _stages(endurance) if stage[1] <= visits)
    return writes + (visits - start) // weight


def life_in_taps(endurance: int, most_visits: int) -> int:
    """The taps after which the rated writes are used up, or the tag can count no higher."""
    *_, (weight, visits, writes) = _stages(endurance)
    return min(most_visits, visits + weight * (endurance - writes))
