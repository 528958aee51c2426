"""Rounds in a rehearsal, where the tags come to the reader by themselves."""

from collections.abc import Iterator
from contextlib import suppress
from math import inf

from emulator.chips import Firmware
from emulator.field import touch
from emulator.store import Tags, spare_tag
from reader.storage.place import Place
from tagformat.chips import Chip
from tagformat.layout import NoRoomError
from tools.history import emulated_tags
from tools.history.facts import Occasion, RegisteredTag
from tools.history.opening import note_own_reader
from tools.history.store import FactStore
from tools.staff.progress import Control, Served, TagOutcome
from tools.staff.venue_tags import Job, TagResult, VenueTags

_TAGS_IN_MEMORY = 500


class EmulatedTags(VenueTags):
    most_visits_a_second = inf  # A year of visits can be played in a moment.

    def __init__(self, place: Place, tags: Tags, store: FactStore) -> None:
        super().__init__(place, tags.venue, store)
        self._tags = tags
        self._new_tags: dict[int, Firmware] = {}
        self.in_use = set(tags.in_use())
        """The items whose tags have been flashed or tapped."""

    def catch_up(self) -> None:
        emulated_tags.read_all(self.store, self.venue, self._tags)
        note_own_reader(self.store, self.place, self.venue)

    def bring_new_tag(self, number: int, chip: Chip) -> None:
        """It comes to the reader in place of the item's own, and stays unless it is refused."""
        self._new_tags[number] = spare_tag(chip)

    def go_round(self, job: Job, control: Control, chip: Chip | None = None) -> Iterator[Served]:
        blank = emulated_tags.blank_reader(self.store, self.venue)
        for number in list(job.todo):
            if control.stop.is_set():
                return
            if job.only_reads and number not in self.in_use:
                # Making the tag would keep its number from ever being given back.
                self.store.add(unused := blank(number, Occasion.CHECK))
                yield self._served(
                    job, unused.uid, self.venue.chip, TagResult(TagOutcome.READ, number, "0 visits.")
                )
            else:
                yield self._bring_and_serve(job, number)
            if len(self._tags) >= _TAGS_IN_MEMORY:
                self.save()
                self._tags.clear()

    def save(self) -> None:
        """The tags go first, so that no fact tells of a write that they lack."""
        self._tags.save()
        self.store.database.commit()
        self.store.database.execute("BEGIN IMMEDIATE")

    def _bring_and_serve(self, job: Job, number: int) -> Served:
        own, registered = self._tags[number], self.register.tags.get(number)
        emulated_tags.note_first_tags(self.store, self.venue, [number])
        if not registered or registered.uid != own.uid or number not in self.in_use:
            frame = b""
            with suppress(NoRoomError):
                frame = self.venue.blank_tag(number, own.chip)[0]
            self.register.enter(RegisteredTag(number, own.uid, own.chip.name, frame))
        self.came_written = number not in self.in_use
        self.in_use.add(number)
        if number in self._new_tags:
            self.store.add(emulated_tags.look_at(self.store, self.venue, number, own))
        firmware = self._new_tags.get(number, own)
        served = self.serve(job, touch(firmware))
        if served.outcome is TagOutcome.REFUSED:
            return served._replace(item=self.venue.catalogue.item(number))
        self._tags[number] = firmware
        return served
