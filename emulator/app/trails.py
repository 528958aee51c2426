"""How people move, as far as the tags' own bytes tell it."""

from heapq import nlargest
from typing import NamedTuple

from emulator.chips import Firmware
from tagformat.errors import UnusableTagError
from tagformat.image import decode_image

_STEPS_FROM_A_TAG = 4
_STEPS_DRAWN = 70


class Step(NamedTuple):
    visitors: int
    start: int
    end: int


class Trails:
    def __init__(self) -> None:
        self.visits: dict[int, int] = {}
        self.unreadable: set[int] = set()
        self._steps: dict[int, list[Step]] = {}

    def read(self, number: int, firmware: Firmware) -> None:
        try:
            head = decode_image(firmware.chip, firmware.user_area()).head
        except UnusableTagError:
            self.unreadable.add(number)
            return
        self.visits[number] = head.visits
        steps = [Step(entry.just_before, entry.item, number) for entry in head.entries() if entry.just_before]
        self._steps[number] = nlargest(_STEPS_FROM_A_TAG, steps)

    def busiest(self) -> list[Step]:
        return nlargest(_STEPS_DRAWN, (step for steps in self._steps.values() for step in steps))
