"""Recognises a library's loan tag (ISO 28560), which staff must never wipe by accident.

The layouts are those that public parsers read. The standard's own text was not at hand. A wrong "yes" costs
staff one more option, and a wrong "no" costs a book its tag, so doubtful cases count as loan tags.
"""

import re
from binascii import crc_hqx
from typing import NamedTuple

from tagformat.text import printable

BYTES_NEEDED = 96

_PART_BY_DSFID = {0x06: 2, 0x3E: 3}
_BASIC_BLOCK_BYTES = (34, 32)
_BASIC_BLOCK = re.compile(
    rb"[\x01\x11\x21\x61\x71\x81\x10\x12\x16-\x18]..[ -~]+\0*(?<=^.{19})..[A-Z]{2}", re.S
)
_PRIMARY_ITEM_ID, _HAS_PADDING = 1, 0x80
_MOST_PADDING, _LONGEST_ID = 31, 48
_INTEGER, _DIGITS, _LATIN_1, _UTF_8 = 1, 2, 6, 7
_BITS_A_CHARACTER = {3: 5, 4: 6, 5: 7}


class LoanTag(NamedTuple):
    part: int
    """Of ISO 28560: 2 has tagged fields, and 3, which grew from the Danish data model, has fixed ones."""
    item_id: str
    """The barcode of the library's item. Empty if it has none yet."""


def find_loan_tag(tag_type: int, user_area: bytes, dsfid: int = 0) -> LoanTag | None:
    """From the first `BYTES_NEEDED` bytes or more, and the chip's data format identifier if that is known."""
    if tag_type != 5:
        return None
    area = user_area[:BYTES_NEEDED].ljust(BYTES_NEEDED, b"\0")
    # Some makers' stations store each block of four bytes backwards.
    backwards = b"".join(area[start : start + 4][::-1] for start in range(0, len(area), 4))
    declared = LoanTag(_PART_BY_DSFID[dsfid], "") if dsfid in _PART_BY_DSFID else None
    return _fixed_fields(area) or _fixed_fields(backwards) or _tagged_fields(area) or declared


def _fixed_fields(area: bytes) -> LoanTag | None:
    """Version and use (1 byte), part of a set (2), item id (16), CRC (2), and the owner's ISIL (11 or 13)."""
    for size in _BASIC_BLOCK_BYTES:
        checked = (area[:19] + area[21:size]).ljust(32, b"\0")
        if crc_hqx(checked, 0xFFFF) == int.from_bytes(area[19:21], "little") or _BASIC_BLOCK.match(area):
            return LoanTag(3, printable(area[3:19].rstrip(b"\0").decode(errors="replace")))
    return None


def _tagged_fields(area: bytes) -> LoanTag | None:
    """A field is a precursor, perhaps a count of padding bytes, a length, and its data. The id comes first.

    The precursor has a flag for padding (1 bit), the compaction (3) and the field's number (4).
    """
    precursor = area[0]
    padding, length, start = (area[1], area[2], 3) if precursor & _HAS_PADDING else (0, area[1], 2)
    if precursor & 15 != _PRIMARY_ITEM_ID or padding > _MOST_PADDING or not 0 < length <= _LONGEST_ID:
        return None
    following = area[start + length + padding]
    if following & 15 <= _PRIMARY_ITEM_ID and following not in (0, _HAS_PADDING):
        return None
    return LoanTag(2, printable(_expand(precursor >> 4 & 7, area[start : start + length])))


def _expand(compaction: int, data: bytes) -> str:
    if compaction == _INTEGER:
        return str(int.from_bytes(data))
    if compaction in (_LATIN_1, _UTF_8):
        return data.decode("latin-1" if compaction == _LATIN_1 else "utf-8", errors="replace")
    if bits := _BITS_A_CHARACTER.get(compaction):
        number, size = int.from_bytes(data), 8 * len(data)
        codes = (number >> shift & (1 << bits) - 1 for shift in range(size - bits, -1, -bits))
        # The short codes are ASCII without its top bits. The last one may be filling.
        return "".join(chr(code | 0x40 if code < 0x20 else code) for code in codes).rstrip("@ \x7f")
    return data.hex().upper().removesuffix("F" if compaction == _DIGITS else "")
