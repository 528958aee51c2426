"""Giving a tag an item: which item it may take, and the writes and register entries that do it."""

from collections.abc import Iterable
from typing import NamedTuple

from reader.contact import WriteFailedError
from reader.links.tag import Tag
from tagformat.chips import Chip
from tagformat.errors import State
from tagformat.image import Counters, encode_image
from tagformat.layout import align
from tagformat.messages import Remedy, Step
from tools.history.facts import Occasion, Problem, RegisteredTag, Write
from tools.history.fitting import fit_counters
from tools.history.register import lacks_password
from tools.staff.examining import EMPTY, Examined
from tools.staff.outdated import (
    flashed_for,
    invites_multi_block_reads,
    is_same_message,
    with_multi_block_reads,
)
from tools.staff.progress import Waiting
from tools.staff.venue_tags import Job, LeftAloneError, VenueTags
from tools.staff.writing import Rewrite


class AssigningOptions(NamedTuple):
    """What staff have asked for."""

    item: int | None = None
    chip: Chip | None = None
    """The chip of new tags, if it is not the venue's."""
    replace: bool = False
    force: bool = False
    open: bool = False
    multi_block_reads: bool | None = None
    """None leaves a tag's flag as it is."""
    loan_tag: str | None = None
    """The barcode or the UID of the one library loan tag that may be overwritten."""


def require_expendable(tags: VenueTags, tag: Tag, found: Examined, choices: AssigningOptions) -> None:
    """Unless staff insist, only an empty tag or one whose flashing was cut may be overwritten."""
    what = found.description(tags.venue)
    if found.loan:
        if not choices.loan_tag or choices.loan_tag.upper() not in (found.loan.item_id.upper(), tag.uid):
            raise LeftAloneError(
                f"{what} It was left as it is, since the library could no longer lend that item.",
                Remedy(Step.OVERWRITE_LOAN_TAG, "take a tag that is out of use", tag.uid),
            )
    elif not (choices.force or found.state in EMPTY or found.pending):
        cures = [
            Remedy(Step.FORCE, "overwrite it"),
            *([] if found.error else [Remedy(Step.ERASE, "wipe it")]),
        ]
        raise LeftAloneError(f"{what} It was left as it is.", *cures)


def item_in_service(tags: VenueTags, found: Examined) -> int | None:
    catalogue, own = tags.venue.catalogue, found.item
    is_active = own is not None and own < len(catalogue) and own not in catalogue.retired
    return own if is_active and not found.duplicates else None


