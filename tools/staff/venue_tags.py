"""A venue's tags, with their history, and what every round does with each tag."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from math import inf
from typing import NamedTuple

from reader import keys
from reader.contact import WriteFailedError
from reader.folder import change_venue
from reader.links.devices import open_device
from reader.links.tag import CannotProtectError, ReaderError, RefusedError, Tag, TagLostError
from reader.storage.counts import encode_counts, head_of
from reader.storage.place import Place
from reader.venue import Venue
from tagformat.chips import Chip
from tagformat.errors import TagtrailError
from tagformat.image import Counters
from tagformat.layout import NoRoomError
from tagformat.messages import Message, Remedy, Step
from tools.history.backups import Backup
from tools.history.facts import UNKNOWN, Occasion, Problem, Reading, RegisteredTag, StaffTouch, Topic
from tools.history.life import Life
from tools.history.opening import note_own_reader
from tools.history.register import Register
from tools.history.store import FactStore, now
from tools.history.taking_in import take_in
from tools.staff.examining import Examined, examine
from tools.staff.plausibility import problems_of_growth
from tools.staff.progress import Control, Served, TagOutcome, Waiting, name_of

LATER_GENERATIONS = 16
"""How many rekeys a folder can have missed, by coming from a backup, and still open a tag."""
_PROBLEMS = (TagOutcome.KEPT, TagOutcome.DAMAGED, TagOutcome.UNPROTECTED, TagOutcome.REFUSED, TagOutcome.CUT)


class LeftAloneError(TagtrailError):
    """This tag is not one that the job may change. The round goes on."""


class TagResult(NamedTuple):
    outcome: TagOutcome
    item: int | None = None
    note: str = ""
    needs_attention: bool = False
    """For an outcome that is otherwise good news."""


class Job(ABC):
    """One kind of round. `todo` holds the items whose tags it still waits for, in order."""

    only_reads = False

    def __init__(self, tags: "VenueTags", todo: Iterable[int], total: int | None = None) -> None:
        self.tags = tags
        self.todo = dict.fromkeys(todo)
        self.total = len(self.todo) if total is None else total

    @property
    def left(self) -> int:
        return len(self.todo)

    @property
    def done(self) -> int:
        return self.total - self.left

    @abstractmethod
    def serve(self, tag: Tag, found: Examined) -> TagResult:
        """Do the work on one tag. Its item leaves `todo` unless this raises."""

    def prompt(self) -> Waiting:
        number = next(iter(self.todo), None)
        text = "Next: the tag to write." if number is None else f"Next: the tag of {self.tags.name(number)}."
        return self.waiting(number, text)

    def waiting(self, number: int | None, text: str) -> Waiting:
        item = None if number is None else self.tags.venue.catalogue.item(number)
        return Waiting(item, Message(text), self.done, self.total)


class VenueTags(ABC):
    # A tap takes a fifth of a second or more, so even a queue that never ends gives fewer.
    most_visits_a_second = 5.0
    came_written = False
    """The tag at hand is a new one of a rehearsal. Those are made with their items on them, to save time."""

    def __init__(self, place: Place, venue: Venue, store: FactStore) -> None:
        self.place, self.venue, self.store, self.register = place, venue, store, Register(store)
        self.changed: set[int] = set()
        """The items whose tags have been read or written."""
        self._counter: int | None = None
        """The touch counter of the tag at hand, when it was last read."""
        self._unrecorded_touches = 0
        """Of the tag at hand, by this round."""

    def catch_up(self) -> None:
        """Record what the folder knows with no round and no merge."""
        note_own_reader(self.store, self.place, self.venue)

    def take_in(self, backup: Backup, *, confirm_date: bool = False) -> None:
        take_in(self.store, self.venue, backup, confirm_date=confirm_date)
        self.register = Register(self.store)

    def life(self, number: int) -> Life:
        """As it is now. It has no estimate of phones."""
        return Life(self.store.facts(Topic.COUNTS, number))

    @abstractmethod
    def go_round(self, job: Job, control: Control, chip: Chip | None = None) -> Iterator[Served]:
        """Serve tags until the job is finished or stopped. `chip` is that of new tags, if not the venue's."""

    def bring_new_tag(self, number: int, chip: Chip) -> None:
        """Put a blank tag in place of the item's emulated one. With real tags, staff do that by hand."""
        return None

    def serve(self, job: Job, tag: Tag) -> Served:
        try:
            result = self._serve_and_count_touches(job, tag)
        except (TagLostError, ReaderError):
            note = "The contact broke off before the tag was done. Present this tag again."
            result = TagResult(TagOutcome.CUT, note=note)
        except CannotProtectError as error:
            result = TagResult(TagOutcome.REFUSED, note=Message(error.message, Step.GO_WITHOUT_PASSWORD))
        except (LeftAloneError, RefusedError, WriteFailedError, NoRoomError) as error:
            result = TagResult(TagOutcome.REFUSED, note=error.message)
        return self._served(job, tag.uid, tag.chip, result)

    def _served(self, job: Job, uid: str, chip: Chip, result: TagResult) -> Served:
        outcome, number, note, attention = result
        if number is not None:
            job.todo.pop(number, None)
        item, done = None if number is None else self.venue.catalogue.item(number), job.done
        return Served(
            uid, chip, outcome, item, Message(note), attention or outcome in _PROBLEMS, done, job.total
        )

    def _serve_and_count_touches(self, job: Job, tag: Tag) -> TagResult:
        """Staff touch a tag once, and again with each wrong password. None of that may pass for a phone."""
        self._counter, self._unrecorded_touches, item = None, 1, None
        try:
            found = self.examine(tag)
            # The chip counts a touch at its first read.
            item, self._counter = found.item, None if found.item is None else tag.read_touch_counter()
            return job.serve(tag, found._replace(touches=self._counter))
        finally:
            registered = self.register.tag_with(tag.uid)
            if tag.chip.has_touch_counter and (item := registered.item if registered else item) is not None:
                times = self._unrecorded_touches + self._touches_since_counter(tag)
                self.store.add(*[StaffTouch(item, tag.uid, times)] * (times > 0))

    def _touches_since_counter(self, tag: Tag) -> int:
        try:
            return 0 if self._counter is None else (tag.read_touch_counter() or self._counter) - self._counter
        except (TagLostError, ReaderError):
            # It has left, so this is the most that trying its passwords can have cost.
            return 2 * len(self.venue.generations)

    def examine(self, tag: Tag) -> Examined:
        return examine(tag, self.venue, self.register)

    def change_venue(self, change: Callable[[Venue], Venue]) -> None:
        self.venue = change_venue(self.place.venue_folder, change)

    def name(self, number: int) -> str:
        return name_of(self.venue.catalogue.item(number))

    def identify(self, tag: Tag, found: Examined) -> int:
        """The item of a tag that is in service. A sound one that the register lacks is entered."""
        if found.item is None or found.duplicates:
            is_plain = found.error and not found.loan and not found.is_staff_tag
            raise LeftAloneError(
                found.error.message if found.error and is_plain else found.description(self.venue)
            )
        if found.item >= len(self.venue.catalogue):
            cure = Remedy(Step.RECOVER_ITEMS if self.venue.key else Step.REFRESH_DEVICES, "take it in")
            raise LeftAloneError("This tag carries an item that is newer than this folder.", cure)
        if not found.registered and not found.pending:
            self.register.enter(RegisteredTag(found.item, tag.uid, tag.chip.name, found.frame))
        return found.item

    def note_reading(
        self,
        tag: Tag,
        found: Examined,
        counters: Counters,
        occasion: Occasion = Occasion.IN_PASSING,
        problems: tuple[Problem, ...] = (),
    ) -> None:
        """Record that the tag at hand holds these counters."""
        number = counters.label.item
        if counters is found.counters:
            problems += self._problems_of_growth(tag, found, counters)
        staff_touches = 0 if self._counter is None else self._unrecorded_touches
        self._unrecorded_touches -= staff_touches
        with self.store.at_once():
            counts = self.store.keep(encode_counts(tag.chip, counters))
            held = tag.chip.name, counters.head.visits, counts, self._counter, staff_touches
            self.store.add(Reading(number, tag.uid, *held, occasion, problems))
        self.changed.add(number)

    def _problems_of_growth(self, tag: Tag, found: Examined, counters: Counters) -> tuple[Problem, ...]:
        """Since staff last read this very tag, unless they have written to it in between."""
        life = self.life(counters.label.item)
        last, data = life.reading, life.reading and self.store.content(life.reading.counts)
        if (
            not last
            or not data
            or last.uid != tag.uid
            or life.has_unread_write
            or last.visits > counters.head.visits
        ):
            return ()
        most = self.most_visits_a_second * max(1, now() - life.read_at) / 1e6
        if found.touches is not None and last.touches is not None and most < inf:
            most = min(most, 2 * (found.touches - last.touches) + life.lost_visits)
        return problems_of_growth(head_of(tag.chip, data), counters.head, most)

    def start_touch_counter(self, tag: Tag, found: Examined, counters: Counters) -> None:
        """Have an unlocked tag that holds these counters count touches, and record where it begins."""
        if tag.chip.has_touch_counter and found.touches is None:
            # A tag whose settings are locked goes on counting visits.
            with suppress(RefusedError):
                tag.enable_touch_counter()
            self._counter = tag.read_touch_counter()
            if self._counter is not None:
                self.note_reading(tag, found._replace(counters=None), counters)

    def secret(self, uid: str, generation: int) -> bytes:
        venue = self.venue
        if venue.key:
            return keys.tag_secret(keys.tap_key(venue.key, generation), uid)
        return venue.tag_secrets(uid)[venue.generations.index(generation)]

    def is_unproven(self, tag: Tag) -> bool:
        """Whether it is open and knows no password of ours, although the tag with this UID was given one.

        A rekey that was cut leaves a tag open too, but nearly always with a password stored.
        """
        row = self.register.tag_with(tag.uid)
        if not row or not row.has_password or tag.is_protected():
            return False
        generations = {*self.venue.generations, *([row.generation] if self.venue.key else [])}
        return not any(tag.unlock(self.secret(tag.uid, each)) for each in generations if each is not None)

    def unlock(self, tag: Tag) -> int | None:
        """Open a tag for writing. Gives the generation of its password, or None if it asks for none.

        Likely passwords are offered to an open tag too: a cut may have left one stored.
        """
        row, protected = self.register.tag_with(tag.uid), tag.chip.has_password and tag.is_protected()
        generations = [*self.venue.generations] if tag.chip.has_password else []
        if self.venue.key and row and row.has_password and row.generation is not None:
            generations.append(row.generation)
        if self.venue.key and protected:
            generations += range(generations[0] + LATER_GENERATIONS + 1)
        taken = next(
            (each for each in dict.fromkeys(generations) if tag.unlock(self.secret(tag.uid, each))), None
        )
        if not protected:
            if row and row.generation == UNKNOWN:
                self.register.amend(tag.uid, generation=None)
            return None
        if taken is None:
            raise RefusedError(f"Tag {tag.uid} has a password that this venue's key does not give.")
        if taken > self.venue.generations[0]:
            self.change_venue(lambda venue: venue.with_generation(taken))
        # A change to the newest password may have been cut, so only the rekey that ends it enters that.
        if row and (not row.has_password or taken != self.venue.generations[0]):
            self.register.amend(tag.uid, generation=taken)
        return taken


class RealTags(VenueTags):
    def go_round(self, job: Job, control: Control, chip: Chip | None = None) -> Iterator[Served]:
        """Waits for ever, also for an unplugged reader. Ctrl-C ends it as a broken contact would."""
        if not job.left:
            return
        with suppress(KeyboardInterrupt), open_device(control.reader) as device:
            control.say(f"Hold one tag at a time near {device.name}, away from the others.")
            control.report(job.prompt())
            hint = chip or self.venue.chip
            for tag in device.arrivals(
                hint=hint,
                notify=lambda notice: control.say(notice.message),
                stop=control.stop,
            ):
                yield self.serve(job, tag)
                if not job.left:
                    return
                control.report(job.prompt())
