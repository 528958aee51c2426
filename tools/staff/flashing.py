"""The rounds of `flash`: items onto tags, an image file onto a tag, staff tags, and wiping tags."""

from pathlib import Path
from typing import NamedTuple

from reader.app.staff_tag import staff_tag_frame
from reader.fit import check_fit
from reader.folder import load_master
from reader.links.tag import Tag
from reader.storage.place import Place
from reader.venue import Venue
from tagformat.chips import Chip, chip_named
from tagformat.errors import State, TagtrailError, UnusableTagError
from tagformat.framing import empty_frame
from tagformat.image import Counters, decode_image, frame_end
from tagformat.messages import Message, Remedy, Step
from tagformat.text import counted
from tools.dumps import Dump, read_dump
from tools.history.facts import UNKNOWN, RegisteredTag
from tools.history.register import Register, lacks_password
from tools.staff.assigning import AssigningJob, AssigningOptions, item_in_service, release, require_expendable
from tools.staff.examining import Examined
from tools.staff.outdated import is_outdated
from tools.staff.progress import Control, RequestError, Summary, TagOutcome
from tools.staff.rounds import check_new_chip, open_venue_tags, run
from tools.staff.venue_tags import Job, LeftAloneError, TagResult, VenueTags


class FlashRequest(NamedTuple):
    """The options of `tagtrail flash`. With none, it serves every item that is waiting for a tag."""

    item: str | None = None
    chip: Chip | None = None
    everything: bool = False
    replace: bool = False
    image: Path | None = None
    erase: bool = False
    staff_tag: bool = False
    force: bool = False
    loan_tag: str | None = None
    open: bool = False
    multi_block_reads: bool | None = None


def flash(folder: Path, request: FlashRequest, control: Control) -> Summary:
    _check(request, control)
    venue, chip = load_master(folder, "write tags"), request.chip
    number = None if request.item is None else venue.catalogue.active_number(request.item)
    choices = AssigningOptions(
        number,
        chip,
        request.replace,
        request.force,
        request.open,
        request.multi_block_reads,
        request.loan_tag,
    )
    with open_venue_tags(
        Place.of_reader(folder, control.reader), venue, confirm_date=control.confirm_date
    ) as tags:
        job: Job
        if request.image:
            dump = read_dump(request.image)
            job = FlashImage(tags, choices, dump)
            chip = chip or (venue.chip if venue.chip in dump.candidates else dump.candidates[0])
        elif request.erase or request.staff_tag:
            job = (Erase if request.erase else MakeStaffTag)(tags, choices)
        else:
            job = Flash(tags, choices, everything=request.everything or control.is_rehearsal)
            check_fit(venue, chip, job.todo if chip else ())
        if control.is_rehearsal and not job.todo and job.left:
            raise RequestError("Name the ITEM whose emulated tag to write, or a real reader with --reader.")
        if request.replace and job.todo:
            tags.bring_new_tag(next(iter(job.todo)), chip or venue.chip)
        if not job.left:
            control.say(
                Message(
                    "Every item has its tag.",
                    Remedy(Step.NAME_ITEM, "write one again"),
                    Remedy(Step.FLASH_ALL, "write them all"),
                )
            )
        elif not request.erase and not request.staff_tag:
            control.say(
                Message(
                    "Without the venue's key, tags with a password can never be changed.",
                    Remedy(Step.SAVE_KEY, "keep a copy away from this computer"),
                )
            )
        return run(job, control, chip)


def _check(request: FlashRequest, control: Control) -> None:
    if request.erase and (request.image or request.replace):
        raise RequestError("--erase goes with neither --image nor --replace.")
    if request.staff_tag and (control.is_rehearsal or request.item or request.image or request.erase):
        raise RequestError("--staff-tag takes a real reader with --reader, and no ITEM, --image or --erase.")
    if request.replace and request.item is None and not request.image:
        raise RequestError("Name the ITEM whose tag to --replace.")
    check_new_chip(request.chip, control, replace=request.replace)


def waiting_items(venue: Venue, register: Register) -> list[int]:
    """Items whose tags are missing, half written, without their password, or left behind by a change."""
    rows, half_written = register.tags, {write.item for write in register.pending()}

    def is_waiting(row: RegisteredTag) -> bool:
        locked_out = row.generation not in (None, UNKNOWN, *venue.generations)
        return (
            locked_out
            or lacks_password(row, venue)
            or is_outdated(venue, row.item, chip_named(row.chip), row.frame, row.flashed_for)
        )

    return [n for n in _to_tag(venue, register) if n not in rows or n in half_written or is_waiting(rows[n])]


def _to_tag(venue: Venue, register: Register) -> list[int]:
    """An item that was never on show gets a tag only when staff name it."""
    catalogue = venue.catalogue
    return [
        number for number in catalogue.active if number not in catalogue.never_open or number in register.tags
    ]


