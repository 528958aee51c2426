"""A whole user area, to and from values."""

from typing import NamedTuple

from tagformat import ledger
from tagformat.chips import Chip
from tagformat.commit import Copy, trusted
from tagformat.errors import State, UnusableTagError, damaged
from tagformat.framing import read_frame
from tagformat.head import Head, encode_head
from tagformat.layout import MAX_LABEL_BYTES, Label, Layout, align, decode_layout, lay_out
from tagformat.ledger import Segment

_WITHOUT_MESSAGE = {
    "empty": State.BLANK,
    "unformatted": State.UNFORMATTED,
    "foreign": State.FOREIGN,
    "damaged": State.DAMAGED,
}


class Counters(NamedTuple):
    """All that a tag of ours holds after its link."""

    label: Label
    head: Head
    segments: list[Segment]

    @property
    def before(self) -> dict[int, int]:
        """N_ir by item number, without zeros: from the ledger if there is one."""
        if self.segments:
            return dict(sorted(pair for segment in self.segments for pair in segment.counts.items()))
        return {entry.item: entry.before for entry in self.head.entries() if entry.before}

    @property
    def exact(self) -> bool:
        return all(segment.exact for segment in self.segments) if self.segments else self.head.exact


def empty_counters(label: Label) -> Counters:
    return Counters(label, Head(label.shape), [Segment() for _ in range(label.shape.segments)])


def encode_copy(layout: Layout, counters: Counters) -> Copy:
    shape, head = layout.label.shape, counters.head.copy()
    segments = {i: ledger.encode_segment(shape, i, segment) for i, segment in enumerate(counters.segments)}
    head.digest = ledger.digest(segments)
    return Copy(encode_head(layout, head), b"".join(segments.values()))


def encode_image(chip: Chip, frame: bytes, counters: Counters) -> bytes:
    """The user area at rest, up to the end of the counters."""
    layout = lay_out(chip, len(frame), counters.label)
    copy = encode_copy(layout, counters)
    fixed = (frame.ljust(layout.start, b"\0") + layout.label_bytes).ljust(layout.heads[0], b"\0")
    return fixed + 2 * copy.head + 2 * copy.ledger


def frame_end(tag_type: int, user_area: bytes) -> int:
    """Where the NDEF frame ends. Raises UnusableTagError unless there is a sound message."""
    frame = read_frame(tag_type, user_area)
    if frame.kind != "message" or frame.end is None:
        raise UnusableTagError(_WITHOUT_MESSAGE.get(frame.kind, State.FOREIGN), frame.detail)
    return frame.end


def find_layout(chip: Chip, user_area: bytes) -> Layout:
    end = frame_end(chip.tag_type, user_area)
    start = align(end, chip.page_bytes)
    return decode_layout(chip, end, user_area[start : start + MAX_LABEL_BYTES])


def decode_image(chip: Chip, user_area: bytes) -> Counters:
    """Any bytes at all give counters, or raise UnusableTagError."""
    layout = find_layout(chip, user_area)
    if len(user_area) < layout.end:
        raise damaged("the image ends before its counts do")
    copies = [
        Copy(user_area[head : head + layout.head_span], user_area[tail : tail + layout.ledger_span])
        for head, tail in zip(layout.heads, layout.ledgers, strict=True)
    ]
    _, copy, head = trusted(layout, enumerate(copies))
    return decode_counters(layout, head, copy.ledger)


def decode_counters(layout: Layout, head: Head, ledger_bytes: bytes) -> Counters:
    parts = enumerate(ledger.split(head.shape, ledger_bytes))
    segments = [ledger.decode_segment(head.shape, index, data, head.visits) for index, data in parts]
    return Counters(layout.label, head, segments)
