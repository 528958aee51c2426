"""Visits played through the reader's own UPDATE, on heads in memory: a replay without the radio."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from reader.core.settings import Settings
from reader.core.stop import Stop
from reader.core.update import update
from reader.venue import Venue
from tagformat.head import Head
from tagformat.layout import Shape

MOST_SLOTS = 510
"""The largest head that any tag gets."""


def roomy_shape(items: int) -> Shape:
    """The paper's unlimited tag: a slot for every item, up to MOST_SLOTS."""
    return Shape((min(items, MOST_SLOTS) + 1) // 2, 2)


class Playback:
    def __init__(self, settings: Settings, shape_of: Callable[[int], Shape]) -> None:
        self.settings, self._shape_of = settings, shape_of
        self.heads: dict[int, Head] = {}

    @classmethod
    def of(cls, venue: Venue) -> "Playback":
        """On heads of the very shapes that flashing gives this venue's tags."""
        return cls(venue.settings, lambda number: venue.blank_tag(number)[1].label.shape)

    def walk(self, visit: Iterable[int]) -> list[Stop]:
        """Count one visit, and give what its reader found at each stop. Returns are left out."""
        stops: list[Stop] = []
        heads, settings = self.heads, self.settings
        for number in dict.fromkeys(visit):
            found = heads.get(number) or Head(self._shape_of(number))
            heads[number] = update(found, number, stops, settings)
            stops.append(Stop(number, found))
        return stops

    def walks(self, visits: Iterable[Sequence[int]]) -> Iterator[list[Stop]]:
        return map(self.walk, visits)
