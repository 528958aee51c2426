"""NDEF framing: the part of a tag that an ordinary phone reads.

The user area of a tag of ours opens like this, and the counters follow at the next page boundary:

- Type 2: the factory's lock control TLV (if the chip has one), the NDEF TLV, the terminator TLV.
- Type 4: the message's length (NLEN), the message.
- Type 5: the capability container (CC), the NDEF TLV, the terminator TLV.

A tap calls `message_end` only, so ndeflib is imported by the functions that need it.
"""

import io
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tagformat.chips import Chip
from tagformat.errors import TagtrailError
from tagformat.layout import NoRoomError
from tagformat.text import printable

FRAME_PEEK = 16
"""Enough for the longest opening of ours: an 8-byte CC and a 4-byte TLV header."""

_PADDING, _LOCK_CONTROL, _MEMORY_CONTROL, _NDEF, _PROPRIETARY, _TERMINATOR = 0, 1, 2, 3, 0xFD, 0xFE
_LONG_LENGTH = 0xFF
_NLEN_BYTES = 2
_CC_MAGIC = (0xE1, 0xE2)
_URI, _TEXT, _SMART_POSTER = "urn:nfc:wkt:U", "urn:nfc:wkt:T", "urn:nfc:wkt:Sp"
_ANDROID_APP = "urn:nfc:ext:android.com:pkg"
_CHUNK = "unchanged"

Kind = Literal["message", "empty", "unformatted", "foreign", "damaged"]


class NdefRecord(NamedTuple):
    type: str
    value: str
    """A link, a text or an app's name. Empty for other records, which may hold a Wi-Fi key."""
    size: int
    """Of its payload, in bytes."""


class Frame(NamedTuple):
    kind: Kind
    links: list[str]
    texts: list[str]
    end: int | None
    """The offset just past the message and its terminator, for the kinds `message` and `empty`."""
    detail: str
    records: tuple[NdefRecord, ...] = ()


class _Span(NamedTuple):
    """Where a message lies, by its length field. It may reach past the bytes at hand."""

    start: int
    stop: int


class _NoMessage(NamedTuple):
    kind: Kind
    detail: str


def message_end(chip: Chip, start: bytes) -> int | None:
    """The offset just past the message and its terminator, from the first `FRAME_PEEK` bytes.

    None if they show no message, an empty one, or one that is longer than the chip.
    """
    span = _locate(chip.tag_type, start)
    if isinstance(span, _NoMessage) or span.start == span.stop:
        return None
    end = span.stop if chip.tag_type == 4 else span.stop + 1
    return end if end <= chip.user_bytes else None


def frame(chip: Chip, *, url: str | None, text: str) -> bytes:
    """The opening bytes of a tag of ours: one record with the link or, failing that, the text."""
    import ndef

    content = url or text
    if url and min(url) < " ":
        raise TagtrailError(f"The link {url!r} has a line break or another control character in it.")
    try:
        record = ndef.UriRecord(url) if url else ndef.TextRecord(text)
        message = b"".join(ndef.message_encoder([record]))
    except (UnicodeError, ndef.EncodeError) as error:
        raise TagtrailError(f"{content[:60]!r} cannot be stored on a tag: {error}.") from None
    if len(message) > chip.user_bytes or len(framed := _wrap(chip, message)) > chip.user_bytes:
        raise NoRoomError(
            f"{content[:60]!r} takes {len(content.encode())} bytes, too many for the {chip.user_bytes} of "
            f"{chip.name} once framed. Shorten it, or choose a larger chip."
        )
    return framed


def empty_frame(chip: Chip) -> bytes:
    """The opening bytes of a formatted tag with no records."""
    return _wrap(chip, b"")


def read_frame(tag_type: int, user_area: bytes) -> Frame:
    """What a phone would find on a tag. Any bytes give a Frame, and a damaged message gives no link."""
    if not user_area.strip(b"\x00") or not user_area.strip(b"\xff"):
        if tag_type == 4 and user_area.startswith(bytes(_NLEN_BYTES)):
            # The file exists, so the tag is formatted: a zero length is how Type 4 says "empty".
            return Frame("empty", [], [], _NLEN_BYTES, "an empty NDEF message")
        return Frame("unformatted", [], [], None, "nothing is stored")
    span = _locate(tag_type, user_area)
    if isinstance(span, _NoMessage):
        return Frame(span.kind, [], [], None, span.detail)
    size, room = span.stop - span.start, len(user_area) - span.start
    if size > room:
        return _damaged(f"the NDEF message claims {size} bytes, and there is room for {room}")
    try:
        records = list(_records(bytes(user_area[span.start : span.stop])))
    except ValueError as error:
        return _damaged(f"the NDEF message does not decode: {error}")
    terminated = tag_type != 4 and user_area[span.stop : span.stop + 1] == bytes([_TERMINATOR])
    end = span.stop + terminated
    # Phones erase a tag by writing one record that has no type.
    if not any(record.type for record in records):
        return Frame("empty", [], [], end, "an empty NDEF message")
    links = [record.value for record in records if record.value and record.type in (_URI, record.value)]
    texts = [record.value for record in records if record.type == _TEXT]
    detail = f"an NDEF message of {size} bytes: {', '.join(record.type for record in records if record.type)}"
    return Frame("message", links, texts, end, printable(detail), tuple(records))


