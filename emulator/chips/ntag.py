"""NTAG213, 215, 216 and NTAG I2C plus 2K, after NXP's data sheets.

Not modelled: the UID and counter mirror, and the I2C chip's SRAM and session registers. The
originality signature is zeros.
"""

from typing import Any

from emulator.chips.type_a import TypeA
from tagformat.chips import TYPE2_SECTOR_0_BYTES, Chip, Family

_ACK = b"\x0a"
_NAK_ARGUMENT, _NAK_PASSWORD_LIMIT = 0, 4
_PROT, _CFGLCK, _AUTHLIM, _PROTECT_SECTOR_1 = 0x80, 0x40, 0x07, 0x08
_NFC_CNT_EN, _NFC_CNT_PWD_PROT, _MOST_TOUCHES = 0x10, 0x08, 0xFFFFFF
# Pages after the user area, counted from the dynamic lock page.
_CFG0, _ACCESS, _PWD, _PACK, _PT_I2C = 1, 2, 3, 4, 5
# Each of the three lowest static lock bits freezes a group of the others.
_FROZEN_BY = (0x0008, 0x03F0, 0xFC00)


class Ntag(TypeA):
    def __init__(self, chip: Chip, uid: bytes) -> None:
        self._is_i2c = chip.family is Family.NTAG_I2C
        self._lock_page = chip.lock_page
        tail_pages = 8 if self._is_i2c else 5
        self._pages = self._lock_page + tail_pages
        self._head = chip.user_bytes
        self._tail = self._head + 16
        super().__init__(chip, uid, 16 + 4 * tail_pages)
        self.version = chip.version
        """The reply to GET_VERSION. Empty makes a look-alike, which lacks that command and FAST_READ."""
        self._failed_passwords = 0
        if chip.uid_check_bytes:
            self.memory[self._head : self._head + 10] = self.cascade(1)[1:] + self.cascade(2) + b"\x48"
        else:
            self.memory[self._head : self._head + 10] = uid + self.SAK + self.ATQA
        if self._is_i2c:
            tail = "00000000 000000FF 00000000 FFFFFFFF 00000000 00000000 0100F848 08010000"
        else:
            tail = "000000BD 040000FF 00050000 FFFFFFFF 00000000"
            self.load_user_area(chip.factory_tlvs + b"\x03\x00\xfe")
        self.memory[self._tail :] = bytes.fromhex(tail)

    def load_user_area(self, data: bytes) -> None:
        super().load_user_area(data)
        if not any(self.memory[self._head + 12 : self._tail]):
            self.memory[self._head + 12 : self._tail] = self.chip.type2_cc

    def image(self, *, with_password: bool = False) -> bytes:
        """The I2C chip gives two whole sectors, with zeros for the pages that sector 0 lacks."""
        memory = self.memory
        sector_0_end = 4 * (self._lock_page - 4)
        tail = memory[self._tail :]
        if not with_password:
            tail[4 * _PWD : 4 * _PT_I2C] = bytes(8)
        sector_0 = bytes(memory[self._head : self._tail] + memory[:sector_0_end] + tail)
        if self.chip.user_bytes > TYPE2_SECTOR_0_BYTES:
            return sector_0.ljust(1024, b"\0") + memory[sector_0_end : self._head]
        return sector_0

    def _state(self) -> dict[str, Any]:
        return super()._state() | {"version_reply": self.version, "failures": self._failed_passwords}

    def from_version_1(self, state: dict[str, Any]) -> dict[str, Any]:
        """That version gave the I2C chip's UID check bytes too."""
        memory = bytearray(state["memory"])
        memory[self._head : self._head + 10] = self.memory[self._head : self._head + 10]
        return super().from_version_1(state) | {"memory": memory}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self.version, self._failed_passwords = bytes(state["version_reply"]), int(state["failures"])

    def power_on(self) -> None:
        super().power_on()
        self._sector = 0
        self._was_read = False
        # CFGLCK takes effect at the next power-up.
        self._config_locked = not self._is_i2c and bool(self.memory[self._tail + 4 * _ACCESS] & _CFGLCK)

    def _sleep(self) -> None:
        super()._sleep()
        self._authenticated = False
        self._first_half = b""

    def _receive_selected(self, frame: bytes) -> bytes | None:
        if self._first_half:
            return self._second_half(frame)
        code, size = frame[0] if frame else None, len(frame)
        if code == 0xA2 and size == 6:
            return self._write(frame[1], frame[2:])
        if code == 0x3A and size == 3 and self.version:
            return self._fast_read(frame[1], frame[2])
        if code == 0x30 and size == 2:
            return self._read(frame[1])
        if code == 0x60 and size == 1 and self.version:
            return self.version
        if code == 0x1B and size == 5:
            return self._authenticate(frame[1:])
        if frame == b"\x3c\x00":
            return bytes(32)
        if code == 0x39 and size == 2:
            return self._read_counter(frame[1])
        if (code == 0xA0 and size == 2) or (frame == b"\xc2\xff" and self._is_i2c):
            self._first_half = frame
            return _ACK
        self._sleep()
        return None

    def _second_half(self, frame: bytes) -> bytes | None:
        """COMPATIBILITY_WRITE and SECTOR_SELECT each take two frames."""
        (code, page), self._first_half = self._first_half, b""
        if code == 0xA0 and len(frame) == 16:
            return self._write(page, frame[:4])
        if code == 0xC2 and len(frame) == 4 and frame[0] < 2:
            self._sector = frame[0]
            return None
        return self._nak()

    def _nak(self, code: int = _NAK_ARGUMENT) -> bytes:
        self._sleep()
        return bytes((code,))

    def _setting(self, page: int, byte: int = 0) -> int:
        at = self._tail + 4 * page + byte
        return self._fetch(at, 1)[0] if self._weak_bits else self.memory[at]

    def _first_protected_page(self) -> int:
        """In the current sector, for this session. 256 if there is none."""
        if self._authenticated:
            return 256
        first = self._setting(_CFG0, 3)
        if self._sector:
            return 0 if first <= 0xEB and self._setting(_PT_I2C) & _PROTECT_SECTOR_1 else 256
        return first

    def _readable_pages(self) -> int:
        pages = 256 if self._sector else self._pages
        return min(pages, self._first_protected_page()) if self._setting(_ACCESS) & _PROT else pages

    def _offset(self, page: int) -> int:
        if self._sector:
            return TYPE2_SECTOR_0_BYTES + 4 * page
        if page < 4:
            return self._head + 4 * page
        return 4 * (page - 4) if page < self._lock_page else self._tail + 4 * (page - self._lock_page)

    def _counts_touches(self) -> bool:
        return self.chip.has_touch_counter and bool(self._setting(_ACCESS) & _NFC_CNT_EN)

    def _read_counter(self, number: int) -> bytes:
        hidden = self._setting(_ACCESS) & _NFC_CNT_PWD_PROT and not self._authenticated
        if number != 2 or hidden or not self._counts_touches():
            return self._nak()
        return self.touches.to_bytes(3, "little")

    def _read_pages(self, first: int, last: int) -> bytes:
        if not self._was_read:  # The first READ or FAST_READ since power came on.
            self._was_read = True
            self.touches = min(self.touches + self._counts_touches(), _MOST_TOUCHES)
        if self._sector or 4 <= first <= last < self._lock_page:
            return self._fetch(self._offset(first), 4 * (last - first + 1))
        hidden = (self._lock_page + _PWD, self._lock_page + _PACK)
        return b"".join(
            bytes(4) if page in hidden else self._fetch(self._offset(page), 4)
            for page in range(first, last + 1)
        )

    def _read(self, page: int) -> bytes:
        end = self._readable_pages()
        if page >= end:
            return self._nak()
        data = self._read_pages(page, min(page + 4, end) - 1)
        while len(data) < 16:
            data += bytes(4) if self._is_i2c else self._read_pages(0, min(end, 3) - 1)
        return data[:16]

    def _fast_read(self, first: int, last: int) -> bytes:
        return self._read_pages(first, last) if first <= last < self._readable_pages() else self._nak()

    def _write(self, page: int, data: bytes) -> bytes:
        exists = self._sector or 2 <= page < self._pages
        if not exists or page >= self._first_protected_page() or self._is_locked(page):
            return self._nak()
        offset = self._offset(page)
        if self._sector or page not in (2, 3, self._lock_page):
            self._program(offset, data)
        else:
            old, asked = (int.from_bytes(each, "little") for each in (self._fetch(offset, 4), data))
            new = old | asked & self._settable_bits(page, old)
            self._program(offset, new.to_bytes(4, "little"), atomic=True)
        return _ACK

    def _settable_bits(self, page: int, old: int) -> int:
        if page == 3:
            return 0xFFFFFFFF
        if page == 2:
            return (0xFFFF & ~sum(bits for n, bits in enumerate(_FROZEN_BY) if old >> 16 + n & 1)) << 16
        return 0xFFFFFF & ~sum(3 << 2 * n for n in range(8) if old >> 16 + n & 1)

    def _is_locked(self, page: int) -> bool:
        memory = self.memory
        if self._sector:
            page += 256
        elif page < 16:
            return page > 2 and bool(memory[self._head + 10 + page // 8] >> page % 8 & 1)
        elif page >= self._lock_page:
            return self._config_locked and page - self._lock_page in (_CFG0, _ACCESS)
        bit = (page - 16) // self.chip.pages_per_lock_bit
        return bool(memory[self._tail + bit // 8] >> bit % 8 & 1)

    def _authenticate(self, password: bytes) -> bytes:
        limit = self._setting(_ACCESS) & _AUTHLIM
        if limit and self._failed_passwords >= (1 << limit if self._is_i2c else limit):
            return self._nak(_NAK_PASSWORD_LIMIT)
        if password != self._fetch(self._tail + 4 * _PWD, 4):
            self._failed_passwords += bool(limit)
            return self._nak()
        self._failed_passwords = 0
        self._authenticated = True
        return self._fetch(self._tail + 4 * _PACK, 2)
