"""The memory of a Type 2 tag, from page 0: which chip it is, its UID, and where its user area lies."""

from functools import reduce
from operator import xor
from typing import NamedTuple

from tagformat.chips import CHIPS
from tools.dumps.dump import Dump, DumpError, dump_of, incomplete, spelt

PAGE_BYTES = 4
UID_BYTES = 7

_USER_START = 4 * PAGE_BYTES
_SECTOR_BYTES = 256 * PAGE_BYTES
_CASCADE_TAG = 0x88


class Model(NamedTuple):
    name: str
    """Our name, if the chip is one of ours."""
    flipper_name: str
    version: bytes
    """The answer to GET_VERSION. Empty if the chip has none, or more than one."""
    pages: int
    """As a Flipper counts them."""
    user_bytes: int
    """Those that follow page 3 without a break."""


def _ours(name: str, flipper_name: str, pages: int) -> Model:
    return Model(name, flipper_name, CHIPS[name].version, pages, CHIPS[name].user_bytes)


I2C_2K = _ours("ntag-i2c-2k", "NTAG I2C Plus 2K", 492)._replace(user_bytes=888)
I2C_SECTOR_0_BYTES = 234 * PAGE_BYTES
"""To the last configuration page. Tools differ in what they put between that and sector 1."""

# Where two have as many pages, the commoner comes first.
MODELS = (
    _ours("ntag213", "NTAG213", 45),
    _ours("ntag215", "NTAG215", 135),
    _ours("ntag216", "NTAG216", 231),
    I2C_2K,
    Model("NTAG203", "NTAG203", b"", 42, 144),
    Model("MIFARE Ultralight", "Mifare Ultralight", b"", 16, 48),
    Model("MIFARE Ultralight C", "Mifare Ultralight C", b"", 48, 144),
    Model("MIFARE Ultralight EV1 or NTAG210", "Mifare Ultralight 11", b"", 20, 48),
    Model("MIFARE Ultralight EV1 or NTAG212", "Mifare Ultralight 21", b"", 41, 128),
    Model("NTAG I2C 1K", "NTAG I2C 1K", bytes.fromhex("0004040502011303"), 231, 888),
    Model("NTAG I2C 2K (not plus)", "NTAG I2C 2K", bytes.fromhex("0004040502011503"), 485, 1904),
    Model("NTAG I2C plus 1K", "NTAG I2C Plus 1K", bytes.fromhex("0004040502021303"), 236, 888),
)
MODEL_NAMED = {model.name: model for model in MODELS}


def model_of(version: bytes, memory: bytes) -> Model | None:
    """By the answer to GET_VERSION, or else by the size of the memory."""
    if known := [model for model in MODELS if version and model.version == version]:
        return known[0]
    if _has_two_sectors(memory):
        return I2C_2K
    return next((model for model in MODELS if model.pages * PAGE_BYTES == len(memory)), None)


def has_check_bytes(memory: bytes) -> bool:
    """Whether the memory opens with a UID and its two check bytes."""
    return (
        len(memory) >= _USER_START
        and reduce(xor, memory[:4]) == _CASCADE_TAG
        and not reduce(xor, memory[4:9])
    )


def decode(memory: bytes, model: Model | None, stated_uid: bytes | None = None) -> Dump:
    if len(memory) <= _USER_START:
        raise DumpError("it has none of the tag's user pages. The tag may need a password to be read.")
    uid = stated_uid or _uid(memory, model)
    if model is None:
        # The capability container's size is all that says where the lock pages begin.
        declared = memory[14] * 8 if memory[12] == 0xE1 else len(memory)
        area = memory[_USER_START:][:declared]
        dump = Dump(f"Type 2 tag of {len(memory) // PAGE_BYTES} pages", 2, spelt(uid), area)
        if memory[12] == 0xE1 and len(area) < declared:
            dump = incomplete(
                dump, f"The file has only {len(area)} of the {declared} bytes that the tag declares."
            )
    else:
        area = memory[_USER_START:][: model.user_bytes]
        if model == I2C_2K and _has_two_sectors(memory):
            area += memory[-_SECTOR_BYTES:]
        dump = (
            dump_of([CHIPS[model.name]], uid, area)
            if model.name in CHIPS
            else Dump(model.name, 2, spelt(uid), area)
        )
    if (inside := _uid(memory, model)) not in (None, uid):
        note = (
            f"The file gives the UID {dump.uid}, and its pages hold {spelt(inside)}. It may have been edited."
        )
        dump = dump._replace(notes=(*dump.notes, note))
    return dump


def paged(model: Model, image: bytes) -> list[bytes]:
    """The pages of a whole image, laid out as a Flipper has them."""
    if model == I2C_2K:
        # Two pages of session registers, which are not memory, lie between the sectors.
        image = image[:I2C_SECTOR_0_BYTES] + bytes(2 * PAGE_BYTES) + image[-_SECTOR_BYTES:]
    return [image[at : at + PAGE_BYTES] for at in range(0, len(image), PAGE_BYTES)]


def _has_two_sectors(memory: bytes) -> bool:
    return (
        I2C_SECTOR_0_BYTES <= len(memory) - _SECTOR_BYTES <= _SECTOR_BYTES and len(memory) % PAGE_BYTES == 0
    )


def _uid(memory: bytes, model: Model | None) -> bytes | None:
    if has_check_bytes(memory):
        return memory[:3] + memory[4:8]
    # The I2C chips store the UID without check bytes.
    return memory[:UID_BYTES] if model and "I2C" in model.flipper_name and memory[0] else None
