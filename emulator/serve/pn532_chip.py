"""The commands of a PN532 reader chip that nfcpy, libnfc and the ACR122U use for Type A tags."""

from math import inf

from nfc.clf.device import Device

from emulator.serve.server import Antenna

_TX_MODE, _RX_MODE, _FIFO, _CONTROL = 0x6302, 0x6303, 0x6339, 0x633C
_WITH_CRC, _AUTOMATIC_RATS, _REMOVE_PRE_POST_AMBLE = 0x80, 0x10, 0x40
_DONE, _TIMEOUT, _CRC_ERROR, _OVERFLOW, _REFUSED = b"\x00", b"\x01", b"\x02", b"\x0e", b"\x14"
_BUFFER_BYTES = 262
_BAUDS = (9600, 19_200, 38_400, 57_600, 115_200, 230_400, 460_800, 921_600, 1_288_000)


class Pn532Chip:
    def __init__(self, antenna: Antenna) -> None:
        self.baud = 115_200
        """The speed of its serial line, which it keeps until its power is cut."""
        self.next_baud: int | None = None
        """A speed that the host has asked for. It takes effect only if the host's next frame is an ACK."""
        self._antenna = antenna
        self._wait_ms = 51.2
        self._registers = {_TX_MODE: _WITH_CRC, _RX_MODE: _WITH_CRC}
        self._parameters = _AUTOMATIC_RATS
        self._in_iso_dep = False
        self._deselected: object = None

    @property
    def pads_frames(self) -> bool:
        """Whether it sends a zero before and after each frame."""
        return not self._parameters & _REMOVE_PRE_POST_AMBLE

    def acknowledge(self) -> None:
        """The host has sent an ACK."""
        self.baud, self.next_baud = self.next_baud or self.baud, None

    def execute(self, code: int, data: bytes) -> bytes | None:
        """The data of the reply, or None for a command that the chip does not know."""
        self.next_baud = None
        match code, list(data[:2]):
            case 0x00, [0, *_]:  # Diagnose: the line test
                return data
            case 0x02, _:  # GetFirmwareVersion
                return b"\x32\x01\x06\x07"
            case 0x06, _:  # ReadRegister
                addresses = (int.from_bytes(data[at : at + 2]) for at in range(0, len(data), 2))
                return bytes(self._registers.get(address, 0) for address in addresses)
            case 0x08, _:  # WriteRegister
                for at in range(0, len(data) - 2, 3):
                    self._registers[int.from_bytes(data[at : at + 2])] = data[at + 2]
                return b""
            case 0x12, [flags]:  # SetParameters
                self._parameters = flags
                return b""
            case 0x32, [1, field] if not field & 1:  # RFConfiguration: field off
                self._antenna.switch_off()
                self._deselected = None
                return b""
            case 0x32, [2, _] if len(data) == 4:  # RFConfiguration: how long to wait for a tag
                self._wait_ms = 0.1 * 2 ** (data[3] - 1) if data[3] else inf
                return b""
            case 0x10, [speed] if speed < len(_BAUDS):  # SetSerialBaudRate
                self.next_baud = _BAUDS[speed]
                return b""
            case 0x14 | 0x32, _:  # SAMConfiguration, other RF settings
                return b""
            case 0x44, _:  # InDeselect
                self._deselected = self._antenna.field
                return _DONE
            case 0x16 | 0x52, _:  # PowerDown, InRelease
                self._antenna.switch_off()
                self._deselected = None
                return _DONE
            case 0x4A, [_, modulation]:  # InListPassiveTarget
                return self._list_target(data[2:]) if modulation == 0 else b"\x00"
            case 0x40, [_, _]:
                return self._data_exchange(data[1:])
            case 0x42, _:
                return self._communicate_thru(data)
        return None

    def _list_target(self, wanted: bytes) -> bytes:
        tag = None if self._antenna.field is self._deselected else self._antenna.select()
        if not tag or wanted not in (b"", b"\x88" + tag.uid_bytes):
            self._registers[_FIFO] = 0x26  # The REQA that nobody answered, which nfcpy looks for.
            return b"\x00"
        self._registers |= {_TX_MODE: _WITH_CRC, _RX_MODE: _WITH_CRC}
        self._in_iso_dep = tag.chip.tag_type == 4 and bool(self._parameters & _AUTOMATIC_RATS)
        ats = self._antenna.start_iso_dep() if self._in_iso_dep else b""
        return b"\x01\x01" + tag.ATQA[::-1] + tag.SAK + bytes((len(tag.uid_bytes),)) + tag.uid_bytes + ats

    def _data_exchange(self, command: bytes) -> bytes:
        """The chip itself deals with ISO-DEP, with an ACK, and with the two halves of an old-style write."""
        if self._in_iso_dep:
            reply = self._antenna.apdu(command)
        elif command[0] == 0xA0 and len(command) == 18:
            reply = self._transmit(command[:2]) and self._transmit(command[2:])
        else:
            reply = self._transmit(command)
        if reply is not None and len(reply) == 1:
            return _DONE if reply == b"\x0a" else _REFUSED
        return _outcome(reply)

    def _communicate_thru(self, frame: bytes) -> bytes:
        if not self._registers[_TX_MODE] & _WITH_CRC and len(frame) > 2:
            if not Device.check_crc_a(frame):
                return _TIMEOUT
            frame = frame[:-2]
        reply = self._transmit(frame)
        tag = self._antenna.tag
        is_nibble = reply is not None and len(reply) == 1 and tag is not None and tag.chip.tag_type == 2
        self._registers[_CONTROL] = 4 if is_nibble else 0  # The bits in the last byte.
        if self._registers[_RX_MODE] & _WITH_CRC:
            return _CRC_ERROR if is_nibble else _outcome(reply)
        return _outcome(bytes(Device.add_crc_a(reply)) if reply and not is_nibble else reply)

    def _transmit(self, frame: bytes) -> bytes | None:
        tag = self._antenna.tag
        return self._antenna.exchange(frame, self._wait_ms) if tag and tag.chip.tag_type != 5 else None


def _outcome(reply: bytes | None) -> bytes:
    return _TIMEOUT if reply is None else _OVERFLOW if len(reply) > _BUFFER_BYTES else _DONE + reply
