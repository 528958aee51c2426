"""Where things lie in a user area, and the label that says so.

    NDEF frame | label | head A | head B | ledger A | ledger B

Each part starts on a page. The frame and the label are written by flashing only. The two copies are equal
at rest. Only tags that keep exact lifetime counts have a ledger.
"""

from functools import lru_cache
from typing import NamedTuple

from tagformat import varint
from tagformat.chips import Chip
from tagformat.errors import State, TagtrailError, UnusableTagError, damaged

MAGIC = b"\xd7\x72"
VERSION = 1
MAX_LABEL_BYTES, _USUAL_LABEL_BYTES = 17, 16
HEADER_BYTES = 8
PAIR_BYTES = 12
DIGEST_BYTES = 4
MAX_ITEMS = 65_535
_ITEM_BITS, _KEY_BITS = 10, 16
SEGMENT_BYTES = 64
_MIN_SEGMENT_BYTES = 8
_LEDGER_BYTES_AN_ITEM = 3
# By tag type, the most pairs of slots that can be read before a visitor notices a wait.
_QUICK_PAIRS = {2: 28, 4: 26, 5: 20}
# Up to this many pairs form one bucket: a tiny tag cannot afford to lose an entry to a collision.
_ONE_BUCKET_PAIRS = 6


class NoRoomError(TagtrailError):
    """The chip is too small for the link, or for the catalogue."""


class Shape(NamedTuple):
    buckets: int
    ways: int
    """Slots in a bucket. Always even."""
    segments: int = 0
    segment_bytes: int = 0
    extra_bits: int = 0
    """Bits of a key that a large catalogue takes from the ratio, to tell its items apart."""

    @property
    def slots(self) -> int:
        return self.buckets * self.ways

    @property
    def item_mask(self) -> int:
        return (1 << _ITEM_BITS + self.extra_bits) - 1

    @property
    def item_limit(self) -> int:
        """Item numbers from here on do not fit a slot."""
        return self.buckets << _ITEM_BITS + self.extra_bits

    @property
    def head_bytes(self) -> int:
        return HEADER_BYTES + self.slots // 2 * PAIR_BYTES + (DIGEST_BYTES if self.segments else 0)


