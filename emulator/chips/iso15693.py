"""ISO 15693-3, and the chips that speak it. The base class is the generic 32 KB profile."""

from enum import Enum, auto

from emulator.chips.firmware import Firmware
from tagformat.chips import Chip

_INVENTORY, _PROTOCOL_EXTENSION, _SELECTED, _ADDRESSED, _OPTION = 0x04, 0x08, 0x10, 0x20, 0x40
_AFI_PRESENT = 0x10  # In an inventory, the upper flags change their meaning.
_UNSUPPORTED, _MALFORMED, _OTHER, _NO_BLOCK, _ALREADY_LOCKED, _LOCKED = 0x01, 0x02, 0x0F, 0x10, 0x11, 0x12
_READ_ONE, _WRITE_ONE, _LOCK, _READ_MANY, _WRITE_MANY, _EXTENDED = 0x20, 0x21, 0x22, 0x23, 0x24, 0x10
_STAY_QUIET, _SELECT, _RESET, _SYSTEM_INFO, _EXTENDED_SYSTEM_INFO = 0x02, 0x25, 0x26, 0x2B, 0x3B
_FIRST_CUSTOM = 0xA0
_DONE = b"\x00"


class _State(Enum):
    READY = auto()
    QUIET = auto()
    SELECTED = auto()


