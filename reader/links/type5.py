"""ISO 15693 chips: ICODE SLIX2, ST25DV64K, M24LR64E and a generic 32 KB profile.

The tag is selected by its UID once. Every later request carries the select flag, so it reaches that
tag alone and is eight bytes shorter than an addressed one. The ST25DV's password commands and
registers are those of ST's own drivers (rfal_st25xv.c, st25dv_reg.h).
"""

from typing import NamedTuple

from reader.links.contact import Contact, garbled, unsupported
from reader.links.link import Link
from reader.links.tag import CannotProtectError, Meter, RefusedError, TagLostError
from tagformat.chips import CHIPS, Chip

_SELECTED, _ADDRESSED, _PROTOCOL_EXTENSION = 0x12, 0x22, 0x08  # The first two include the high data rate.
_READ_ONE, _WRITE_ONE, _READ_MANY, _WRITE_MANY, _EXTENDED = 0x20, 0x21, 0x23, 0x24, 0x10
_PROGRAMMING_FAILED = b"\x01\x13"
_ST = 0x02
_ST25DV_PRODUCTS = (0x24, 0x25, 0x26, 0x27, 0x50, 0x51, 0x52, 0x53)
_ST_CHIPS = {0x26: "st25dv64k", 0x51: "st25dv64k", 0x5E: "m24lr64e"}  # By IC reference.
_MULTI_BLOCK_WRITERS = ("st25dv64k", "iso15693-32k")
_M24LR_SECTOR_BLOCKS = 32

_READ_REGISTER, _WRITE_REGISTER, _WRITE_PASSWORD, _PRESENT_PASSWORD = 0xA0, 0xA1, 0xB1, 0xB3
_SETTINGS_PASSWORD, _MEMORY_PASSWORD = 0, 1
_RFA1SS = 0x04
_OPEN, _WRITE_NEEDS_PASSWORD_1, _PROTECTION_BITS = 0x00, 0x05, 0x0C


class _SystemInfo(NamedTuple):
    memory_bytes: int
    block_bytes: int
    ic_reference: int


