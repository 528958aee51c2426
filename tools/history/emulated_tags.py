"""A rehearsal's tags, as facts. They lie on this computer, so they can be read without a round or a touch."""

from collections.abc import Callable, Iterable

from emulator.chips import Firmware, new_tag
from emulator.store import Tags
from reader.storage.counts import encode_counts
from reader.venue import Venue
from tagformat.errors import UnusableTagError
from tagformat.image import decode_image
from tools.history.facts import Finding, Occasion, Reading, Topic
from tools.history.store import FactStore


def blank_reader(store: FactStore, venue: Venue) -> Callable[[int, Occasion], Reading]:
    """Gives the reading of an item's first tag, before anything has touched it."""
    chip = venue.chip
    # Its UID ends in the item's number.
    opening = new_tag(chip, serial=(venue.id & 0xFFFF) << 16).uid[:-4]
    counts = store.keep(encode_counts(chip, venue.blank_tag(venue.catalogue.active[0])[1]))
    touches = 0 if chip.has_touch_counter else None
    return lambda n, occasion: Reading(n, f"{opening}{n:04X}", chip.name, 0, counts, touches, 0, occasion)


def note_first_tags(store: FactStore, venue: Venue, numbers: Iterable[int]) -> None:
    """An emulated tag is made when it is first used, so no staff ever saw it new."""
    if unknown := [number for number in numbers if not store.has_facts(Topic.COUNTS, number)]:
        blank = blank_reader(store, venue)
        store.add(*(blank(number, Occasion.IN_PASSING) for number in unknown))


def look_at(store: FactStore, venue: Venue, number: int, firmware: Firmware) -> Reading | Finding:
    uid, chip = firmware.uid, firmware.chip
    try:
        counters = decode_image(chip, firmware.user_area())
        counters.label.require_venue(venue.id)
    except UnusableTagError as error:
        return Finding(number, uid, chip.name, (), error.state, error.detail)
    counts, touches = store.keep(encode_counts(chip, counters)), firmware.touches
    return Reading(
        number, uid, chip.name, counters.head.visits, counts, touches if chip.has_touch_counter else None
    )


def read_all(store: FactStore, venue: Venue, tags: Tags) -> None:
    catalogue = venue.catalogue
    in_use = [number for number in tags.in_use() if number < len(catalogue)]
    unused = sorted(set(catalogue.active).difference(in_use, catalogue.never_open))
    if unused:
        blank = blank_reader(store, venue)
        store.add(*(blank(number, Occasion.IN_PASSING) for number in unused))
    note_first_tags(store, venue, in_use)
    store.add(*(look_at(store, venue, number, tags.peek(number)) for number in in_use))