class Flash(AssigningJob):
    def __init__(self, tags: VenueTags, choices: AssigningOptions, *, everything: bool = False) -> None:
        active = _to_tag(tags.venue, tags.register)
        if choices.item is not None:
            super().__init__(tags, choices, [choices.item])
        else:
            todo = active if everything else waiting_items(tags.venue, tags.register)
            super().__init__(tags, choices, todo, len(active))

    def serve(self, tag: Tag, found: Examined) -> TagResult:
        number = self.claim(tag, found)
        counts, former = self.own_counts(tag, found, number), self.tags.register.tags.get(number)
        frame, counters = self.lay_out(tag, found, number, counts)
        has_changed = self.place(tag, found, frame, counters)
        if self.tags.came_written:
            return TagResult(TagOutcome.FLASHED, number, "")
        if not has_changed:
            return TagResult(TagOutcome.UNCHANGED, number, "It was written already.")
        if counters.head.visits:
            return TagResult(
                TagOutcome.FLASHED, number, f"It keeps its {counted(counters.head.visits, 'visit')}."
            )
        empty = Message("It starts empty.", Remedy(Step.MEND, "bring back its counts"))
        return TagResult(TagOutcome.FLASHED, number, empty if former and not counts else "")


class _OneTag(AssigningJob):
    """Ends with the first tag that it serves, which need not carry any item."""

    def __init__(self, tags: VenueTags, choices: AssigningOptions) -> None:
        super().__init__(tags, choices, [] if choices.item is None else [choices.item], 1)
        self._served = False

    @property
    def left(self) -> int:
        return int(not self._served)

    def _give_up(self, tag: Tag, found: Examined, image: bytes) -> None:
        """A tag in service has to be named or forced, since it loses its counts."""
        tags, choices, own = self.tags, self.choices, item_in_service(self.tags, found)
        if found.loan or (own is None and found.error and not found.is_staff_tag):
            require_expendable(tags, tag, found, choices)
        elif own is not None and (not choices.force or choices.item not in (None, own)):
            raise LeftAloneError(
                f"This tag carries {tags.name(own)}, and was left as it is.",
                Remedy(Step.FORCE if choices.item in (None, own) else Step.NAME_ITEM, "lose its counts"),
            )
        release(tags, tag, found, image)
        self._served = True


class Erase(_OneTag):
    def serve(self, tag: Tag, found: Examined) -> TagResult:
        self._give_up(tag, found, empty_frame(tag.chip))
        return TagResult(TagOutcome.ERASED, self.choices.item, "It is blank, and has no password.")


class MakeStaffTag(_OneTag):
    def serve(self, tag: Tag, found: Examined) -> TagResult:
        self._give_up(tag, found, staff_tag_frame(tag.chip))
        return TagResult(
            TagOutcome.FLASHED, note="It is a staff tag: holding it to a lent device ends the visit."
        )


class FlashImage(_OneTag):
    """An image of this venue's becomes its item's tag. Any other is copied, and gets no password."""

    def __init__(self, tags: VenueTags, choices: AssigningOptions, dump: Dump) -> None:
        if not dump.candidates:
            raise TagtrailError(
                f"The image ({dump.chip_name}) is not the whole memory of a chip that tagtrail can write."
            )
        self._dump = dump
        self._counters = _our_counters(tags.venue, dump.candidates[0], dump.user_area, force=choices.force)
        if self._counters:
            number = self._counters.label.item
            if number not in tags.venue.catalogue.active or choices.item not in (None, number):
                raise TagtrailError(f"The image is of {tags.name(number)}, and fits that item's tag only.")
            choices = choices._replace(item=number)
        super().__init__(tags, choices)

    def serve(self, tag: Tag, found: Examined) -> TagResult:
        dump, counters = self._dump, self._counters
        if tag.chip not in dump.candidates:
            raise LeftAloneError(
                f"The image was made for {dump.chip_name}, and this tag is a {tag.chip.name}.",
                Remedy(Step.MEND, "move counts to another chip"),
            )
        self.choices = self.choices._replace(chip=tag.chip)
        if not counters:
            self._give_up(tag, found, dump.user_area)
            return TagResult(
                TagOutcome.FLASHED, self.choices.item, "The image is not this venue's, so it has no password."
            )
        number = self.claim(tag, found)
        own, visits = self.own_counts(tag, found, number), counters.head.visits
        if own and own.head.visits > visits and not self.choices.force:
            raise LeftAloneError(
                f"This tag has {counted(own.head.visits, 'visit')}, and the image {visits:,}. "
                "It was left as it is.",
                Remedy(Step.FORCE, "roll it back"),
            )
        self.place(tag, found, dump.user_area[: frame_end(tag.chip.tag_type, dump.user_area)], counters)
        self._served = True
        return TagResult(TagOutcome.FLASHED, number, f"It has the image's {counted(visits, 'visit')}.")


def _our_counters(venue: Venue, chip: Chip, user_area: bytes, *, force: bool) -> Counters | None:
    try:
        counters = decode_image(chip, user_area)
    except UnusableTagError as error:
        if error.state is State.DAMAGED and not force:
            raise TagtrailError(
                f"The image is damaged: {error.detail}.", Remedy(Step.FORCE, "copy it anyway")
            ) from None
        return None
    return counters if counters.label.venue_id == venue.id else None
