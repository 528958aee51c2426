"""The head: the lifetime count, and the entries that a recommendation is made from.

An *entry* is what this tag knows about one other item, and a *slot* is the six bytes that hold one. The slots
form a hash table: item i belongs in *bucket* i mod `buckets`, so its key needs only i // `buckets`.

An entry's place depends only on which entries there are, never on when they came, so the bytes show no
order of arrival. A count changes within one page. Two slots share twelve bytes:

    counts of slot 0 (4) | key of slot 0 (2) | key of slot 1 (2) | counts of slot 1 (4)
"""

import struct
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple
from zlib import crc32

from tagformat import sampling, varint
from tagformat.errors import damaged
from tagformat.layout import DIGEST_BYTES, HEADER_BYTES, PAIR_BYTES, Layout, Shape
from tagformat.scales import CARRIED, COUNTS, RATIO_ONE, carried_code, count_code

MAX_VISITS = varint.MAX_VALUE
EPOCHS = 32
PACE_MODULUS = 1024
SEAL_BYTES = 3

# A slot's counts, from bit 0: `before` and `just_before`, then `after`, and `next_parts` in what is left.
COUNT_BITS, CARRIED_BITS = 10, 7
RATIO_SHIFT = 10
"""Where the ratio begins in a slot's key."""
_COUNT, _CARRIED = (1 << COUNT_BITS) - 1, (1 << CARRIED_BITS) - 1
_AFTER_SHIFT = 2 * COUNT_BITS
_PARTS_SHIFT = _AFTER_SHIFT + CARRIED_BITS

_PAIR = struct.Struct("<IHHI")
_COUNTS_FIRST = struct.Struct("<IH")
_KEY_FIRST = struct.Struct("<HI")


class Entry(NamedTuple):
    """What tag r knows about item i."""

    item: int
    before: int = 0
    """N_ir: visitors who saw i, and r later."""
    just_before: int = 0
    """Those of them who came straight from i."""
    after: int = 0
    """N_ri, carried from tag i: visitors who saw r, and i later."""
    next_parts: int = 0
    """How many 31sts of `after` went straight to i."""
    ratio_code: int = RATIO_ONE
    """F_i / F_r, carried from tag i, on the scale `RATIOS`."""


