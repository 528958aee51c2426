"""Tags that a visitor may come across and that the venue cannot use, made afresh for each tap."""

from collections.abc import Callable
from dataclasses import replace

from emulator.chips import Firmware
from emulator.field import touch
from emulator.store import flashed_tag, spare_tag
from reader.venue import Venue
from tagformat.framing import frame
from tagformat.image import find_layout


def _blank(venue: Venue) -> Firmware:
    firmware = spare_tag(venue.chip)
    touch(firmware).format()
    return firmware


def _foreign(venue: Venue) -> Firmware:
    firmware = _blank(venue)
    firmware.load_user_area(frame(venue.chip, url="https://example.org/menu", text=""))
    return firmware


def _other_venue(venue: Venue) -> Firmware:
    return flashed_tag(replace(venue, id=venue.id ^ 1), venue.catalogue.active[0])


def _damaged(venue: Venue) -> Firmware:
    # With the UID of the item's own tag, it would pass for a return to that.
    firmware = _blank(venue)
    firmware.load_user_area(flashed_tag(venue, venue.catalogue.active[0]).user_area())
    for offset in find_layout(venue.chip, firmware.user_area()).heads:
        firmware.memory[offset] ^= 0xFF
    return firmware


UNUSABLE_TAGS: dict[str, Callable[[Venue], Firmware]] = {
    "foreign": _foreign,
    "other-venue": _other_venue,
    "blank": _blank,
    "damaged": _damaged,
}
