"""The Flipper Zero's `.nfc` files: lines of `Key: value`. We read versions 2 to 4, and write 4."""

import re

from tagformat.chips import Chip
from tools.dumps import type2, type5
from tools.dumps.dump import Dump, DumpError, from_hex, incomplete, uid_in_hex

_FILETYPE = "Flipper NFC device"
_TYPE2 = "NTAG/Ultralight"
_TYPE5 = ("ISO15693", "ISO15693-3", "SLIX")
# Only in third-party firmware, such as Unleashed and Momentum.
_TYPE4 = "Type 4 Tag"
_SLIX_PROTECTED = 0x33  # Reading or writing, of the low or the high part of the memory.
_MODELS = {model.flipper_name: model for model in type2.MODELS}


class _Fields:
    def __init__(self, text: str) -> None:
        self.values: dict[str, list[str]] = {}
        for line in text.splitlines():
            key, colon, value = line.partition(":")
            if colon and not key.lstrip().startswith("#"):
                self.values.setdefault(" ".join(key.split()), []).append(" ".join(value.split()))

    def get(self, key: str) -> str | None:
        values = set(self.values.get(key, ()))
        if len(values) > 1:
            raise DumpError(f"{key!r} is there more than once, with different values.")
        return values.pop() if values else None

    def hex(self, key: str, *sizes: int) -> bytes:
        return from_hex(self.get(key), repr(key), sizes)

    def number(self, key: str) -> int:
        value = self.get(key)
        if value is None or not re.fullmatch(r"[0-9]{1,6}", value):
            raise DumpError(f"{key!r} is missing, or is not a whole number.")
        return int(value)


def decode(text: str) -> Dump:
    fields = _Fields(text)
    if (filetype := fields.get("Filetype")) != _FILETYPE:
        raise DumpError(f"its Filetype is {str(filetype)[:40]!r}, and a saved tag has {_FILETYPE!r}.")
    if (version := fields.number("Version")) not in (2, 3, 4):
        raise DumpError(f"it is in version {version} of the Flipper format, and we read 2 to 4.")
    device = fields.get("Device type") or ""
    if device == _TYPE2 or device in _MODELS:
        return _decode_type2(fields, fields.get(f"{_TYPE2} type") or device)
    if device in _TYPE5:
        return _decode_type5(fields)
    if device == _TYPE4:
        return _decode_type4(fields)
    raise DumpError(
        f"its device type is {device[:40]!r}, which holds no NDEF memory that we can read. "
        f"We read {_TYPE2}, ISO15693-3, SLIX and {_TYPE4}."
    )


def encode(chip: Chip, uid: bytes, image: bytes) -> str:
    """The firmware reads forward through the file, so the order of the keys is fixed."""
    if chip.tag_type == 2:
        device, rest = _TYPE2, _type2_fields(type2.MODEL_NAMED[chip.name], image)
    else:
        # The SLIX loader refuses a UID from outside that family, and takes its own keys as optional.
        device, rest = "SLIX" if type5.is_slix2_uid(uid) else "ISO15693-3", _slix2_fields(image)
    fields = {"Filetype": _FILETYPE, "Version": 4, "Device type": device, "UID": uid, **rest}
    return "".join(
        f"{key}: {value.hex(' ').upper() if isinstance(value, bytes) else value}\n"
        for key, value in fields.items()
    )


def _decode_type2(fields: _Fields, name: str) -> Dump:
    total = fields.number("Pages total")
    pages = [fields.hex(f"Page {index}", type2.PAGE_BYTES) for index in range(total)]
    version = fields.hex("Mifare version", 8) if fields.get("Mifare version") else b""
    model = _MODELS.get(name) or type2.model_of(version, b"".join(pages))
    # The pages past those read are filler.
    read = fields.number("Pages read") if fields.get("Pages read") else total
    if model == type2.I2C_2K and read < total:
        read = min(read, type2.I2C_SECTOR_0_BYTES // type2.PAGE_BYTES)
    return type2.decode(b"".join(pages[:read]), model, fields.hex("UID", 4, type2.UID_BYTES, 10))


def _decode_type4(fields: _Fields) -> Dump:
    size = fields.number("NDEF Data Size")
    message = from_hex("".join(fields.values.get("NDEF Data", [])), "'NDEF Data'", [size])
    if size > 0xFFFF:
        raise DumpError(f"its message of {size:,} bytes is longer than an NDEF file can be.")
    dump = Dump("Type 4 tag", 4, uid_in_hex(fields.hex("UID", 4, 7, 10)), size.to_bytes(2) + message)
    return incomplete(dump, "A Flipper saves only the NDEF message of a Type 4 tag, and not what follows it.")


def _decode_type5(fields: _Fields) -> Dump:
    uid, memory = fields.hex("UID", type5.UID_BYTES), b""
    if fields.get("Block Count"):
        memory = fields.hex("Data Content", fields.number("Block Count") * fields.hex("Block Size", 1)[0])
    dump = type5.decode(memory, uid)
    if fields.get("Security Status"):
        # Older files put a byte of other locks first.
        dump = type5.with_locks(dump, fields.hex("Security Status")[-fields.number("Block Count") :])
    if fields.get("Protection Condition"):
        dump = dump._replace(password=bool(fields.hex("Protection Condition", 1)[0] & _SLIX_PROTECTED))
    return dump


def _type2_fields(model: type2.ChipModel, image: bytes) -> dict[str, object]:
    fields: dict[str, object] = {
        "ATQA": b"\x00\x44",
        "SAK": b"\x00",
        "Data format version": 2,
        f"{_TYPE2} type": model.flipper_name,
        "Signature": bytes(32),
        "Mifare version": model.version,
    }
    for index in range(3):
        fields |= {f"Counter {index}": 0, f"Tearing {index}": b"\x00"}
    fields |= {"Pages total": model.pages, "Pages read": model.pages}
    fields |= {f"Page {index}": page for index, page in enumerate(type2.paged(model, image))}
    return fields | {"Failed authentication attempts": 0}


def _slix2_fields(image: bytes) -> dict[str, object]:
    return {
        "DSFID": b"\x00",
        "AFI": b"\x00",
        "IC Reference": bytes([type5.SLIX2_IC_REFERENCE]),
        "Lock DSFID": "false",
        "Lock AFI": "false",
        "Block Count": type5.SLIX2_BLOCKS,
        "Block Size": bytes([type5.BLOCK_BYTES]),
        "Data Content": b"".join(type5.slix2_blocks(image)),
        "Security Status": bytes(type5.SLIX2_BLOCKS),
    }
