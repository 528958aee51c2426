"""Where staff work: a venue, its register, and tags that come one at a time, real or emulated."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from emulator.chips import Firmware
from emulator.field import touch
from emulator.store import Tags, open_tags, spare_tag
from reader import keys
from reader.contact import WriteFailedError
from reader.links.devices import open_device
from reader.links.tag import ReaderError, RefusedError, Tag, TagLostError
from reader.storage.folder import change_venue
from reader.venue import Venue
from tagformat.chips import Chip
from tagformat.errors import TagtrailError
from tagformat.image import Counters
from tagformat.layout import NoRoomError
from tools.options import counted
from tools.staff.register import UNKNOWN, Holder, Register, open_register
from tools.staff.survey import Finding, survey

EMULATOR = "emulator"
REFUSED, CUT = "refused", "cut"
LATER_GENERATIONS = 16
"""How many rekeys a folder can have missed, by coming from a backup, and still open a tag."""


class LeftAloneError(TagtrailError):
    """This tag is not one that the job may change. The round goes on."""


class Outcome(NamedTuple):
    word: str
    item: int | None = None
    note: str = ""


def in_visits(counters: Counters) -> str:
    return counted(counters.head.visits, "visit")


class Event(NamedTuple):
    uid: str
    chip: Chip
    outcome: Outcome


class Job(ABC):
    """One kind of round. `todo` holds the items whose tags it still waits for, in order."""

    FIXES_LAZY_TAGS = False
    """Whether an emulated tag that was made for this round is stored, even if nothing was written to it."""

    def __init__(self, bench: "Bench", todo: Iterable[int], total: int | None = None) -> None:
        self.bench = bench
        self.todo = dict.fromkeys(todo)
        self.total = len(self.todo) if total is None else total

    @property
    def left(self) -> int:
        return len(self.todo)

    @abstractmethod
    def serve(self, tag: Tag) -> Outcome:
        """Do the work on one tag. Its item leaves `todo` unless this raises."""

    def prompt(self) -> str:
        number = next(iter(self.todo), None)
        return "" if number is None else f"Next: the tag of {self.bench.name(number)}."


class Bench(ABC):
    emulated: bool

    def __init__(self, folder: Path, venue: Venue, register: Register) -> None:
        self.folder, self.venue, self.register = folder, venue, register

    @abstractmethod
    def walk(self, job: Job, chip: Chip | None = None) -> Iterator[Event]:
        """Serve tags until the job is finished. `chip` is that of any new tags, if not the venue's."""

    def change_venue(self, change: Callable[[Venue], Venue]) -> None:
        self.venue = change_venue(self.folder, change)

    def bring_new_tag(self, number: int, chip: Chip) -> None:
        """Staff fetch a real one themselves."""
        return None

    def name(self, number: int) -> str:
        item = self.venue.catalogue.item(number)
        return f"{item.id} ({item.name})"

    def survey(self, tag: Tag) -> Finding:
        return survey(tag, self.venue, self.register)

    def identify(self, tag: Tag, found: Finding) -> int:
        """The item of a tag that is in service. A sound one that the register lacks is entered."""
        if found.item is None or found.stray:
            raise LeftAloneError(found.note)
        if found.item >= len(self.venue.catalogue):
            cure = "`tagtrail restore --items`" if self.venue.key else "a new pack"
            raise LeftAloneError(f"This tag carries an item that is newer than this folder. It needs {cure}.")
        if not found.holder and not found.draft:
            self.register.record(Holder(found.item, tag.uid, tag.chip.name, found.frame))
        return found.item

    def secret(self, uid: str, generation: int) -> bytes:
        assert self.venue.key
        return keys.tag_secret(keys.tap_key(self.venue.key, generation), uid)

    def unlock(self, tag: Tag) -> int | None:
        """Open a tag for writing. Gives the generation of its password, or None if it asks for none.

        Likely passwords are offered to an open tag too: a cut may have left one stored.
        """
        if not tag.chip.has_password:
            return None
        holder, protected = self.register.holder_with(tag.uid), tag.is_protected()
        generations = [*self.venue.generations]
        if holder and holder.generation is not None and holder.generation != UNKNOWN:
            generations.append(holder.generation)
        if protected:
            generations += range(generations[0] + LATER_GENERATIONS + 1)
        for generation in dict.fromkeys(generations):
            if tag.unlock(self.secret(tag.uid, generation)):
                if protected:
                    self._heard_of(tag.uid, generation)
                return generation if protected else None
        if protected:
            raise RefusedError(f"Tag {tag.uid} has a password that this venue's key does not give.")
        return None

    def _heard_of(self, uid: str, generation: int) -> None:
        if generation > self.venue.generations[0]:
            self.change_venue(lambda venue: venue.with_generation(generation))
        # Only a change that is known to be whole enters the newest generation.
        holder = self.register.holder_with(uid)
        if holder and (holder.generation in (None, UNKNOWN) or generation != self.venue.generations[0]):
            self.register.set_generation(uid, generation)


