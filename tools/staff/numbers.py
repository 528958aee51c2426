"""Which item numbers are in use, and so can never be given to another item."""

from pathlib import Path

from emulator.store import open_tags
from reader.storage.place import both_places
from reader.venue import Venue
from tools.history.opening import reading


def numbers_on_tags(folder: Path, venue: Venue) -> set[int]:
    """Every item number that is or was on a tag, real or emulated, as far as this folder knows."""
    with open_tags(folder, venue, write=False) as tags:
        numbers = set(tags.in_use())
    for place in both_places(folder):
        with reading(place, venue) as history:
            register = history.register
            numbers.update(
                register.tags, (write.item for write in register.pending() if write.item is not None)
            )
            for number, life in history.lives.items() if len(numbers) < len(venue.catalogue) else ():
                # A rehearsal also reads tags that nobody has written or tapped.
                if life.visits or not place.is_rehearsal:
                    numbers.add(number)
                if (
                    life.visits
                    and len(numbers) < len(venue.catalogue)
                    and (counts := history.counts_at(life.now))
                ):
                    numbers.update(entry.item for entry in counts.head.entries())
    return numbers
