"""What a tag holds, and which item it answers for, from its memory and the register together."""

from contextlib import suppress
from typing import NamedTuple

from reader.contact import Contact
from reader.links.tag import Tag
from reader.venue import Venue
from tagformat.chips import Chip
from tagformat.errors import State, UnusableTagError, damaged
from tagformat.framing import FRAME_PEEK, message_end
from tagformat.image import Counters, decode_image, frame_end
from tagformat.layout import Label, lay_out
from tools.staff.register import Draft, Holder, Register

_FEATURES, _MULTI_BLOCK_READ = 3, 0x01  # A byte of the Type 5 capability container, and its flag.
EMPTY = (State.BLANK, State.UNFORMATTED)


class Finding(NamedTuple):
    state: State
    note: str
    """What is wrong with a tag that is not sound, or is a stray."""
    item: int | None
    holder: Holder | None
    """The register's row for this UID."""
    draft: Draft | None
    counters: Counters | None = None
    """The item's counts as this tag has them. They can outlast a broken link."""
    frame: bytes = b""
    contact: Contact | None = None
    """For a sound tag only."""
    stray: bool = False
    """It is sound, but the register has its item on another tag."""

    @property
    def was_cut(self) -> bool:
        """Whether flashing or a tap left it half written, and so perhaps with a weak page."""
        return bool(self.draft or (self.contact and not self.contact.at_rest))


def survey(tag: Tag, venue: Venue, register: Register) -> Finding:
    holder, draft = register.holder_with(tag.uid), register.draft_with(tag.uid)
    item = draft.item if draft and draft.sealing else holder and holder.item
    try:
        contact = Contact(tag, venue.id)
        counters = contact.read_all()
        opening = tag.read(0, contact.layout.start)
        frame = opening[: frame_end(tag.chip.tag_type, opening)]
        if item is not None and item != counters.label.item:
            raise damaged(f"it holds the counts of item {venue.catalogue.item(counters.label.item).id}")
    except UnusableTagError as error:
        found = Finding(error.state, str(error), item, holder, draft)
        if draft and draft.sealing and draft.counters:
            return found._replace(counters=_behind_torn_label(tag, draft.counters.label))
        return _salvage(tag, venue, found, holder) if holder and not draft else found
    number = counters.label.item
    found = Finding(State.OURS, "", number, holder, draft, counters, frame, contact)
    owner = register.owner(number)
    # A lent device hears of no replacements, so its register is no evidence.
    if item is None and owner and venue.key:
        note = (
            f"This tag is a second one for item {venue.catalogue.item(number).id}, which is on tag {owner}."
        )
        return found._replace(note=note, stray=True)
    return found


def _salvage(tag: Tag, venue: Venue, found: Finding, holder: Holder) -> Finding:
    """The register knows where the counts lay, even if the message that leads to them is gone."""
    area = tag.read(0, tag.chip.user_bytes)
    with suppress(UnusableTagError):
        counters = decode_image(tag.chip, holder.frame + area[len(holder.frame) :])
        if (counters.label.venue_id, counters.label.item) == (venue.id, holder.item):
            error = damaged("its link is broken or replaced, and its counts are whole")
            return found._replace(state=error.state, note=str(error), counters=counters)
    if found.state is State.FOREIGN and holder.frame and area.startswith(holder.frame):
        error = damaged("its link is whole, and its counts are gone")
        return found._replace(state=error.state, note=str(error))
    return found


def _behind_torn_label(tag: Tag, label: Label) -> Counters | None:
    """A label that reads right only now and then lets visitors be counted before flashing is finished."""
    chip = tag.chip
    layout = lay_out(chip, message_end(chip, tag.read(0, FRAME_PEEK)) or chip.user_bytes, label)
    if layout.end > chip.user_bytes:
        return None
    area = bytearray(tag.read(0, layout.end))
    area[layout.start : layout.start + len(layout.label_bytes)] = layout.label_bytes
    try:
        return decode_image(chip, bytes(area))
    except UnusableTagError:
        return None


def invites_multi_block_reads(chip: Chip, frame: bytes) -> bool:
    return chip.tag_type == 5 and len(frame) > _FEATURES and bool(frame[_FEATURES] & _MULTI_BLOCK_READ)


def with_multi_block_reads(chip: Chip, frame: bytes, invited: bool) -> bytes:
    if chip.tag_type != 5 or not frame:
        return frame
    features = frame[_FEATURES] & ~_MULTI_BLOCK_READ | invited
    return frame[:_FEATURES] + bytes([features]) + frame[_FEATURES + 1 :]


def has_frame(chip: Chip, found: bytes, wanted: bytes) -> bool:
    """Whether they carry the same message. The flag for multi-block reads is the staff's choice."""
    return with_multi_block_reads(chip, found, False) == with_multi_block_reads(chip, wanted, False)
