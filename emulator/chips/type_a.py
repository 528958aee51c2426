"""ISO 14443-3 Type A: waking up, anticollision and selection of a 7-byte UID."""

from abc import abstractmethod
from enum import Enum, auto

from emulator.chips.firmware import Firmware

_REQA, _WUPA, _HALT = b"\x26", b"\x52", b"\x50\x00"
_CASCADE_TAG, _UID_INCOMPLETE = b"\x88", b"\x04"


class _State(Enum):
    IDLE = auto()
    READY_1 = auto()
    READY_2 = auto()
    ACTIVE = auto()
    HALTED = auto()


class TypeA(Firmware):
    ATQA = b"\x44\x00"
    SAK = b"\x00"

    def power_on(self) -> None:
        self._sleep()

    def activate(self) -> None:
        """The outcome of a reader's whole selection sequence in a fresh field."""
        self.power_on()
        self._selection = _State.ACTIVE

    def receive(self, frame: bytes) -> bytes | None:
        state = self._selection
        if state is _State.ACTIVE:
            if frame != _HALT:
                return self._receive_selected(frame)
            self._halt()
        elif frame == _WUPA or (frame == _REQA and state is not _State.HALTED):
            self._selection = _State.READY_1
            return self.ATQA
        elif state is not _State.HALTED and state is not _State.IDLE:
            first = state is _State.READY_1
            level, part = (b"\x93", self.cascade(1)) if first else (b"\x95", self.cascade(2))
            if frame == level + b"\x20":
                return part
            if frame == level + b"\x70" + part:
                self._selection = _State.READY_2 if first else _State.ACTIVE
                return _UID_INCOMPLETE if first else self.SAK
            self._sleep()
        return None

    def cascade(self, level: int) -> bytes:
        """Four bytes of the UID and their check byte."""
        part = _CASCADE_TAG + self.uid_bytes[:3] if level == 1 else self.uid_bytes[3:]
        return part + bytes((part[0] ^ part[1] ^ part[2] ^ part[3],))

    @abstractmethod
    def _receive_selected(self, frame: bytes) -> bytes | None: ...

    def _sleep(self) -> None:
        """Drop the selection, and with it the session."""
        self._selection = _State.IDLE

    def _halt(self) -> None:
        self._sleep()
        self._selection = _State.HALTED
