"""How people move, as far as the tags' own bytes tell it."""

from collections.abc import Iterable
from heapq import nlargest
from typing import NamedTuple

from emulator.chips import Firmware
from tagformat.errors import UnusableTagError
from tagformat.head import Head
from tagformat.image import decode_image

# Every browser sees the trails, so nothing is drawn that could be one visitor's route.
_FEWEST_VISITORS = 3
_STEPS_FROM_A_TAG = 4
_STEPS_DRAWN = 70


class TrailLeg(NamedTuple):
    start: int
    end: int
    visitors: int


class Trails:
    def __init__(self) -> None:
        self.heads: dict[int, Head] = {}
        self.unreadable: set[int] = set()
        self._steps: dict[int, list[TrailLeg]] = {}

    def read(self, number: int, firmware: Firmware) -> None:
        try:
            head = self.heads[number] = decode_image(firmware.chip, firmware.user_area()).head
        except UnusableTagError:
            self.unreadable.add(number)
            return
        steps = (TrailLeg(entry.item, number, entry.just_before) for entry in head.entries())
        self._steps[number] = _busiest(_STEPS_FROM_A_TAG, steps)

    def busiest_steps(self) -> list[TrailLeg]:
        return _busiest(_STEPS_DRAWN, (step for steps in self._steps.values() for step in steps))

    def busiest_item(self) -> int | None:
        visits = {
            number: head.visits for number, head in self.heads.items() if head.visits >= _FEWEST_VISITORS
        }
        return max(visits, key=visits.__getitem__, default=None)


def _busiest(count: int, steps: Iterable[TrailLeg]) -> list[TrailLeg]:
    shared = (step for step in steps if step.visitors >= _FEWEST_VISITORS)
    return nlargest(count, shared, key=lambda step: step.visitors)
