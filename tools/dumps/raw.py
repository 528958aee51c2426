"""Raw memory from address 0, with nothing to name the chip but its size and contents."""

from tagformat.chips import CHIPS, Chip
from tagformat.framing import has_type5_cc
from tools.dumps import type2, type5
from tools.dumps.dump import Dump, dump_of

_MESSAGE_BEGIN = 0x80


def decode(memory: bytes) -> Dump | None:
    """None if the bytes are not the memory of a chip that we know."""
    chips = [chip for chip in CHIPS.values() if chip.tag_type != 2 and fits(chip, memory)]
    type4 = [chip for chip in chips if chip.tag_type == 4]
    others = [chip for chip in chips if chip.tag_type == 5]
    if type4 and (not others or _opens_as_ndef_file(memory)):
        return dump_of(type4, None, memory)
    if has_type5_cc(memory):
        return type5.decode(memory, None)
    if others:
        return dump_of(others + type4, None, memory)
    model = type2.model_of(b"", memory)
    from_nxp, formatted = memory.startswith(b"\x04"), memory[12:13] == b"\xe1"
    if len(memory) % type2.PAGE_BYTES == 0 and (
        type2.has_check_bytes(memory) or (model and (from_nxp or formatted))
    ):
        return type2.decode(memory, model)
    return None


def fits(chip: Chip, memory: bytes) -> bool:
    """Whether this is the size of the chip's whole memory."""
    if chip.tag_type == 2:
        return type2.model_of(b"", memory) == type2.MODEL_NAMED[chip.name]
    return len(memory) in (chip.user_bytes, chip.user_bytes + chip.reserved_blocks * type5.BLOCK_BYTES)


def _opens_as_ndef_file(memory: bytes) -> bool:
    """A length that fits, then the first record's header. The rest may be damaged."""
    return 0 < int.from_bytes(memory[:2]) <= len(memory) - 2 and bool(memory[2] & _MESSAGE_BEGIN)
