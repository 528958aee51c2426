"""Looking at a real tag, outside any round."""

from contextlib import suppress
from pathlib import Path

from reader.links.tag import Tag
from reader.storage.place import Place
from reader.storage.recorded_tags import recorded_item
from reader.venue import Venue
from tools.history.dates import DateError
from tools.history.facts import StaffTouch
from tools.history.opening import recording


def note_staff_touch(folder: Path, venue: Venue, tag: Tag) -> None:
    """So that it does not pass for a phone. It is not worth a question about the date."""
    item = recorded_item(venue.recorded_tags, tag.uid)
    if tag.chip.has_touch_counter and item is not None:
        with suppress(DateError), recording(Place(folder), venue) as store:
            store.add(StaffTouch(item, tag.uid, 1))
