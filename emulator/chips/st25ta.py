"""ST25TA64K, after ST's data sheets for its sibling M24SR, which has the same commands."""

from emulator.chips import iso_dep
from emulator.chips.iso_dep import DENIED, NOT_FOUND, OK, WRONG_LENGTH, WRONG_PARAMETERS
from tagformat.chips import Chip

_CC_FILE, _SYSTEM_FILE, _NDEF_FILE = b"\xe1\x03", b"\xe1\x01", b"\x00\x01"
_MAX_DATA_BYTES = 246
_READ, _WRITE = 1, 2
_FREE, _PASSWORD = 0x00, 0x80
_NEVER = {_READ: 0xFE, _WRITE: 0xFF}
_VERIFY, _CHANGE, _DISABLE, _ENABLE = 0x20, 0x24, 0x26, 0x28
_NO_NDEF_FILE_SELECTED = b"\x69\x85"


class St25ta(iso_dep.IsoDep):
    ERASED = 0xFF
    ATQA = b"\x42\x00"
    ATS = bytes.fromhex("0578809002")
    FRAME_WAIT_MS = 9.6  # The M24SR's. A guess for this chip, on the slow side.

    def __init__(self, chip: Chip, uid: bytes) -> None:
        # After the user area: a page with the two access bytes, then the read and write passwords.
        super().__init__(chip, uid, 48)

    def _sleep(self) -> None:
        super()._sleep()
        self._in_application = False
        self._file = b""
        self._granted: set[int] = set()
        self._tries_left = 3

    def _access(self, right: int) -> int:
        return self.memory[self.chip.user_bytes + right]

    def _allows(self, right: int) -> bool:
        access = self._access(right)
        return access == _FREE or (access == _PASSWORD and right in self._granted)

    def _execute(self, header: bytes, data: bytes, expected: int | None) -> bytes:
        kind, instruction, parameter = header[0], header[1], int.from_bytes(header[2:])
        if kind not in (0x00, 0xA2):
            return iso_dep.UNKNOWN_CLASS
        if instruction == 0xB0:
            return self._read(parameter, expected or 0, past_message=kind == 0xA2)
        if kind == 0x00 and instruction == 0xD6:
            return self._update(parameter, data)
        if kind == 0x00 and instruction == 0xA4:
            return self._select(header[2], data)
        if instruction == _ENABLE or (kind == 0x00 and instruction in (_VERIFY, _CHANGE, _DISABLE)):
            if self._file != _NDEF_FILE:
                return _NO_NDEF_FILE_SELECTED
            if parameter not in (_READ, _WRITE):
                return WRONG_PARAMETERS
            if instruction == _VERIFY:
                return self._verify(parameter, data)
            return self._change_security(instruction, parameter, data, for_good=kind == 0xA2)
        return iso_dep.UNKNOWN_INSTRUCTION

    def _select(self, by: int, name: bytes) -> bytes:
        if by == 0x04 and name == iso_dep.NDEF_APPLICATION:
            self._in_application, self._file = True, b""
        elif by == 0x00 and self._in_application and name in (_CC_FILE, _SYSTEM_FILE, _NDEF_FILE):
            self._file = name
        else:
            return NOT_FOUND
        self._granted.clear()
        return OK

    def _read(self, offset: int, length: int, *, past_message: bool) -> bytes:
        if not self._file:
            return NOT_FOUND
        if not 0 < length <= _MAX_DATA_BYTES:
            return WRONG_LENGTH
        size = self.chip.user_bytes
        if self._file == _NDEF_FILE:
            if not self._allows(_READ):
                return DENIED
            end = size if past_message else min(size, 2 + int.from_bytes(self._fetch(0, 2)))
            return self._fetch(offset, length) + OK if offset + length <= end else WRONG_LENGTH
        if self._file == _CC_FILE:
            access = bytes((self._access(_READ), self._access(_WRITE)))
            file = bytes.fromhex("000F 20 00F6 00F6 0406 0001") + size.to_bytes(2) + access
        else:
            file = bytes.fromhex("0012 01 00 11 00 01 00") + self.uid_bytes + (size - 1).to_bytes(2)
            file += self.chip.product_codes[:1]
        return file[offset : offset + length] + OK if offset + length <= len(file) else WRONG_LENGTH

    def _update(self, offset: int, data: bytes) -> bytes:
        if not self._file:
            return NOT_FOUND
        if self._file != _NDEF_FILE or not self._allows(_WRITE):
            return DENIED
        if not 0 < len(data) <= _MAX_DATA_BYTES or offset + len(data) > self.chip.user_bytes:
            return WRONG_LENGTH
        self._program(offset, data)
        return OK

    def _verify(self, right: int, password: bytes) -> bytes:
        if self._access(right) == _NEVER[right]:
            return b"\x69\x84"
        if not password:
            return OK if self._access(right) == _FREE else b"\x63\x00"
        if self._tries_left and password == self._fetch(self.chip.user_bytes + 16 * right, 16):
            self._granted.add(right)
            return OK
        self._granted.discard(right)
        self._tries_left = max(self._tries_left - 1, 0)
        return bytes((0x63, 0xC0 | self._tries_left))

    def _change_security(self, instruction: int, right: int, data: bytes, *, for_good: bool) -> bytes:
        if _WRITE not in self._granted or self._access(right) == _NEVER[right]:
            return DENIED
        if len(data) != (16 if instruction == _CHANGE else 0):
            return WRONG_LENGTH
        if instruction == _CHANGE:
            self._program(self.chip.user_bytes + 16 * right, data)
        else:
            access = _NEVER[right] if for_good else _PASSWORD if instruction == _ENABLE else _FREE
            # A guess: the change of one bit is taken to be all or nothing.
            self._program(self.chip.user_bytes + right, bytes((access,)), atomic=True)
        return OK
