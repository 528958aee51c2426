"""The firmware of two PC/SC readers from ACS, as far as their manuals and published traces show it."""

from functools import reduce
from operator import xor
from time import monotonic

from emulator.chips.iso_dep import OK, IsoDep
from emulator.serve.pn532_chip import Pn532Chip
from emulator.serve.server import Antenna
from reader.links.link import FIELD_OFF_S
from reader.links.pcsc_links import GET_UID, STORAGE_ATR, data_objects

_FAILED, _NOT_SUPPORTED = b"\x63\x00", b"\x6a\x81"
_NO_ANSWER, _UNKNOWN_ERROR = b"\x64\x01", b"\x6f\x00"
_FOUR_BITS = b"\x92\x01\x04"
_TIMER, _TRANSCEIVE, _SWITCH = 0x5F46, 0x95, 0x8F
_OPEN, _CLOSE, _FIELD_OFF, _FIELD_ON = 0x81, 0x82, 0x83, 0x84


class AcsReader:
    """What the two share: the ATR, Type 4 APDUs, and the standard commands for memory tags."""

    tag_types: tuple[int, ...] = (2, 4)

    def __init__(self, antenna: Antenna) -> None:
        self._antenna = antenna

    def atr(self) -> bytes | None:
        tag = self._antenna.tag
        if not tag or tag.chip.tag_type not in self.tag_types:
            return None
        if isinstance(tag, IsoDep):
            historical = tag.ATS[5:]
            atr = bytes((0x3B, 0x80 | len(historical), 0x80, 0x01)) + historical
        elif tag.chip.tag_type == 2:
            atr = STORAGE_ATR + b"\x03\x00\x03" + bytes(4)
        else:
            atr = STORAGE_ATR + bytes((0x0B, 0, {0x04: 0x14, 0x02: 0x13}.get(tag.uid_bytes[1], 0))) + bytes(4)
        return atr + bytes((reduce(xor, atr[1:]),))

    def power_on(self) -> None:
        self._antenna.switch_off()
        if isinstance(self._antenna.select(), IsoDep):
            self._antenna.start_iso_dep()

    def transmit(self, apdu: bytes) -> bytes:
        tag = self._antenna.tag
        if len(apdu) < 4:
            return _NOT_SUPPORTED
        if apdu[0] != 0xFF:
            return (self._antenna.apdu(apdu) if isinstance(tag, IsoDep) else None) or _FAILED
        if apdu == GET_UID:
            return tag.uid_bytes[:: -1 if tag.chip.tag_type == 5 else 1] + OK if tag else _FAILED
        if apdu[1] in (0xB0, 0xD6):
            return self._access_page(apdu, tag.chip.tag_type) if tag and len(apdu) > 4 else _FAILED
        return self._own_command(apdu)

    def _access_page(self, apdu: bytes, tag_type: int) -> bytes:
        page, length, data = apdu[3:4], apdu[4], apdu[5:]
        if tag_type == 2:
            reply = self._antenna.exchange(b"\xa2" + page + data if data else b"\x30" + page) or b""
            if reply == b"\x0a" or len(reply) == 16:
                return (b"" if data else reply[: length or 16]) + OK
        elif tag_type == 5:
            request = (
                b"\x02\x21" + page + data if data else b"\x02\x23" + page + bytes(((length - 1) % 256 // 4,))
            )
            reply = self._antenna.exchange(request) or b""
            if reply[:1] == b"\x00":
                return reply[1:] + OK
        return _FAILED

    def _own_command(self, apdu: bytes) -> bytes:
        return _NOT_SUPPORTED


class Acr122u(AcsReader):
    def __init__(self, antenna: Antenna) -> None:
        super().__init__(antenna)
        self.chip = Pn532Chip(antenna)
        self.polls_by_itself = True

    def atr(self) -> bytes | None:
        return super().atr() if self.polls_by_itself else None

    def _own_command(self, apdu: bytes) -> bytes:
        if apdu[1:3] == b"\x00\x48":
            return b"ACR122U215"
        if apdu[1:3] == b"\x00\x51":
            self.polls_by_itself = bool(apdu[3] & 0x80)
            return b"\x90" + apdu[3:4]
        if apdu[1:3] == b"\x00\x40":  # The lights and the buzzer.
            return OK
        if apdu[1:4] != bytes(3) or apdu[5:6] != b"\xd4" or len(apdu) < 7:
            return _NOT_SUPPORTED
        data = self.chip.execute(apdu[6], apdu[7:])
        return _FAILED if data is None else bytes((0xD5, apdu[6] + 1)) + data + OK


class Acr1552u(AcsReader):
    tag_types = (2, 4, 5)
    wait_without_timer_ms = 0.302
    """As the manual has it. In one published trace, the reader waits long enough for a read."""
    flags_acks = False
    """Whether a 4-bit reply comes with an error for its missing CRC. The manual does not say."""
    _in_session = False
    _field_off_at_s = 0.0

    def _own_command(self, apdu: bytes) -> bytes:
        if apdu[1] != 0xC2 or len(apdu) < 5:
            return _NOT_SUPPORTED
        status, replies, wait_ms = b"\x00" + OK, b"", self.wait_without_timer_ms
        for number, (kind, value) in enumerate(data_objects(apdu[5 : 5 + apdu[4]]), 1):
            if kind == _TIMER:
                wait_ms = int.from_bytes(value, "little") / 1000
            allowed = self._in_session or kind == _OPEN
            reply = self._carry_out(kind, value, wait_ms) if allowed else b"\x69\x86"
            if len(reply) == 2:
                return bytes((0xC0, 3, number)) + reply + OK
            if self.flags_acks and reply.startswith(_FOUR_BITS):
                status = bytes((number,)) + _UNKNOWN_ERROR
            replies += reply
        return b"\xc0\x03" + status + replies + OK

    def _carry_out(self, kind: int, value: bytes, wait_ms: float) -> bytes:
        """The objects to send back, or two bytes that say what went wrong."""
        tag = self._antenna.tag
        if kind in (_OPEN, _CLOSE):
            self._in_session = kind == _OPEN
        elif kind == _FIELD_OFF:
            self._field_off_at_s = monotonic()
        elif kind == _FIELD_ON:
            if monotonic() - self._field_off_at_s >= FIELD_OFF_S:  # A shorter gap does not reset a tag.
                self._antenna.switch_off()
        elif kind == _SWITCH:
            if tag and tag.chip.tag_type == 5 and value == b"\x02\x03":
                return b"\x8f\x01\x00"
            selected = self._antenna.select() if value == b"\x00\x03" else None
            return b"\x8f\x01" + selected.SAK if selected else _NO_ANSWER
        elif kind == _TRANSCEIVE:
            reply = self._antenna.exchange(value, wait_ms)
            if not tag or reply is None:
                return _NO_ANSWER
            if len(reply) > 255:
                return b"\x6a\x84"
            last_bits = 4 if len(reply) == 1 and tag.chip.tag_type == 2 else 0
            length = bytes((len(reply),) if len(reply) < 128 else (0x81, len(reply)))
            return bytes((0x92, 1, last_bits, 0x96, 2, 0, 0, 0x97)) + length + reply
        elif kind != _TIMER:
            return _NOT_SUPPORTED
        return b""


READERS: dict[str, type[AcsReader]] = {"acr122u": Acr122u, "acr1552u": Acr1552u}
