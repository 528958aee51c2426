"""The chips, frame by frame. The expected bytes come from data sheets and from dumps of real tags."""

import cbor2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emulator.chips import load_state, new_tag
from emulator.field import Field
from tagformat.chips import CHIPS
from tagformat.errors import TagtrailError

SELECT_NDEF = "00A4040007D276000085010100"
ZEROS = "00" * 16


def play(firmware, script):
    """Each line is `frame > reply`, with `-` for silence, or `again` to cycle the field."""
    field = Field(firmware)
    field.activate()
    for line in filter(None, map(str.strip, script.splitlines())):
        if line == "again":
            field.activate()
            continue
        sent, expected = line.split(">")
        send = firmware.apdu if firmware.chip.tag_type == 4 and "blocks" not in script else field.exchange
        reply = send(bytes.fromhex(sent.removeprefix("blocks")))
        assert reply == (None if "-" in expected else bytes.fromhex(expected)), line


SCRIPTS = {
    "ntag213: factory state, wrap-around and hidden password": """
        60 > 00 04 04 02 01 00 0F 03
        30 03 > E1101200 0103A00C 340300FE 00000000
        3A 28 2C > 000000BD 040000FF 00050000 00000000 00000000
        30 2C > 00000000 0400008C 00000000 00480000
        1B FFFFFFFF > 0000
        30 2D > 00
        30 04 > -
    """,
    "ntag215: an unknown command sends it to sleep": """
        1A 00 > -
        30 03 > -
        26 > 4400
        93 20 > 88040000 8C
        93 70 88040000 8C > 04
        95 70 00000000 00 > 00
        3A 03 03 > E1103E00
        50 00 > -
        26 > -
        52 > 4400
    """,
    "ntag216: lock bits and the CC go one way": """
        A2 03 0000000F > 0A
        A2 03 00000000 > 0A
        A2 02 FFFF1200 > 0A
        A2 02 00002000 > 0A
        3A 02 03 > 00481200 E1106D0F
        A2 05 01020304 > 0A
        A2 04 01020304 > 00
        again
        A2 E2 02000000 > 0A
        A2 E2 00000000 > 0A
        A2 1F 01020304 > 0A
        A2 20 01020304 > 00
        again
        A2 00 01020304 > 00
    """,
    "ntag216: read protection, the password limit and CFGLCK": """
        A2 E5 01020304 > 0A
        A2 E4 C1050000 > 0A
        A2 E3 04000010 > 0A
        again
        3A 0F 10 > 00
        again
        1B 01020304 > 0000
        3A 10 10 > 00000000
        A2 E3 040000FF > 00
        again
        1B 09090909 > 00
        again
        1B 01020304 > 04
    """,
    "ntag-i2c-2k: a blank CC and two sectors": """
        3A 03 04 > 00000000 00000000
        C2 FF > 0A
        01000000 > -
        A2 E2 01020304 > 0A
        30 FF > 00000000 00000000 00000000 00000000
        3A E2 E2 > 01020304
        again
        3A E2 E2 > 00000000
        C2 FF > 0A
        02000000 > 00
    """,
    "ntag213: the counter is raised by the first read in each field, once it is switched on": """
        39 02 > 00
        again
        A2 2A 10000000 > 0A
        39 02 > 000000
        30 04 > 0103A00C 340300FE 00000000 00000000
        3A 04 04 > 0103A00C
        39 02 > 010000
        again
        60 > 00 04 04 02 01 00 0F 03
        39 02 > 010000
        3A 04 04 > 0103A00C
        39 02 > 020000
        A2 2A 18000000 > 0A
        39 02 > 00
        again
        1B FFFFFFFF > 0000
        39 02 > 020000
        39 00 > 00
    """,
    "ntag-i2c-2k: a UID with no check bytes, and no counter": """
        3A 00 02 > 04000000 00000000 44000000
        39 02 > 00
    """,
    "slix2: protection needs both passwords, and a wrong one silences the chip": """
        02 B6 04 0022 > 010F
        02 B3 04 01 00000000 > 00
        02 B6 04 0022 > 010F
        02 B3 04 02 00000000 > 00
        02 B6 04 0022 > 00
        02 AB 04 > 00 00 22 00 7F350000
        02 B4 04 02 11223344 > 00
        02 21 00 01020304 > 010F
        02 22 00 > 010F
        02 20 00 > 00 00000000
        02 B3 04 02 00000000 > -
        02 20 00 > -
        again
        02 B3 04 02 11223344 > 00
        02 21 00 01020304 > 00
    """,
    "st25ta64k: files, limits and the end of the message": f"""
        00A4000C02E103 > 6A82
        {SELECT_NDEF} > 9000
        00A4000C02E103 > 9000
        00B000000F > 000F 20 00F6 00F6 0406 0001 2000 00 00 9000
        00D6000001FF > 6982
        00A4000C020001 > 9000
        00D6000004 0001AABB > 9000
        00B0000003 > 0001AA 9000
        00B0000004 > 6700
        A2B0000004 > 0001AABB 9000
        A2B01FFF02 > 6700
        A2B00000F7 > 6700
        80B0000001 > 6E00
    """,
    "st25ta64k: three tries a session, and a permanent lock": f"""
        {SELECT_NDEF} > 9000
        00A4000C020001 > 9000
        00280002 > 6982
        0020000210 {ZEROS} > 9000
        00280002 > 9000
        0020000200 > 6300
        0020000210 {"11" * 16} > 63C2
        00D6000001FF > 6982
        0020000210 {"11" * 16} > 63C1
        0020000210 {"11" * 16} > 63C0
        0020000210 {ZEROS} > 63C0
        again
        {SELECT_NDEF} > 9000
        00A4000C020001 > 9000
        0020000210 {ZEROS} > 9000
        A2280002 > 9000
        00260002 > 6982
        00D6000001FF > 6982
    """,
    "st25ta64k: ISO-DEP chaining, repeats and a waiting time extension": f"""
        blocks E0 00 > 0578809002
        12 00A4040007D276 > A2
        03 000085010100 > 03 9000
        B3 > 03 9000
        B2 > A3
        02 00A4000C020001 > 02 9000
        03 00D6000F02 AABB > F2 02
        F2 02 > 03 9000
        02 A2B0000510 > 12 {"00" * 10} AABB 00
        A3 > 03 000000 9000
        C2 > C2
        02 A2B0000510 > -
    """,
    "desfire-8k: a new card, and the native commands": f"""
        {SELECT_NDEF} > 6A82
        9060000000 > 04 01 01 12 00 1A 05 91AF
        906A000000 > 91CA
        90CD000009 0103E100EEEE0F0000 00 > 919D
        90CA00000E 010000 0F 21 10E1 D2760000850101 00 > 9100
        90CA00000E 010000 0F 21 10E1 D2760000850101 00 > 91DE
        905A000003 010000 00 > 9100
        90CD000009 0204E100EEEE002000 00 > 910E
        90CD000009 0103E10000E00F0000 00 > 9100
        903D000008 01 000000 010000 AA 00 > 91AE
        90BD000007 01 000000 020000 00 > 0000 9100
        90FC000000 > 91AE
    """,
    "slix2: single writes, one error code and one-way locks": """
        26 01 00 > 00 00 00000000080104E0
        02 2B > 00 0F 00000000080104E0 00 00 4F 03 01
        02 21 00 11223344 > 00
        02 24 00 01 0000000000000000 > 01 0F
        02 21 4F 11223344 > 01 0F
        02 22 00 > 00
        02 21 00 00000000 > 01 0F
        42 23 00 01 > 00 01 11223344 00 00000000
    """,
    "st25dv64k: addressing, extended commands and limits": f"""
        12 20 00 > -
        22 25 01000000002602E0 > -
        22 3B 0C 00000000002602E0 > 00 0C 00000000002602E0 FF07 03 26
        22 25 00000000002602E0 > 00
        12 2B > 00 0B 00000000002602E0 00 00 26
        12 31 FF07 11223344 > 00
        12 33 FE07 0100 > 00 00000000 11223344
        12 30 0008 > 01 10
        12 24 00 04 {"00" * 20} > 01 0F
        12 A1 02 04 05 > 01 12
        22 02 00000000002602E0 > -
        26 01 00 > -
    """,
    "m24lr64e: long addresses, and reads within one sector": """
        0A 2B > 00 0F 00000000005C02E0 00 00 FF07 03 5E
        02 20 00 > 01 0F
        0A 21 2000 11223344 > 00
        0A 23 2000 01 > 00 11223344 FFFFFFFF
        0A 23 1F00 01 > 01 0F
        02 30 0000 > 01 01
    """,
}


