"""Faults that users of other NFC software have reported, as far as they lie below the tag layout."""

import pytest

from emulator.chips import new_tag
from emulator.field import Field, Tear, touch
from reader.links.identify import identify
from reader.links.tag import CannotProtectError, RefusedError, TagLostError, UnsupportedTagError, tag_left
from tagformat.chips import CHIPS

SECRET, OTHER = bytes(range(1, 17)), bytes(range(101, 117))
LOCK_PAGES = {"ntag213": 0x28, "ntag215": 0x82, "ntag216": 0xE2, "ntag-i2c-2k": 0xE2}


def send(firmware, *frames):
    """Someone else's software at work on the tag."""
    field = Field(firmware)
    field.activate()
    act = firmware.apdu if firmware.chip.tag_type == 4 else field.exchange
    return [act(bytes.fromhex(frame)) for frame in frames][-1]


def filter_frames(firmware, change):
    """Put `change(frame, reply)` between the chip and the reader."""
    receive = firmware.receive
    firmware.receive = lambda frame: change(frame, receive(frame))


def whole_life(firmware, trace=None):
    tag = touch(firmware, trace=trace)
    tag.format()
    tag.protect(SECRET)
    tag.write(0, b"\xff" * tag.chip.user_bytes)
    tag.protect(OTHER)
    tag.format()


@pytest.mark.parametrize("name", LOCK_PAGES)
def test_no_lock_page_is_ever_written_and_the_cc_only_on_a_blank_tag(name):
    firmware = new_tag(CHIPS[name])
    whole_life(firmware, trace := [])
    sector, pages = 0, []
    for _, _, command, sent, _ in trace:
        sector = sent[0] if command == "SECTOR" else 0 if command == "ACTIVATE" else sector
        if command == "WRITE" and sector == 0:
            pages.append(sent[1])
    assert not {0, 1, 2, LOCK_PAGES[name]} & set(pages)
    assert pages.count(3) == (name == "ntag-i2c-2k")
    image = firmware.image()
    assert image[10:16] == bytes(2) + CHIPS[name].type2_cc
    assert image[4 * LOCK_PAGES[name] :][:3] == bytes(3)


@pytest.mark.parametrize("name", [name for name in CHIPS if name not in LOCK_PAGES])
def test_no_locking_command_is_ever_sent(name):
    whole_life(new_tag(CHIPS[name]), trace := [])
    if CHIPS[name].tag_type == 5:
        locks, afi_and_dsfid = {0x22, 0x32, 0xB5, 0xB7, 0xB9, 0xBA}, {0x27, 0x28, 0x29, 0x2A}
        eas = {0xA2, 0xA3, 0xA4, 0xA6, 0xA7}
        assert not {step[3][1] for step in trace} & (locks | afi_and_dsfid | eas)
    else:
        assert b"\xa2\x28" not in {step[3][1:3] for step in trace}


def test_a_stranger_cannot_set_the_lock_bits_of_a_protected_ntag():
    touch(firmware := new_tag(CHIPS["ntag213"])).protect(SECRET)
    assert [send(firmware, f"A2 {page} 0000FFFF") for page in ("02", "03", "28", "29")] == [b"\x00"] * 4


def test_a_stranger_cannot_reopen_an_st25dv_with_the_factory_password():
    touch(firmware := new_tag(CHIPS["st25dv64k"])).protect(SECRET)
    for password in (bytes(8), SECRET[:8]):
        assert send(firmware, "02 B3 02 00" + password.hex(), "02 A1 02 04 00") == b"\x01\x12"


def test_a_spoilt_cc_is_not_made_worse():
    send(firmware := new_tag(CHIPS["ntag-i2c-2k"]), "A2 03 0000EA0F")
    tag = touch(firmware)
    with pytest.raises(RefusedError, match="one-time"):
        tag.format()
    assert tag.meter.writes == 0


def test_an_earlier_owners_read_protection_and_password_limit_are_cleared():
    send(firmware := new_tag(CHIPS["ntag213"]), "A2 2A 81000000")
    touch(firmware).protect(SECRET)
    tag = touch(firmware)
    assert tag.read(0, 4) == firmware.user_area()[:4]
    assert [tag.unlock(secret) for secret in (OTHER, OTHER, SECRET)] == [False, False, True]


def test_the_counter_is_never_enabled_under_an_earlier_owners_mirror():
    send(firmware := new_tag(CHIPS["ntag213"]), "A2 29 840010FF")
    tag = touch(firmware)
    tag.enable_touch_counter()
    assert tag.read_touch_counter() is None
    tag.protect(SECRET)
    tag.enable_touch_counter()
    assert tag.read_touch_counter() is not None
    assert send(firmware, "3A 29 2A") == bytes.fromhex("04000002 10000000")