class Type5(Contact):
    def __init__(self, link: Link, meter: Meter, hint: Chip | None) -> None:
        super().__init__(link, meter)
        self._resume()
        self._is_m24lr = False
        self.chip = self._identify(hint)
        self._write_bytes = 16 if self.chip.name in _MULTI_BLOCK_WRITERS and not self._look_alike else 4

    def _identify(self, hint: Chip | None) -> Chip:
        uid = self._link.uid
        if uid[1:3] == b"\x04\x01" and uid[3] & 0x18 == 0x08:  # NXP's type bits for SLIX2.
            return CHIPS["slix2"]
        # An ST25DV's UID is the same for 16 and 64 kbit, so the size has to be asked for.
        info = self._system_info()
        if not info:
            raise unsupported(self._link, "that does not tell its size")
        if info.block_bytes == 4:
            chip = CHIPS[
                _ST_CHIPS.get(info.ic_reference, "iso15693-32k") if uid[1] == _ST else "iso15693-32k"
            ]
            if info.memory_bytes == chip.user_bytes:
                return chip
            if hint and info.memory_bytes >= hint.user_bytes:
                self._look_alike = True
                return hint
        raise unsupported(
            self._link,
            f"with {info.memory_bytes} bytes in blocks of {info.block_bytes} "
            f"(maker {uid[1]:02X}, IC reference {info.ic_reference:02X})",
        )

    def _system_info(self) -> _SystemInfo | None:
        """Ask in each of three dialects, starting with the one that the UID suggests."""
        extended = bytes((_SELECTED, 0x3B, 0x0C)), 2
        m24lr = bytes((_SELECTED | _PROTOCOL_EXTENSION, 0x2B)), 2
        plain = bytes((_SELECTED, 0x2B)), 1
        uid = self._link.uid
        older_st = uid[1] == _ST and uid[2] not in _ST25DV_PRODUCTS
        for request, count_bytes in (m24lr, extended, plain) if older_st else (extended, plain):
            try:
                reply = self._link.exchange(request)
            except TagLostError:
                self._restart()
                continue
            if len(reply) < 10 or reply[0] or reply[1] & 0x0C != 0x0C:
                continue
            fields = reply[10 + (reply[1] & 0x03).bit_count() :]  # Past the UID, DSFID and AFI.
            if len(fields) == count_bytes + 2:
                self._is_m24lr = request == m24lr[0]
                block_bytes = (fields[-2] & 0x1F) + 1
                blocks = int.from_bytes(fields[:-2], "little") + 1
                return _SystemInfo(blocks * block_bytes, block_bytes, fields[-1])
        return None

    def _resume(self) -> None:
        self._request("be selected", bytes((_ADDRESSED, 0x25)) + self._link.uid[::-1])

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
            header, count_bytes = bytes((_SELECTED | _PROTOCOL_EXTENSION, code, block & 0xFF, block >> 8)), 1
        elif block + count > 256:
            header, count_bytes = bytes((_SELECTED, code | _EXTENDED, block & 0xFF, block >> 8)), 2
        else:
            header, count_bytes = bytes((_SELECTED, code, block)), 1
        return header + (count - 1).to_bytes(count_bytes, "little") if count > 1 else header

    def _request(self, action: str, frame: bytes, reply_bytes: int = 0) -> bytes:
        reply = self._link.exchange(frame)
        if len(reply) == reply_bytes + 1 and not reply[0] & 1:
            return reply[1:]
        if len(reply) == 2 and reply[0] & 1 and reply != _PROGRAMMING_FAILED:
            raise self._refusal(action, f"error {reply[1]:02X}")
        raise garbled(reply)

    def _st_request(self, code: int, number: int, data: bytes = b"", reply_bytes: int = 0) -> bytes:
        return self._request("change its password", bytes((_SELECTED, code, _ST, number)) + data, reply_bytes)

    def _present(self, secret: bytes, number: int = _MEMORY_PASSWORD) -> bool:
        try:
            self._st_request(_PRESENT_PASSWORD, number, _password(secret, number))
        except RefusedError:
            return False
        return True

    def _access(self) -> int:
        return self._st_request(_READ_REGISTER, _RFA1SS, reply_bytes=1)[0]

    def _needs_password(self) -> bool:
        return bool(self._access() & _PROTECTION_BITS)

    def _set_password(self, secret: bytes | None) -> None:
        """Open the memory, change both passwords, close the memory.

        The password for settings changes too, or anyone could reopen the memory with the factory's.
        It goes first, so a tag that takes the new secret in `unlock` has both.
        """
        if secret and self._accepted == secret and self._needs_password():
            return
        new = secret or bytes(16)
        candidates = self._candidates(new)
        if not any(self._present(each, _SETTINGS_PASSWORD) for each in candidates):
            if self._needs_password():
                raise self._refusal("change its password", "wrong password")
            if secret:
                raise self._unknown_password()
            return
        self._set_access(_OPEN)
        for number in (_SETTINGS_PASSWORD, _MEMORY_PASSWORD):
            if not self._change_password(number, candidates, new) and secret:
                raise self._unknown_password()
        if secret:
            self._present(secret, _SETTINGS_PASSWORD)
            self._set_access(_WRITE_NEEDS_PASSWORD_1)
            self._present(secret)

    def _change_password(self, number: int, candidates: list[bytes], new: bytes) -> bool:
        old = next((each for each in candidates if self._present(each, number)), None)
        if old is None:
            return False
        # A secret is stored even over itself, since an earlier cut may have stored it only weakly.
        if old == new == bytes(16):
            return True
        self._st_request(_WRITE_PASSWORD, number, _password(new, number))
        return self._present(new, number)

    def _set_access(self, access: int) -> None:
        self._st_request(_WRITE_REGISTER, _RFA1SS, bytes((access,)))
        if self._access() != access:
            raise CannotProtectError(f"Tag {self.uid} did not keep its settings. Use another tag.")


def _password(secret: bytes, number: int) -> bytes:
    """Separate halves, so that listening to a tap does not give away the settings."""
    return secret[:8] if number == _MEMORY_PASSWORD else secret[8:]
