"""Chooses the format of a dump file."""

import json
import re
from os import PathLike
from pathlib import Path

from reader.storage.files import write_atomically
from tagformat.chips import Chip, Family
from tools.dumps import flipper, listings, proxmark, raw, type2, type5
from tools.dumps.dump import Dump, DumpError, from_hex
from tools.tables.file_kinds import kind_of_file

MAX_FILE_BYTES = 1_000_000

_TEXT_SUFFIXES = (".nfc", ".shd", ".json", ".eml", ".txt", ".xml")
_FORMATS = (
    "The formats read are raw memory (.bin), Flipper Zero (.nfc), Proxmark3 (.json, .bin, .eml), "
    "and the memory listings of NFC Tools and NXP TagInfo (.txt, .xml)."
)
_ENCODERS = {".nfc": flipper.encode, ".json": proxmark.encode_json}


def read_dump(path: str | PathLike[str]) -> Dump:
    path = Path(path)
    try:
        with path.open("rb") as file:
            return decode_dump(file.read(MAX_FILE_BYTES + 1), path.suffix)
    except OSError as error:
        raise DumpError(f"{path} cannot be read: {error.strerror}.") from None
    except DumpError as error:
        raise DumpError(f"{path} cannot be read as a tag dump: {error}") from None


def decode_dump(data: bytes, suffix: str) -> Dump:
    """The suffix tells text from binary, and the contents tell the rest. Raises only DumpError."""
    suffix = suffix.lower()
    if not data:
        raise DumpError("it is empty.")
    if len(data) > MAX_FILE_BYTES:
        raise DumpError(f"it has more than {MAX_FILE_BYTES:,} bytes, far more than a dump of any tag.")
    if suffix in _TEXT_SUFFIXES:
        text = data.decode(json.detect_encoding(data), "replace")
        if "\0" in text:
            raise DumpError(f"a {suffix} file is text, and this is not. If it is raw memory, call it .bin.")
        if suffix == ".json" or text.lstrip().startswith("{"):
            return proxmark.decode_json(text)
        if suffix in (".nfc", ".shd") or "Filetype" in text:
            return flipper.decode(text)
        if dump := listings.decode(text):
            return dump
        if suffix != ".eml" and not re.fullmatch(r"[0-9A-Fa-f\s]*", re.sub("#.*", "", text)):
            raise DumpError(f"it is {kind_of_file(data) or 'text'} that lists no tag's memory. {_FORMATS}")
        data = proxmark.eml_bytes(text)
    elif kind := kind_of_file(data):
        raise DumpError(f"it is {kind}. {_FORMATS}")
    if dump := proxmark.decode_binary(data) or raw.decode(data):
        return dump
    raise DumpError(
        f"its {len(data):,} bytes are not the memory of a tag that we know. A raw dump starts at page 0 of a "
        "Type 2 tag, at the length field of a Type 4 tag's NDEF file, or at block 0 of a Type 5 tag. "
        + _FORMATS
    )


def write_dump(path: str | PathLike[str], chip: Chip, uid: str, image: bytes) -> None:
    write_atomically(Path(path), encode_dump(Path(path).suffix, chip, uid, image))


def encode_dump(suffix: str, chip: Chip, uid: str, image: bytes) -> bytes:
    """A chip's raw memory, from address 0, in the format that the suffix names."""
    suffix = suffix.lower()
    if suffix != ".bin" and suffix not in _ENCODERS:
        raise DumpError("A dump's name must end in .bin (raw), .nfc (Flipper Zero) or .json (Proxmark3).")
    if not raw.fits(chip, image):
        raise DumpError(f"An image of {len(image):,} bytes is not the whole memory of {chip.name}.")
    if suffix == ".bin":
        return bytes(image)
    if reason := _why_format_cannot_hold(chip, suffix):
        raise DumpError(f"A {suffix} file cannot hold {chip.name}: {reason}. Write a .bin file instead.")
    uid_bytes = from_hex(uid, "The UID", [type2.UID_BYTES if chip.tag_type == 2 else type5.UID_BYTES])
    return _ENCODERS[suffix](chip, uid_bytes, bytes(image)).encode()


def _why_format_cannot_hold(chip: Chip, suffix: str) -> str | None:
    """Why the tool's own loader could not take all of this chip's memory."""
    tool, most_blocks = ("a Flipper Zero", 256) if suffix == ".nfc" else ("a Proxmark3", 160)
    if chip.tag_type == 4:
        return f"{tool} keeps at most the NDEF message of a Type 4 tag, and the counters lie after it"
    if chip.tag_type == 5 and (blocks := chip.user_bytes // type5.BLOCK_BYTES) > most_blocks:
        return f"{tool} takes {most_blocks} blocks of ISO 15693, and this chip has {blocks:,}"
    if chip.family is Family.NTAG_I2C and suffix == ".json":
        return f"{tool} takes only the first of this chip's two sectors"
    return None
