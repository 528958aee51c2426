"""The ledger: exact lifetime N_ir for a whole catalogue, in about half a byte an item.

Item i is at position i // segments of segment i % segments, which spreads a run of popular items. A tap
reads only the segments that it changes. A segment is a checksum and a run of half-byte varints: three bits
a digit, highest first, the top bit set on all but the last.
"""

import re
from functools import cache
from zlib import crc32

from tagformat.errors import damaged
from tagformat.layout import Shape

_NUMBER = re.compile("[89a-f]*[0-7]")
_ONE_ZERO, _RUN, _SHORTEST_RUN = 0, 1, 3
_MAX_DIGITS = 8


class Segment:
    __slots__ = ("counts", "exact")

    def __init__(self, counts: dict[int, int] | None = None, exact: bool = True) -> None:
        self.counts = counts or {}
        """From item number to N_ir, with no zeros."""
        self.exact = exact


@cache
def _digits(number: int) -> str:
    octal = f"{number:o}"
    return "".join("89abcdef"[int(digit)] for digit in octal[:-1]) + octal[-1]


def _number(digits: str) -> int:
    if len(digits) > _MAX_DIGITS:
        raise damaged("a number in its ledger does not end")
    return int(digits.translate(_TO_OCTAL), 8)


_TO_OCTAL = str.maketrans("89abcdef", "01234567")


def _payload(shape: Shape, segment: Segment) -> str:
    parts, expected = ["0" if segment.exact else "1"], 0
    for item in sorted(segment.counts):
        position = item // shape.segments
        if gap := position - expected:
            parts.append("0" * gap if gap < _SHORTEST_RUN else _digits(_RUN) + _digits(gap - _SHORTEST_RUN))
        parts.append(_digits(segment.counts[item] + 1))
        expected = position + 1
    return "".join(parts)


def fits(shape: Shape, segment: Segment) -> bool:
    return len(_payload(shape, segment)) <= 2 * (shape.segment_bytes - 2)


def encode_segment(shape: Shape, index: int, segment: Segment) -> bytes:
    payload = bytes.fromhex(_payload(shape, segment).ljust(2 * (shape.segment_bytes - 2), "0"))
    if len(payload) > shape.segment_bytes - 2:
        raise ValueError("the counts do not fit the segment")
    return _checksum(index, payload) + payload


def _checksum(index: int, payload: bytes) -> bytes:
    return crc32(payload, index + 1).to_bytes(4, "little")[:2]


def is_intact(index: int, data: bytes) -> bool:
    return data[:2] == _checksum(index, data[2:])


def decode_segment(shape: Shape, index: int, data: bytes, visits: int) -> Segment:
    if not is_intact(index, data):
        raise damaged("its ledger fails its checksum")
    digits = data[2:].hex()
    numbers = map(_number, _NUMBER.findall(digits, 1))
    counts, item = {}, index
    for number in numbers:
        if number == _RUN:
            item += (next(numbers, 0) + _SHORTEST_RUN) * shape.segments
            continue
        if number != _ONE_ZERO:
            counts[item] = number - 1
        item += shape.segments
    if max(counts.values(), default=0) > visits:
        raise damaged(f"its ledger holds a count that is impossible after {visits} visits")
    return Segment(counts, digits[0] == "0")


def split(shape: Shape, ledger: bytes) -> list[bytes]:
    size = shape.segment_bytes
    return [ledger[index * size : (index + 1) * size] for index in range(shape.segments)]


def digest(segments: dict[int, bytes]) -> int:
    """A sum over segments, so that a tap can amend it without reading the others."""
    return sum((2 * index + 1) * crc32(data) for index, data in segments.items()) % 2**32