def has_type5_cc(area: bytes) -> bool:
    """Whether it opens with the magic byte, and with major version 1 in the top two bits of the next."""
    return len(area) >= 4 and area[0] in _CC_MAGIC and area[1] >> 6 == 1


def type5_cc_forbids_writing(area: bytes) -> bool:
    """Whether the write access, in the lowest two bits of the CC's second byte, is "never"."""
    return has_type5_cc(area) and area[1] & 3 == 3


def _damaged(detail: str) -> Frame:
    return Frame("damaged", [], [], None, printable(detail))


def _wrap(chip: Chip, message: bytes) -> bytes:
    size = len(message)
    if chip.tag_type == 4:
        return size.to_bytes(_NLEN_BYTES) + message
    opening = chip.type5_cc if chip.tag_type == 5 else chip.factory_tlvs
    length = bytes([size]) if size < _LONG_LENGTH else bytes([_LONG_LENGTH]) + size.to_bytes(2)
    return opening + bytes([_NDEF]) + length + message + bytes([_TERMINATOR])


def _locate(tag_type: int, area: bytes) -> _Span | _NoMessage:
    if tag_type == 4:
        if len(area) < _NLEN_BYTES:
            return _NoMessage("damaged", "the NDEF file ends inside its length field")
        return _Span(_NLEN_BYTES, _NLEN_BYTES + int.from_bytes(area[:_NLEN_BYTES]))
    if tag_type == 2:
        return _walk_tlvs(area, 0)
    if not has_type5_cc(area):
        return _NoMessage("foreign", "there is data, but no NDEF capability container")
    return _walk_tlvs(area, 4 if area[2] else 8)


def _walk_tlvs(area: bytes, offset: int) -> _Span | _NoMessage:
    """Find the first NDEF TLV. As on Android, only the TLV types of the standard may precede it."""
    other_data = False
    while offset < len(area) and (tlv_type := area[offset]) != _TERMINATOR:
        if tlv_type == _PADDING:
            offset += 1
            continue
        if tlv_type not in (_LOCK_CONTROL, _MEMORY_CONTROL, _NDEF, _PROPRIETARY):
            break
        long = area[offset + 1 : offset + 2] == bytes([_LONG_LENGTH])
        start = offset + (4 if long else 2)
        size = int.from_bytes(area[offset + 1 + long : start])
        if tlv_type == _NDEF:
            if start > len(area):
                return _NoMessage("damaged", "the memory ends inside the NDEF message's length field")
            return _Span(start, start + size)
        if tlv_type != _PROPRIETARY and size != 3:
            break
        other_data |= tlv_type == _PROPRIETARY
        offset = start + size
    if other_data or area[offset:].removeprefix(bytes([_TERMINATOR])).strip(b"\x00\xff"):
        return _NoMessage("foreign", "there is data, but no NDEF message")
    return _NoMessage("unformatted", "nothing is stored, not even an empty NDEF message")


def _records(message: bytes, *, nested: bool = False) -> Iterator[NdefRecord]:
    """The records of a message, and those inside its smart posters. Raises ValueError if it is damaged."""
    import ndef

    stream = io.BytesIO(message)
    try:
        # With no known types, so that a flaw in somebody's Wi-Fi record is no damage to the message.
        records = list(ndef.message_decoder(stream, "strict", {}))
        for record, after in zip(records, [*records[1:], None], strict=False):
            payload = bytes(record.data)
            # ndeflib does not join the chunks of a record, and the first chunk of a link is another link.
            is_whole = after is None or after.type != _CHUNK
            yield NdefRecord(record.type, _value(record.type, payload) if is_whole else "", len(payload))
            if record.type == _SMART_POSTER and not nested:
                yield from _records(payload, nested=True)
    except ndef.DecodeError as error:
        raise ValueError(re.sub(r"^ndef\.\S+ ", "", str(error))) from None
    if left := len(message[stream.tell() :].rstrip(b"\0")):
        raise ValueError(f"{left} bytes follow its last record")


def _value(record_type: str, payload: bytes) -> str:
    """Some encoders fill a link or a text up to a fixed length with zeros, which are no part of it."""
    import ndef

    if record_type in (_URI, _TEXT):
        data = payload[:1] + payload[1:].rstrip(b"\0") if record_type == _URI else payload
        (record,) = ndef.message_decoder(b"".join(ndef.message_encoder([ndef.Record(record_type, "", data)])))
        return str(record.iri if record_type == _URI else record.text.rstrip("\0"))
    if record_type == _ANDROID_APP:
        return payload.decode(errors="replace")
    # A record can also have an absolute URI as its type, which a phone opens as a link.
    return record_type if re.match(r"[a-z][a-z0-9+.-]*://", record_type) else ""