@pytest.mark.parametrize("nak", [b"\x05", b"\x07"])
def test_a_write_that_the_chip_reports_as_failed_is_repeated(nak):
    firmware = new_tag(CHIPS["ntag-i2c-2k"])
    filter_frames(firmware, lambda frame, reply: nak if frame[0] == 0xA2 and firmware.writes == 1 else reply)
    touch(firmware).write(0, b"once")
    assert firmware.writes == 2


@pytest.mark.parametrize("name, code", [("ntag216", b"\x1b"), ("slix2", b"\x12\xb3")])
def test_a_lost_reply_is_not_taken_for_a_wrong_password(name, code):
    touch(firmware := new_tag(CHIPS[name])).protect(SECRET)
    losses = [None]
    filter_frames(firmware, lambda frame, reply: losses.pop() if losses and frame.startswith(code) else reply)
    assert touch(firmware).unlock(SECRET)
    assert not losses


@pytest.mark.parametrize("longest, writes", [(255, 1), (52, 5)], ids=["EV2", "EV1"])
def test_a_desfire_gets_long_writes_if_it_takes_them(longest, writes):
    touch(firmware := new_tag(CHIPS["desfire-8k"])).format()
    apdu = firmware.apdu
    firmware.apdu = lambda command: apdu(command) if len(command) <= 5 + longest else b"\x67\x00"
    touch(firmware).write(32, bytes(range(160)))
    assert (firmware.user_area()[32:192], firmware.writes) == (bytes(range(160)), writes)


@pytest.mark.parametrize("name", ["ntag215", "st25ta64k", "st25dv64k", "slix2"])
def test_a_chip_that_only_pretends_to_write_shows_in_the_read_back(name):
    firmware = new_tag(CHIPS[name])
    firmware.ignores_writes = True
    tag = touch(firmware)
    tag.write(16, b"\x5a" * 16)
    assert tag.read(16, 16) == bytes(16)
    with pytest.raises(CannotProtectError):
        tag.protect(SECRET)
    assert not touch(firmware).is_protected()


@pytest.mark.parametrize("name", ["ntag-i2c-2k", "st25dv64k"])
def test_a_write_whose_reply_is_lost_is_repeated_with_the_password_in_the_right_place(name):
    touch(firmware := new_tag(CHIPS[name])).protect(SECRET)
    tag = touch(firmware)
    tag.unlock(SECRET)
    filter_frames(firmware, lambda frame, reply: None if firmware.writes == 1 and b"once" in frame else reply)
    before = firmware.user_area()
    tag.write(1000, b"once")
    assert tag.meter.writes == 2
    assert firmware.user_area() == before[:1000] + b"once" + before[1004:]


@pytest.mark.parametrize("name", ["ntag216", "st25ta64k", "st25dv64k"])
def test_commands_shrink_for_a_reader_that_fails_on_long_frames(name):
    firmware = new_tag(CHIPS[name])
    receive = firmware.receive
    firmware.receive = lambda frame: receive(frame) if len(frame) < 64 else None
    filter_frames(firmware, lambda frame, reply: reply if len(reply or b"") < 64 else None)
    data = bytes(range(256)) * 2
    touch(firmware).write(0, data)
    assert touch(firmware).read(0, len(data)) == data


def test_a_tag_that_never_acknowledges_is_given_up():
    firmware = new_tag(CHIPS["ntag213"])
    filter_frames(firmware, lambda frame, reply: None if frame[0] == 0xA2 else reply)
    with pytest.raises(TagLostError, match="Hold it still"):
        touch(firmware).write(0, bytes(4))


def test_a_look_alike_without_get_version_is_known_by_its_cc_and_gets_no_password():
    firmware = new_tag(CHIPS["ntag213"])
    firmware.version = b""
    tag = touch(firmware, hint=CHIPS["ntag216"])
    assert tag.chip.name == "ntag213"
    tag.write(0, bytes(range(144)))
    assert tag.read(3, 141) == bytes(range(3, 144))
    with pytest.raises(CannotProtectError, match="only looks like"):
        tag.protect(SECRET)
    assert tag.meter.writes == 36


def test_staff_can_name_a_look_alike_with_a_blank_cc():
    firmware = new_tag(CHIPS["ntag-i2c-2k"])
    firmware.version = b""
    with pytest.raises(UnsupportedTagError, match="no version"):
        touch(firmware)
    assert touch(firmware, hint=CHIPS["ntag216"]).chip.name == "ntag216"


@pytest.mark.parametrize("version", ["", "0004030101000E03"])
def test_a_look_alike_smaller_than_it_claims_is_refused_with_both_sizes(version):
    firmware = new_tag(CHIPS["ntag213"])
    firmware.version = bytes.fromhex(version)
    if not version:
        send(firmware, "A2 03 00003E00")
    with pytest.raises(UnsupportedTagError, match=r"declares \d+ bytes but lacks.*ntag216 \(888 bytes\)"):
        touch(firmware, hint=CHIPS["ntag215"])


