"""Tag commands through a PC/SC reader, in the dialect that the reader speaks.

Type 4 APDUs pass through any reader. Frames for Types 2 and 5 need either the transparent exchange
of PC/SC part 3 (ACR1252U, ACR1552U) or the ACR122U's pass-through to the PN532 inside it.
"""

from time import sleep
from typing import Protocol

from reader.links.commands import command_name, is_write
from reader.links.link import FIELD_OFF_S, TIMEOUT_S, Link
from reader.links.pn532_type2 import exchange_type2
from reader.links.tag import UnsupportedTagError, tag_left
from tagformat.messages import Remedy, Step

GET_UID = bytes.fromhex("FFCA000000")
STORAGE_ATR = bytes.fromhex("3B8F8001804F0CA000000306")
"""How the ATR of a tag without ISO-DEP begins. Its standard and a card name follow."""
ACR122_POLL_BY_ITSELF = bytes.fromhex("FF0051FF00")
"""Gives an ACR122U the polling settings that it has when it is plugged in."""

_OK = b"\x90\x00"
_ISO_14443_A, _ISO_15693 = 0x03, (0x09, 0x0A, 0x0B, 0x0C)
_MIFARE_CLASSIC_NAMES = (b"\x00\x01", b"\x00\x02", b"\x00\x26")

_MANAGE, _EXCHANGE, _SWITCH = 0, 1, 2
_OPEN, _CLOSE, _FIELD_OFF, _FIELD_ON = b"\x81\x00", b"\x82\x00", b"\x83\x00", b"\x84\x00"
_STATUS, _RECEPTION, _REPLY = 0xC0, 0x96, 0x97
_TIMER, _TRANSCEIVE = b"\x5f\x46\x04", b"\x95"
_WRITE_TIMEOUT_S = 1.0


class Card(Protocol):
    """A PC/SC connection. Both methods raise TagLostError when the card has gone."""

    def transmit(self, apdu: bytes) -> bytes: ...
    def power_cycle(self) -> None: ...


def read_uid(card: Card) -> bytes:
    reply = card.transmit(GET_UID)
    if len(reply) < 6 or not reply.endswith(_OK):
        raise tag_left()
    return reply[:-2]


def link_to(card: Card, reader_name: str, atr: bytes, uid: bytes) -> Link:
    if not atr.startswith(STORAGE_ATR):
        return _ApduLink(card, uid)
    standard, card_name = atr[12], atr[13:15]
    if standard not in (_ISO_14443_A, *_ISO_15693) or card_name in _MIFARE_CLASSIC_NAMES:
        raise UnsupportedTagError(
            f"Tag {uid.hex().upper()} is not of Type 2, 4 or 5 (ATR {atr.hex(' ')}): perhaps a MIFARE "
            "Classic.",
            Remedy(Step.LIST_CHIPS, "see the chips that work"),
        )
    if "ACR122" not in reader_name and _manage(card, _OPEN):
        return TransparentLink(card, 2 if standard == _ISO_14443_A else 5, uid)
    if standard == _ISO_14443_A and card.transmit(b"\xff\x00\x48\x00\x00").startswith(b"ACR122"):
        return _Acr122Link(card, uid)
    read_uid(card)  # A tag that has just left is no fault of the reader.
    raise UnsupportedTagError(
        f"The reader {reader_name} passes no raw commands to Type 2 and Type 5 tags. "
        "Use Type 4 tags with it, or an ACR122U, ACR1252U or ACR1552U."
    )


class _ApduLink:
    tag_type = 4

    def __init__(self, card: Card, uid: bytes) -> None:
        self.uid = uid
        self._card = card

    def exchange(self, command: bytes, timeout_s: float = TIMEOUT_S) -> bytes:
        reply = self._card.transmit(command)
        # 63 00 is the reader's own "it failed": our chips give it to no command that we send.
        if len(reply) < 2 or reply == b"\x63\x00":
            raise tag_left()
        return reply

    def reselect(self) -> None:
        self._card.power_cycle()
        if read_uid(self._card) != self.uid:
            raise tag_left()


