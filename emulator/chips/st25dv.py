"""ST25DV64K, after ST's data sheet and drivers."""

from emulator.chips.iso15693 import DONE, LOCKED, MALFORMED, NO_BLOCK, OTHER, UNSUPPORTED, Iso15693
from tagformat.chips import Chip


class St25dv(Iso15693):
    """One area, with its passwords. Of the registers, only RFA1SS and LOCK_CFG act."""

    OWN_BYTES = 4 * 8 + 16 * 4  # Four passwords, then sixteen registers with a page each.
    _RFA1SS, _LOCK_CFG = 0x04, 0x0F
    _FACTORY_REGISTERS = bytes.fromhex("88 03 01 00 00 FF 00 FF 00 FF 00 00 00 00 07 00")

    def __init__(self, chip: Chip, uid: bytes) -> None:
        super().__init__(chip, uid)
        self._registers = chip.user_bytes + 32
        self.memory[self._registers : self._locks : 4] = self._FACTORY_REGISTERS

    def power_on(self) -> None:
        super().power_on()
        self._session: int | None = None

    def _register(self, number: int) -> int:
        return self._fetch(self._registers + 4 * number, 1)[0]

    def _write(self, block: int, count: int, data: bytes) -> bytes:
        access = self._register(self._RFA1SS)
        password, protection = access & 3, access >> 2 & 3
        if protection == 3 or (protection and not (password and self._session == password)):
            return self._error(LOCKED)
        return super()._write(block, count, data)

    def _lock(self, block: int) -> bytes:
        """Only the two blocks of the capability container have lock bits."""
        return super()._lock(block) if block < 2 else self._error(NO_BLOCK)

    def _custom_command(self, code: int, arguments: bytes) -> bytes:
        data_bytes = {0xA0: 0, 0xA1: 1, 0xB1: 8, 0xB3: 8}.get(code)
        if data_bytes is None:
            return self._error(UNSUPPORTED)
        if len(arguments) != 2 + data_bytes or arguments[0] != self.uid_bytes[1]:
            return self._error(MALFORMED)
        number, data = arguments[1], arguments[2:]
        if number >= (4 if data_bytes == 8 else 16):
            return self._error(NO_BLOCK)
        password_at = self.chip.user_bytes + 8 * number
        if code == 0xA0:
            return bytes((0, self._register(number)))
        if code == 0xB3:
            self._session = number if data == self._fetch(password_at, 8) else None
            return self._error(OTHER) if self._session is None else DONE
        if code == 0xB1 and self._session == number:
            self._program(password_at, data)
        elif code == 0xA1 and self._session == 0 and not self._register(self._LOCK_CFG) & 1:
            # A guess: the change of a register is taken to be all or nothing.
            self._program(self._registers + 4 * number, data, atomic=True)
        else:
            return self._error(LOCKED)
        return DONE