class Head:
    __slots__ = ("body", "digest", "endurance", "epoch", "exact", "pace_base", "shape", "visits")

    def __init__(
        self,
        shape: Shape,
        visits: int = 0,
        exact: bool = True,
        epoch: int = 0,
        pace_base: int = 0,
        body: bytes | bytearray | None = None,
        digest: int = 0,
        endurance: int = 0,
    ) -> None:
        self.shape = shape
        self.visits = visits
        self.exact = exact
        """Whether every `before` is still a plain count."""
        self.epoch = epoch
        """The venue's clock, as this tag last heard it."""
        self.pace_base = pace_base
        self.body = bytearray(shape.slots // 2 * PAIR_BYTES if body is None else body)
        self.digest = digest
        """A checksum of the ledger, if there is one, so that the seal covers the ledger too."""
        self.endurance = endurance
        """The rated writes of the chip that it is on, which say when sampling begins. 0 is never."""

    def copy(self) -> "Head":
        return Head(
            self.shape, self.visits, self.exact, self.epoch, self.pace_base, self.body, self.digest,
            self.endurance,
        )  # fmt: skip

    def weight_at(self, visits: int) -> int:
        return sampling.weight_at(visits, self.endurance)

    @property
    def weight(self) -> int:
        """How many visitors the next one to write stands for: 1, until the tag samples."""
        return sampling.weight_at(self.visits, self.endurance)

    @property
    def writers(self) -> int:
        """How many visitors have written to the tag: all of `visits`, until it samples."""
        return sampling.writes_for(self.visits, self.endurance)

    @property
    def pace(self) -> int:
        """Recent taps. All tags halve theirs at the same times, so two paces say which tag is busier."""
        return self.recent_writers * self.weight_at(self.visits - 1)

    @property
    def recent_writers(self) -> int:
        """Those of `pace` that wrote. Stored as its distance from `visits`, so a tap adds 1 with no write."""
        return (self.visits - self.pace_base) % PACE_MODULUS

    @recent_writers.setter
    def recent_writers(self, value: int) -> None:
        self.pace_base = (self.visits - value) % PACE_MODULUS

    def get(self, item: int) -> Entry | None:
        buckets, mask, pairs = _geometry(self.shape)
        quotient, index = divmod(item, buckets)
        for offset in pairs[index]:
            counts0, key0, key1, counts1 = _PAIR.unpack_from(self.body, offset)
            if key0 & mask == quotient and counts0:
                return _entry(item, counts0, key0 & ~mask)
            if key1 & mask == quotient and counts1:
                return _entry(item, counts1, key1 & ~mask)
        return None

    def bucket(self, index: int) -> list[Entry]:
        buckets, mask, pairs = _geometry(self.shape)
        entries = []
        for offset in pairs[index]:
            counts0, key0, key1, counts1 = _PAIR.unpack_from(self.body, offset)
            if counts0:
                entries.append(_entry((key0 & mask) * buckets + index, counts0, key0 & ~mask))
            if counts1:
                entries.append(_entry((key1 & mask) * buckets + index, counts1, key1 & ~mask))
        return entries

    def entries(self) -> list[Entry]:
        return sorted(entry for index in range(self.shape.buckets) for entry in self.bucket(index))

    def replace(self, entry: Entry) -> None:
        """Store new figures for an item that has a slot already."""
        buckets, mask, pairs = _geometry(self.shape)
        quotient, index = divmod(entry.item, buckets)
        counts, key = _words(entry, quotient, mask)
        for offset in pairs[index]:
            counts0, key0, key1, counts1 = _PAIR.unpack_from(self.body, offset)
            if key0 & mask == quotient and counts0:
                return _COUNTS_FIRST.pack_into(self.body, offset, counts, key)
            if key1 & mask == quotient and counts1:
                return _KEY_FIRST.pack_into(self.body, offset + _COUNTS_FIRST.size, key, counts)
        raise KeyError(entry.item)

    def set_bucket(self, index: int, entries: Iterable[Entry]) -> None:
        """In rising order of item, each entry takes the first free way from its home way on."""
        (buckets, mask, pairs), ways = _geometry(self.shape), self.shape.ways
        slots = [(0, 0)] * ways
        for entry in sorted(entries):
            if entry.before or entry.after:
                quotient = entry.item // buckets
                way = quotient % ways
                if slots[way][0]:
                    way = (way + (slots[way:] + slots[:way]).index((0, 0))) % ways
                slots[way] = _words(entry, quotient, mask)
        for pair, offset in enumerate(pairs[index]):
            counts1, key1 = slots[2 * pair + 1]
            _PAIR.pack_into(self.body, offset, *slots[2 * pair], key1, counts1)


@cache
def _geometry(shape: Shape) -> tuple[int, int, list[range]]:
    """The number of buckets, the item's bits in a key, and the offsets of each bucket's pairs."""
    size = shape.ways // 2 * PAIR_BYTES
    pairs = [range(index * size, (index + 1) * size, PAIR_BYTES) for index in range(shape.buckets)]
    return shape.buckets, shape.item_mask, pairs


def _entry(item: int, counts: int, key: int) -> Entry:
    before, just_before = COUNTS[counts & _COUNT], COUNTS[counts >> COUNT_BITS & _COUNT]
    after = CARRIED[counts >> _AFTER_SHIFT & _CARRIED]
    # This is the innermost loop of a replay, and Entry() takes twice as long.
    return tuple.__new__(
        Entry, (item, before, just_before, after, counts >> _PARTS_SHIFT, key >> RATIO_SHIFT)
    )


def _words(entry: Entry, quotient: int, mask: int) -> tuple[int, int]:
    _, before, just_before, after, next_parts, ratio_code = entry
    counts = count_code(before) | count_code(just_before) << COUNT_BITS
    counts |= carried_code(after) << _AFTER_SHIFT | next_parts << _PARTS_SHIFT
    return counts, quotient | ratio_code << RATIO_SHIFT & ~mask


def _seal(layout: Layout, rest: bytes) -> bytes:
    return crc32(rest, crc32(layout.label_bytes)).to_bytes(4, "little")[:SEAL_BYTES]


def encode_head(layout: Layout, head: Head) -> bytes:
    clock = head.pace_base | head.epoch << 10 | (not head.exact) << 15
    rest = varint.encode(head.visits).ljust(3, b"\0") + clock.to_bytes(2, "little") + head.body
    if head.shape.segments:
        rest += head.digest.to_bytes(DIGEST_BYTES, "little")
    rest = rest.ljust(layout.head_span - SEAL_BYTES, b"\0")
    return _seal(layout, rest) + rest


def is_sealed(layout: Layout, data: bytes) -> bool:
    return len(data) == layout.head_span and data[:SEAL_BYTES] == _seal(layout, data[SEAL_BYTES:])


def decode_head(layout: Layout, data: bytes) -> Head:
    if not is_sealed(layout, data):
        raise damaged("its counts fail their checksum")
    shape, clock = layout.label.shape, data[6] | data[7] << 8
    end = HEADER_BYTES + shape.slots // 2 * PAIR_BYTES
    digest = int.from_bytes(data[end : shape.head_bytes], "little")
    visits, _ = varint.decode(data, SEAL_BYTES)
    exact, epoch, pace_base = clock < 0x8000, clock >> 10 & 31, clock & 1023
    head = Head(shape, visits, exact, epoch, pace_base, data[HEADER_BYTES:end], digest, layout.endurance)
    _refuse_impossible(head, layout.label.item)
    return head


@cache
def _counts_reader(slots: int) -> struct.Struct:
    return struct.Struct("<" + "I4xI" * (slots // 2))


def _refuse_impossible(head: Head, own_item: int) -> None:
    most, most_carried = count_code(head.visits), carried_code(head.visits)
    for counts in filter(None, _counts_reader(head.shape.slots).unpack(head.body)):
        before, just_before = counts & _COUNT, counts >> COUNT_BITS & _COUNT
        if not (just_before <= before <= most and counts >> _AFTER_SHIFT & _CARRIED <= most_carried):
            raise damaged(f"it holds a count that is impossible after {head.visits} visits")
    if head.get(own_item):
        raise damaged("it holds an impossible count, about its own item")
