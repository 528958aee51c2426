"""NTAG213, 215, 216 and NTAG I2C plus 2K.

Any refusal sends the chip back to sleep, so it is selected again before the error is raised.
Nothing here can address page 2 or the dynamic lock page with a write.
"""

from reader.links.contact import Contact, garbled, unsupported
from reader.links.link import Link
from reader.links.tag import CannotProtectError, Meter, RefusedError, TagLostError
from tagformat.chips import CHIPS, Chip

_BY_VERSION = {chip.version: chip for chip in CHIPS.values() if chip.version}
_BY_CC = {chip.type2_cc[2]: chip for chip in map(CHIPS.__getitem__, ("ntag213", "ntag215", "ntag216"))}

_ACK = b"\x0a"
_NAK_CRC, _NAK_EEPROM = b"\x01", b"\x05"
_CC_PAGE, _FIRST_USER_PAGE = 3, 4
_SECTOR_0_BYTES = 888
_STORAGE_SIZE = 6  # Its place in the version.
_FACTORY_PASSWORD = b"\xff\xff\xff\xff"
_PROTECT_FROM_PAGE, _PROTECT_NOTHING = 2, 0xFF
_PROT_AND_AUTHLIM, _CFGLCK, _PROTECT_SECTOR_1 = 0x87, 0x40, 0x08


class Type2(Contact):
    def __init__(self, link: Link, meter: Meter, hint: Chip | None) -> None:
        super().__init__(link, meter)
        self._sector = 0
        version = self._version()
        if len(version) != 8:  # Once more, so that noise can't turn a genuine chip into a look-alike.
            self._restart()
            version = self._version()
        self.chip = _BY_VERSION.get(version) or self._identify_look_alike(version, hint)
        self._two_sectors = self.chip.user_bytes > _SECTOR_0_BYTES
        # The dynamic lock page lies between the last user page and this one.
        self._config_page = _FIRST_USER_PAGE + min(self.chip.user_bytes, _SECTOR_0_BYTES) // 4 + 1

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
            if chip and chip.user_bytes <= _SECTOR_0_BYTES:
                found += f" but lacks the {chip.user_bytes} of a {chip.name}"
                self._read_four_pages(_FIRST_USER_PAGE + chip.user_bytes // 4)
                if len(version) != 8 or version[_STORAGE_SIZE] >= chip.version[_STORAGE_SIZE]:
                    return chip
        except RefusedError:
            pass
        raise unsupported(self._link, found)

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
        if offset < _SECTOR_0_BYTES:
            length = min(length, _SECTOR_0_BYTES - offset)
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
        try:
            return len(self._link.exchange(b"\x1b" + secret[:4])) == 2
        except TagLostError:
            # Some readers report a NAK as silence. The restart that follows tells the two apart.
            return False

    def _needs_password(self) -> bool:
        try:
            first_protected_page = self._read_four_pages(self._config_page)[3]
        except RefusedError:
            return True
        return first_protected_page <= self._config_page + (8 if self._two_sectors else 3)

    def _set_password(self, secret: bytes | None) -> None:
        """Open the tag, store and prove the password, close the tag.

        A cut in the first or last step leaves a password that the caller knows; a cut in between
        leaves an open tag.
        """
        access = self._read_four_pages(self._config_page)[4]
        if access & _CFGLCK and not self._two_sectors:
            raise CannotProtectError(f"Tag {self.uid} has had its settings locked for good. Use another tag.")
        if secret and not self._accepted:
            self.unlock(secret)
        # With an unknown password in an open tag, a cut in this page could close the tag for good.
        if self._accepted or self._needs_password():
            self._protect_from(_PROTECT_NOTHING)
        if access & _PROT_AND_AUTHLIM:
            self._write_page(self._config_page + 1, bytes(4))
        if self._two_sectors:
            self._write_page(self._config_page + 4, bytes((_PROTECT_SECTOR_1 if secret else 0, 0, 0, 0)))
        self._write_page(self._config_page + 2, secret[:4] if secret else _FACTORY_PASSWORD)
        self._accepted = secret
        self._restart()
        if secret:
            if not self._accepted:
                raise CannotProtectError(f"Tag {self.uid} did not keep its password. Use another tag.")
            self._protect_from(_PROTECT_FROM_PAGE)

    def _protect_from(self, page: int) -> None:
        # The first three bytes are the factory's: strong modulation, and no UID mirrored into user pages.
        config = bytes((0 if self._two_sectors else 0x04, 0, 0, page))
        self._write_page(self._config_page, config)
        if self._read_four_pages(self._config_page)[3] != page:
            raise CannotProtectError(f"Tag {self.uid} did not keep its settings. Use another tag.")

    def _read_four_pages(self, page: int, sector: int = 0) -> bytes:
        return self._command(sector, bytes((0x30, page)), 16)

    def _write_page(self, page: int, data: bytes, sector: int = 0) -> None:
        self._command(sector, bytes((0xA2, page)) + data, 0)

    def _command(self, sector: int, frame: bytes, reply_bytes: int) -> bytes:
        if sector != self._sector:
            self._select_sector(sector)
        reply = self._link.exchange(frame)
        if len(reply) == reply_bytes if reply_bytes else reply == _ACK:
            return reply
        if len(reply) != 1 or reply in (_ACK, _NAK_CRC, _NAK_EEPROM):
            raise garbled(reply)
        self._restart()
        raise self._refusal(f"{'read' if reply_bytes else 'write'} page {frame[1]}", f"NAK {reply[0]}")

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


def _locate(offset: int) -> tuple[int, int]:
    """The sector and page of a byte of the user area."""
    if offset < _SECTOR_0_BYTES:
        return 0, _FIRST_USER_PAGE + offset // 4
    return 1, (offset - _SECTOR_0_BYTES) // 4
