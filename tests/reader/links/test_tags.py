"""The contract of `Tag`, on every chip."""

from contextlib import suppress
from itertools import product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emulator.chips import load_state, new_tag
from emulator.field import Tear, touch
from emulator.ordinary_phone import read_as_phone
from reader.links.tag import CannotProtectError, RefusedError, TagLostError
from tagformat.chips import CHIPS, Family
from tagformat.framing import frame

SECRET, OTHER = bytes(range(1, 17)), bytes(range(101, 117))
every_chip = pytest.mark.parametrize("chip", list(CHIPS.values()), ids=list(CHIPS))
WITH_PASSWORD = [name for name, chip in CHIPS.items() if chip.has_password]
with_password = pytest.mark.parametrize("chip", [CHIPS[name] for name in WITH_PASSWORD], ids=WITH_PASSWORD)


def filled(chip):
    firmware = new_tag(chip, serial=7)
    firmware.load_user_area(Random(1).randbytes(chip.user_bytes))
    return firmware


def protected(chip):
    firmware = filled(chip)
    touch(firmware).protect(SECRET)
    return firmware


def can_write(tag):
    try:
        for offset in (0, tag.chip.user_bytes - tag.chip.page_bytes):
            tag.write(offset, bytes(tag.chip.page_bytes))
    except RefusedError:
        return False
    return True


@every_chip
def test_a_new_chip_is_identified_formatted_and_filled(chip):
    firmware = new_tag(chip, serial=0x1234)
    tag = touch(firmware)
    assert (tag.chip, tag.uid) == (chip, firmware.uid)
    assert tag.is_formatted() == (chip.family not in (Family.NTAG_I2C, Family.DESFIRE))
    assert tag.read(0, 32) == firmware.user_area()[:32]
    tag.format()
    data = Random(0).randbytes(chip.user_bytes)
    tag.write(0, data)
    assert firmware.user_area() == data
    assert set(firmware.wear) == {1}
    again = touch(load_state(firmware.dump_state()))
    assert again.is_formatted()
    assert again.read(0, chip.user_bytes) == data


@every_chip
@settings(max_examples=15)
@given(data=st.data())
def test_any_span_reads_right(chip, data):
    firmware = filled(chip)
    offset = data.draw(st.integers(0, min(chip.user_bytes, 1400)))
    length = data.draw(st.integers(0, min(chip.user_bytes - offset, 700)))
    assert touch(firmware).read(offset, length) == firmware.user_area()[offset : offset + length]


@every_chip
def test_nothing_outside_whole_user_pages_can_be_written(chip):
    tag = touch(filled(chip))
    page = bytes(chip.page_bytes)
    for offset, data in ((chip.user_bytes, page), (-len(page), page), (1, page), (0, page[1:])):
        with pytest.raises(ValueError, match=chip.name):
            tag.write(offset, data)
    assert tag.meter.writes == 0


@with_password
def test_only_the_password_opens_a_protected_tag(chip):
    firmware = load_state(protected(chip).dump_state())
    before = firmware.user_area()
    tag = touch(firmware)
    assert tag.is_protected()
    for offset in (0, chip.user_bytes - chip.page_bytes):
        with pytest.raises(RefusedError, match="password"):
            tag.write(offset, bytes(chip.page_bytes))
    assert not any(tag.unlock(wrong) for wrong in (OTHER, bytes(16), b"\xff" * 16, OTHER))
    with pytest.raises(RefusedError):
        tag.protect(None)
    assert tag.read(0, chip.user_bytes) == before
    assert tag.unlock(SECRET)
    assert tag.is_protected()
    assert can_write(tag)
    assert SECRET[:4] not in firmware.image()


@with_password
def test_the_password_can_be_changed_and_removed(chip):
    firmware = protected(chip)
    tag = touch(firmware)
    tag.unlock(SECRET)
    tag.protect(OTHER)
    assert can_write(tag)
    tag = touch(firmware)
    assert (tag.unlock(SECRET), can_write(tag), tag.unlock(OTHER)) == (False, False, True)
    tag.protect(None)
    assert firmware.memory[chip.user_bytes :] == filled(chip).memory[chip.user_bytes :]
    assert can_write(touch(firmware))


@with_password
@pytest.mark.parametrize("tear", list(Tear))
@pytest.mark.parametrize(
    "old, new", [(None, SECRET), (SECRET, OTHER), (SECRET, None)], ids=["set", "change", "remove"]
)
def test_no_cut_while_protecting_locks_anyone_out(chip, tear, old, new):
    def change(tag):
        any(tag.unlock(secret) for secret in (new, old) if secret)
        tag.protect(new)

    start = (protected if old else filled)(chip).dump_state()
    change(whole := touch(load_state(start)))
    for pull_after in range(whole.meter.writes):
        firmware = load_state(start)
        with pytest.raises(TagLostError):
            change(touch(firmware, pull_after=pull_after, tear=tear, seed=pull_after))
        try:
            change(tag := touch(firmware))
        except CannotProtectError:
            assert chip.tag_type != 2
            assert can_write(touch(firmware))
        else:
            assert can_write(tag)
            assert touch(firmware).is_protected() == bool(new)


