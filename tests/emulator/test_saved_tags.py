"""Emulated tags as tagtrail 0.1.0 saved them.

Each was formatted, protected with SECRET if that release could, and given 64 bytes at offset 32. The SLIX2
had no password then, and its block 1 is locked.
"""

from pathlib import Path
from zipfile import ZipFile

import pytest

from emulator.chips import load_state
from emulator.field import touch
from reader.links.tag import RefusedError

SECRET = bytes(range(1, 17))
with ZipFile(Path(__file__).with_name("tags-saved-by-0.1.0.zip")) as archive:
    STATES = {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("name", STATES)
def test_an_old_tag_keeps_its_memory_and_its_password(name):
    tag = touch(load_state(load_state(STATES[name]).dump_state()))
    had_password = tag.chip.has_password and name != "slix2"
    assert (tag.is_protected(), tag.unlock(SECRET)) == (had_password, had_password)
    tag.write(96, bytes(range(64, 96)))
    assert tag.read(32, 96) == bytes(range(96))


def test_an_old_slix2_keeps_its_locks_and_can_be_given_a_password():
    touch(firmware := load_state(STATES["slix2"])).protect(SECRET)
    tag = touch(firmware)
    assert tag.is_protected() and tag.unlock(SECRET)
    with pytest.raises(RefusedError):
        tag.write(4, bytes(4))


def test_an_old_ntag_i2c_gets_its_uid_in_a_row():
    firmware = load_state(STATES["ntag-i2c-2k"])
    assert firmware.image().startswith(firmware.uid_bytes)
