"""ST25TA64K and DESFire. The user area is the NDEF file, counters past its length field included.

The ST password commands are those of ST's M24SR data sheets (section 5.7), which the ST25TA shares.
"""

import struct
from typing import NamedTuple

from reader.links.base_tag import BaseTag, garbled, unsupported
from reader.links.link import MAX_DATA_BYTES, Link, is_random_uid
from reader.links.tag import Meter, RefusedError, Tag, TagLostError
from tagformat.chips import Chip, Family, chips_of
from tagformat.messages import Step

_OK = b"\x90\x00"
_WRITE_FAILED = b"\x65\x81"
_NDEF_APPLICATION = bytes.fromhex("D2760000850101")
_CC_FILE = 0xE103
_CC = struct.Struct(">HBHHBBHHBB")
_FREE, _NEVER = b"\x00", b"\xff"
_ST = 0x02


class _NdefFile(NamedTuple):
    file_id: int
    size: int
    max_read: int
    max_write: int


def identify_type4(link: Link, meter: Meter, hint: Chip | None) -> Tag:
    if is_random_uid(link.uid):
        raise unsupported(link, "whose UID changes at every touch, such as a phone or a bank card")
    return St25ta(link, meter) if link.uid[0] == _ST else Desfire(link, meter, hint)


def _update_binary(offset: int, data: bytes) -> bytes:
    return bytes((0x00, 0xD6, offset >> 8, offset & 0xFF, len(data))) + data


class _Type4(BaseTag):
    _READ_CLASS = 0x00
    _file: _NdefFile | None = None

    def _apdu(self, apdu: bytes) -> tuple[bytes, bytes]:
        reply = self._link.exchange(apdu)
        if len(reply) < 2:
            raise garbled(reply)
        return reply[:-2], reply[-2:]

    def _require(self, action: str, apdu: bytes) -> bytes:
        data, status = self._apdu(apdu)
        if status == _WRITE_FAILED:
            raise TagLostError(f"Tag {self.uid} ran short of power. Hold it closer to the reader.")
        if status != _OK:
            raise self._refusal(action, f"status {status.hex(' ')}")
        return data

    def _select_application(self) -> bool:
        return self._apdu(b"\x00\xa4\x04\x00\x07" + _NDEF_APPLICATION + b"\x00")[1] == _OK

    def _select_file(self, file_id: int) -> bool:
        return self._apdu(b"\x00\xa4\x00\x0c\x02" + file_id.to_bytes(2))[1] == _OK

    def _read_cc(self) -> _NdefFile | None:
        if not self._select_file(_CC_FILE):
            return None
        cc, status = self._apdu(b"\x00\xb0\x00\x00\x0f")
        if status != _OK or len(cc) != _CC.size:
            return None
        length, version, max_read, max_write, kind, kind_bytes, file_id, size, _, _ = _CC.unpack(cc)
        if length < _CC.size or version >> 4 not in (2, 3) or (kind, kind_bytes) != (4, 6):
            return None
        return _NdefFile(file_id, size, max_read, max_write) if max_read >= 15 and max_write >= 32 else None

    def is_locked(self) -> bool:
        return self._write_access() == _NEVER

    def _write_access(self) -> bytes:
        """The last byte of the CC. Empty if there is none."""
        if not self._file:
            return b""
        access = self._apdu(b"\x00\xb0\x00\x0e\x01")[0] if self._select_file(_CC_FILE) else b""
        self._restart()
        return access

    def _resume(self) -> None:
        if self._file and not (self._select_application() and self._select_file(self._file.file_id)):
            raise self._refusal("open its NDEF file", "not found")

    def _read_some(self, offset: int, length: int) -> bytes:
        if not self._file:
            return bytes(length)
        length = min(length, self._chunk_bytes, self._file.max_read)
        data = self._require("be read", bytes((self._READ_CLASS, 0xB0, offset >> 8, offset & 0xFF, length)))
        if len(data) != length:
            raise garbled(data)
        return data

    def _write_some(self, offset: int, data: bytes) -> int:
        if not self._file:
            raise RefusedError(f"Tag {self.uid} has no NDEF file yet.", Step.FLASH)
        data = data[: self._file.max_write - self._file.max_write % self.chip.page_bytes]
        self._require("be written", _update_binary(offset, data))
        return len(data)


class St25ta(_Type4):
    _READ_CLASS = 0xA2  # ExtendedReadBinary: the plain command stops at the end of the message.

    def __init__(self, link: Link, meter: Meter) -> None:
        super().__init__(link, meter)
        family = chips_of(Family.ST25TA)
        # The UID's second byte is the product code, which settles what the CC would say.
        if named := [chip for chip in family if link.uid[1] in chip.product_codes]:
            self._file = _NdefFile(0x0001, named[0].user_bytes, MAX_DATA_BYTES, MAX_DATA_BYTES)
        else:
            self._file = self._read_cc() if self._select_application() else None
        size = self._file.size if self._file else 0
        if not (named := named or [chip for chip in family if chip.user_bytes == size]):
            raise unsupported(link, f"from ST, with product code {link.uid[1]:02X} and {size} bytes")
        self.chip = named[0]
        self._resume()

    def _present(self, secret: bytes) -> bool:
        return self._apdu(b"\x00\x20\x00\x02\x10" + secret)[1] == _OK

    def _needs_password(self) -> bool:
        # The CC tells the setting. An empty VERIFY might only tell whether this session has the right.
        return self._write_access() != _FREE

    def _set_password(self, secret: bytes | None) -> None:
        """Open the tag, change and prove the password, close the tag."""
        password = secret or bytes(16)
        if secret and self._accepted == secret and self._needs_password():
            return
        for candidate in self._candidates(password):
            if self.unlock(candidate):
                break
        else:
            if self._needs_password():
                raise self._refusal("change its password", "wrong password")
            if secret:
                raise self._unknown_password()
            return
        self._require("drop its password", b"\x00\x26\x00\x02")
        # Also over the same secret, which an earlier cut may have stored only weakly.
        if secret or candidate != password:
            self._require("change its password", b"\x00\x24\x00\x02\x10" + password)
            self._accepted = None
            if not self.unlock(password):
                raise self._unknown_password()
        if secret:
            self._require("ask for its password", b"\x00\x28\x00\x02")
            if not self._needs_password():
                raise self._settings_not_kept()


