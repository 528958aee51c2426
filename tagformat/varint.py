"""Unsigned LEB128: seven bits a byte, lowest first, the top bit set on all but the last."""

from tagformat.errors import damaged

MAX_BYTES = 3
MAX_VALUE = (1 << 7 * MAX_BYTES) - 1


def encode(value: int) -> bytes:
    if not 0 <= value <= MAX_VALUE:
        raise ValueError(f"{value} does not fit a varint")
    groups = []
    while value > 0x7F:
        groups.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes((*groups, value))


def decode(data: bytes, offset: int) -> tuple[int, int]:
    """The value at `offset`, and the offset just past it."""
    value = 0
    for index, byte in enumerate(data[offset : offset + MAX_BYTES]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, offset + index + 1
    raise damaged("a number does not end")
