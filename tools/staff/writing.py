"""The order of writes that gives a tag a whole new user area.

1. Clear the first page of the old label and of the new. From here on the tag does not pass for ours.
2. If the message changes, make it empty, so that a phone never meets half a link.
3. Write all the rest, and then the message's length.
4. Write the label's first page. The heads' checksums cover it, so if it tears the tag is still not ours.

Each step is read back before the next.
"""

from reader.contact import Contact, WriteFailedError, reads_back
from reader.links.tag import Tag
from tagformat.commit import WantedBytes, plan_round
from tagformat.framing import FRAME_PEEK, empty_frame, message_end
from tagformat.image import Counters
from tagformat.layout import MAGIC, align


class Rewrite:
    """Steps 1 to 3 are `prepare`, and step 4 is `seal`."""

    def __init__(
        self, tag: Tag, image: bytes, label_at: int | None, wipe_to: int, *, after_cut: bool
    ) -> None:
        """Whatever lies between the image's end and `wipe_to` is cleared.

        A cut can leave any page weak, so `after_cut` writes even those that read right.
        """
        self._tag, self._page = tag, tag.chip.page_bytes
        self._image = image.ljust(align(len(image), self._page), b"\0")
        self._label_at, self._after_cut = label_at, after_cut
        self._now = bytearray(tag.read(0, max(len(self._image), wipe_to, FRAME_PEEK)))

    def prepare(self) -> None:
        chip, page, now, label_at = self._tag.chip, self._page, self._now, self._label_at
        old_end = message_end(chip, bytes(now[:FRAME_PEEK]))
        for offset in (old_end and align(old_end, page), label_at):
            if offset and now.startswith(MAGIC, offset):
                self._store(offset, bytes(page))
        wanted = bytearray(self._image)
        if label_at:
            wanted[label_at : label_at + page] = bytes(page)
        empty = empty_frame(chip)
        opening = align(len(empty), page)
        if self._after_cut or now[:label_at] != wanted[:label_at]:
            self._store(0, empty.ljust(opening, b"\0"))
        self._store(opening, wanted[opening:], every_page=self._after_cut)
        if now[len(wanted) :].strip(b"\xff"):
            self._store(len(wanted), bytes(len(now) - len(wanted)))
        self._store(0, wanted[:opening], every_page=self._after_cut)

    def seal(self) -> None:
        if offset := self._label_at:
            self._store(offset, self._image[offset : offset + self._page])

    def _store(self, offset: int, data: bytes | bytearray, *, every_page: bool = False) -> None:
        tag, wanted, end = self._tag, bytes(data), offset + len(data)
        change = WantedBytes(offset, wanted, [bytes(self._now[offset:end])])
        writes = [(offset, wanted)] if every_page else plan_round(self._page, change, [], seal_first=True)
        for write in writes:
            tag.write(*write)
        self._now[offset:end] = wanted
        if not reads_back(tag, writes):
            raise WriteFailedError(f"Tag {tag.uid} does not keep what is written to it. Use another tag.")


def prove_writable(contact: Contact, counters: Counters) -> None:
    """Raises RefusedError or WriteFailedError unless an unlocked tag keeps what is written to it.

    The first page of each copy, which taps wear most, is inverted and put back in turn. Writing the same
    bytes would prove nothing. A cut leaves the other copy whole and the two first pages different, just as
    a cut tap does, so the next tap mends it.
    """
    tag = contact.tag
    if not contact.at_rest:
        contact.commit(counters.head.copy(), dict(enumerate(counters.segments)))
    for offset in contact.layout.heads:
        page, kept = tag.read(offset, tag.chip.page_bytes), True
        for data in (bytes(byte ^ 0xFF for byte in page), page):
            tag.write(offset, data)
            kept &= reads_back(tag, [(offset, data)])
        if not kept:
            raise WriteFailedError(f"Tag {tag.uid} does not keep what is written to it.")
