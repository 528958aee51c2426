"""The rounds of `flash`: items onto tags, an image file onto a tag, and wiping tags."""

from reader.links.tag import Tag
from tagformat.chips import Chip
from tagformat.errors import State, TagtrailError, UnusableTagError
from tagformat.framing import empty_frame
from tagformat.image import Counters, decode_image, frame_end
from tagformat.layout import NoRoomError
from tools.dumps import Dump
from tools.staff.assigning import (
    Choices,
    claim,
    is_outdated,
    lay_out_for,
    learnt,
    place,
    prompt_for,
    release,
    require_expendable,
)
from tools.staff.bench import Bench, Job, LeftAloneError, Outcome, in_visits
from tools.staff.survey import Finding


def waiting_items(bench: Bench) -> list[int]:
    """Items with no tag, with a half-written one, or with one that `update` or `rekey` has left behind."""
    holders, venue = bench.register.holders(), bench.venue
    waiting = {draft.item for draft in bench.register.unfinished()}
    for number in venue.catalogue.active:
        try:
            if number not in holders or is_outdated(venue, holders[number]):
                waiting.add(number)
        except NoRoomError:
            waiting.add(number)
    return [number for number in venue.catalogue.active if number in waiting]


class Flash(Job):
    FIXES_LAZY_TAGS = True

    def __init__(self, bench: Bench, choices: Choices, *, everything: bool = False) -> None:
        active = bench.venue.catalogue.active
        if choices.item is not None:
            super().__init__(bench, [choices.item])
        else:
            super().__init__(bench, active if everything else waiting_items(bench), len(active))
        self._choices = choices

    def prompt(self) -> str:
        return prompt_for(self.bench, self.todo, self._choices) or super().prompt()

    def serve(self, tag: Tag) -> Outcome:
        bench, choices, found = self.bench, self._choices, self.bench.survey(tag)
        number = claim(bench, tag, found, self.todo, choices)
        counts, former = learnt(bench, found, number), bench.register.holder_of(number)
        frame, counters = lay_out_for(bench, tag, found, number, counts, choices)
        if not place(bench, tag, found, frame, counters, protect=_protects(bench, choices)):
            return Outcome("unchanged", number, "It was flashed already.")
        if counters.head.visits:
            return Outcome("flashed", number, f"It keeps its {in_visits(counters)}.")
        lost = former and not counts
        return Outcome(
            "flashed", number, "It starts empty. `restore` brings back its counts." if lost else ""
        )


def _protects(bench: Bench, choices: Choices) -> bool:
    return not (choices.open or bench.venue.settings.open)


class _OneTag(Job):
    """Ends with the first tag that it serves, which need not carry any item."""

    def __init__(self, bench: Bench, choices: Choices) -> None:
        super().__init__(bench, [] if choices.item is None else [choices.item], 1)
        self._choices, self._served = choices, False

    @property
    def left(self) -> int:
        return int(not self._served)

    def _give_up(self, tag: Tag, found: Finding, image: bytes) -> None:
        """A tag in service has to be named or forced, since it loses its counts."""
        bench, catalogue, choices = self.bench, self.bench.venue.catalogue, self._choices
        own = found.item
        in_service = own is not None and own < len(catalogue) and own not in catalogue.retired
        if own is not None and in_service and not found.stray:
            if not choices.force or choices.item not in (None, own):
                raise LeftAloneError(
                    f"This tag carries {bench.name(own)}, and was left as it is. "
                    "To lose its counts, name that ITEM and give --force."
                )
        elif found.state is not State.OURS:
            require_expendable(bench, found, choices.force)
        release(bench, tag, found, image)
        self._served = True


class Erase(_OneTag):
    def serve(self, tag: Tag) -> Outcome:
        self._give_up(tag, self.bench.survey(tag), empty_frame(tag.chip))
        return Outcome("erased", self._choices.item, "It is blank, and has no password.")


class FlashImage(_OneTag):
    """An image of this venue's becomes its item's tag. Any other is copied, and gets no password."""

    def __init__(self, bench: Bench, choices: Choices, dump: Dump) -> None:
        if not dump.candidates:
            raise TagtrailError(
                f"The image ({dump.chip_name}) is not the whole memory of a chip that tagtrail can write."
            )
        self._dump = dump
        counters = _our_counters(bench, dump.candidates[0], dump.user_area, force=choices.force)
        if counters:
            number = counters.label.item
            if number not in bench.venue.catalogue.active or choices.item not in (None, number):
                raise TagtrailError(f"The image is of {bench.name(number)}, and fits that item's tag only.")
            choices = choices._replace(item=number)
        self._counters = counters
        super().__init__(bench, choices)

    def serve(self, tag: Tag) -> Outcome:
        bench, dump, counters = self.bench, self._dump, self._counters
        if tag.chip not in dump.candidates:
            raise LeftAloneError(
                f"The image was made for {dump.chip_name}, and this tag is a {tag.chip.name}. "
                "`restore` moves counts to another chip."
            )
        found, choices = bench.survey(tag), self._choices._replace(chip=tag.chip)
        if not counters:
            self._give_up(tag, found, dump.user_area)
            return Outcome("flashed", choices.item, "The image is not this venue's, so it has no password.")
        number = claim(bench, tag, found, (), choices)
        own = learnt(bench, found, number)
        if own and own.head.visits > counters.head.visits and not choices.force:
            raise LeftAloneError(
                f"This tag has {in_visits(own)}, and the image {counters.head.visits:,}. "
                "It was left as it is. --force rolls it back."
            )
        frame = dump.user_area[: frame_end(tag.chip.tag_type, dump.user_area)]
        place(bench, tag, found, frame, counters, protect=_protects(bench, choices))
        self._served = True
        return Outcome("flashed", number, f"It has the image's {in_visits(counters)}.")


def _our_counters(bench: Bench, chip: Chip, user_area: bytes, *, force: bool) -> Counters | None:
    try:
        counters = decode_image(chip, user_area)
    except UnusableTagError as error:
        if error.state is State.DAMAGED and not force:
            raise TagtrailError(f"The image is damaged: {error.detail}. --force copies it anyway.") from None
        return None
    return counters if counters.label.venue_id == bench.venue.id else None
