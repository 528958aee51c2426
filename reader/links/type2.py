"""NTAG213, 215, 216 and NTAG I2C plus 2K.

Any refusal sends the chip back to sleep, so it is selected again before the error is raised.
Nothing here can address page 2 or the dynamic lock page with a write.
"""

from contextlib import suppress

from reader.links.base_tag import BaseTag, garbled, unsupported
from reader.links.link import Link, NakOrNoiseError
from reader.links.tag import CannotProtectError, Meter, RefusedError, TagLostError
from tagformat.chips import TYPE2_SECTOR_0_BYTES, Chip, Family, chips_of

_BY_VERSION = {chip.version: chip for chip in chips_of(Family.NTAG21X, Family.NTAG_I2C)}
_BY_CC = {chip.type2_cc[2]: chip for chip in chips_of(Family.NTAG21X)}

_ACK = b"\x0a"
_WORTH_REPEATING = (b"\x01", b"\x05", b"\x07")  # NAKs for a CRC error, and for a write that failed.
_UNCLEAR_TRIES = 3
_READ_CNT = b"\x39\x02"
_STATIC_LOCK_PAGE, _CC_PAGE, _FIRST_USER_PAGE = 2, 3, 4
_CC_READ_ONLY = 0x0F
_STORAGE_SIZE = 6  # Its place in the version.
_FACTORY_PASSWORD = b"\xff\xff\xff\xff"
_PROTECT_FROM_PAGE, _PROTECT_NOTHING = 2, 0xFF
# The configuration pages, counted from the dynamic lock page.
_CFG0, _ACCESS, _PWD, _PACK, _PT_I2C = 1, 2, 3, 4, 5
_MIRROR_CONF = 0xC0  # In the first byte of CFG0, whose last byte is AUTH0.
_PROT_AND_AUTHLIM, _CFGLCK, _NFC_CNT_EN, _NFC_CNT_PWD_PROT = 0x87, 0x40, 0x10, 0x08  # In ACCESS.
_PROTECT_SECTOR_1 = 0x08  # In PT_I2C.
_READS_TO_FIND_A_WEAK_BIT = 20