class _Acr122Link:
    tag_type = 2

    def __init__(self, card: Card, uid: bytes) -> None:
        self.uid = uid
        self._card = card

    def _pn532(self, code: int, data: bytes) -> bytes:
        reply = self._card.transmit(bytes((0xFF, 0, 0, 0, len(data) + 2, 0xD4, code)) + data)
        if reply[:2] != bytes((0xD5, code + 1)) or not reply.endswith(_OK):
            raise tag_left()
        return reply[2:-2]

    def exchange(self, command: bytes, timeout_s: float = TIMEOUT_S) -> bytes:
        return exchange_type2(self._pn532, command)

    def reselect(self) -> None:
        self._pn532(0x32, b"\x05\x00\x01\x02")  # Give up after a few tries, if the tag has gone.
        self._pn532(0x32, b"\x01\x00")  # Field off. Looking for a tag turns it on again.
        sleep(FIELD_OFF_S)
        if not self._pn532(0x4A, b"\x01\x00").endswith(self.uid):
            raise tag_left()


class TransparentLink:
    """Needs an open session."""

    def __init__(self, card: Card, tag_type: int, uid: bytes) -> None:
        self.tag_type = tag_type
        self._card = card
        self._switch_protocol()
        # Readers differ in the order of an ISO 15693 UID. With E0 at both ends, only the tag can tell.
        if tag_type == 5 and uid[0] == uid[-1]:
            uid = self.exchange(b"\x26\x01\x00")[2:]
        self.uid = uid[::-1] if tag_type == 5 and uid[-1:] == b"\xe0" else uid

    def _switch_protocol(self) -> None:
        if not _is_clean(_send(self._card, _SWITCH, bytes((0x8F, 2, 2 if self.tag_type == 5 else 0, 3)))):
            raise tag_left()

    def exchange(self, command: bytes, timeout_s: float = TIMEOUT_S) -> bytes:
        if is_write(command_name(self.tag_type, command)):
            timeout_s = _WRITE_TIMEOUT_S
        # Without a timer the reader waits about 0.3 ms, which is less than even an ISO 15693 read takes.
        timer = _TIMER + round(timeout_s * 1e6).to_bytes(4, "little")
        objects = _send(self._card, _EXCHANGE, timer + _TRANSCEIVE + bytes((len(command),)) + command)
        reply = objects.get(_REPLY)
        # An ACK or NAK is four bits with no CRC. A reader may pass it on as sound, or flag it as damaged.
        if reply and len(reply) == 1 and self.tag_type == 2:
            return bytes((reply[0] & 0x0F,))
        if not reply or not _is_clean(objects) or any(objects.get(_RECEPTION, b"")[:1]):
            raise tag_left()
        return reply

    def reselect(self) -> None:
        _manage(self._card, _FIELD_OFF)
        sleep(FIELD_OFF_S)
        _manage(self._card, _FIELD_ON)
        self._switch_protocol()
        if self.tag_type == 2:  # A Type 5 tag is selected by its UID anyway.
            pages = self.exchange(b"\x30\x00")
            # NTAG21x stores a check byte inside the UID, and NTAG I2C does not.
            if self.uid not in (pages[:3] + pages[4:8], pages[:7]):
                raise tag_left()

    def close(self) -> None:
        _manage(self._card, _CLOSE)


def _send(card: Card, function: int, objects: bytes) -> dict[int, bytes]:
    """One command of a transparent session. Gives the objects of its reply."""
    ending = b"" if function == _SWITCH else b"\x00"
    reply = card.transmit(bytes((0xFF, 0xC2, 0, function, len(objects))) + objects + ending)
    return dict(data_objects(reply[:-2])) if reply.endswith(_OK) else {}


def _is_clean(objects: dict[int, bytes]) -> bool:
    return objects.get(_STATUS) == b"\x00" + _OK


def _manage(card: Card, action: bytes) -> bool:
    return _is_clean(_send(card, _MANAGE, action))


def data_objects(data: bytes) -> list[tuple[int, bytes]]:
    """The BER-TLV objects of a transparent session, up to the first that is cut short."""
    objects = []
    while data:
        tag_end = 2 if data[0] & 0x1F == 0x1F else 1
        length, start = int.from_bytes(data[tag_end : tag_end + 1]), tag_end + 1
        if length > 0x80:
            start += length - 0x80
            length = int.from_bytes(data[tag_end + 1 : start])
        if start + length > len(data):
            break
        objects.append((int.from_bytes(data[:tag_end]), data[start : start + length]))
        data = data[start + length :]
    return objects
