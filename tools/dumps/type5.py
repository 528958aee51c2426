"""The memory of an ISO 15693 tag, from block 0, and which chip it is."""

from tagformat.chips import CHIPS, Family, chips_of
from tools.dumps.dump import Dump, DumpError, dump_of, uid_in_hex

BLOCK_BYTES = 4
UID_BYTES = 8

_SLIX2 = chips_of(Family.SLIX2)[0]
SLIX2_BLOCKS = _SLIX2.user_bytes // BLOCK_BYTES + _SLIX2.reserved_blocks
SLIX2_IC_REFERENCE = _SLIX2.product_codes[0]


def is_slix2_uid(uid: bytes) -> bool:
    """NXP's SLIX family, with the two bits that tell SLIX2 from SLIX."""
    return uid.startswith(b"\xe0\x04\x01") and uid[3] & 0x18 == 0x08


def decode(memory: bytes, uid: bytes | None) -> Dump:
    if not memory:
        raise DumpError("it has the tag's identity, but none of its memory.")
    # The UID counts for more than the size: a Proxmark3 that cannot read the size records 128 blocks.
    slix2_sized = len(memory) in (_SLIX2.user_bytes, SLIX2_BLOCKS * BLOCK_BYTES)
    if (uid and is_slix2_uid(uid)) or (slix2_sized and (uid is None or uid.startswith(b"\xe0\x04"))):
        return dump_of([_SLIX2], uid, memory)
    chips = [chip for chip in CHIPS.values() if chip.tag_type == 5 and chip.user_bytes == len(memory)]
    if chips and not slix2_sized:
        # The magic byte says which commands reach the high blocks, and in that the 8 KB chips differ.
        return dump_of([chip for chip in chips if chip.type5_cc[0] == memory[0]] or chips, uid, memory)
    return Dump(f"Type 5 {'tag' if uid else 'image'} of {len(memory)} bytes", 5, uid_in_hex(uid), memory)


def with_locks(dump: Dump, block_locks: bytes) -> Dump:
    """`block_locks` has a byte for each block, which is not zero if that block is locked."""
    return dump._replace(locked=any(block_locks[: len(dump.user_area) // BLOCK_BYTES]))


def slix2_blocks(image: bytes) -> list[bytes]:
    whole = image.ljust(SLIX2_BLOCKS * BLOCK_BYTES, b"\0")
    return [whole[at : at + BLOCK_BYTES] for at in range(0, len(whole), BLOCK_BYTES)]