def test_a_hint_never_overrules_a_genuine_chip():
    assert touch(new_tag(CHIPS["ntag213"]), hint=CHIPS["ntag216"]).chip.name == "ntag213"
    assert touch(new_tag(CHIPS["m24lr64e"]), hint=CHIPS["slix2"]).chip.name == "m24lr64e"


def test_an_unknown_type_5_chip_tells_its_size_and_can_stand_in_for_a_smaller_one():
    firmware = new_tag(CHIPS["m24lr64e"])
    firmware.ic_reference = 0x2C
    with pytest.raises(UnsupportedTagError, match=r"8192 bytes.*IC reference 2C"):
        touch(firmware, hint=CHIPS["iso15693-32k"])
    tag = touch(firmware, hint=CHIPS["slix2"])
    tag.write(312, b"last")
    assert (tag.chip.name, tag.read(0, 316)) == ("slix2", firmware.user_area()[:312] + b"last")


def test_an_m24sr64_is_known_by_its_cc():
    assert touch(new_tag(CHIPS["st25ta64k"], bytes.fromhex("02840102030405"))).chip.name == "st25ta64k"


def test_a_desfire_in_other_use_is_left_alone():
    send(firmware := new_tag(CHIPS["desfire-8k"]), "90CA000005 112233 0F 01 00")
    tag = touch(firmware)
    with pytest.raises(RefusedError, match="other applications"):
        tag.format()
    assert tag.meter.writes == 0


def test_a_desfire_with_a_smaller_ndef_file_is_refused():
    send(
        firmware := new_tag(CHIPS["desfire-8k"]),
        "90CA00000E 010000 0F 21 10E1 D2760000850101 00",
        "905A000003 010000 00",
        "90CD000009 0103E100EEEE0F0000 00",
        "90CD000009 0204E100EEEE000800 00",
        "903D000016 01 000000 0F0000 000F20003B00340406E10408000000 00",
    )
    with pytest.raises(UnsupportedTagError, match="has 2048 bytes"):
        touch(firmware)


@pytest.mark.parametrize(
    "name, frames",
    [
        ("ntag213", ["A2 02 00001000"]),
        ("ntag215", ["A2 03 0000000F"]),
        ("ntag216", ["A2 E2 02000000"]),
        ("st25ta64k", ["00A4040007D276000085010100", "00A4000C020001", "0020000210" + "00" * 16, "A2280002"]),
        ("slix2", ["02 22 4E"]),
        ("m24lr64e", ["0A 21 0000 E1430000"]),
    ],
)
def test_a_locked_tag_is_told_from_a_protected_one(name, frames):
    touch(protected := new_tag(CHIPS[name])).protect(SECRET)
    send(locked := new_tag(CHIPS[name]), *frames)
    assert (touch(protected).is_locked(), touch(locked).is_locked()) == (False, True)


def test_a_locked_page_is_refused_and_the_tag_still_reads():
    send(firmware := new_tag(CHIPS["ntag213"]), "A2 02 00001000")
    tag = touch(firmware)
    with pytest.raises(RefusedError, match="locked"):
        tag.write(0, bytes(4))
    assert tag.read(0, 8) == bytes.fromhex("0103A00C340300FE")


@pytest.mark.parametrize("name", ["ntag213", "st25ta64k"])
def test_a_torn_ndef_header_can_be_mended_by_raw_writes(name):
    firmware = new_tag(CHIPS[name])
    good = firmware.user_area()[:16]
    with pytest.raises(TagLostError):
        touch(firmware, pull_after=0, tear=Tear.ERASED).write(0, good)
    assert firmware.user_area()[:16] != good
    touch(firmware).write(0, good)
    assert touch(firmware).read(0, 16) == good


def test_type_5_writes_reach_one_tag_of_a_stack():
    fields = [Field(new_tag(CHIPS["st25dv64k"], serial=serial)) for serial in (1, 2)]

    class Stack:
        tag_type = 5

        def __init__(self, field):
            self.uid = field.firmware.uid_bytes

        def exchange(self, command, timeout_s=None):
            replies = [reply for field in fields if (reply := field.exchange(command))]
            if len(replies) != 1:
                raise tag_left()
            return replies[0]

    identify(Stack(fields[1]), fields[1])
    tag = identify(Stack(fields[0]), fields[0])
    tag.write(0, b"mine" * 8)
    tag.protect(SECRET)
    assert tag.uid == "E002260000000001"
    assert (tag.read(0, 4), fields[1].writes) == (b"mine", 0)


@pytest.mark.parametrize("name", [name for name, chip in CHIPS.items() if chip.tag_type == 5])
def test_the_type_5_cc_declares_the_memory_after_it_and_no_multi_block_reads(name):
    cc = CHIPS[name].type5_cc
    declared = 8 * (cc[2] or int.from_bytes(cc[6:8]))
    assert (len(cc) + declared, cc[3] & 1) == (CHIPS[name].user_bytes, 0)
