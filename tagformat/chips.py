"""The chips that tagtrail knows, as rows of data. A new chip of a known family needs only a row here.

The rest of the project sees a chip as its *user area*: one flat run of bytes, numbered from 0.

- Type 2: from page 4, without lock and configuration pages. Sector 1 of the I2C chip follows sector 0.
- Type 4: the NDEF file, from its length field (NLEN).
- Type 5: from block 0, so the capability container is part of it.
"""

from enum import StrEnum
from typing import NamedTuple

from tagformat.errors import TagtrailError
from tagformat.messages import Message, Remedy, Step

DEFAULT_CHIP = "ntag216"
TYPE2_SECTOR_0_BYTES = 888
"""The most user bytes that a Type 2 chip has before its lock and configuration pages."""


class Family(StrEnum):
    """Chips that take the same commands. Each has its code in `reader.links` and in `emulator.chips`."""

    NTAG21X = "NTAG21x"
    NTAG_I2C = "NTAG I2C plus"
    ST25TA = "ST25TA"
    DESFIRE = "DESFire"
    SLIX2 = "ICODE SLIX2"
    ST25DV = "ST25DV"
    M24LR = "M24LR"
    ISO15693 = "ISO 15693"


class Chip(NamedTuple):
    name: str
    """What users type."""
    product: str
    """What its maker calls it."""
    family: Family
    tag_type: int
    user_bytes: int
    page_bytes: int
    """The unit that is programmed at once, and so the unit that a cut can ruin."""
    program_ms: float
    endurance: int
    """Writes that a page is rated for."""
    uid_prefix: bytes
    has_password: bool = False
    """Whether tagtrail can put a password on writing."""
    has_touch_counter: bool = False
    """Whether the chip itself can count the readers and phones that read it."""
    iphones_read: bool = True
    product_codes: bytes = b""
    """Any of these bytes names it: an ST25TA's product code, a DESFire's storage size, or an IC reference."""
    version: bytes = b""
    """Type 2: the reply to GET_VERSION."""
    uid_check_bytes: bool = False
    """Type 2: whether the UID is stored with its two check bytes, and not as seven bytes in a row."""
    pages_per_lock_bit: int = 0
    """Type 2: how many pages each dynamic lock bit covers."""
    factory_tlvs: bytes = b""
    """Type 2: what must stay before the message, to tell other software where the lock bits are."""
    type2_cc: bytes = b""
    """Type 2: the capability container, page 3. Its bits can be set once and never cleared."""
    type5_cc: bytes = b""
    """Type 5: the capability container for a blank chip.

    Bit 0 of byte 3, which invites multi-block reads, is clear: some iPhones have ignored tags that
    set it, a link is only a few blocks, and our own reader goes by the chip.
    """
    reserved_blocks: int = 0
    """Type 5: blocks after the user area, which a dump has too."""

    @property
    def read_gap_bytes(self) -> int:
        """The largest gap that is quicker to read through than to skip with another command."""
        return _READ_GAP_BYTES[self.tag_type]

    @property
    def lock_page(self) -> int:
        """Type 2: the dynamic lock page. The pages of AUTH0, ACCESS, PWD and PACK follow it."""
        return 4 + min(self.user_bytes, TYPE2_SECTOR_0_BYTES) // 4

    @property
    def cautions(self) -> list[Message]:
        """What staff should hear before they buy or flash this chip."""
        sentences = []
        if not self.has_password:
            sentences.append(
                Message(
                    f"tagtrail can't put a password on {self.name} tags, so anyone with a phone can rewrite "
                    f"one, or lock it for good. {DEFAULT_CHIP} tags have a password."
                )
            )
        if not self.iphones_read:
            sentences.append(
                Message(f"iPhones can't read {self.name} tags.", Remedy(Step.LIST_CHIPS, "see the others"))
            )
        return sentences


# What one more read command costs, over what one more byte does. Type 2 goes by a serial PN532, where a byte
# crosses both the air and the line, and the others by the virtual clock.
_READ_GAP_BYTES = {2: 15, 4: 37, 5: 18}