class Desfire(_Type4):
    """Formatted as NXP lays out a Type 4 tag, but with free access, which needs no keys."""

    _APPLICATION_ID = b"\x01\x00\x00"
    _NDEF_FILE = 0xE104
    _MORE, _DUPLICATE = 0xAF, 0xDE
    _takes_long_writes = True

    def __init__(self, link: Link, meter: Meter, hint: Chip | None) -> None:
        super().__init__(link, meter)
        declared = self._read_cc() if self._select_application() else None
        # The CC is needed anyway, and its file size names the chip in fewer commands than GetVersion.
        for chip in chips_of(Family.DESFIRE):
            if declared and declared.size == chip.user_bytes and self._select_file(declared.file_id):
                self.chip, self._file, self._formatted = chip, declared, True
                return
        self.chip = self._identify(declared, hint)
        self._formatted = bool(declared and declared.size >= self.chip.user_bytes)
        file = declared if declared and self._formatted else self._own_file()
        if self._select_application() and self._select_file(file.file_id):
            self._file = file
            try:
                self._read_some(self.chip.user_bytes - 1, 1)
            except RefusedError:
                size = declared.size if declared else "too few"
                raise unsupported(link, f"whose NDEF file, made elsewhere, has {size} bytes") from None
        else:
            self._formatted = False

    def _identify(self, declared: _NdefFile | None, hint: Chip | None) -> Chip:
        hardware, status = self._apdu(b"\x90\x60\x00\x00\x00")
        found = f"with an NDEF file of {declared.size} bytes" if declared else "with no NDEF file"
        if status == bytes((0x91, self._MORE)) and len(hardware) == 7:
            for _ in ("software version", "production data"):
                self._apdu(b"\x90\xaf\x00\x00\x00")
            for chip in chips_of(Family.DESFIRE):
                if hardware[5] in chip.product_codes:
                    return chip
            found = f"from the DESFire family, with {1 << (hardware[5] >> 1)} bytes"
        if hint and hint.family is Family.DESFIRE and declared and declared.size >= hint.user_bytes:
            return hint
        raise unsupported(self._link, found)

    def _write_some(self, offset: int, data: bytes) -> int:
        """The usual CC promises what fits one frame, which is one page. Try more, in chained frames.

        A card that refuses, as an EV1 may, gets what its CC says for the rest of the contact.
        """
        data = data[: len(data) - len(data) % self.chip.page_bytes]
        if self._file and self._takes_long_writes and len(data) > self._file.max_write:
            if self._apdu(_update_binary(offset, data))[1] == _OK:
                return len(data)
            self._takes_long_writes = False
        return super()._write_some(offset, data)

    def _own_file(self) -> _NdefFile:
        return _NdefFile(self._NDEF_FILE, self.chip.user_bytes, 59, 52)

    def is_formatted(self) -> bool:
        return self._formatted

    def format(self) -> None:
        """The card makes each new structure whole or not at all, and the CC's contents come last."""
        if self._formatted:
            return
        file = self._own_file()
        self._native(0x5A, bytes(3))
        if self._native(0x6A) not in (b"", self._APPLICATION_ID):
            raise RefusedError(f"Card {self.uid} holds other applications. Use a factory-fresh card.")
        # Default key settings; one key and ISO file ids; the ISO id E110 and name of the application.
        self._native(0xCA, self._APPLICATION_ID + b"\x0f\x21\x10\xe1" + _NDEF_APPLICATION)
        self._native(0x5A, self._APPLICATION_ID)
        for number, file_id, size in ((1, _CC_FILE, _CC.size), (2, file.file_id, file.size)):
            self._native(0xCD, struct.pack("<BHBH", number, file_id, 0, 0xEEEE) + size.to_bytes(3, "little"))
        cc = _CC.pack(_CC.size, 0x20, file.max_read, file.max_write, 4, 6, file.file_id, file.size, 0, 0)
        self._native(0x3D, b"\x01" + bytes(3) + len(cc).to_bytes(3, "little") + cc)
        if not self._select_application() or self._read_cc() != file:
            raise RefusedError(f"Card {self.uid} did not keep its NDEF application. Use another card.")
        self._file, self._formatted = file, True
        self._resume()

    def _native(self, code: int, arguments: bytes = b"") -> bytes:
        body = bytes((len(arguments),)) + arguments if arguments else b""
        data, status = self._apdu(bytes((0x90, code, 0, 0)) + body + b"\x00")
        if status[0] != 0x91 or status[1] not in (0, self._DUPLICATE):
            raise self._refusal("be formatted", f"command {code:02X}, status {status.hex(' ')}")
        return data
