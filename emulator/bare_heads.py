"""Visits played through the reader's own UPDATE, on heads in memory: a replay with no chips and no radio."""

from collections.abc import Callable, Iterable

from emulator.readers import Turn
from reader.core.ranking.tap_batch import Walk
from reader.core.ranking.totals import Totals
from reader.core.settings import Settings
from reader.core.stop import Stop, Trust
from reader.core.update import is_in_sample, update
from reader.venue import Venue
from tagformat.chips import Chip
from tagformat.head import Head
from tagformat.layout import Shape

MOST_SLOTS = 510
"""The largest head that any tag gets."""


def roomy_shape(items: int) -> Shape:
    """The paper's unlimited tag: a slot for every item, up to MOST_SLOTS."""
    return Shape((min(items, MOST_SLOTS) + 1) // 2, 2)


def trust_in(chip: Chip, settings: Settings) -> Trust:
    return Trust.PASSWORD if chip.has_password and not settings.open else Trust.UID


class BareHeads:
    def __init__(
        self,
        settings: Settings,
        shape_of: Callable[[int], Shape],
        trust: Trust = Trust.PASSWORD,
        endurance: int = 0,
    ) -> None:
        """`endurance` is the chip's rated writes, or 0 for tags that never wear."""
        self.settings, self._shape_of, self._trust, self._endurance = settings, shape_of, trust, endurance
        self.heads: dict[int, Head] = {}
        self._visits = 0

    @classmethod
    def of(cls, venue: Venue) -> "BareHeads":
        """On heads of the very shapes that flashing gives this venue's tags."""

        def shape_of(number: int) -> Shape:
            return venue.blank_tag(number)[1].label.shape

        return cls(venue.settings, shape_of, trust_in(venue.chip, venue.settings), venue.chip.endurance)

    def head(self, number: int) -> Head:
        if number not in self.heads:
            self.heads[number] = Head(self._shape_of(number), endurance=self._endurance)
        return self.heads[number]

    def walk(self, visit: Iterable[int]) -> list[Stop]:
        """Count one visit, and give what its reader found at each stop. Returns are left out."""
        stops: list[Stop] = []
        for number in dict.fromkeys(visit):
            found = self.head(number)
            if is_in_sample(found, number, self._visits):
                self.heads[number] = update(found, number, stops, self.settings)
            stops.append(Stop(number, found, self._trust))
        self._visits += 1
        return stops

    def turn(self, visit: Iterable[int], totals: Totals | None, wants_lists: bool = True) -> Turn:
        """Count one visit, and ask for the lists of its taps that can be scored."""
        stops = self.walk(visit)
        walk = Walk.before_end(stops, totals) if wants_lists else Walk(stops, range(0), totals)
        return Turn(walk, [self.heads[stop.item] for stop in stops])