class Label(NamedTuple):
    venue_id: int
    item: int
    cluster: int
    shape: Shape
    version: int = VERSION
    """Of the format that the tag was flashed in. The heads' seals cover it, so it stays with the tag."""

    def require_venue(self, venue_id: int) -> None:
        if self.venue_id != venue_id:
            raise UnusableTagError(State.OTHER_VENUE, f"its venue id is {self.venue_id:08X}")

    def encode(self) -> bytes:
        buckets, ways, segments, segment_bytes, extra_bits = self.shape
        return (
            MAGIC
            + bytes([self.version])
            + self.venue_id.to_bytes(4, "little")
            + varint.encode(self.item)
            + varint.encode(self.cluster)
            + bytes([buckets, ways // 2 | extra_bits << 4, segments])
            + bytes([segment_bytes] if segments else [])
        )


class Layout(NamedTuple):
    label: Label
    label_bytes: bytes
    page_bytes: int
    start: int
    heads: tuple[int, int]
    head_span: int
    """A head's size in whole pages, in bytes."""
    ledgers: tuple[int, int]
    ledger_span: int
    endurance: int

    @property
    def end(self) -> int:
        return self.ledgers[1] + self.ledger_span


def align(offset: int, page_bytes: int) -> int:
    return offset + -offset % page_bytes


@lru_cache(maxsize=8192)
def lay_out(chip: Chip, frame_end: int, label: Label) -> Layout:
    page, encoded = chip.page_bytes, label.encode()
    start = align(frame_end, page)
    first = align(start + len(encoded), page)
    head_span = align(label.shape.head_bytes, page)
    ledger_span = label.shape.segments * label.shape.segment_bytes
    ledger = first + 2 * head_span
    heads, ledgers = (first, first + head_span), (ledger, ledger + ledger_span)
    return Layout(label, encoded, page, start, heads, head_span, ledgers, ledger_span, chip.endurance)


def decode_layout(chip: Chip, frame_end: int, data: bytes) -> Layout:
    """The layout described by the label that opens `data`. The heads' seals check it later."""
    if not data.startswith(MAGIC):
        raise UnusableTagError(State.FOREIGN)
    data = data.ljust(MAX_LABEL_BYTES, b"\0")
    if data[2] > VERSION:
        raise UnusableTagError(State.NEWER_FORMAT, f"version {data[2]}, and this reader knows {VERSION}")
    item, offset = varint.decode(data, 7)
    cluster, offset = varint.decode(data, offset)
    buckets, widths, segments, segment_bytes = data[offset : offset + 4]
    shape = Shape(buckets, 2 * (widths & 15), segments, segment_bytes if segments else 0, widths >> 4)
    label = Label(int.from_bytes(data[3:7], "little"), item, cluster, shape, max(1, data[2]))
    layout = lay_out(chip, frame_end, label)
    whole_segments = segment_bytes >= _MIN_SEGMENT_BYTES and segment_bytes % chip.page_bytes == 0
    if not data.startswith(layout.label_bytes) or not shape.slots or shape.item_mask >> _KEY_BITS:
        raise damaged("its label makes no sense")
    if layout.end > chip.user_bytes or (segments and not whole_segments):
        raise damaged(f"its label does not fit the chip {chip.name}")
    return layout


@lru_cache(maxsize=256)
def first_read_bytes(chip: Chip, start: int) -> int:
    """How much to read from the label on, to get a usual head A and the first page of head B."""
    label, left = align(_USUAL_LABEL_BYTES, chip.page_bytes), chip.user_bytes - start
    head = min(Shape(_QUICK_PAIRS[chip.tag_type], 2).head_bytes, (left - label) // 2)
    return min(left, label + align(head, chip.page_bytes) + chip.page_bytes)


def choose_shape(chip: Chip, label_end: int, items: int, *, ledger: bool, slot_each: bool = False) -> Shape:
    """Divide what lies past the label, for a catalogue whose numbers are below `items`.

    `ledger` asks for exact lifetime counts. `slot_each` asks for a slot for every item, if there is room,
    even though the head then takes longer to read.
    """
    if items > MAX_ITEMS:
        raise NoRoomError(
            f"A venue can have had {MAX_ITEMS:,} items, retired ones included, and not {items:,}."
        )
    page = chip.page_bytes
    room = (chip.user_bytes - align(label_end, page)) // (2 * page) * page
    wanted = _QUICK_PAIRS[chip.tag_type]
    if slot_each:
        wanted = max(wanted, min(255, (items + 1) // 2, room // 2 // PAIR_BYTES))
    pairs = min(wanted, (room - HEADER_BYTES) // PAIR_BYTES)
    if pairs < 1:
        raise NoRoomError(
            f"The link leaves no room for counts on {chip.name}. Shorten it, or use a larger chip."
        )
    if not ledger:
        return _head_shape(pairs, items)
    # The ledger gets up to half of the room, so that its counts can grow for a tag's life. The head shrinks
    # to make way, unless it has a slot for every item and is either tiny or wanted for `slot_each`.
    spare = room - min(_LEDGER_BYTES_AN_ITEM * items, room // 2) - HEADER_BYTES - DIGEST_BYTES
    holds_all = items <= 2 * pairs and (slot_each or pairs <= _ONE_BUCKET_PAIRS)
    head = _head_shape(min(pairs, max((items + 1) // 2 if holds_all else 1, spare // PAIR_BYTES)), items)
    left = room - align(head.head_bytes + DIGEST_BYTES, page)
    if left < max(_MIN_SEGMENT_BYTES, items if holds_all else 0):
        return _head_shape(pairs, items)
    # Where there is room, the ledger is made for twice as many items, so that the catalogue can grow.
    wanted = 2 + 2 * _LEDGER_BYTES_AN_ITEM * items // SEGMENT_BYTES
    segments = min(255, wanted, max(1, left // SEGMENT_BYTES))
    size = min(left // segments, 2 * SEGMENT_BYTES) // page * page
    return head._replace(segments=segments, segment_bytes=size)


def _head_shape(pairs: int, items: int) -> Shape:
    shape = Shape(1, 2 * pairs) if pairs <= _ONE_BUCKET_PAIRS else Shape(pairs, 2)
    # Keys get enough bits for twice as many items, so that the catalogue can grow.
    return shape._replace(extra_bits=((min(2 * items, MAX_ITEMS) - 1) // shape.item_limit).bit_length())