class AssigningJob(Job):
    """A round in which a blank tag may become an item's."""

    def __init__(
        self, tags: VenueTags, choices: AssigningOptions, todo: Iterable[int], total: int | None = None
    ) -> None:
        super().__init__(tags, todo, total)
        self.choices, registered = choices, tags.register.tags
        self._untagged = dict.fromkeys(number for number in self.todo if number not in registered)

    def _next_untagged(self) -> int | None:
        while self._untagged and (first := next(iter(self._untagged))) not in self.todo:
            del self._untagged[first]
        return next((n for n in self._untagged if n in self.todo and not self.tags.register.owner(n)), None)

    def prompt(self) -> Waiting:
        """Ask for a tag that may be half written first, and then for a new tag if any item needs one."""
        tags, choices = self.tags, self.choices
        if choices.item is not None and choices.replace:
            return self.waiting(choices.item, f"Next: a tag for {tags.name(choices.item)}.")
        asked = [
            (
                write.item,
                f"Tag {write.uid} is not finished. Present it again: {tags.name(write.item)} waits for it.",
            )
            for write in tags.register.pending()
            if write.item is not None and write.item in self.todo
        ]
        if (untagged := self._next_untagged()) is not None:
            asked.append((untagged, f"Next: a new tag for {tags.name(untagged)}."))
        return self.waiting(asked[0][0], " ".join(text for _, text in asked)) if asked else super().prompt()

    def claim(self, tag: Tag, found: Examined) -> int:
        """The item that this tag is to carry. A tag in service keeps its own, whatever is next in line."""
        tags, choices = self.tags, self.choices
        if found.duplicates and choices.replace and choices.item is not None and found.item == choices.item:
            return choices.item
        if (own := item_in_service(tags, found)) is not None:
            self._require_own(tag, found, own)
            return own
        require_expendable(tags, tag, found, choices)
        number = self._next_untagged() if choices.item is None else choices.item
        if number is None:
            raise LeftAloneError("No item is waiting for a new tag.", Remedy(Step.REPLACE, "replace a tag"))
        if (owner := tags.register.owner(number)) and not choices.replace:
            raise LeftAloneError(
                f"{tags.name(number)} is on tag {owner}.", Remedy(Step.REPLACE, "move it to a new tag")
            )
        wanted = choices.chip or tags.venue.chip
        if tag.chip != wanted and (choices.chip or not choices.replace):
            raise LeftAloneError(
                f"This tag is a {tag.chip.name} ({tag.chip.user_bytes:,} bytes), and {wanted.name} "
                f"({wanted.user_bytes:,} bytes) was expected.",
                Remedy(Step.USE_CHIP, "use it", tag.chip.name),
            )
        return number

    def _require_own(self, tag: Tag, found: Examined, own: int) -> None:
        tags, choices = self.tags, self.choices
        if choices.item not in (None, own):
            raise LeftAloneError(f"This tag carries {tags.name(own)}. It was left as it is.")
        if found.loan or found.state not in (State.OURS, State.DAMAGED):
            require_expendable(tags, tag, found, choices)
        if found.counters and not (found.pending or choices.force) and tags.is_unproven(tag):
            raise LeftAloneError(
                "This tag does not know its password, so it may be a copy. It was left as it is.",
                Remedy(Step.FORCE, "take it back into service"),
            )
        is_unknown = not (found.registered or found.pending or choices.force or choices.item == own)
        if is_unknown and not is_same_message(tag.chip, found.frame, tags.venue.blank_tag(own, tag.chip)[0]):
            raise LeftAloneError(
                f"This tag is not on record. It has the number of {tags.name(own)}, but another link.",
                Remedy(Step.NAME_ITEM, "take it for that item's tag"),
            )

    def own_counts(self, tag: Tag, found: Examined, number: int) -> Counters | None:
        """The item's counts: on this tag, or saved from a tag whose flashing was cut.

        The tag's are recorded, before anything is written. A tag that may be a copy has none.
        """
        held = found.counters if found.item == number else None
        if held and not found.pending and self.tags.is_unproven(tag):
            held = None
        if held:
            self.tags.note_reading(tag, found, held)
        saved = (write.counters for write in self.tags.register.pending(number))
        return max(filter(None, (held, *saved)), key=lambda counters: counters.head.visits, default=None)

    def lay_out(
        self, tag: Tag, found: Examined, number: int, counts: Counters | None
    ) -> tuple[bytes, Counters]:
        """The item's frame, and these counts fitted in after it. May raise NoRoomError."""
        venue, invited = self.tags.venue, self.choices.multi_block_reads
        frame, blank = venue.blank_tag(number, tag.chip)
        if invited is None:
            invited = invites_multi_block_reads(
                tag.chip, found.registered.frame if found.registered else found.frame
            )
        fitted = fit_counters(counts or blank, blank.label, venue.settings.half_life, tag.chip.endurance)
        return with_multi_block_reads(tag.chip, frame, invited), fitted

    def place(
        self, tag: Tag, found: Examined, frame: bytes, counters: Counters, *, keep_open: bool = False
    ) -> bool:
        """Make the tag hold exactly this, and register it as its item's. Says whether it was written.

        Call `own_counts` first. The order matters, since the tag can leave at any step:

        1. The write is recorded as a fact, so that the history knows both levels that the tag may hold.
        2. The password and the counters are written, under a pending write that keeps the counts.
        3. In one transaction the pending write ends, and the tag is registered and recorded as read.
        """
        tags, chip, writes, number = self.tags, tag.chip, tag.meter.writes, counters.label.item
        had = tags.unlock(tag)
        is_chosen_open = self.choices.open or tags.venue.settings.open
        gets_password = chip.has_password and not is_chosen_open and not keep_open
        wanted = tags.venue.generations[0] if gets_password else None
        old = found.counters if found.item == number else None
        if not old or old.head.visits != counters.head.visits or tags.life(number).findings.unread:
            tags.store.add(Write(number, tag.uid, counters.head.visits))
        _write(tags, tag, found, frame, counters, had, wanted)
        wrote = tag.meter.writes > writes

        was_left_open = bool(
            found.registered and found.registered.item == number and found.registered.left_open
        )
        left_open = is_chosen_open or (keep_open and was_left_open)
        registered = RegisteredTag(
            number, tag.uid, chip.name, frame, wanted, left_open, flashed_for(tags.venue, counters)
        )
        remaining = {
            Problem.UNPROTECTED: lacks_password(registered, tags.venue),
            Problem.MISLED: old
            and old.head.body == counters.head.body
            and Problem.MISLED in tags.life(number).findings.problems,
        }
        with tags.store.at_once():
            tags.register.finish(tag.uid, registered)
            if wrote or not old or tags.life(number).has_unread_write:
                problems = tuple(problem for problem, remains in remaining.items() if remains)
                tags.note_reading(tag, found._replace(counters=None), counters, Occasion.WRITTEN, problems)
        tags.start_touch_counter(tag, found, counters)
        return tag.meter.writes > writes