class Type2(BaseTag):
    def __init__(self, link: Link, meter: Meter, hint: Chip | None) -> None:
        super().__init__(link, meter)
        self._sector = 0
        self._pack = b""
        """What the chip answered to the last password that it took."""
        version = self._version()
        if len(version) != 8:  # Once more, so that noise can't turn a genuine chip into a look-alike.
            self._restart()
            version = self._version()
        self.chip = _BY_VERSION.get(version) or self._identify_look_alike(version, hint)
        self._is_i2c = self.chip.family is Family.NTAG_I2C

    def _version(self) -> bytes:
        try:
            return self._link.exchange(b"\x60")
        except TagLostError:
            return b""

    def _identify_look_alike(self, version: bytes, hint: Chip | None) -> Chip:
        """A smaller chip has lock pages where we would put data, so the size has to be proved."""
        self._look_alike = True
        self._restart()
        found = f"with version {version.hex(' ')}" if len(version) == 8 else "with no version"
        try:
            cc = self._read_four_pages(_CC_PAGE)[:4]
            found += f", which declares {cc[2] * 8} bytes"
            chip = _BY_CC.get(cc[2]) if cc[0] == 0xE1 else hint
            if hint and not chip and cc[2] * 8 >= hint.user_bytes:
                chip = hint
            if chip and chip.user_bytes <= TYPE2_SECTOR_0_BYTES:
                found += f" but lacks the {chip.user_bytes} of a {chip.name}"
                self._read_four_pages(_FIRST_USER_PAGE + chip.user_bytes // 4)
                if len(version) != 8 or version[_STORAGE_SIZE] >= chip.version[_STORAGE_SIZE]:
                    return chip
        except RefusedError:
            pass
        raise unsupported(self._link, found)

    def unlock(self, secret: bytes) -> bool:
        """A gadget that poses as an NTAG can say yes to any password, but does not know the secret's PACK.

        A tag without that PACK, as from tagtrail 0.1.0, has to refuse a wrong password instead.
        """
        if not super().unlock(secret):
            return False
        if self._pack == _pack_of(secret):
            return True
        wrong = bytes(byte ^ 0xFF for byte in secret)
        takes_any = self._offer(lambda: self._present(wrong))
        self._present_again()
        return not takes_any and self._accepted is not None

    def read_touch_counter(self) -> int | None:
        if not self.chip.has_touch_counter or self._look_alike:
            return None
        with suppress(TagLostError):  # Some readers report a NAK as silence.
            if len(reply := self._link.exchange(_READ_CNT)) == 3:
                return int.from_bytes(reply, "little")
        self._restart()
        return None

    def enable_touch_counter(self) -> None:
        """An erased bit is 0 on these chips, so a cut in ACCESS can't set a lock or a password limit."""
        if not self.chip.has_touch_counter or self._look_alike:
            return
        config = self._read_config()
        mirror, access = config[0] & _MIRROR_CONF, config[4]
        # With an earlier owner's mirror, the chip would show the count in the link. `protect` removes it.
        if mirror or access & _CFGLCK:
            return
        # Checking a tag that has no PACK cycles the field, and so would count every tap twice.
        if self._accepted and self._pack != _pack_of(self._accepted):
            self._write_config(_PACK, _pack_of(self._accepted))
        self._write_config(_ACCESS, bytes((access & ~_NFC_CNT_PWD_PROT | _NFC_CNT_EN,)))

    def is_locked(self) -> bool:
        pages = self._read_four_pages(_STATIC_LOCK_PAGE)
        # The lowest four lock bits concern the CC and the lock bits themselves.
        if int.from_bytes(pages[2:4], "little") >> 4 or pages[7] & 0x0F == _CC_READ_ONLY:
            return True
        return not self._look_alike and any(self._read_four_pages(self.chip.lock_page)[:2])

    def is_formatted(self) -> bool:
        return self._read_four_pages(_CC_PAGE)[0] == 0xE1

    def format(self) -> None:
        cc = self._read_four_pages(_CC_PAGE)[:4]
        if cc[0] == 0xE1:
            return
        if any(have & ~want for have, want in zip(cc, self.chip.type2_cc, strict=True)):
            raise RefusedError(
                f"Tag {self.uid} has {cc.hex(' ')} in its one-time page 3, so phones can never read it. "
                "Use another tag."
            )
        self._write_page(_CC_PAGE, self.chip.type2_cc)

    def _read_some(self, offset: int, length: int) -> bytes:
        sector, page = _locate(offset)
        skip = offset % 4
        if offset < TYPE2_SECTOR_0_BYTES:
            length = min(length, TYPE2_SECTOR_0_BYTES - offset)
        pages = min(skip + length + 3, self._chunk_bytes) // 4
        # READ is a byte shorter than FAST_READ, and is all that a look-alike is sure to know.
        if pages == 4 or self._look_alike:
            return self._read_four_pages(page, sector)[skip : skip + length]
        return self._command(sector, bytes((0x3A, page, page + pages - 1)), 4 * pages)[skip:]

    def _write_some(self, offset: int, data: bytes) -> int:
        sector, page = _locate(offset)
        self._write_page(page, data[:4], sector)
        return 4

    def _resume(self) -> None:
        self._sector = 0

    def _present(self, secret: bytes) -> bool:
        self._select_sector(0)
        reply = self._link.exchange(b"\x1b" + secret[:4])
        if len(reply) == 2:
            self._pack = reply
        elif len(reply) != 1 or reply in _WORTH_REPEATING:
            raise garbled(reply)
        return len(reply) == 2

    def _needs_password(self) -> bool:
        try:
            first_protected_page = self._read_config()[3]
        except RefusedError:
            return True
        return first_protected_page <= self.chip.lock_page + (9 if self._is_i2c else _PACK)

    def _set_password(self, secret: bytes | None) -> None:
        """Open the tag, store and prove the password, close the tag.

        A cut in the first or last step leaves a password that the caller knows; a cut in between
        leaves an open tag.
        """
        access = self._read_config()[4]
        if access & _CFGLCK and not self._is_i2c:
            raise CannotProtectError(f"Tag {self.uid} has had its settings locked for good. Use another tag.")
        if secret and not self._accepted:
            super().unlock(secret)
        if self._must_be_opened():
            self._protect_from(_PROTECT_NOTHING)
        if access & _PROT_AND_AUTHLIM:
            self._write_config(_ACCESS, bytes((access & _NFC_CNT_EN,)))
        if self._is_i2c:
            self._write_config(_PT_I2C, bytes((_PROTECT_SECTOR_1 if secret else 0,)))
        self._write_config(_PACK, _pack_of(secret) if secret else b"")
        self._write_config(_PWD, secret[:4] if secret else _FACTORY_PASSWORD)
        self._accepted = secret
        self._restart()
        if secret:
            if not self._accepted:
                raise CannotProtectError(f"Tag {self.uid} did not keep its password. Use another tag.")
            self._protect_from(_PROTECT_FROM_PAGE)

    def _must_be_opened(self) -> bool:
        """Whether AUTH0 has to be written before the password is.

        A cut in either page can leave it weak, so that it reads right only now and then, and a cut in AUTH0
        can close the tag. So AUTH0 is written only if it is not steadily open: then it is the page that an
        earlier cut hit, and the password is sound.
        """
        if self._needs_password():
            return True
        reads = _READS_TO_FIND_A_WEAK_BIT if self._accepted else 0
        return any(self._read_config()[3] != _PROTECT_NOTHING for _ in range(reads))

    def _protect_from(self, page: int) -> None:
        # The first three bytes are the factory's: strong modulation, and nothing mirrored into user pages.
        self._write_config(_CFG0, bytes((0 if self._is_i2c else 0x04, 0, 0, page)))
        if self._read_config()[3] != page:
            raise self._settings_not_kept()

    def _read_config(self) -> bytes:
        return self._read_four_pages(self.chip.lock_page + _CFG0)

    def _write_config(self, page: int, start: bytes) -> None:
        self._write_page(self.chip.lock_page + page, start.ljust(4, b"\0"))

    def _read_four_pages(self, page: int, sector: int = 0) -> bytes:
        return self._command(sector, bytes((0x30, page)), 16)

    def _write_page(self, page: int, data: bytes, sector: int = 0) -> None:
        self._command(sector, bytes((0xA2, page)) + data, 0)

    def _command(self, sector: int, frame: bytes, reply_bytes: int) -> bytes:
        """A `reply_bytes` of 0 asks for an ACK."""
        code = "NAK"
        for _ in range(_UNCLEAR_TRIES):
            self._select_sector(sector)
            try:
                reply = self._link.exchange(frame)
            except NakOrNoiseError:  # Noise passes, and a refusal stays.
                self._restart()
                continue
            if len(reply) == reply_bytes if reply_bytes else reply == _ACK:
                return reply
            if len(reply) != 1 or reply == _ACK or reply in _WORTH_REPEATING:
                raise garbled(reply)
            code = f"NAK {reply[0]}"
            self._restart()
            break
        raise self._refusal(f"{'read' if reply_bytes else 'write'} page {frame[1]}", code)

    def _select_sector(self, sector: int) -> None:
        if sector == self._sector:
            return
        reply = self._link.exchange(b"\xc2\xff")
        if reply == _ACK:
            try:
                reply = self._link.exchange(bytes((sector, 0, 0, 0)), 0.001)
            except TagLostError:  # The chip agrees by keeping silent.
                self._sector = sector
                return
        raise garbled(reply)


def _pack_of(secret: bytes) -> bytes:
    """Never the factory's zeros."""
    return bytes((secret[4] | 1, secret[5]))


def _locate(offset: int) -> tuple[int, int]:
    """The sector and page of a byte of the user area."""
    if offset < TYPE2_SECTOR_0_BYTES:
        return 0, _FIRST_USER_PAGE + offset // 4
    return 1, (offset - TYPE2_SECTOR_0_BYTES) // 4
