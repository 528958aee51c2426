"""Reading and writing an ISO 15693 chip. `type5_families` tells the chips apart.

The tag is selected by its UID once. Every later request carries the select flag, so it reaches that
tag alone and is eight bytes shorter than an addressed one.
"""

from typing import NamedTuple

from reader.links.base_tag import BaseTag, garbled
from reader.links.link import Link
from reader.links.tag import Meter, TagLostError
from tagformat.chips import Chip

SELECTED, _ADDRESSED = 0x12, 0x22  # Both include the high data rate.
_PROTOCOL_EXTENSION, _OPTION = 0x08, 0x40
_READ_ONE, _WRITE_ONE, _READ_MANY, _WRITE_MANY, _EXTENDED = 0x20, 0x21, 0x23, 0x24, 0x10
_SELECT, _SYSTEM_INFO, _EXTENDED_SYSTEM_INFO = 0x25, 0x2B, 0x3B
_HAS_DSFID, _HAS_AFI, _HAS_SIZE_AND_IC_REFERENCE = 0x01, 0x02, 0x0C
_AFTER_UID = 10  # In a system information reply: flags, a byte that says which fields follow, and the UID.
_PROGRAMMING_FAILED = b"\x01\x13"
_M24LR_SECTOR_BLOCKS = 32
_BLOCKS_CHECKED_FOR_LOCKS = 128
_CC_READ_ONLY = 0x03

# Three ways to ask for the size of a chip, each with the bytes of its block count.
_ASK_PLAIN = bytes((SELECTED, _SYSTEM_INFO)), 1
_ASK_EXTENDED = bytes((SELECTED, _EXTENDED_SYSTEM_INFO, _HAS_SIZE_AND_IC_REFERENCE)), 2
_ASK_M24LR = bytes((SELECTED | _PROTOCOL_EXTENSION, _SYSTEM_INFO)), 2


class SystemInfo(NamedTuple):
    memory_bytes: int
    block_bytes: int
    ic_reference: int
    is_m24lr: bool
    """Whether it answered in the M24LR's dialect, which every other request then needs too."""


class Type5(BaseTag):
    """Needs a link on which `select` has been called."""

    def __init__(
        self, link: Link, meter: Meter, chip: Chip, *, blocks_a_write: int, is_m24lr: bool = False,
        look_alike: bool = False,
    ) -> None:  # fmt: skip
        super().__init__(link, meter)
        self.chip = chip
        self._write_bytes = 4 * blocks_a_write
        self._is_m24lr = is_m24lr
        self._look_alike = look_alike

    def read_afi_and_dsfid(self) -> tuple[int, int]:
        reply = self._link.exchange((_ASK_M24LR if self._is_m24lr else _ASK_PLAIN)[0])
        if len(reply) < _AFTER_UID or reply[0]:
            raise garbled(reply)
        fields = iter(reply[_AFTER_UID:])
        dsfid = next(fields, 0) if reply[1] & _HAS_DSFID else 0
        return next(fields, 0) if reply[1] & _HAS_AFI else 0, dsfid

    def is_locked(self) -> bool:
        blocks = min(self.chip.user_bytes // 4, _BLOCKS_CHECKED_FOR_LOCKS)
        for first in range(0, blocks, _M24LR_SECTOR_BLOCKS):
            count = min(blocks - first, _M24LR_SECTOR_BLOCKS)
            header = self._header(_READ_MANY, first, count)
            # With the option flag, each block comes after a byte that says whether it is locked.
            data = self._request("be read", bytes((header[0] | _OPTION,)) + header[1:], 5 * count)
            marked = first == 0 and data[1] in (0xE1, 0xE2) and data[2] & _CC_READ_ONLY == _CC_READ_ONLY
            if marked or any(status & 1 for status in data[::5]):
                return True
        return False

    def _resume(self) -> None:
        select(self._link)

    def _read_some(self, offset: int, length: int) -> bytes:
        block, skip = divmod(offset, 4)
        count = min(skip + length + 3, self._chunk_bytes) // 4
        if self._is_m24lr:
            count = min(count, _M24LR_SECTOR_BLOCKS - block % _M24LR_SECTOR_BLOCKS)
        header = self._header(_READ_MANY if count > 1 else _READ_ONE, block, count)
        return self._request("be read", header, 4 * count)[skip:]

    def _write_some(self, offset: int, data: bytes) -> int:
        data = data[: self._write_bytes]
        count = len(data) // 4
        self._request(
            "be written", self._header(_WRITE_MANY if count > 1 else _WRITE_ONE, offset // 4, count) + data
        )
        return len(data)

    def _header(self, code: int, block: int, count: int) -> bytes:
        """The shortest request that reaches these blocks."""
        if self._is_m24lr:
            header, count_bytes = bytes((SELECTED | _PROTOCOL_EXTENSION, code, block & 0xFF, block >> 8)), 1
        elif block + count > 256:
            header, count_bytes = bytes((SELECTED, code | _EXTENDED, block & 0xFF, block >> 8)), 2
        else:
            header, count_bytes = bytes((SELECTED, code, block)), 1
        return header + (count - 1).to_bytes(count_bytes, "little") if count > 1 else header

    def _request(self, action: str, frame: bytes, reply_bytes: int = 0) -> bytes:
        reply = self._link.exchange(frame)
        if len(reply) == reply_bytes + 1 and not reply[0] & 1:
            return reply[1:]
        if len(reply) == 2 and reply[0] & 1 and reply != _PROGRAMMING_FAILED:
            raise self._refusal(action, f"error {reply[1]:02X}")
        raise garbled(reply)


def select(link: Link) -> None:
    reply = link.exchange(bytes((_ADDRESSED, _SELECT)) + link.uid[::-1])
    if len(reply) != 1 or reply[0] & 1:
        raise garbled(reply)


def read_system_info(link: Link, *, may_be_m24lr: bool) -> SystemInfo | None:
    """Ask in each dialect until the chip tells its size. A chip may meet one that it lacks with silence."""
    for dialect in (_ASK_M24LR, _ASK_EXTENDED, _ASK_PLAIN) if may_be_m24lr else (_ASK_EXTENDED, _ASK_PLAIN):
        request, count_bytes = dialect
        try:
            reply = link.exchange(request)
        except TagLostError:
            link.reselect()
            select(link)
            continue
        if len(reply) < _AFTER_UID or reply[0] or ~reply[1] & _HAS_SIZE_AND_IC_REFERENCE:
            continue
        fields = reply[_AFTER_UID + (reply[1] & (_HAS_DSFID | _HAS_AFI)).bit_count() :]
        if len(fields) == count_bytes + 2:
            block_bytes = (fields[-2] & 0x1F) + 1
            blocks = int.from_bytes(fields[:-2], "little") + 1
            return SystemInfo(blocks * block_bytes, block_bytes, fields[-1], dialect is _ASK_M24LR)
    return None
