"""A small emulated venue for tests, and the plain count to hold it against."""

import copy
from collections import Counter, defaultdict

from emulator.chips import load_state
from emulator.field import touch
from emulator.store import Tags
from reader import History, Reader, Venue
from reader.core.catalogue import Item
from reader.core.settings import Settings
from tagformat.chips import CHIPS
from tagformat.image import decode_image, encode_image, frame_end

EXACT = Settings(window=None, half_life=None)
FAMILIES = ("ntag213", "ntag216", "st25ta64k", "desfire-8k", "st25dv64k")


class World:
    def __init__(self, chip="ntag216", items=20, settings=None):
        if isinstance(items, int):
            items = [Item(str(number), f"Item {number}", f"Room {number % 3}") for number in range(items)]
        self.use(Venue.create(items, CHIPS[chip], settings))
        self.tags = Tags(self.venue)

    def use(self, venue):
        self.venue, self.reader = venue, Reader(venue)
        if hasattr(self, "tags"):
            self.tags.venue = venue

    def tap(self, number, history, top=3, **cut):
        return self.reader.tap(touch(self.tags[number], **cut), history, top)

    def walk(self, *numbers):
        history = History()
        for number in numbers:
            self.tap(number, history)
        return history

    def counters(self, number):
        return decode_image(self.venue.chip, self.tags[number].user_area())

    def image_of(self, number, counters):
        area = self.tags[number].user_area()
        return encode_image(self.venue.chip, area[: frame_end(self.venue.chip.tag_type, area)], counters)

    def load(self, number, counters):
        self.tags[number].load_user_area(self.image_of(number, counters))

    def is_at_rest(self, number):
        """Whether the memory is exactly what its aggregates encode to, and zeros after that."""
        image = self.image_of(number, self.counters(number))
        return self.tags[number].user_area() == image.ljust(self.venue.chip.user_bytes, b"\0")

    def fork(self, *numbers):
        """A world with copies of some tags, which shares the others."""
        other = copy.copy(self)
        other.tags = Tags(self.venue)
        other.tags.update(
            self.tags | {number: load_state(self.tags[number].dump_state()) for number in numbers}
        )
        return other


def plain_count(visits, window=None):
    """F_r and N_ir, with no tags."""
    totals, before = Counter(), defaultdict(Counter)
    for visit in visits:
        stops = list(dict.fromkeys(visit))
        for place, item in enumerate(stops):
            totals[item] += 1
            before[item].update(stops[max(0, place - window) if window else 0 : place])
    return totals, before
