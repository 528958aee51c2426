"""What a tag holds, and which item it answers for, from its memory and the register together."""

from contextlib import suppress
from typing import NamedTuple

from reader.app.staff_tag import is_staff_tag
from reader.contact import Contact
from reader.links.tag import RefusedError, Tag
from reader.venue import Venue
from tagformat.errors import State, UnusableTagError, damaged
from tagformat.framing import FRAME_PEEK, message_end
from tagformat.image import Counters, decode_image, frame_end
from tagformat.layout import Label, lay_out
from tagformat.library_tags import BYTES_NEEDED, LoanTag, find_loan_tag
from tools.history.facts import RegisteredTag
from tools.history.register import PendingWrite, Register

EMPTY = (State.BLANK, State.UNFORMATTED)


class Examined(NamedTuple):
    item: int | None
    registered: RegisteredTag | None
    """The register's row for this UID."""
    pending: PendingWrite | None
    error: UnusableTagError | None = None
    """Why it is not a sound tag of this venue's."""
    counters: Counters | None = None
    """The item's counts as this tag has them. They can outlast a broken link."""
    frame: bytes = b""
    contact: Contact | None = None
    """For a sound tag only."""
    duplicates: str | None = None
    """It is sound, but the register has its item on the tag with this UID."""
    loan: LoanTag | None = None
    is_staff_tag: bool = False
    touches: int | None = None
    """Its touch counter, this contact included. None if it keeps none."""

    @property
    def state(self) -> State:
        return self.error.state if self.error else State.OURS

    @property
    def was_cut(self) -> bool:
        """Whether flashing or a tap left it half written, and so perhaps with a weak page."""
        return bool(self.pending or (self.contact and not self.contact.at_rest))

    def description(self, venue: Venue) -> str:
        """One sentence on a tag that is not in service."""
        if self.loan:
            barcode = f" for item {self.loan.item_id}" if self.loan.item_id else ""
            return f"This is a library's loan tag (ISO 28560-{self.loan.part}){barcode}."
        if self.is_staff_tag:
            return "This is a staff tag, which ends visits on lent devices."
        if self.error:
            return self.error.finding
        item = venue.catalogue.item(self.item or 0)
        if self.duplicates:
            return f"This tag is a second one for item {item.id}, which is on tag {self.duplicates}."
        return f"This tag carries {item.id} ({item.name}), which is not in the catalogue now."


def examine(tag: Tag, venue: Venue, register: Register) -> Examined:
    registered, pending = register.tag_with(tag.uid), register.pending_on(tag.uid)
    item = pending.item if pending and pending.sealing else registered.item if registered else None
    found = Examined(item, registered, pending)
    try:
        contact = Contact(tag, venue.id)
        counters = contact.read_all()
        opening = tag.read(0, contact.layout.start)
        frame = opening[: frame_end(tag.chip.tag_type, opening)]
        if item is not None and item != counters.label.item:
            raise damaged(f"it holds the counts of item {venue.catalogue.item(counters.label.item).id}")
    except UnusableTagError as error:
        return _examine_unusable(tag, venue, found._replace(error=error))
    number = counters.label.item
    # A lent device's register hears of no replacements, so it is no evidence.
    duplicates = register.owner(number) if item is None and venue.key else None
    return found._replace(item=number, counters=counters, frame=frame, contact=contact, duplicates=duplicates)


def _examine_unusable(tag: Tag, venue: Venue, found: Examined) -> Examined:
    pending = found.pending
    if pending and pending.sealing and pending.counters:
        return found._replace(counters=_behind_torn_label(tag, pending.counters.label))
    if found.registered and not pending:
        found = _salvage(tag, venue, found, found.registered)
    if found.state not in EMPTY and not pending and not found.counters:
        with suppress(RefusedError):
            # A loan tag that staff have reused keeps its DSFID, so that of a registered tag tells nothing.
            _, dsfid = (not found.registered and tag.read_afi_and_dsfid()) or (0, 0)
            loan = find_loan_tag(tag.chip.tag_type, tag.read(0, BYTES_NEEDED), dsfid)
            return found._replace(loan=loan, is_staff_tag=is_staff_tag(tag))
    return found


def _salvage(tag: Tag, venue: Venue, found: Examined, registered: RegisteredTag) -> Examined:
    """The register knows where the counts lay, even if the message that leads to them is gone."""
    area, frame = tag.read(0, tag.chip.user_bytes), registered.frame
    with suppress(UnusableTagError):
        counters = decode_image(tag.chip, frame + area[len(frame) :])
        if (counters.label.venue_id, counters.label.item) == (venue.id, registered.item):
            error = damaged("its link is broken or replaced, and its counts are whole")
            return found._replace(error=error, counters=counters)
    if found.state is State.FOREIGN and frame and area.startswith(frame):
        return found._replace(error=damaged("its link is whole, and its counts are gone"))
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
