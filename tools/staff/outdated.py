"""Whether a tag needs flashing again, because the venue has changed since it was flashed."""

from collections.abc import Iterable

from reader.venue import Venue
from tagformat.chips import Chip
from tagformat.image import Counters
from tagformat.layout import NoRoomError
from tools.history.facts import FlashedFor

_FEATURES, _MULTI_BLOCK_READ = 3, 0x01  # A byte of the Type 5 capability container, and its flag.


def flashed_for(venue: Venue, counters: Counters) -> FlashedFor:
    shape = counters.label.shape
    return FlashedFor(venue.settings.open, bool(shape.segments), shape.item_limit)


def is_outdated(venue: Venue, number: int, chip: Chip, frame: bytes, laid_out_for: FlashedFor | None) -> bool:
    """Without `laid_out_for`, only the link is compared."""
    try:
        wanted_frame, blank = venue.blank_tag(number, chip)
    except NoRoomError:
        return True
    if laid_out_for:
        wanted = flashed_for(venue, blank)._replace(item_limit=laid_out_for.item_limit)
        if laid_out_for != wanted or laid_out_for.item_limit < len(venue.catalogue):
            return True
    return not is_same_message(chip, frame, wanted_frame)


def needs_reflashing(old: Venue, new: Venue, numbers: Iterable[int]) -> list[int]:
    """Those of these items whose tags, flashed for the old venue, would be outdated in the new one."""
    blanks = ((number, *old.blank_tag(number)) for number in numbers)
    return [n for n, frame, blank in blanks if is_outdated(new, n, old.chip, frame, flashed_for(old, blank))]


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
