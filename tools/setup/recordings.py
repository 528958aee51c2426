"""Checks that phones can play a recording, and takes out its titles, names, dates, places and covers.

The sound itself is not touched.
"""

import re
import struct
from collections.abc import Iterator

from tools.setup.sources import UnusableFileError

_ADVICE = "Save it as MP3 or AAC"
# A frame's header. For MPEG audio, that of Layer III.
_STREAMS = {".mp3": rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb]", ".aac": rb"\xff[\xf0\xf1\xf8\xf9]"}
_UNPLAYABLE = {
    "Ogg, which older iPhones": rb"OggS",
    "AIFF, which Android phones": rb"FORM....AIF",
    "WMA, which phones": rb"\x30\x26\xb2\x75",
    "AMR, which phones": rb"#!AMR",
    "MP2, which some phones": rb"\xff[\xf4\xf5\xfc\xfd]",
}
_MP4_CODECS = {
    b"alac": "Apple Lossless",
    b"samr": "AMR",
    b"ac-3": "Dolby Digital",
    b"drms": "protected sound",
}
_MP4_CONTAINERS = (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"moof", b"traf")
_MP4_NOTES = (b"udta", b"meta", b"uuid", b"free", b"skip", b"Xtra", b"ID32")
_MP4_DATED = (b"mvhd", b"tkhd", b"mdhd")
_DEEPEST_BOX = 8
# By a WAV's format code, the bits of a sample that every phone plays: PCM, floating point, A-law and µ-law.
_WAV_BITS = {1: (8, 16, 24, 32), 3: (32,), 6: (8,), 7: (8,)}
_WAV_EXTENSIBLE = 0xFFFE
_FLAC_STREAM_INFO, _FLAC_SEEK_TABLE, _FLAC_LAST = 0, 3, 0x80


def cleaned(data: bytes) -> tuple[bytes, str]:
    """The recording without metadata, and its suffix. May raise UnusableFileError."""
    try:
        if data[4:8] == b"ftyp":
            return _mp4(data), ".m4a"
        if data[:4] == b"RIFF" and data[8:12] == b"WAVE":
            return _wav(data), ".wav"
        data = _without_tags(data)
        if data.startswith(b"fLaC"):
            return _flac(data), ".flac"
    except (struct.error, LookupError, ValueError):
        raise UnusableFileError("is damaged or cut short. Save it again") from None
    for suffix, header in _STREAMS.items():
        if re.match(header, data):
            return data, suffix
    for kind, opening in _UNPLAYABLE.items():
        if re.match(opening, data, re.DOTALL):
            raise UnusableFileError(f"is {kind} can't play. {_ADVICE}")
    raise UnusableFileError("is not MP3, M4A, AAC, WAV or FLAC audio. Save it as one")


def _without_tags(data: bytes) -> bytes:
    """ID3v2 before the sound, and after it ID3v1, ID3v2, APE and Lyrics3, in any order."""
    start, end = 0, len(data)
    while data.startswith(b"ID3", start):
        start += _id3_size(data[start : start + 10])
        start = len(data) - len(data[start:].lstrip(b"\0"))
    while end > start:
        tail = data[max(start, end - 355) : end]
        if tail[-32:-24] == b"APETAGEX":
            size, _, flags = struct.unpack("<III", tail[-20:-8])
            end -= max(size, 32) + 32 * (flags >> 31)  # The top bit says that it has a header too.
        elif tail[-128:-125] == b"TAG":
            end -= 355 if tail[-355:-351] == b"TAG+" else 128
        elif tail[-10:-7] == b"3DI":
            end -= _id3_size(tail[-10:])
        elif tail.endswith(b"LYRICS200"):
            end -= abs(int(tail[-15:-9])) + 15
        else:
            return data[start:end]
    raise ValueError


def _id3_size(header: bytes) -> int:
    """With its header and any footer. The size has seven bits to a byte."""
    has_footer = bool(header[5] & 0x10)
    return sum(byte << 7 * place for place, byte in enumerate(reversed(header[6:10]))) + 10 + 10 * has_footer


def _mp4(original: bytes) -> bytes:
    """Notes are blanked where they lie, since the file refers to its sound by position."""
    data, codecs, has_sound = bytearray(original), [], False
    for kind, start, body, end in _boxes(original, 0, len(original), 0):
        if kind in _MP4_NOTES:
            data[start + 4 : start + 8], data[body:end] = b"free", bytes(end - body)
        elif kind in _MP4_DATED:
            dates = 16 if data[body] == 1 else 8
            data[body + 4 : body + 4 + dates] = bytes(dates)
        elif kind == b"stsd":
            codecs.append(original[body + 12 : body + 16])
        has_sound |= kind == b"mdat"
    if not codecs or not has_sound:
        raise ValueError
    if b"mp4a" not in codecs:
        codec = _MP4_CODECS.get(codecs[0], "a kind of sound")
        raise UnusableFileError(f"holds {codec}, which many phones can't play. {_ADVICE}")
    if set(codecs) - {b"mp4a"}:
        raise UnusableFileError(
            f"holds video, chapters or notes beside its sound. {_ADVICE}, with only the sound"
        )
    return bytes(data)


def _boxes(data: bytes, start: int, end: int, depth: int) -> Iterator[tuple[bytes, int, int, int]]:
    """Each box's kind, and where it starts, its content starts, and it ends. Also those inside containers."""
    while start + 8 <= end:
        (size, kind), body = struct.unpack_from(">I4s", data, start), start + 8
        if size == 1:
            [size], body = struct.unpack_from(">Q", data, body), body + 8
        stop = start + size if size else end
        if not body <= stop <= end or depth > _DEEPEST_BOX:
            raise ValueError
        yield kind, start, body, stop
        if kind in _MP4_CONTAINERS:
            yield from _boxes(data, body, stop, depth + 1)
        start = stop


def _wav(data: bytes) -> bytes:
    chunks: dict[bytes, bytes] = {}
    at = 12
    while at + 8 <= len(data) and b"data" not in chunks:
        kind, size = struct.unpack_from("<4sI", data, at)
        chunks[kind] = data[at + 8 : at + 8 + size]
        at += 8 + size + size % 2
    code, bits = struct.unpack_from("<H12xH", chunks[b"fmt "])
    if code == _WAV_EXTENSIBLE:
        [code] = struct.unpack_from("<H", chunks[b"fmt "], 24)
    if bits not in _WAV_BITS.get(code, ()):
        raise UnusableFileError(f"is a kind of WAV that many phones can't play. {_ADVICE}")
    if not chunks[b"data"]:
        raise ValueError
    kept = b"".join(_chunk(kind, chunks[kind]) for kind in (b"fmt ", b"fact", b"data") if kind in chunks)
    return _chunk(b"RIFF", b"WAVE" + kept)


def _chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack("<4sI", kind, len(content)) + content + bytes(len(content) % 2)


def _flac(data: bytes) -> bytes:
    kept, at, is_last = [], 4, False
    while not is_last:
        is_last, kind = bool(data[at] & _FLAC_LAST), data[at] & ~_FLAC_LAST
        end = at + 4 + int.from_bytes(data[at + 1 : at + 4])
        if kind in (_FLAC_STREAM_INFO, _FLAC_SEEK_TABLE):
            kept.append(bytearray([kind]) + data[at + 1 : end])
        at = end
    if at >= len(data):
        raise ValueError
    kept[-1][0] |= _FLAC_LAST
    return b"".join([b"fLaC", *kept, data[at:]])
