"""Looking at a real tag, outside any round."""

from contextlib import suppress
from pathlib import Path

from reader.links.tag import Tag
from reader.storage.place import Place
from reader.venue import Venue
from tools.history.dates import DateError
from tools.history.facts import StaffTouch
from tools.history.opening import recording
from tools.history.register import Register


def note_staff_touch(folder: Path, venue: Venue, tag: Tag) -> None:
    """So that it does not pass for a phone. It is not worth a question about the date."""
    if tag.chip.has_touch_counter:
        with suppress(DateError), recording(Place(folder), venue) as store:
            if registered := Register(store).tag_with(tag.uid):
                store.add(StaffTouch(registered.item, tag.uid, 1))