@pytest.mark.parametrize("name", ["ntag213", "ntag-i2c-2k"])
def test_two_cuts_while_an_ntags_password_changes_lock_nobody_out(name):
    def change(tag):
        opened = any(tag.unlock(secret) for secret in (OTHER, SECRET))
        assert opened or not tag.is_protected()
        tag.protect(OTHER)

    start, tears = protected(CHIPS[name]).dump_state(), (Tear.UNSTABLE, Tear.ERASED)
    for first, second, first_tear, second_tear, seed in product(range(5), range(5), tears, tears, range(3)):
        firmware = load_state(start)
        for pull_after, tear in ((first, first_tear), (second, second_tear)):
            with suppress(TagLostError):
                change(touch(firmware, pull_after=pull_after, tear=tear, seed=seed))
        change(touch(firmware))
        assert touch(firmware).is_protected()


@every_chip
def test_a_factory_fresh_tag_proves_nothing(chip):
    tag = touch(filled(chip))
    assert not tag.unlock(SECRET)
    assert can_write(tag)


@pytest.mark.parametrize("pack", [b"\x00\x00", b"\x12\x34"])
def test_a_gadget_that_takes_any_password_proves_nothing(pack):
    firmware = filled(CHIPS["ntag216"])
    receive = firmware.receive
    firmware.receive = lambda frame: pack if frame[0] == 0x1B else receive(frame)
    assert not touch(firmware).unlock(SECRET)


def test_an_ntag_without_a_pack_proves_itself_slowly_until_its_counter_is_enabled():
    def commands_to_unlock():
        tag = touch(firmware)
        before = tag.meter.commands
        assert tag.unlock(SECRET)
        spent = tag.meter.commands - before
        assert can_write(tag)
        tag.enable_touch_counter()
        return spent

    firmware = protected(CHIPS["ntag216"])
    firmware.memory[-4:] = bytes(4)
    assert [commands_to_unlock(), commands_to_unlock()] == [4, 1]


@every_chip
def test_phones_and_readers_are_counted_where_the_chip_can(chip):
    firmware = new_tag(chip)
    firmware.load_user_area(frame(chip, url="https://example.org/guide/#7", text=""))
    assert touch(firmware).read_touch_counter() is None
    tag = touch(firmware)
    tag.protect(SECRET)
    tag.enable_touch_counter()
    tag.protect(OTHER)
    firmware = load_state(firmware.dump_state())
    before = touch(firmware).read_touch_counter()
    for _ in range(3):
        assert read_as_phone(firmware).links == ["https://example.org/guide/#7"]
    tag = touch(firmware)
    tag.read(0, 64)
    assert tag.read_touch_counter() == (before + 4 if chip.has_touch_counter else None)


@pytest.mark.parametrize("tear", list(Tear))
def test_a_cut_while_the_counter_is_enabled_changes_nothing_else(tear):
    for seed in range(8):
        firmware = protected(CHIPS["ntag215"])
        tag = touch(firmware, pull_after=0, tear=tear, seed=seed)
        tag.unlock(SECRET)
        with pytest.raises(TagLostError):
            tag.enable_touch_counter()
        assert touch(firmware).read(0, 504) == firmware.user_area()
        tag = touch(firmware)
        assert (tag.is_protected(), tag.unlock(OTHER), tag.unlock(SECRET)) == (True, False, True)
        tag.enable_touch_counter()
        assert all(tag.read_touch_counter() is not None for _ in range(8))


@every_chip
def test_a_page_fails_past_its_rated_writes(chip):
    firmware, page = filled(chip), b"\x5a" * chip.page_bytes
    firmware.wear[1] = chip.endurance - 1
    tag = touch(firmware)
    tag.write(len(page), 2 * page)
    assert tag.read(len(page), 2 * len(page)) == 2 * page
    tag.write(len(page), 2 * page)
    assert tag.read(len(page), len(page)) != page == tag.read(2 * len(page), len(page))


@every_chip
def test_only_type_5_tags_have_an_afi_and_a_dsfid_and_a_password_leaves_them(chip):
    firmware = filled(chip)
    firmware.afi, firmware.dsfid = 0xC2, 0x06
    touch(firmware).protect(SECRET)
    found = touch(load_state(firmware.dump_state())).read_afi_and_dsfid()
    assert found == ((0xC2, 0x06) if chip.tag_type == 5 else None)


def test_a_chip_without_a_password_spends_no_command_on_one():
    tag = touch(filled(CHIPS["m24lr64e"]))
    commands = tag.meter.commands
    tag.protect(SECRET)
    assert (tag.unlock(OTHER), tag.is_protected(), tag.meter.commands) == (False, False, commands)


@pytest.mark.parametrize("name", ["ntag-i2c-2k", "desfire-8k", "desfire-32k"])
@pytest.mark.parametrize("tear", list(Tear))
def test_formatting_can_be_repeated_after_any_cut(name, tear):
    (whole := touch(new_tag(CHIPS[name]))).format()
    for pull_after in range(whole.meter.writes):
        firmware = new_tag(CHIPS[name])
        with pytest.raises(TagLostError):
            touch(firmware, pull_after=pull_after, tear=tear).format()
        touch(firmware).format()
        assert (tag := touch(firmware)).is_formatted()
        assert can_write(tag)