@pytest.mark.parametrize("title", SCRIPTS)
def test_conversation(title):
    play(new_tag(CHIPS[title.split(":")[0]]), SCRIPTS[title])


CODES = st.sampled_from(bytes.fromhex("01021B2021222324252B30313334393A3B3D5A60A0A1A2A4AFB0B1B3BDC2CACDD6"))
STARTS = st.sampled_from([b"", b"\x02", b"\x0a", b"\x26", b"\x02\x00", b"\x03\x90", b"\x02\xa2", b"\x12\x00"])


@pytest.mark.parametrize("name", CHIPS)
@settings(max_examples=20)
@given(frames=st.lists(st.tuples(STARTS, CODES, st.binary(max_size=12)), max_size=12))
def test_no_frames_crash_a_chip_or_change_its_size(name, frames):
    firmware = new_tag(CHIPS[name])
    size = len(firmware.memory)
    field = Field(firmware, trace=[])
    for start, code, rest in frames:
        field.activate()
        field.exchange(b"\xe0\x80" if firmware.chip.tag_type == 4 else b"\x30\x00")
        field.exchange(start + bytes([code]) + rest)
    assert len(firmware.memory) == size
    assert load_state(firmware.dump_state()).dump_state() == firmware.dump_state()


@pytest.mark.parametrize(
    "change, message",
    [
        ({"version": 3}, "newer"),
        ({"memory": b"short"}, "damaged"),
        ({"uid": 5}, "damaged"),
        ({"chip": "x"}, "Unknown"),
    ],
)
def test_a_bad_saved_state_is_explained(change, message):
    state = cbor2.loads(new_tag(CHIPS["ntag213"]).dump_state())
    with pytest.raises(TagtrailError, match=message):
        load_state(cbor2.dumps(state | change))


@given(st.binary(max_size=30))
def test_bytes_that_are_no_saved_state_raise_our_error(blob):
    with pytest.raises(TagtrailError):
        load_state(blob)
