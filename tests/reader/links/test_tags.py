"""The contract of `Tag`, on every chip."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emulator.chips import load_state, new_tag
from emulator.field import Tear, touch
from reader.links.tag import CannotProtectError, RefusedError, TagLostError
from tagformat.chips import CHIPS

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
    assert tag.is_formatted() == (chip.name not in ("ntag-i2c-2k", "desfire-8k", "desfire-32k"))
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
            assert chip.name.startswith("st25")
            assert can_write(touch(firmware))
        else:
            assert can_write(tag)
            assert touch(firmware).is_protected() == bool(new)


def test_a_chip_without_a_password_spends_no_command_on_one():
    tag = touch(filled(CHIPS["slix2"]))
    commands = tag.meter.commands
    tag.protect(SECRET)
    assert (tag.unlock(OTHER), tag.is_protected(), tag.meter.commands) == (True, False, commands)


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
