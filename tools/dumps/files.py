"""Chooses the format of a dump file."""

import json
from os import PathLike
from pathlib import Path

from reader.storage.files import write_atomically
from tagformat.chips import Chip
from tools.dumps import flipper, proxmark, raw, type2, type5
from tools.dumps.dump import Dump, DumpError, from_hex

MAX_FILE_BYTES = 1_000_000

_TEXT_SUFFIXES = (".nfc", ".shd", ".json", ".eml", ".txt")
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
        data = proxmark.eml_bytes(text)
    return proxmark.decode_binary(data) or raw.decode(data)


def write_dump(path: str | PathLike[str], chip: Chip, uid: str, image: bytes) -> None:
    """Write a chip's raw memory, from address 0, in the format that the suffix names."""
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix != ".bin" and suffix not in _ENCODERS:
        raise DumpError(f"{path} must end in .bin (raw), .nfc (Flipper Zero) or .json (Proxmark3).")
    if not raw.fits(chip, image):
        raise DumpError(f"An image of {len(image):,} bytes is not the whole memory of {chip.name}.")
    if suffix == ".bin":
        write_atomically(path, image)
        return
    if reason := _beyond_format(chip, suffix):
        raise DumpError(f"A {suffix} file cannot hold {chip.name}: {reason}. Write a .bin file instead.")
    uid_bytes = from_hex(uid, "The UID", [type2.UID_BYTES if chip.tag_type == 2 else type5.UID_BYTES])
    write_atomically(path, _ENCODERS[suffix](chip, uid_bytes, bytes(image)).encode())


def _beyond_format(chip: Chip, suffix: str) -> str | None:
    """Why the tool's own loader could not take all of this chip's memory."""
    tool, most_blocks = ("a Flipper Zero", 256) if suffix == ".nfc" else ("a Proxmark3", 160)
    if chip.tag_type == 4:
        return f"{tool} keeps at most the NDEF message of a Type 4 tag, and the counters lie after it"
    if chip.tag_type == 5 and (blocks := chip.user_bytes // type5.BLOCK_BYTES) > most_blocks:
        return f"{tool} takes {most_blocks} blocks of ISO 15693, and this chip has {blocks:,}"
    if chip.name == type2.I2C_2K.name and suffix == ".json":
        return f"{tool} takes only the first of this chip's two sectors"
    return None
