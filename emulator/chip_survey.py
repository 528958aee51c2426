"""What each chip holds and how quickly it answers, found by flashing and tapping an emulated one."""

from bisect import bisect_left
from statistics import median
from typing import NamedTuple

from emulator import demo_venue
from emulator.replay import replay
from emulator.store import Tags
from reader.core.catalogue import Item
from reader.core.settings import Settings
from reader.venue import Venue
from tagformat import ledger
from tagformat.chips import Chip
from tagformat.head import MAX_VISITS
from tagformat.layout import MAX_ITEMS, MAX_LABEL_BYTES, choose_shape
from tagformat.sampling import life_in_taps

_VISITORS = 30
_LINK = "https://example.org/{item}"
_TOP_COUNT = 5000


class ChipFigures(NamedTuple):
    chip: str
    tag_type: int
    user_bytes: int
    entries: int
    """Slots that recommendations are made from."""
    exact_items: int
    """With ageing off: items with an exact count, when the k-th commonest has 5,000 / k."""
    password: bool
    first_ms: float
    total_ms: float
    life_taps: int
    iphones_read: bool
    counts_phones: bool
    modelled: bool = True


def survey(chip: Chip) -> ChipFigures:
    """Medians over a crowd in the built-in museum, with default settings and a short link."""
    venue = Venue.create([Item(*item[:3]) for item in demo_venue.items()], chip, Settings(url=_LINK))
    visits = replay(Tags(venue), demo_venue.visits(_VISITORS, 0))
    taps = [tap for visit in visits for tap in visit if tap.counted]
    frame, counters = venue.blank_tag(0)
    return ChipFigures(
        chip.name,
        chip.tag_type,
        chip.user_bytes,
        counters.head.shape.slots,
        bisect_left(range(1, MAX_ITEMS), True, key=lambda items: _overflows(chip, len(frame), items)),
        chip.has_password,
        round(median(tap.first_ms for tap in taps), 1),
        round(median(tap.total_ms for tap in taps), 1),
        life_in_taps(chip.endurance, MAX_VISITS),
        chip.iphones_read,
        chip.has_touch_counter,
    )


def _overflows(chip: Chip, frame_bytes: int, items: int) -> bool:
    shape = choose_shape(chip, frame_bytes + MAX_LABEL_BYTES, items, ledger=True)
    if not shape.segments:
        return items > shape.slots
    # The first segment has the commonest item, and as many items as any.
    counts = {item: max(1, _TOP_COUNT // (item + 1)) for item in range(0, items, shape.segments)}
    return not ledger.fits(shape, ledger.Segment(counts))
