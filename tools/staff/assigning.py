"""Giving a tag an item: which item it may take, and the writes and register entries that do it."""

from collections.abc import Iterable
from typing import NamedTuple

from reader.contact import WriteFailedError
from reader.links.tag import Tag
from reader.storage.record import Problem
from tagformat.chips import Chip
from tagformat.errors import State
from tagformat.image import Counters, encode_image
from tagformat.layout import align
from tools.staff.examining import EMPTY, Reading
from tools.staff.fitting import fit_counters
from tools.staff.outdated import (
    FlashedFor,
    invites_multi_block_reads,
    is_same_message,
    with_multi_block_reads,
)
from tools.staff.progress import Remedy, Waiting
from tools.staff.register import RegisteredTag
from tools.staff.venue_tags import Job, LeftAloneError, VenueTags
from tools.staff.writing import Rewrite


class Choices(NamedTuple):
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


def require_expendable(tags: VenueTags, tag: Tag, found: Reading, choices: Choices) -> None:
    """Unless staff insist, only an empty tag or one whose flashing was cut may be overwritten."""
    what = found.description(tags.venue)
    if found.loan:
        if not choices.loan_tag or choices.loan_tag.upper() not in (found.loan.item_id.upper(), tag.uid):
            raise LeftAloneError(
                f"{what} It was left as it is, since the library could no longer lend that item. "
                f"If the tag is out of use, `flash --overwrite-loan-tag {tag.uid}` takes it.",
                Remedy.LOAN_TAG,
            )
    elif not (choices.force or found.state in EMPTY or found.pending):
        cure = "overwrites it" if found.error else "reuses it, and `flash --erase` wipes it"
        raise LeftAloneError(f"{what} It was left as it is. --force {cure}.", Remedy.FORCE)


def item_in_service(tags: VenueTags, found: Reading) -> int | None:
    catalogue, own = tags.venue.catalogue, found.item
    is_active = own is not None and own < len(catalogue) and own not in catalogue.retired
    return own if is_active and not found.duplicates else None


