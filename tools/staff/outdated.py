"""Whether a tag needs flashing again, because the venue has changed since it was flashed."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from reader.venue import Venue
from tagformat.chips import Chip
from tagformat.image import Counters
from tagformat.layout import NoRoomError

_FEATURES, _MULTI_BLOCK_READ = 3, 0x01  # A byte of the Type 5 capability container, and its flag.


class FlashedFor(NamedTuple):
    """What of the venue, besides its link, a tag was laid out for."""

    open_venue: bool
    has_ledger: bool
    item_limit: int

    @classmethod
    def of(cls, venue: Venue, counters: Counters) -> Self:
        shape = counters.label.shape
        return cls(venue.settings.open, bool(shape.segments), shape.item_limit)


def is_outdated(venue: Venue, number: int, chip: Chip, frame: bytes, flashed_for: FlashedFor | None) -> bool:
    """Without `flashed_for`, only the link is compared."""
    try:
        wanted_frame, blank = venue.blank_tag(number, chip)
    except NoRoomError:
        return True
    if flashed_for:
        wanted = FlashedFor.of(venue, blank)._replace(item_limit=flashed_for.item_limit)
        if flashed_for != wanted or flashed_for.item_limit < len(venue.catalogue):
            return True
    return not is_same_message(chip, frame, wanted_frame)


def needs_reflashing(old: Venue, new: Venue, numbers: Iterable[int]) -> list[int]:
    """Those of these items whose tags, flashed for the old venue, would be outdated in the new one."""
    blanks = ((number, *old.blank_tag(number)) for number in numbers)
    return [
        n for n, frame, blank in blanks if is_outdated(new, n, old.chip, frame, FlashedFor.of(old, blank))
    ]


def invites_multi_block_reads(chip: Chip, frame: bytes) -> bool:
    return chip.tag_type == 5 and len(frame) > _FEATURES and bool(frame[_FEATURES] & _MULTI_BLOCK_READ)


def with_multi_block_reads(chip: Chip, frame: bytes, invited: bool) -> bytes:
    if chip.tag_type != 5 or not frame:
        return frame
    features = frame[_FEATURES] & ~_MULTI_BLOCK_READ | invited
    return frame[:_FEATURES] + bytes([features]) + frame[_FEATURES + 1 :]


def is_same_message(chip: Chip, found: bytes, wanted: bytes) -> bool:
    """Compares two frames but for the flag for multi-block reads, which is the staff's choice."""
    return with_multi_block_reads(chip, found, False) == with_multi_block_reads(chip, wanted, False)
