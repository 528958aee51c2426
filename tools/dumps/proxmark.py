"""The Proxmark3 client's dumps: JSON, and its C structures as `.bin` or as the hex lines of `.eml`."""

import json
from typing import Any

from tagformat.chips import Chip
from tools.dumps import type2, type5
from tools.dumps.dump import Dump, DumpError, from_hex

# mfu_dump_t and old_mfu_dump_t: the answer to GET_VERSION comes first in both.
_MFU_HEADER, _OLD_MFU_HEADER = 56, 48
_MFU_LAST_PAGE_AT = 11
# iso15_tag_t: 15 bytes of identity, a lock byte for each of 64 or 160 blocks, the memory, 12 bytes of state.
_ISO15_IDENTITY, _ISO15_MEMORY, _ISO15_STATE = 15, 2048, 12
_ISO15_SIZES = [_ISO15_IDENTITY + locks + _ISO15_MEMORY + _ISO15_STATE for locks in (64, 160)]
_OLD_ISO15_BLOCK_BYTES = {"15693 v2": 4, "15693 v3": 8}


def decode_binary(data: bytes) -> Dump | None:
    """None if the bytes are neither of the client's structures."""
    if len(data) in _ISO15_SIZES and data[7] == 0xE0:
        memory = data[-_ISO15_MEMORY - _ISO15_STATE : -_ISO15_STATE]
        dump = type5.decode(memory[: data[12] * data[13]], data[7::-1])
        return type5.with_locks(dump, data[_ISO15_IDENTITY : -_ISO15_MEMORY - _ISO15_STATE])
    # No answer to GET_VERSION starts otherwise, and no UID of a tag in raw memory starts so.
    if not data.startswith(b"\0") or len(data) > _MFU_HEADER + 256 * type2.PAGE_BYTES:
        return None
    for header in (_MFU_HEADER, _OLD_MFU_HEADER):
        memory = data[header:]
        model = type2.model_of(data[:8], memory)
        counted = (
            header == _MFU_HEADER
            and memory
            and (data[_MFU_LAST_PAGE_AT] + 1) * type2.PAGE_BYTES == len(memory)
        )
        if type2.has_check_bytes(memory) or (counted and model and any(data[:8])):
            return type2.decode(memory, model)
    return None


def eml_bytes(text: str) -> bytes:
    lines = enumerate((line.partition("#")[0] for line in text.splitlines()), 1)
    rows = [(number, " ".join(line.split())) for number, line in lines if line.strip()]
    if not rows:
        raise DumpError("it is empty.")
    # Each line is one block, so a line that is shorter than the first would shift all that follows.
    size = len(from_hex(rows[0][1], f"line {rows[0][0]}"))
    return b"".join(from_hex(line, f"line {number}", [size]) for number, line in rows)


def decode_json(text: str) -> Dump:
    try:
        root = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise DumpError(f"it is not valid JSON: {error}.") from None
    filetype = root.get("FileType") if isinstance(root, dict) else None
    if filetype == "mfu":
        card, memory = _object(root, "Card"), _blocks(root, type2.PAGE_BYTES)
        version = from_hex(card.get("Version", ""), "Card.Version")
        uid = from_hex(card["UID"], "Card.UID", [type2.UID_BYTES]) if "UID" in card else None
        model = type2.model_of(version, memory)
        dump = type2.decode(memory, model)
        # The client takes the UID from the pages, as if every chip had check bytes there.
        return dump if dump.uid else type2.decode(memory, model, uid)
    if filetype == "15693 v4":
        card = _object(root, "Card")
        size, count = (
            from_hex(card.get(key), f"Card.{key}", [1])[0] for key in ("bytesperpage", "pagescount")
        )
        if len(memory := _blocks(root, size)) != size * count:
            raise DumpError(f"it declares {count} blocks, and has {len(root['blocks'])}.")
        dump = type5.decode(memory, from_hex(card.get("uid"), "Card.uid", [type5.UID_BYTES])[::-1])
        return type5.with_locks(dump, from_hex(card.get("locks", ""), "Card.locks"))
    if filetype == "15693":
        return type5.decode(from_hex(root.get("raw"), "raw"), None)
    if isinstance(filetype, str) and filetype in _OLD_ISO15_BLOCK_BYTES:
        return type5.decode(_blocks(root, _OLD_ISO15_BLOCK_BYTES[filetype]), None)
    raise DumpError(
        f"its FileType is {str(filetype)[:40]!r}. Of the Proxmark3's JSON files we read those that hold "
        "a tag's memory, which 'hf mfu dump' and 'hf 15 dump' write."
    )


def encode_json(chip: Chip, uid: bytes, image: bytes) -> str:
    if chip.tag_type == 2:
        model = type2.MODEL_NAMED[chip.name]
        filetype, blocks = "mfu", type2.paged(model, image)
        card = {
            "UID": uid,
            "Version": model.version,
            "TBO_0": bytes(2),
            "TBO_1": bytes(1),
            "Signature": bytes(32),
        }
        for index in range(3):
            card |= {f"Counter{index}": bytes(3), f"Tearing{index}": bytes(1)}
    else:
        filetype, blocks = "15693 v4", type5.slix2_blocks(image)
        card = {
            "uid": uid[::-1],
            **dict.fromkeys(("dsfid", "dsfidlock", "afi", "afilock"), bytes(1)),
            "bytesperpage": bytes([type5.BLOCK_BYTES]),
            "pagescount": bytes([len(blocks)]),
            "ic": bytes([type5.SLIX2_IC_REFERENCE]),
            "locks": bytes(len(blocks)),
            "random": bytes(2),
            "privacypasswd": bytes(4),
            "state": bytes(1),
        }
    root = {"Created": "tagtrail", "FileType": filetype, "Card": card, "blocks": dict(enumerate(blocks))}
    return json.dumps(root, indent=2, default=lambda data: data.hex().upper()) + "\n"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if fields.setdefault(key, value) != value:
            raise DumpError(f"{key[:40]!r} is there more than once, with different values.")
    return fields


def _object(root: dict[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(value := root.get(key), dict):
        raise DumpError(f"{key!r} is missing, or is not an object.")
    return value


def _blocks(root: dict[str, Any], size: int) -> bytes:
    blocks = _object(root, "blocks")
    return b"".join(
        from_hex(blocks.get(str(index)), f"block {index}", [size]) for index in range(len(blocks))
    )