def _write(
    tags: VenueTags,
    tag: Tag,
    found: Examined,
    frame: bytes,
    counters: Counters,
    had: int | None,
    wanted: int | None,
) -> None:
    """`had` and `wanted` are generations of the password. Where only counts change, it writes like a tap."""
    contact, old, register = found.contact, found.counters, tags.register
    image = encode_image(tag.chip, frame, counters)
    in_place = contact and old and not found.pending and (found.frame, old.label) == (frame, counters.label)
    is_right = old and in_place and not found.was_cut and encode_image(tag.chip, frame, old) == image
    if contact and in_place and had == wanted:
        if not is_right:
            contact.commit(counters.head.copy(), dict(enumerate(counters.segments)))
        return
    wipe_to = _begin(tags, tag, found, counters)
    if had != wanted or found.pending:
        tag.protect(None if wanted is None else tags.secret(tag.uid, wanted))
        register.amend(tag.uid, generation=wanted)
    if not is_right:
        rewrite = Rewrite(
            tag, image, align(len(frame), tag.chip.page_bytes), wipe_to, after_cut=found.was_cut
        )
        rewrite.prepare()
        register.set_sealing(tag.uid, True)
        try:
            rewrite.seal()
        except WriteFailedError:
            register.set_sealing(tag.uid, False)
            raise


def release(tags: VenueTags, tag: Tag, found: Examined, image: bytes) -> None:
    """Give a tag contents that are not this venue's, and no password. Its item's counts stay on record."""
    generation = tags.unlock(tag)
    if found.registered and found.counters:
        tags.note_reading(tag, found, found.counters)
    wipe_to = _begin(tags, tag, found, None)
    Rewrite(tag, image, None, wipe_to, after_cut=found.was_cut).prepare()
    if generation is not None or found.pending:
        tag.protect(None)
    tags.register.finish(tag.uid, None)


def _begin(tags: VenueTags, tag: Tag, found: Examined, counters: Counters | None) -> int:
    """Enter the pending write. Gives the offset up to which the tag's earlier contents have to be wiped."""
    if found.pending:
        wipe_to = tag.chip.user_bytes if found.pending.wipe_to else 0
    elif found.contact:
        wipe_to = found.contact.layout.end
    else:
        wipe_to = 0 if found.state in EMPTY and not found.registered else tag.chip.user_bytes
    tags.register.begin(tag.uid, tag.chip, wipe_to, counters)
    tag.format()
    return wipe_to
