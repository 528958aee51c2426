"""A venue's tags, real or emulated, with their register, and what every round does with each tag."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from reader import keys
from reader.contact import WriteFailedError
from reader.links.devices import open_device
from reader.links.tag import CannotProtectError, ReaderError, RefusedError, Tag, TagLostError
from reader.storage.folder import change_venue
from reader.storage.record import Problem, Record, follow, with_extra_wear
from reader.venue import Venue
from tagformat.chips import Chip
from tagformat.errors import TagtrailError
from tagformat.image import Counters
from tagformat.layout import NoRoomError
from tools.staff.examining import Reading, examine
from tools.staff.plausibility import problems_of_growth
from tools.staff.progress import Control, Outcome, Remedy, Served, Waiting, name_of
from tools.staff.register import UNKNOWN, Register, RegisteredTag, with_register_facts

LATER_GENERATIONS = 16
"""How many rekeys a folder can have missed, by coming from a backup, and still open a tag."""
_PROBLEMS = (Outcome.KEPT, Outcome.DAMAGED, Outcome.UNPROTECTED, Outcome.REFUSED, Outcome.CUT)


class LeftAloneError(TagtrailError):
    """This tag is not one that the job may change. The round goes on."""

    def __init__(self, message: str, remedy: Remedy | None = None) -> None:
        super().__init__(message)
        self.remedy = remedy


class Result(NamedTuple):
    outcome: Outcome
    item: int | None = None
    note: str = ""
    needs_attention: bool = False
    """For an outcome that is otherwise good news."""
    remedy: Remedy | None = None


class Job(ABC):
    """One kind of round. `todo` holds the items whose tags it still waits for, in order."""

    def __init__(self, tags: "VenueTags", todo: Iterable[int], total: int | None = None) -> None:
        self.tags = tags
        self.todo = dict.fromkeys(todo)
        self.total = len(self.todo) if total is None else total

    @property
    def left(self) -> int:
        return len(self.todo)

    @abstractmethod
    def serve(self, tag: Tag, found: Reading) -> Result:
        """Do the work on one tag. Its item leaves `todo` unless this raises."""

    def serve_unused(self, number: int, record: Callable[[], Record]) -> Result | None:
        """An emulated tag is made when it is first used. A job that only reads takes its record instead."""
        return None

    def prompt(self) -> Waiting:
        number = next(iter(self.todo), None)
        text = "Next: the tag to write." if number is None else f"Next: the tag of {self.tags.name(number)}."
        return self.waiting(number, text)

    def waiting(self, number: int | None, text: str) -> Waiting:
        item = None if number is None else self.tags.venue.catalogue.item(number)
        return Waiting(item, text, self.total - self.left, self.total)


class VenueTags(ABC):
    emulated: bool

    def __init__(self, folder: Path, venue: Venue, register: Register) -> None:
        self.folder, self.venue, self.register = folder, venue, register
        self.learnt: dict[int, Record] = {}
        """The latest record of each item whose tag has been read or written, for the venue's snapshot."""
        self.inflated: set[int] = set()
        """The items whose tags had impossible visits when this round came to write them."""

    @abstractmethod
    def go_round(self, job: Job, control: Control, chip: Chip | None = None) -> Iterator[Served]:
        """Serve tags until the job is finished or stopped. `chip` is that of new tags, if not the venue's."""

    def bring_new_tag(self, number: int, chip: Chip) -> None:
        """Put a blank tag in place of the item's emulated one. With real tags, staff do that by hand."""
        return None

    def latest_records(self) -> dict[int, Record]:
        """The last sound reading of each item."""
        return self.register.all_last_sound()

    def retired_records(self) -> dict[int, Record]:
        """Fresh readings of retired items' tags, where those are still at hand."""
        return {}

    def serve(self, job: Job, tag: Tag) -> Served:
        try:
            result = self._serve_and_count_touches(job, tag)
        except (TagLostError, ReaderError):
            note = "The contact broke off before the tag was done. Present this tag again."
            result = Result(Outcome.CUT, note=note)
        except LeftAloneError as error:
            result = Result(Outcome.REFUSED, note=str(error), remedy=error.remedy)
        except CannotProtectError as error:
            result = Result(Outcome.REFUSED, note=str(error), remedy=Remedy.OPEN)
        except (RefusedError, WriteFailedError, NoRoomError) as error:
            result = Result(Outcome.REFUSED, note=str(error))
        return self._served(job, tag.uid, tag.chip, result)

    def _served(self, job: Job, uid: str, chip: Chip, result: Result) -> Served:
        outcome, number, note, attention, remedy = result
        if number is not None:
            job.todo.pop(number, None)
        item, done = None if number is None else self.venue.catalogue.item(number), job.total - job.left
        needs_attention = attention or outcome in _PROBLEMS
        return Served(uid, chip, outcome, item, note, needs_attention, done, job.total, remedy)

    def _serve_and_count_touches(self, job: Job, tag: Tag) -> Result:
        found = self.examine(tag)
        if found.item is None:
            return job.serve(tag, found)
        with self.register.noting_touches(tag) as touches:
            return job.serve(tag, found._replace(touches=touches, registered=self.register.tag_with(tag.uid)))

    def examine(self, tag: Tag) -> Reading:
        found = examine(tag, self.venue, self.register)
        registered = found.registered
        if registered and found.contact and not found.pending and registered.own_visits_at_change is not None:
            # A change of its visits was cut. Whether it took effect or not, the tag's own visits are known.
            inherited = found.contact.head.visits - registered.own_visits_at_change
            self.register.amend(tag.uid, inherited=inherited, own_visits_at_change=None)
            return found._replace(registered=self.register.tag_with(tag.uid))
        return found

    def change_venue(self, change: Callable[[Venue], Venue]) -> None:
        self.venue = change_venue(self.folder, change)

    def name(self, number: int) -> str:
        return name_of(self.venue.catalogue.item(number))

    def identify(self, tag: Tag, found: Reading) -> int:
        """The item of a tag that is in service. A sound one that the register lacks is entered."""
        if found.item is None or found.duplicates:
            is_plain = found.error and not found.loan and not found.is_staff_tag
            raise LeftAloneError(str(found.error) if is_plain else found.description(self.venue))
        if found.item >= len(self.venue.catalogue):
            cure = "`tagtrail restore --items`" if self.venue.key else "a new pack"
            raise LeftAloneError(f"This tag carries an item that is newer than this folder. It needs {cure}.")
        if not found.registered and not found.pending:
            self.register.enter(self.adopted(tag, found, found.item))
        return found.item

    def adopted(self, tag: Tag, found: Reading, number: int) -> RegisteredTag:
        """The row for a sound tag that was flashed elsewhere."""
        return RegisteredTag(
            number, tag.uid, tag.chip, found.frame, other_touches=int(found.touches is not None)
        )

    def record(self, tag: Tag, found: Reading, counters: Counters) -> Record:
        """The record of a tag that holds these counters, with what the register knows of it."""
        record = Record.of(tag.uid, tag.chip, counters, touches=found.touches)
        return self.with_facts(counters.label.item, record, self.register.tag_with(tag.uid))

    def with_facts(self, number: int, record: Record, row: RegisteredTag | None) -> Record:
        return with_register_facts(record, row)

    def remember(self, number: int, record: Record, *, just_written: bool = False) -> Record:
        """Make this the item's last sound reading. Gives it with what the one before tells about it."""
        previous, previous_s = self.register.last_sound(number)
        if previous and previous.uid == record.uid and record.visits >= previous.visits:
            if Problem.INFLATED in previous.problems:
                record = record.with_problems(Problem.INFLATED)
            record = with_extra_wear(record, previous)
            if not just_written:
                elapsed_s = None if self.emulated or previous_s is None else time.time() - previous_s
                record = record.with_problems(*problems_of_growth(previous, record, elapsed_s))
        record = self.learnt[number] = follow(previous, record)
        self.register.set_last_sound(number, record, time.time())
        return record

    def start_touch_counter(self, tag: Tag, found: Reading, own_visits: int) -> None:
        """Have an unlocked, registered tag count touches. Its estimate of phones starts at nothing."""
        if tag.chip.has_touch_counter and found.touches is None:
            self.register.amend(tag.uid, other_touches=-own_visits)
            # A tag whose settings are locked goes on counting visits.
            with suppress(RefusedError):
                tag.enable_touch_counter()
            self.register.add_other_touches(tag.uid, tag.read_touch_counter() or 0)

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
    emulated = False

    def go_round(self, job: Job, control: Control, chip: Chip | None = None) -> Iterator[Served]:
        """Waits for ever, also for an unplugged reader."""
        if not job.left:
            return
        with open_device(control.reader) as device:
            control.say(f"Hold one tag at a time near {device.name}, away from the others.")
            control.report(job.prompt())
            hint = chip or self.venue.chip
            for tag in device.arrivals(
                hint=hint, notify=lambda what: control.say(str(what)), stop=control.stop
            ):
                yield self.serve(job, tag)
                if not job.left:
                    return
                control.report(job.prompt())
