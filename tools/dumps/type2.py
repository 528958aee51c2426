"""The memory of a Type 2 tag, from page 0: which chip it is, its UID, and where its user area lies."""

from functools import reduce
from operator import xor
from typing import NamedTuple

from tagformat.chips import CHIPS, Chip, Family, chips_of
from tools.dumps.dump import Dump, DumpError, dump_of, incomplete, uid_in_hex

PAGE_BYTES = 4
UID_BYTES = 7

_USER_START = 4 * PAGE_BYTES
_SECTOR_BYTES = 256 * PAGE_BYTES
_CASCADE_TAG = 0x88
_CC_MAGIC, _CC_READ_ONLY = 0xE1, 0x0F
_STATIC_USER_BYTES = 48
"""Those that the lock bits in page 2 cover. The dynamic lock page follows a larger user area."""


class ChipModel(NamedTuple):
    name: str
    """Our name, if the chip is one of ours."""
    flipper_name: str
    version: bytes
    """The answer to GET_VERSION. Empty if the chip has none, or more than one."""
    pages: int
    """As a Flipper counts them."""
    user_bytes: int
    """Those that follow page 3 without a break."""
    config_page: int = 0
    """The page that ends with AUTH0, the first page that the password guards. 0 if the chip has none."""
    uid_check_bytes: bool = True


def _ours(chip: Chip) -> ChipModel:
    # After the dynamic lock page come four pages of configuration or, on an I2C chip, nine and sector 1.
    pages = chip.lock_page + (10 + 256 if chip.family is Family.NTAG_I2C else 5)
    sector_0_bytes = chip.lock_page * PAGE_BYTES - _USER_START
    return ChipModel(
        chip.name, chip.product, chip.version, pages, sector_0_bytes, chip.lock_page + 1, chip.uid_check_bytes
    )


I2C_2K = _ours(chips_of(Family.NTAG_I2C)[0])
I2C_SECTOR_0_BYTES = 234 * PAGE_BYTES
"""To the last configuration page. Tools differ in what they put between that and sector 1."""

# Where two have as many pages, the commoner comes first.
MODELS = (
    *map(_ours, chips_of(Family.NTAG21X, Family.NTAG_I2C)),
    ChipModel("NTAG203", "NTAG203", b"", 42, 144),
    ChipModel("MIFARE Ultralight", "Mifare Ultralight", b"", 16, 48),
    ChipModel("MIFARE Ultralight C", "Mifare Ultralight C", b"", 48, 144),
    ChipModel("MIFARE Ultralight EV1 or NTAG210", "Mifare Ultralight 11", b"", 20, 48, 16),
    ChipModel("MIFARE Ultralight EV1 or NTAG212", "Mifare Ultralight 21", b"", 41, 128, 37),
    ChipModel("NTAG I2C 1K", "NTAG I2C 1K", bytes.fromhex("0004040502011303"), 231, 888, 0, False),
    ChipModel(
        "NTAG I2C 2K (not plus)", "NTAG I2C 2K", bytes.fromhex("0004040502011503"), 485, 1904, 0, False
    ),
    ChipModel(
        "NTAG I2C plus 1K", "NTAG I2C Plus 1K", bytes.fromhex("0004040502021303"), 236, 888, 227, False
    ),
)
MODEL_NAMED = {model.name: model for model in MODELS}


def model_of(version: bytes, memory: bytes) -> ChipModel | None:
    """By the answer to GET_VERSION, or else by the size of the memory."""
    if known := [model for model in MODELS if version and model.version == version]:
        return known[0]
    if _has_two_sectors(memory):
        return I2C_2K
    return next((model for model in MODELS if model.pages * PAGE_BYTES == len(memory)), None)


def model_by_cc(memory: bytes) -> ChipModel | None:
    """By the size that the factory declares in page 3, for a listing that stops before the last page."""
    chips = [chip for chip in chips_of(Family.NTAG21X) if chip.type2_cc[:3] == memory[12:15]]
    return MODEL_NAMED[chips[0].name] if chips else None


def has_check_bytes(memory: bytes) -> bool:
    """Whether the memory opens with a UID and its two check bytes."""
    return (
        len(memory) >= _USER_START
        and reduce(xor, memory[:4]) == _CASCADE_TAG
        and not reduce(xor, memory[4:9])
    )


def decode(memory: bytes, model: ChipModel | None, stated_uid: bytes | None = None) -> Dump:
    if len(memory) <= _USER_START:
        raise DumpError("it has none of the tag's user pages. The tag may need a password to be read.")
    uid = stated_uid or _uid(memory, model)
    if model is None:
        # The capability container's size is all that says where the lock pages begin.
        declared = memory[14] * 8 if memory[12] == _CC_MAGIC else len(memory)
        area = memory[_USER_START:][:declared]
        dump = Dump(f"Type 2 tag of {len(memory) // PAGE_BYTES} pages", 2, uid_in_hex(uid), area)
        if memory[12] == _CC_MAGIC and len(area) < declared:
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
            else Dump(model.name, 2, uid_in_hex(uid), area)
        )
    if (inside := _uid(memory, model)) not in (None, uid):
        note = (
            f"The file's UID is {dump.uid}, and its pages hold {uid_in_hex(inside)}. It may have been edited."
        )
        dump = dump._replace(notes=(*dump.notes, note))
    return dump._replace(locked=_is_locked(memory, model), password=_has_password(memory, model))


def paged(model: ChipModel, image: bytes) -> list[bytes]:
    """The pages of a whole image, laid out as a Flipper has them."""
    if model == I2C_2K:
        # Two pages of session registers, which are not memory, lie between the sectors.
        image = image[:I2C_SECTOR_0_BYTES] + bytes(2 * PAGE_BYTES) + image[-_SECTOR_BYTES:]
    return [image[at : at + PAGE_BYTES] for at in range(0, len(image), PAGE_BYTES)]


def _has_two_sectors(memory: bytes) -> bool:
    return (
        I2C_SECTOR_0_BYTES <= len(memory) - _SECTOR_BYTES <= _SECTOR_BYTES and len(memory) % PAGE_BYTES == 0
    )


def _uid(memory: bytes, model: ChipModel | None) -> bytes | None:
    if has_check_bytes(memory):
        return memory[:3] + memory[4:8]
    return memory[:UID_BYTES] if model and not model.uid_check_bytes and memory[0] else None


def _is_locked(memory: bytes, model: ChipModel | None) -> bool:
    """By the CC's write access, the lock bits of pages 4 to 15, or those of the pages after them."""
    has_dynamic_bits = model and _STATIC_USER_BYTES < model.user_bytes < _SECTOR_BYTES
    dynamic = memory[_USER_START + model.user_bytes :][:2] if model and has_dynamic_bits else b""
    read_only = memory[12] == _CC_MAGIC and memory[15] & _CC_READ_ONLY == _CC_READ_ONLY
    return read_only or bool(memory[10] & 0xF0 or memory[11] or any(dynamic))


def _has_password(memory: bytes, model: ChipModel | None) -> bool | None:
    config = memory[model.config_page * PAGE_BYTES :][:PAGE_BYTES] if model and model.config_page else b""
    # Tools put zeros in place of the pages that they did not read.
    if not model or len(config) < PAGE_BYTES or not any(memory[model.config_page * PAGE_BYTES :][:8]):
        return None
    return config[3] < min(model.pages, 0xFF)
