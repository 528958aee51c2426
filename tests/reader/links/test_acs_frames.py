"""Our transparent exchange against a real ACR1552U's, with an ICODE SLI on it.

The bytes are from the thread "ICODE SLI tag returns a 64 01 error for a write_single_block command"
on community.nxp.com. It shows the write with a timer but not the reply, which here is ISO 15693's.
"""

import pytest

from emulator.chips import new_tag
from emulator.field import Field, touch
from emulator.serve.acs import Acr122u, Acr1552u
from emulator.serve.server import Antenna
from reader.links.identify import identify
from reader.links.pcsc_links import GET_UID, link_to, read_uid
from reader.links.tag import TagLostError, UnsupportedTagError
from tagformat.chips import CHIPS

SECRET = bytes(range(1, 17))
UID = bytes.fromhex("E00401008A5C982E")
ICODE_ATR = bytes.fromhex("3B8F8001804F0CA0000003060B00140000000077")
OPEN = ("FF C2 00 00 02 81 00 00", "C0 03 00 90 00 90 00")
SWITCH = ("FF C2 00 02 04 8F 02 02 03", "C0 03 00 90 00 8F 01 00 90 00")
INFO = (
    "FF C2 00 01 04 95 02 02 2B 00",
    "C0 03 00 90 00 92 01 00 96 02 00 00 97 0F 00 0F 2E 98 5C 8A 00 01 04 E0 00 00 1B 03 01 90 00",
)
READ = (
    "FF C2 00 01 05 95 03 42 20 00 00",
    "C0 03 00 90 00 92 01 00 96 02 00 00 97 06 00 00 00 11 22 33 90 00",
)
HASTY_WRITE = ("FF C2 00 01 09 95 07 02 21 00 12 34 56 78 00", "C0 03 01 64 01 90 00")
READ_AGAIN = (READ[0], "C0 03 00 90 00 92 01 00 96 02 00 00 97 06 00 00 12 34 56 78 90 00")
TIMED_WRITE = (
    "FF C2 00 01 10 5F 46 04 40 42 0F 00 95 07 02 21 00 00 01 02 03 00",
    "C0 03 00 90 00 92 01 00 96 02 00 00 97 01 00 90 00",
)
CLOSE = ("FF C2 00 00 02 82 00 00", "C0 03 00 90 00 90 00")


def timed(step):
    """The same exchange with a timer of 0.1 s before it, which the published reads go without."""
    apdu = bytes.fromhex(step[0])
    return (apdu[:4] + bytes((apdu[4] + 7,)) + bytes.fromhex("5F4604 A0860100") + apdu[5:]).hex(), step[1]


class Replay:
    def __init__(self, *steps):
        self.steps = [tuple(map(bytes.fromhex, step)) for step in steps]

    def transmit(self, apdu):
        sent, reply = self.steps.pop(0)
        assert apdu == sent
        return reply


def emulated_reader(firmware, model=Acr1552u):
    antenna = Antenna()
    antenna.field = Field(firmware)
    return model(antenna)


@pytest.mark.parametrize("uid", [UID, UID[::-1]], ids=["E0 first", "E0 last"])
def test_we_send_the_published_frames_and_understand_the_replies(uid):
    card = Replay(
        OPEN, SWITCH, timed(INFO), timed(READ), TIMED_WRITE, timed((READ[0], HASTY_WRITE[1])), CLOSE
    )
    link = link_to(card, "ACS ACR1552 1S CL Reader PICC 0", ICODE_ATR, uid)
    assert (link.tag_type, link.uid) == (5, UID)
    assert link.exchange(b"\x02\x2b") == b"\x00\x0f" + UID[::-1] + bytes.fromhex("00001B0301")
    assert link.exchange(b"\x42\x20\x00") == bytes.fromhex("000000112233")
    assert link.exchange(bytes.fromhex("02210000010203")) == b"\x00"
    with pytest.raises(TagLostError):
        link.exchange(b"\x42\x20\x00")
    link.close()
    assert card.steps == []


def test_our_emulated_reader_gives_the_published_replies():
    firmware = new_tag(CHIPS["slix2"], UID)
    firmware.load_user_area(bytes.fromhex("00112233"))
    reader = emulated_reader(firmware)
    reader.wait_without_timer_ms = 2
    assert reader.atr() == ICODE_ATR
    eighty_blocks = (INFO[0], INFO[1].replace("1B 03", "4F 03"))
    for sent, reply in (OPEN, SWITCH, eighty_blocks, READ, HASTY_WRITE, READ_AGAIN, TIMED_WRITE, CLOSE):
        assert reader.transmit(bytes.fromhex(sent)) == bytes.fromhex(reply)


@pytest.mark.parametrize("name", ["ntag213", "slix2"])
def test_other_software_can_use_the_standard_storage_commands(name):
    reader = emulated_reader(new_tag(CHIPS[name]))
    reader.power_on()
    assert reader.transmit(bytes.fromhex("FFD6000504") + b"page") == b"\x90\x00"
    assert reader.transmit(bytes.fromhex("FFB0000510")) == b"page" + bytes(12) + b"\x90\x00"
    assert reader.transmit(bytes.fromhex("FFB000F010")) == b"\x63\x00"


def test_a_uid_with_e0_at_both_ends_is_asked_of_the_tag():
    reader = emulated_reader(firmware := new_tag(CHIPS["slix2"], serial=0xE0))
    for reported in (read_uid(reader), read_uid(reader)[::-1]):
        assert link_to(reader, "ACR1552", reader.atr(), reported).uid == firmware.uid_bytes


def tag_behind(reader, name):
    reader.power_on()
    return identify(link_to(reader, name, reader.atr(), read_uid(reader)), meter=None)


@pytest.mark.parametrize("flags_acks", [False, True])
@pytest.mark.parametrize("name", ["ntag216", "ntag-i2c-2k", "slix2"])
def test_a_tag_is_protected_through_a_reader_that_goes_by_its_manual(name, flags_acks):
    reader = emulated_reader(firmware := new_tag(CHIPS[name], serial=0x010203))
    reader.flags_acks = flags_acks
    tag = tag_behind(reader, "ACR1552")
    tag.protect(SECRET)
    assert not tag.unlock(SECRET[::-1])
    tag.write(0, b"good")
    assert firmware.user_area().startswith(b"good")


@pytest.mark.parametrize("code", [0x1B, 0x3A, 0xA2], ids=["PWD_AUTH", "FAST_READ", "WRITE"])
def test_a_crc_error_on_an_acr122u_is_not_taken_for_a_refusal(code):
    touch(firmware := new_tag(CHIPS["ntag216"])).protect(SECRET)
    reader = emulated_reader(firmware, Acr122u)
    execute, errors = reader.chip.execute, [b"\x02"]

    def noisy(command, data):
        reply = execute(command, data)
        sent = data[command == 0x40 :] if command in (0x40, 0x42) else b""
        return errors.pop() if errors and sent[:1] == bytes((code,)) else reply

    reader.chip.execute = noisy
    tag = tag_behind(reader, "ACR122U")
    assert tag.unlock(SECRET)
    tag.write(0, b"good")
    assert (tag.read(0, 4), errors) == (b"good", [])


def test_a_reader_with_no_raw_commands_is_explained():
    card = Replay((OPEN[0], "6A81"), (GET_UID.hex(), UID.hex() + "9000"))
    with pytest.raises(UnsupportedTagError, match="Omnikey passes no raw commands"):
        link_to(card, "Omnikey", ICODE_ATR, UID)
