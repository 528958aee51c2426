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


CHIPS = {
    chip.name: chip
    for chip in (
        Chip("ntag213", 2, 144, 4, 4.1, 100_000),
        Chip("ntag215", 2, 504, 4, 4.1, 100_000),
        Chip("ntag216", 2, 888, 4, 4.1, 100_000),
        Chip("ntag-i2c-2k", 2, 1912, 4, 4.1, 500_000),
        Chip("st25ta64k", 4, 8192, 16, 5.0, 1_000_000),
        Chip("desfire-8k", 4, 7680, 32, 5.0, 500_000),
        Chip("desfire-32k", 4, 32256, 32, 5.0, 500_000),
        Chip("slix2", 5, 316, 4, 5.0, 100_000),
        Chip("st25dv64k", 5, 8192, 4, 5.0, 1_000_000),
        Chip("m24lr64e", 5, 8192, 4, 5.75, 1_000_000),
        Chip("iso15693-32k", 5, 32768, 4, 5.0, 100_000),
    )
}


def chip_named(name: str) -> Chip:
    try:
        return CHIPS[name.lower()]
    except KeyError:
        raise TagtrailError(f"Unknown chip {name!r}. The chips are: {', '.join(CHIPS)}.") from None
