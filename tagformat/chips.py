"""The chips that tagtrail knows, as rows of data.

The rest of the project sees a chip as its *user area*: one flat run of bytes, numbered from 0.

- Type 2: from page 4, without lock and configuration pages. Sector 1 of the I2C chip follows sector 0.
- Type 4: the NDEF file, from its length field (NLEN).
- Type 5: from block 0, so the capability container is part of it.
"""

from typing import NamedTuple

from tagformat.errors import TagtrailError


class Chip(NamedTuple):
    name: str
    tag_type: int
    user_bytes: int
    page_bytes: int
    """The unit that is programmed at once, and so the unit that a cut can ruin."""
    program_ms: float
    endurance: int
    """Writes that a page is rated for."""
    has_password: bool = False
    """Whether tagtrail can put a password on writing."""
    version: bytes = b""
    """Type 2: the reply to GET_VERSION."""
    type2_cc: bytes = b""
    """Type 2: the capability container, page 3. Its bits can be set once and never cleared."""
    type5_cc: bytes = b""
    """Type 5: the capability container for a blank chip.

    Bit 0 of byte 3, which invites multi-block reads, is clear: some iPhones have ignored tags that
    set it, a link is only a few blocks, and our own reader goes by the chip.
    """

    @property
    def read_gap_bytes(self) -> int:
        """The largest gap that is quicker to read through than to skip with another command."""
        return _READ_GAP_BYTES[self.tag_type]


# Host latency, turnaround and the framing of one read command, over the time of a byte.
_READ_GAP_BYTES = {2: 31, 4: 37, 5: 18}


def _ntag(name: str, user_bytes: int, endurance: int, version: str, cc_size: int) -> Chip:
    cc = bytes((0xE1, 0x10, cc_size, 0))
    return Chip(name, 2, user_bytes, 4, 4.1, endurance, True, bytes.fromhex(version), cc)


def _type5(name: str, user_bytes: int, program_ms: float, endurance: int, cc: str) -> Chip:
    return Chip(name, 5, user_bytes, 4, program_ms, endurance, type5_cc=bytes.fromhex(cc))


CHIPS = {
    chip.name: chip
    for chip in (
        _ntag("ntag213", 144, 100_000, "0004040201000F03", 0x12),
        _ntag("ntag215", 504, 100_000, "0004040201001103", 0x3E),
        _ntag("ntag216", 888, 100_000, "0004040201001303", 0x6D),
        # Declares sector 0 only, or NDEF software would write straight across the lock pages.
        _ntag("ntag-i2c-2k", 1912, 500_000, "0004040502021503", 0x6D),
        Chip("st25ta64k", 4, 8192, 16, 5.0, 1_000_000, has_password=True),
        Chip("desfire-8k", 4, 7680, 32, 5.0, 500_000),
        Chip("desfire-32k", 4, 32256, 32, 5.0, 500_000),
        _type5("slix2", 316, 5.0, 100_000, "E1402700"),
        _type5("st25dv64k", 8192, 5.0, 1_000_000, "E2400000000003FF")._replace(has_password=True),
        # E2 would ask phones for the extended commands, which this chip lacks.
        _type5("m24lr64e", 8192, 5.75, 1_000_000, "E1400000000003FF"),
        _type5("iso15693-32k", 32768, 5.0, 100_000, "E240000000000FFF"),
    )
}


def chip_named(name: str) -> Chip:
    try:
        return CHIPS[name.lower()]
    except KeyError:
        raise TagtrailError(f"Unknown chip {name!r}. The chips are: {', '.join(CHIPS)}.") from None
