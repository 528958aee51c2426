"""A device's name, such as KMT-482: short enough for a sticker, and a word in no language."""

import hashlib
from contextlib import suppress
from pathlib import Path

_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
# The serial numbers of the memory card and of a Raspberry Pi, which copying a card does not copy.
_SERIAL_NUMBERS = (Path("/sys/block/mmcblk0/device/cid"), Path("/proc/device-tree/serial-number"))


def device_name(seed: bytes) -> str:
    """`seed` is drawn at the first stick. The hardware tells apart cards that were copied after that."""
    digest = hashlib.sha256(seed)
    for path in _SERIAL_NUMBERS:
        with suppress(OSError):
            digest.update(path.read_bytes())
    drawn = digest.digest()
    letters = "".join(_LETTERS[byte % len(_LETTERS)] for byte in drawn[:3])
    return f"{letters}-{int.from_bytes(drawn[3:8]) % 1000:03}"
