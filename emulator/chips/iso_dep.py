"""ISO 14443-4 (ISO-DEP): APDUs carried in numbered blocks, with chaining and waiting time extensions."""

from abc import abstractmethod
from math import ceil

from emulator.chips.type_a import TypeA

OK = b"\x90\x00"
WRONG_LENGTH = b"\x67\x00"
DENIED = b"\x69\x82"
NOT_FOUND = b"\x6a\x82"
WRONG_PARAMETERS = b"\x6a\x86"
UNKNOWN_INSTRUCTION = b"\x6d\x00"
UNKNOWN_CLASS = b"\x6e\x00"
NDEF_APPLICATION = bytes.fromhex("D2760000850101")

_FRAME_BYTES = (16, 24, 32, 40, 48, 64, 96, 128, 256)
_I_BLOCK, _R_ACK, _R_NAK, _DESELECT, _WTX, _CHAINED = 0x02, 0xA2, 0xB2, 0xC2, 0xF2, 0x10


class IsoDep(TypeA):
    SAK = b"\x20"
    ATS: bytes
    FRAME_WAIT_MS: float
    """Programming that takes longer is announced with a waiting time extension."""

    @abstractmethod
    def _execute(self, header: bytes, data: bytes, expected: int | None) -> bytes:
        """Answer a short APDU, given as its first four bytes, its data and Le."""

    def apdu(self, apdu: bytes) -> bytes:
        """Answer an APDU, as for a reader that keeps the blocks to itself."""
        header, body = apdu[:4], apdu[4:]
        if len(header) < 4:
            return WRONG_LENGTH
        if len(body) < 2:
            return self._execute(header, b"", (body[0] or 256) if body else None)
        if not body[0] or len(body) - body[0] not in (1, 2):
            return WRONG_LENGTH
        data, rest = body[1 : 1 + body[0]], body[1 + body[0] :]
        return self._execute(header, data, (rest[0] or 256) if rest else None)

    def _sleep(self) -> None:
        super()._sleep()
        self._reply_bytes = 0  # Zero until RATS.
        self._block_number = 1
        self._incoming = self._outgoing = self._waiting = b""
        self._last_block: bytes | None = None

    def _receive_selected(self, frame: bytes) -> bytes | None:
        own_bytes = _FRAME_BYTES[self.ATS[1] & 0x0F]
        if not self._reply_bytes:
            if len(frame) != 2 or frame[0] != 0xE0:
                self._sleep()
                return None
            self._reply_bytes = min(_FRAME_BYTES[min(frame[1] >> 4, 8)], own_bytes) - 3
            return self.ATS
        if not frame or len(frame) + 2 > own_bytes:
            return None
        kind, number = frame[0] & 0xFE, frame[0] & 1
        if kind & ~_CHAINED == _I_BLOCK:
            block = self._receive_information(frame)
        elif kind in (_R_ACK, _R_NAK) and number == self._block_number:
            return self._last_block
        elif kind == _R_NAK:
            return bytes((_R_ACK | self._block_number,))
        elif kind == _R_ACK and self._outgoing:
            self._block_number ^= 1
            block = self._next_block()
        elif kind == _WTX and self._waiting:
            self._outgoing, self._waiting = self.apdu(self._waiting), b""
            block = self._next_block()
        elif kind == _DESELECT:
            self._halt()
            return frame
        else:
            return None
        self._last_block = block
        return block

    def _receive_information(self, frame: bytes) -> bytes:
        self._block_number ^= 1
        self._incoming += frame[1:]
        if frame[0] & _CHAINED:
            return bytes((_R_ACK | self._block_number,))
        apdu, self._incoming = self._incoming, b""
        if apdu[1:2] == b"\xd6" and len(apdu) > 5:
            pages = ceil((apdu[3] % self.chip.page_bytes + apdu[4]) / self.chip.page_bytes)
            extension = ceil(pages * self.chip.program_ms / self.FRAME_WAIT_MS)
            if extension > 1:
                self._waiting = apdu
                return bytes((_WTX, extension))
        self._outgoing = self.apdu(apdu)
        return self._next_block()

    def _next_block(self) -> bytes:
        part, self._outgoing = self._outgoing[: self._reply_bytes], self._outgoing[self._reply_bytes :]
        return bytes((_I_BLOCK | (_CHAINED if self._outgoing else 0) | self._block_number,)) + part