class Iso15693(Firmware):
    ERASED = 0xFF
    IC_REFERENCE = 0x00
    BLOCK_COMMANDS = frozenset((0x20, 0x21, 0x22, 0x23, 0x24, 0x30, 0x31, 0x32, 0x33, 0x34))
    HAS_EXTENDED_INFO = True
    MAX_WRITE_BLOCKS = 4
    OWN_BYTES = 0
    """Kept between the user area and the lock bits."""

    def __init__(self, chip: Chip, uid: bytes) -> None:
        self._blocks = chip.user_bytes // 4
        self._locks = chip.user_bytes + self.OWN_BYTES
        self._uid_on_air = uid[::-1]
        super().__init__(chip, uid, self.OWN_BYTES + 4 * (self._blocks // 32 + 1))

    def power_on(self) -> None:
        self._selection = _State.READY

    def receive(self, frame: bytes) -> bytes | None:
        if len(frame) < 2:
            return None
        flags, code, arguments = frame[0], frame[1], frame[2:]
        if flags & _INVENTORY:
            return self._inventory(flags, arguments) if code == 0x01 else None
        if flags & _ADDRESSED:
            # A custom command's maker code, and the extended system info's wishes, precede the UID.
            before = int(code >= _FIRST_CUSTOM or code == _EXTENDED_SYSTEM_INFO)
            if arguments[before : before + 8] != self._uid_on_air:
                if code == _SELECT and self._selection is _State.SELECTED:
                    self._selection = _State.READY
                return None
            arguments = arguments[:before] + arguments[before + 8 :]
        elif self._selection is not _State.SELECTED and (
            flags & _SELECTED or self._selection is _State.QUIET
        ):
            return None
        if code in self.BLOCK_COMMANDS:
            return self._block_command(flags, code, arguments)
        if code in (_SELECT, _STAY_QUIET):
            if flags & _ADDRESSED:
                self._selection = _State.SELECTED if code == _SELECT else _State.QUIET
            return _DONE if code == _SELECT and flags & _ADDRESSED else None
        if code == _RESET:
            self._selection = _State.READY
            return _DONE
        if code == _SYSTEM_INFO:
            return self._system_info(0x0F, 2 if self._has_long_addresses(flags) else 1)
        if code == _EXTENDED_SYSTEM_INFO and self.HAS_EXTENDED_INFO and len(arguments) == 1:
            return self._system_info(arguments[0] & 0x0F, 2)
        return self._custom_command(code, arguments)

    def _inventory(self, flags: int, arguments: bytes) -> bytes | None:
        if flags & _AFI_PRESENT:
            if arguments[:1] != b"\x00":
                return None
            arguments = arguments[1:]
        if not arguments or self._selection is _State.QUIET:
            return None
        difference = int.from_bytes(arguments[1:], "little") ^ int.from_bytes(self.uid_bytes)
        return None if difference % (1 << arguments[0]) else b"\x00\x00" + self._uid_on_air

    def _system_info(self, fields: int, count_bytes: int) -> bytes:
        if self._blocks > 256**count_bytes:
            fields &= ~0x04
        reply = bytes((0, fields)) + self._uid_on_air + bytes((fields & 0x03).bit_count())
        if fields & 0x04:
            reply += (self._blocks - 1).to_bytes(count_bytes, "little") + b"\x03"
        return reply + bytes((self.IC_REFERENCE,)) if fields & 0x08 else reply

    def _block_command(self, flags: int, code: int, arguments: bytes) -> bytes:
        extended, code = code & _EXTENDED, code & ~_EXTENDED
        address_end = 2 if extended or self._has_long_addresses(flags) else 1
        count_end = address_end + ((2 if extended else 1) if code >= _READ_MANY else 0)
        block = int.from_bytes(arguments[:address_end], "little")
        count = int.from_bytes(arguments[address_end:count_end], "little") + 1
        writing = code in (_WRITE_ONE, _WRITE_MANY)
        if len(arguments) != count_end + (4 * count if writing else 0):
            return self._error(_MALFORMED)
        if block + count > self._blocks:
            return self._error(_NO_BLOCK)
        if writing:
            return self._write(block, count, arguments[count_end:])
        if code == _LOCK:
            return self._lock(block)
        return self._read(block, count, with_status=bool(flags & _OPTION))

    def _read(self, block: int, count: int, *, with_status: bool) -> bytes:
        if not with_status:
            return _DONE + self._fetch(4 * block, 4 * count)
        blocks = range(block, block + count)
        return _DONE + b"".join(bytes((self._is_locked(b),)) + self._fetch(4 * b, 4) for b in blocks)

    def _write(self, block: int, count: int, data: bytes) -> bytes:
        if count > self.MAX_WRITE_BLOCKS:
            return self._error(_OTHER)
        if any(map(self._is_locked, range(block, block + count))):
            return self._error(_LOCKED)
        self._program(4 * block, data)
        return _DONE

    def _lock(self, block: int) -> bytes:
        if self._is_locked(block):
            return self._error(_ALREADY_LOCKED)
        at = self._locks + block // 8
        self._program(at, bytes((self.memory[at] | 1 << block % 8,)), atomic=True)
        return _DONE

    def _is_locked(self, block: int) -> bool:
        return bool(self.memory[self._locks + block // 8] >> block % 8 & 1)

    def _has_long_addresses(self, flags: int) -> bool:
        return False

    def _custom_command(self, code: int, arguments: bytes) -> bytes:
        return self._error(_UNSUPPORTED)

    def _error(self, code: int) -> bytes:
        return bytes((0x01, code))


class Slix2(Iso15693):
    """NXP ICODE SLIX2. Its passwords are not modelled, and its last block, a counter, is read-only."""

    ERASED = 0x00
    IC_REFERENCE = 0x01
    BLOCK_COMMANDS = frozenset((_READ_ONE, _WRITE_ONE, _LOCK, _READ_MANY))
    HAS_EXTENDED_INFO = False
    OWN_BYTES = 4

    def __init__(self, chip: Chip, uid: bytes) -> None:
        super().__init__(chip, uid)
        self._blocks += 1

    def image(self) -> bytes:
        return bytes(self.memory[: 4 * self._blocks])

    def _write(self, block: int, count: int, data: bytes) -> bytes:
        return self._error(_LOCKED) if block == self._blocks - 1 else super()._write(block, count, data)

    def _error(self, code: int) -> bytes:
        return super()._error(_OTHER)


class M24lr(Iso15693):
    """ST M24LR64E: two-byte addresses under the protocol extension flag. Sector locks are not modelled."""

    IC_REFERENCE = 0x5E
    BLOCK_COMMANDS = frozenset((_READ_ONE, _WRITE_ONE, _READ_MANY))
    HAS_EXTENDED_INFO = False

    def __init__(self, chip: Chip, uid: bytes) -> None:
        super().__init__(chip, uid)
        self.load_user_area(b"\xff" * chip.user_bytes)

    def _has_long_addresses(self, flags: int) -> bool:
        return bool(flags & _PROTOCOL_EXTENSION)

    def _block_command(self, flags: int, code: int, arguments: bytes) -> bytes:
        if not flags & _PROTOCOL_EXTENSION:
            return self._error(_OTHER)
        return super()._block_command(flags, code, arguments)

    def _read(self, block: int, count: int, *, with_status: bool) -> bytes:
        if block % 32 + count > 32:
            return self._error(_OTHER)
        return super()._read(block, count, with_status=with_status)


class St25dv(Iso15693):
    """ST25DV64K as one area, with its passwords. Of the registers, only RFA1SS and LOCK_CFG act."""

    IC_REFERENCE = 0x26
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
            return self._error(_LOCKED)
        return super()._write(block, count, data)

    def _lock(self, block: int) -> bytes:
        """Only the two blocks of the capability container have lock bits."""
        return super()._lock(block) if block < 2 else self._error(_NO_BLOCK)

    def _custom_command(self, code: int, arguments: bytes) -> bytes:
        data_bytes = {0xA0: 0, 0xA1: 1, 0xB1: 8, 0xB3: 8}.get(code)
        if data_bytes is None:
            return self._error(_UNSUPPORTED)
        if len(arguments) != 2 + data_bytes or arguments[0] != self.uid_bytes[1]:
            return self._error(_MALFORMED)
        number, data = arguments[1], arguments[2:]
        if number >= (4 if data_bytes == 8 else 16):
            return self._error(_NO_BLOCK)
        password_at = self.chip.user_bytes + 8 * number
        if code == 0xA0:
            return bytes((0, self._register(number)))
        if code == 0xB3:
            self._session = number if data == self._fetch(password_at, 8) else None
            return self._error(_OTHER) if self._session is None else _DONE
        if code == 0xB1 and self._session == number:
            self._program(password_at, data)
        elif code == 0xA1 and self._session == 0 and not self._register(self._LOCK_CFG) & 1:
            # A guess: the change of a register is taken to be all or nothing.
            self._program(self._registers + 4 * number, data, atomic=True)
        else:
            return self._error(_LOCKED)
        return _DONE
