"""ISO 15693-3, which is all that the generic profile does, and the M24LR's dialect of it."""

from enum import Enum, auto
from typing import Any

from emulator.chips.firmware import Firmware
from tagformat.chips import Chip

_INVENTORY, _PROTOCOL_EXTENSION, _SELECTED, _ADDRESSED, _OPTION = 0x04, 0x08, 0x10, 0x20, 0x40
_AFI_PRESENT = 0x10  # In an inventory, the upper flags change their meaning.
UNSUPPORTED, MALFORMED, OTHER, NO_BLOCK, _ALREADY_LOCKED, LOCKED = 0x01, 0x02, 0x0F, 0x10, 0x11, 0x12
READ_ONE, WRITE_ONE, LOCK, READ_MANY, _WRITE_MANY, _EXTENDED = 0x20, 0x21, 0x22, 0x23, 0x24, 0x10
_STAY_QUIET, _SELECT, _RESET, _SYSTEM_INFO, _EXTENDED_SYSTEM_INFO = 0x02, 0x25, 0x26, 0x2B, 0x3B
_FIRST_CUSTOM = 0xA0
DONE = b"\x00"


class _State(Enum):
    READY = auto()
    QUIET = auto()
    SELECTED = auto()


class Iso15693(Firmware):
    ERASED = 0xFF
    BLOCK_COMMANDS = frozenset((0x20, 0x21, 0x22, 0x23, 0x24, 0x30, 0x31, 0x32, 0x33, 0x34))
    HAS_EXTENDED_INFO = True
    MAX_WRITE_BLOCKS = 4
    OWN_BYTES = 0
    """Kept between the user area and the lock bits."""

    def __init__(self, chip: Chip, uid: bytes) -> None:
        self.afi = self.dsfid = 0
        """What the tag says that it is for. Set them directly: the commands are not modelled."""
        self.ic_reference = (chip.product_codes or b"\0")[0]
        self._blocks = chip.user_bytes // 4 + chip.reserved_blocks
        self._locks = chip.user_bytes + self.OWN_BYTES
        self._uid_on_air = uid[::-1]
        super().__init__(chip, uid, self.OWN_BYTES + 4 * (self._blocks // 32 + 1))

    def image(self, *, with_password: bool = False) -> bytes:
        return bytes(self.memory[: 4 * self._blocks])

    def _state(self) -> dict[str, Any]:
        return super()._state() | {"afi": self.afi, "dsfid": self.dsfid}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self.afi, self.dsfid = bytes((state["afi"], state["dsfid"]))

    def power_on(self) -> None:
        self._selection = _State.READY

    def receive(self, frame: bytes) -> bytes | None:
        if len(frame) < 2:
            return None
        flags, code, arguments = frame[0], frame[1], frame[2:]
        if flags & _INVENTORY:
            return self._inventory(flags, arguments) if code == 0x01 else None
        if flags & _ADDRESSED:
            # A custom command's maker code, and the extended system info's choice of fields, precede the UID.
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
            return DONE if code == _SELECT and flags & _ADDRESSED else None
        if code == _RESET:
            self._selection = _State.READY
            return DONE
        if code == _SYSTEM_INFO:
            return self._system_info(0x0F, 2 if self._has_long_addresses(flags) else 1)
        if code == _EXTENDED_SYSTEM_INFO and self.HAS_EXTENDED_INFO and len(arguments) == 1:
            return self._system_info(arguments[0] & 0x0F, 2)
        return self._custom_command(code, arguments)

    def _inventory(self, flags: int, arguments: bytes) -> bytes | None:
        if flags & _AFI_PRESENT:
            if arguments[:1] not in (b"\x00", bytes((self.afi,))):
                return None
            arguments = arguments[1:]
        if not arguments or self._selection is _State.QUIET:
            return None
        difference = int.from_bytes(arguments[1:], "little") ^ int.from_bytes(self.uid_bytes)
        return None if difference % (1 << arguments[0]) else bytes((0, self.dsfid)) + self._uid_on_air

    def _system_info(self, fields: int, count_bytes: int) -> bytes:
        if self._blocks > 256**count_bytes:
            fields &= ~0x04
        reply = bytes((0, fields)) + self._uid_on_air
        reply += bytes(value for bit, value in ((0x01, self.dsfid), (0x02, self.afi)) if fields & bit)
        if fields & 0x04:
            reply += (self._blocks - 1).to_bytes(count_bytes, "little") + b"\x03"
        return reply + bytes((self.ic_reference,)) if fields & 0x08 else reply

    def _block_command(self, flags: int, code: int, arguments: bytes) -> bytes:
        extended, code = code & _EXTENDED, code & ~_EXTENDED
        address_end = 2 if extended or self._has_long_addresses(flags) else 1
        count_end = address_end + ((2 if extended else 1) if code >= READ_MANY else 0)
        block = int.from_bytes(arguments[:address_end], "little")
        count = int.from_bytes(arguments[address_end:count_end], "little") + 1
        writing = code in (WRITE_ONE, _WRITE_MANY)
        if len(arguments) != count_end + (4 * count if writing else 0):
            return self._error(MALFORMED)
        if block + count > self._blocks:
            return self._error(NO_BLOCK)
        if writing:
            return self._write(block, count, arguments[count_end:])
        if code == LOCK:
            return self._lock(block)
        return self._read(block, count, with_status=bool(flags & _OPTION))

    def _read(self, block: int, count: int, *, with_status: bool) -> bytes:
        if not with_status:
            return DONE + self._fetch(4 * block, 4 * count)
        blocks = range(block, block + count)
        return DONE + b"".join(bytes((self._is_locked(b),)) + self._fetch(4 * b, 4) for b in blocks)

    def _write(self, block: int, count: int, data: bytes) -> bytes:
        if count > self.MAX_WRITE_BLOCKS:
            return self._error(OTHER)
        if any(map(self._is_locked, range(block, block + count))):
            return self._error(LOCKED)
        self._program(4 * block, data)
        return DONE

    def _lock(self, block: int) -> bytes:
        if self._is_locked(block):
            return self._error(_ALREADY_LOCKED)
        at = self._locks + block // 8
        self._program(at, bytes((self.memory[at] | 1 << block % 8,)), atomic=True)
        return DONE

    def _is_locked(self, block: int) -> bool:
        return bool(self.memory[self._locks + block // 8] >> block % 8 & 1)

    def _has_long_addresses(self, flags: int) -> bool:
        return False

    def _custom_command(self, code: int, arguments: bytes) -> bytes | None:
        return self._error(UNSUPPORTED)

    def _error(self, code: int) -> bytes:
        return bytes((0x01, code))


class M24lr(Iso15693):
    """ST M24LR64E: two-byte addresses under the protocol extension flag. Sector locks are not modelled."""

    BLOCK_COMMANDS = frozenset((READ_ONE, WRITE_ONE, READ_MANY))
    HAS_EXTENDED_INFO = False

    def __init__(self, chip: Chip, uid: bytes) -> None:
        super().__init__(chip, uid)
        self.load_user_area(b"\xff" * chip.user_bytes)

    def _has_long_addresses(self, flags: int) -> bool:
        return bool(flags & _PROTOCOL_EXTENSION)

    def _block_command(self, flags: int, code: int, arguments: bytes) -> bytes:
        if not flags & _PROTOCOL_EXTENSION:
            return self._error(OTHER)
        return super()._block_command(flags, code, arguments)

    def _read(self, block: int, count: int, *, with_status: bool) -> bytes:
        if block % 32 + count > 32:
            return self._error(OTHER)
        return super()._read(block, count, with_status=with_status)
