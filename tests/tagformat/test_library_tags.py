from binascii import crc_hqx

import pytest
from hypothesis import given, strategies

from tagformat.chips import CHIPS
from tagformat.framing import empty_frame, frame
from tagformat.library_tags import find_loan_tag


def basic_block(item_id, owner, size=32):
    opening, owner = b"\x11\x01\x01" + item_id.ljust(16, b"\0"), owner.ljust(13, b"\0")
    return (opening + crc_hqx(opening + owner, 0xFFFF).to_bytes(2, "little") + owner)[:size]


def test_the_checksum_is_the_one_that_libdanrfid_expects():
    assert basic_block(b"11223344", b"DE705")[19:21] == (0x3E51).to_bytes(2, "little")


@pytest.mark.parametrize(
    "area, found",
    [
        (basic_block(b"5001234", b"dk710100") + b"\x55" * 9, (3, "5001234")),
        (basic_block(b"", b"fi12345678901", 34), (3, "")),
        (basic_block(b"5001234", b"DK710100").replace(b"4", b"5", 1), (3, "5001235")),
        (b"".join(basic_block(b"77", b"SE1")[at : at + 4][::-1] for at in range(0, 32, 4)), (3, "77")),
        (b"\x11\x05" + (123456789012).to_bytes(5) + b"\x02\x01\x80", (2, "123456789012")),
        (b"\x91\x02\x03" + (654321).to_bytes(3) + b"\x80\x80\x02\x01\xa0", (2, "654321")),
        (b"\xe1\x00\x05ab-12", (2, "ab-12")),
        (b"\x41\x03" + (0b000001_110001_110010_100000).to_bytes(3), (2, "A12")),
        (b"\x21\x02\x00\x7f", (2, "007")),
    ],
)
def test_both_encodings_give_the_barcode(area, found):
    assert find_loan_tag(5, area) == found
    assert not find_loan_tag(2, area)


@pytest.mark.parametrize("chip", [chip for chip in CHIPS.values() if chip.tag_type == 5])
def test_blank_and_ndef_tags_are_not_loan_tags(chip):
    for area in (b"", b"\xff" * 99, empty_frame(chip), frame(chip, url="https://example.org/1", text="")):
        assert not find_loan_tag(5, area)


@given(strategies.binary(max_size=120))
def test_any_bytes_give_an_answer(area):
    found = find_loan_tag(5, b"\xd1\x1f\x30" + area)
    assert not found or found.item_id.isprintable()