class AssigningJob(Job):
    """A round in which a blank tag may become an item's."""

    def __init__(
        self, tags: VenueTags, choices: Choices, todo: Iterable[int], total: int | None = None
    ) -> None:
        super().__init__(tags, todo, total)
        self.choices, registered = choices, tags.register.tags()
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

    def claim(self, tag: Tag, found: Reading) -> int:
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
            raise LeftAloneError(
                "No item is waiting for a new tag. To replace a tag, name its ITEM.", Remedy.NAME_ITEM
            )
        if (owner := tags.register.owner(number)) and not choices.replace:
            raise LeftAloneError(
                f"{tags.name(number)} is on tag {owner}. --replace moves it to a new tag.", Remedy.REPLACE
            )
        wanted = choices.chip or tags.venue.chip
        if tag.chip != wanted and (choices.chip or not choices.replace):
            raise LeftAloneError(
                f"This tag is a {tag.chip.name} ({tag.chip.user_bytes:,} bytes), and {wanted.name} "
                f"({wanted.user_bytes:,} bytes) was expected. To use it, give --chip {tag.chip.name}.",
                Remedy.CHIP,
            )
        return number

    def _require_own(self, tag: Tag, found: Reading, own: int) -> None:
        tags, choices = self.tags, self.choices
        if choices.item not in (None, own):
            raise LeftAloneError(f"This tag carries {tags.name(own)}. It was left as it is.")
        if found.loan or found.state not in (State.OURS, State.DAMAGED):
            require_expendable(tags, tag, found, choices)
        if found.counters and not (found.pending or choices.force) and tags.is_unproven(tag):
            raise LeftAloneError(
                "This tag does not know its password, so it may be a copy. It was left as it is. "
                "`restore --force` gives it the backup's counts and a password.",
                Remedy.FORCE,
            )
        is_unknown = not (found.registered or found.pending or choices.force or choices.item == own)
        if is_unknown and not is_same_message(tag.chip, found.frame, tags.venue.blank_tag(own, tag.chip)[0]):
            raise LeftAloneError(
                f"This tag is not in the register. It has the number of {tags.name(own)}, but another link. "
                "If it is that item's tag, name the ITEM.",
                Remedy.NAME_ITEM,
            )

    def own_counts(self, found: Reading, number: int) -> Counters | None:
        """The item's counts: on this tag, or saved from a tag whose flashing was cut."""
        saved = (write.counters for write in self.tags.register.pending(number))
        candidates = filter(None, (found.counters if found.item == number else None, *saved))
        return max(candidates, key=lambda counters: counters.head.visits, default=None)

    def lay_out(
        self, tag: Tag, found: Reading, number: int, counts: Counters | None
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
        self, tag: Tag, found: Reading, frame: bytes, counters: Counters, *, keep_open: bool = False
    ) -> bool:
        """Make the tag hold exactly this, and register it as its item's. Says whether it was written."""
        tags, chip, writes = self.tags, tag.chip, tag.meter.writes
        register, number, visits = tags.register, counters.label.item, counters.head.visits
        generation = tags.unlock(tag)
        chosen_open = self.choices.open or tags.venue.settings.open
        wanted = (
            tags.venue.generations[0] if chip.has_password and not chosen_open and not keep_open else None
        )
        row = found.registered if found.registered and found.registered.item == number else None
        own_visits = self._note_own_visits(tag, found, row, counters)
        _write(tags, tag, found, frame, counters, generation, wanted)
        is_in_service = found.item == number and found.counters is not None
        # The counter of a tag that starts on a new item may hold touches from an earlier life.
        other_touches = row.other_touches if row else 1 if is_in_service else found.touches or 0
        if own_visits is None and found.counters:
            other_touches -= visits - found.counters.head.visits
        left_open = chosen_open or bool(keep_open and row and row.left_open)
        inherited = None if own_visits is None else visits - own_visits
        flashed_for = FlashedFor.of(tags.venue, counters)
        entered = RegisteredTag(
            number, tag.uid, chip, frame, wanted, left_open, inherited, None, other_touches, flashed_for
        )
        with register.at_once():
            register.finish(tag.uid, entered)
            tags.remember(number, tags.record(tag, found, counters), just_written=True)
            if not row or not found.contact or tag.meter.writes > writes:
                register.drop_from_round(number)
        tags.start_touch_counter(tag, found, visits if own_visits is None else own_visits)
        return tag.meter.writes > writes

    def _note_own_visits(
        self, tag: Tag, found: Reading, row: RegisteredTag | None, new: Counters
    ) -> int | None:
        """The visits that this very tag has counted for its item. None if no register has kept track."""
        tags, number = self.tags, new.label.item
        old = found.counters if found.item == number else None
        if not row:
            return None if old and old.head.visits and not found.pending else 0
        if old and Problem.INFLATED in tags.remember(number, tags.record(tag, found, old)).problems:
            tags.inflated.add(number)
        if row.inherited is None:
            return None
        own_visits = row.own_visits_at_change
        if own_visits is None:
            last = tags.register.last_sound(number)[0]
            known = last.own_visits if last and last.uid == tag.uid else 0
            own_visits = max(known, old.head.visits - row.inherited if old else 0)
        if not old or new.head.visits - own_visits != row.inherited:
            tags.register.amend(tag.uid, own_visits_at_change=own_visits)
        return own_visits


def _write(
    tags: VenueTags,
    tag: Tag,
    found: Reading,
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


def release(tags: VenueTags, tag: Tag, found: Reading, image: bytes) -> None:
    """Give a tag contents that are not this venue's, and no password. Its item's counts stay on record."""
    generation = tags.unlock(tag)
    if found.registered and found.counters:
        tags.remember(found.registered.item, tags.record(tag, found, found.counters))
    wipe_to = _begin(tags, tag, found, None)
    Rewrite(tag, image, None, wipe_to, after_cut=found.was_cut).prepare()
    if generation is not None or found.pending:
        tag.protect(None)
    tags.register.finish(tag.uid, None)


def _begin(tags: VenueTags, tag: Tag, found: Reading, counters: Counters | None) -> int:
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
