"""What every dump format is read into."""

from collections.abc import Sequence
from typing import NamedTuple

from tagformat.chips import Chip
from tagformat.errors import TagtrailError


class DumpError(TagtrailError):
    """The file is no dump that we can read, or its format cannot hold the chip."""


class Dump(NamedTuple):
    chip_name: str
    """A name from our chip table or, for any other chip, the best description that the file allows."""
    tag_type: int
    uid: str | None
    """Upper-case hex without spaces, with E0 first for ISO 15693."""
    user_area: bytes
    candidates: tuple[Chip, ...] = ()
    """The chips of ours whose whole user area this could be. Raw memory can leave more than one."""
    complete: bool = True
    """False if the file is known to lack part of the memory, so that counters may be missing."""
    notes: tuple[str, ...] = ()
    """What is odd about the file, in sentences for the user."""
    locked: bool | None = None
    """Whether any of the user area is read-only for good. None if the file does not say."""
    password: bool | None = None
    """Whether writing needs a password. None if the file does not say."""


def dump_of(chips: Sequence[Chip], uid: bytes | None, memory: bytes) -> Dump:
    """A dump of one of these chips, whose user area starts the memory. The first gives the tag type."""
    name, size = " or ".join(chip.name for chip in chips), chips[0].user_bytes
    dump = Dump(name, chips[0].tag_type, uid_in_hex(uid), memory[:size])
    if len(memory) < size:
        return incomplete(dump, f"The file has only {len(memory)} of the {size} bytes of the user area.")
    return dump._replace(candidates=tuple(chips))


def incomplete(dump: Dump, why: str) -> Dump:
    return dump._replace(complete=False, notes=(*dump.notes, why))


def uid_in_hex(uid: bytes | None) -> str | None:
    return uid.hex().upper() if uid else None


def from_hex(text: object, what: str, sizes: Sequence[int] = ()) -> bytes:
    """The bytes of a field, which must have one of the sizes if any are given."""
    if text is None:
        raise DumpError(f"{what} is missing.")
    try:
        data = bytes.fromhex(text) if isinstance(text, str) else None
    except ValueError:
        data = None
    if data is None:
        raise DumpError(f"{what} is {str(text)[:40]!r}, which is not pairs of hex digits.")
    if sizes and len(data) not in sizes:
        raise DumpError(f"{what} has {len(data)} bytes instead of {' or '.join(map(str, sizes))}.")
    return data
