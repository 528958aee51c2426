"""NXP ICODE SLIX2, with its read and write passwords.

Not modelled: privacy mode, DESTROY, EAS, and locking a password or the protection. The last block, a
counter, is read-only. A wrong password is met with silence, where a real chip may first send an error.
"""

from typing import Any
from zlib import crc32

from emulator.chips.iso15693 import DONE, LOCK, OTHER, READ_MANY, READ_ONE, WRITE_ONE, Iso15693

_NXP_SYSTEM_INFO, _RANDOM_NUMBER, _SET_PASSWORD, _WRITE_PASSWORD, _PROTECT_PAGE = 0xAB, 0xB2, 0xB3, 0xB4, 0xB6
_READ, _WRITE = 0x01, 0x02
"""The numbers of the two passwords, and also their bits in the protection of a part of the memory."""
_FEATURE_FLAGS = bytes.fromhex("7F350000")


class Slix2(Iso15693):
    ERASED = 0x00
    BLOCK_COMMANDS = frozenset((READ_ONE, WRITE_ONE, LOCK, READ_MANY))
    HAS_EXTENDED_INFO = False
    OWN_BYTES = 16  # A block each: the counter, the read password, the write password, and the protection.

    def from_version_1(self, state: dict[str, Any]) -> dict[str, Any]:
        """That version had no passwords between the counter and the lock bits."""
        memory, end = state["memory"], self._address(_READ)
        return super().from_version_1(state) | {"memory": memory[:end] + bytes(12) + memory[end:]}

    def power_on(self) -> None:
        super().power_on()
        self._granted = 0
        self._muted = False
        self._random = bytes(2)

    def receive(self, frame: bytes) -> bytes | None:
        return None if self._muted else super().receive(frame)

    def _address(self, block: int) -> int:
        return self.chip.user_bytes + 4 * block

    def _protection(self) -> bytes:
        """The first block of the high part, and four bits of conditions for each part."""
        return self._fetch(self._address(3), 2)

    def _lacks(self, rights: int, block: int) -> bool:
        border, conditions = self._protection()
        return bool((conditions if block < border else conditions >> 4) & rights & ~self._granted)

    def _read(self, block: int, count: int, *, with_status: bool) -> bytes:
        if self._lacks(_READ, block) or self._lacks(_READ, block + count - 1):
            return self._error(OTHER)
        return super()._read(block, count, with_status=with_status)

    def _write(self, block: int, count: int, data: bytes) -> bytes:
        if block == self._blocks - 1 or self._lacks(_READ | _WRITE, block):
            return self._error(OTHER)
        return super()._write(block, count, data)

    def _lock(self, block: int) -> bytes:
        return self._error(OTHER) if self._lacks(_READ | _WRITE, block) else super()._lock(block)

    def _custom_command(self, code: int, arguments: bytes) -> bytes | None:
        if arguments[:1] != self.uid_bytes[1:2]:
            return self._error(OTHER)
        arguments = arguments[1:]
        if code == _NXP_SYSTEM_INFO:
            return DONE + self._protection() + b"\x00" + _FEATURE_FLAGS
        if code == _RANDOM_NUMBER:
            self._random = crc32(self._random + self.uid_bytes).to_bytes(4)[:2]
            return DONE + self._random
        if code == _PROTECT_PAGE and len(arguments) == 2 and self._granted == _READ | _WRITE:
            # A guess: the change is taken to be all or nothing.
            self._program(self._address(3), arguments, atomic=True)
            return DONE
        if len(arguments) == 5 and arguments[0] in (_READ, _WRITE):
            number, password = arguments[0], arguments[1:]
            if code == _SET_PASSWORD:
                return self._check_password(number, password)
            if code == _WRITE_PASSWORD and self._granted & number:
                self._granted &= ~number
                self._program(self._address(number), password)
                return DONE
        return self._error(OTHER)

    def _check_password(self, number: int, masked: bytes) -> bytes | None:
        password = bytes(a ^ b for a, b in zip(masked, 2 * self._random, strict=True))
        if password != self._fetch(self._address(number), 4):
            self._muted = True
            return None
        self._granted |= number
        return DONE

    def _error(self, code: int) -> bytes:
        """This chip has one code for every error."""
        return super()._error(OTHER)