_hex = bytes.fromhex

# What each family's chips have in common. A row fills in the name, the size and the rest.
_ntag = Chip("", "", Family.NTAG21X, 2, 0, 4, 4.1, 100_000, _hex("04"), has_password=True)
_ntag21x = _ntag._replace(has_touch_counter=True, uid_check_bytes=True, pages_per_lock_bit=16)._replace
_ntag_i2c = _ntag._replace(family=Family.NTAG_I2C, endurance=500_000)._replace
_st25ta = Chip("", "", Family.ST25TA, 4, 0, 16, 5.0, 1_000_000, _hex("02"), has_password=True)._replace
_desfire = Chip("", "", Family.DESFIRE, 4, 0, 32, 5.0, 500_000, _hex("04"))._replace
_iso15693 = Chip("", "", Family.ISO15693, 5, 0, 4, 5.0, 100_000, _hex("E000"))._replace
_slix2 = _iso15693(family=Family.SLIX2, has_password=True, reserved_blocks=1)._replace
_st25dv = _iso15693(family=Family.ST25DV, endurance=1_000_000, has_password=True)._replace
# iOS can't send the protocol extension flag that these need, by ST's own account on its forum.
_m24lr = _iso15693(family=Family.M24LR, program_ms=5.75, endurance=1_000_000, iphones_read=False)._replace

_ROWS = (
    _ntag21x(name="ntag213", product="NTAG213", user_bytes=144, version=_hex("0004040201000F03"),
             type2_cc=_hex("E1101200"), pages_per_lock_bit=2, factory_tlvs=_hex("0103A00C34")),
    _ntag21x(name="ntag215", product="NTAG215", user_bytes=504, version=_hex("0004040201001103"),
             type2_cc=_hex("E1103E00")),
    _ntag21x(name="ntag216", product="NTAG216", user_bytes=888, version=_hex("0004040201001303"),
             type2_cc=_hex("E1106D00")),
    # Its CC declares sector 0 only, or NDEF software would write straight across the lock pages.
    _ntag_i2c(name="ntag-i2c-2k", product="NTAG I2C Plus 2K", user_bytes=1912,
              version=_hex("0004040502021503"), type2_cc=_hex("E1106D00"), pages_per_lock_bit=32),
    _st25ta(name="st25ta64k", product="ST25TA64K", user_bytes=8192, product_codes=_hex("C4"),
            uid_prefix=_hex("02C4")),
    _desfire(name="desfire-8k", product="DESFire 8K", user_bytes=7680, product_codes=_hex("1A")),
    _desfire(name="desfire-32k", product="DESFire EV2 32K", user_bytes=32256, product_codes=_hex("1E")),
    _slix2(name="slix2", product="ICODE SLIX2", user_bytes=316, product_codes=_hex("01"),
           uid_prefix=_hex("E0040108"), type5_cc=_hex("E1402700")),
    _st25dv(name="st25dv64k", product="ST25DV64K", user_bytes=8192, product_codes=_hex("26 51"),
            uid_prefix=_hex("E00226"), type5_cc=_hex("E2400000000003FF")),
    # A CC that starts E2 would ask phones for the extended commands, which this chip lacks.
    # The third byte of its UID is a guess that no reader relies on.
    _m24lr(name="m24lr64e", product="M24LR64E", user_bytes=8192, product_codes=_hex("5E"),
           uid_prefix=_hex("E0025C"), type5_cc=_hex("E1400000000003FF")),
    _iso15693(name="iso15693-32k", product="a generic ISO 15693 chip", user_bytes=32768,
              type5_cc=_hex("E240000000000FFF")),
)  # fmt: skip
CHIPS = {chip.name: chip for chip in _ROWS}


def chips_of(*families: Family) -> list[Chip]:
    return [chip for chip in CHIPS.values() if chip.family in families]


def chip_named(name: str) -> Chip:
    try:
        return CHIPS[name.lower()]
    except KeyError:
        raise TagtrailError(f"Unknown chip {name!r}. The chips are: {', '.join(CHIPS)}.") from None