def _serve(job: Job, tag: Tag) -> Event:
    try:
        outcome = job.serve(tag)
        if outcome.item is not None:
            job.todo.pop(outcome.item, None)
    except (TagLostError, ReaderError):
        outcome = Outcome(CUT, note="The contact broke off before the tag was done. Present this tag again.")
    except (LeftAloneError, RefusedError, WriteFailedError, NoRoomError) as error:
        outcome = Outcome(REFUSED, note=str(error))
    return Event(tag.uid, tag.chip, outcome)


class ReaderBench(Bench):
    emulated = False

    def __init__(
        self, folder: Path, venue: Venue, register: Register, path: str, say: Callable[[str], None]
    ) -> None:
        super().__init__(folder, venue, register)
        self._path, self._say = path, say

    def walk(self, job: Job, chip: Chip | None = None) -> Iterator[Event]:
        """Waits for ever, also for an unplugged reader. To a tag, Ctrl-C is one more cut."""
        if not job.left:
            return
        with open_device(self._path) as device:
            self._say(f"Hold one tag at a time near {device.name}, away from the others. Ctrl-C stops.")
            self._say(job.prompt())
            for tag in device.arrivals(
                hint=chip or self.venue.chip, notify=lambda notice: self._say(str(notice))
            ):
                yield _serve(job, tag)
                if not job.left:
                    return
                self._say(job.prompt())


class EmulatorBench(Bench):
    """The register lies in the emulated tags' own file, so the two are saved together or not at all."""

    emulated = True

    def __init__(self, folder: Path, tags: Tags) -> None:
        assert tags.database
        super().__init__(folder, tags.venue, Register(tags.database))
        self.tags = tags
        self._spares: dict[int, Firmware] = {}

    def bring_new_tag(self, number: int, chip: Chip) -> None:
        """It comes to the reader in place of the item's own, and stays unless it is refused."""
        self._spares[number] = spare_tag(chip)

    def walk(self, job: Job, chip: Chip | None = None) -> Iterator[Event]:
        for number in list(job.todo):
            own = self.tags[number]
            holder = self.register.holder_of(number)
            if not holder or holder.uid != own.uid:
                frame = b""
                with suppress(NoRoomError):
                    frame = self.venue.blank_tag(number, own.chip)[0]
                self.register.record(Holder(number, own.uid, own.chip.name, frame))
            firmware = self._spares.get(number, own)
            event = _serve(job, touch(firmware))
            if event.outcome.word == REFUSED:
                event = event._replace(outcome=event.outcome._replace(item=number))
            elif firmware.writes or job.FIXES_LAZY_TAGS:
                self.tags[number] = firmware
            else:
                del self.tags[number]
            yield event


@contextmanager
def open_bench(
    folder: Path, venue: Venue, reader_path: str, say: Callable[[str], None] = lambda text: None
) -> Iterator[Bench]:
    """`say` gets what the person at a real reader should hear."""
    if reader_path == EMULATOR:
        with open_tags(folder, venue) as tags:
            yield EmulatorBench(folder, tags)
    else:
        with open_register(folder) as register:
            yield ReaderBench(folder, venue, register, reader_path, say)
