"""Our reader code through real drivers and daemons, with emulated tags at the far end."""

from random import Random

import pytest

from emulator.chips import new_tag
from emulator.field import touch
from reader.links.devices import open_device
from reader.links.tag import ReaderError, RefusedError, TagLostError
from tagformat.chips import CHIPS
from tests.support.rigs import watchdog

SECRET = bytes(range(1, 17))
CHIPS_BY_RIG = {
    "pn532": ["ntag213", "ntag216", "ntag-i2c-2k", "st25ta64k", "desfire-32k"],
    "udp": ["ntag215", "st25ta64k", "desfire-8k"],
    "acr122u": ["ntag-i2c-2k", "st25ta64k"],
    "acr1552u": ["ntag-i2c-2k", "desfire-8k", "slix2", "st25dv64k", "m24lr64e"],
}


@pytest.mark.parametrize("rig_name", CHIPS_BY_RIG)
def test_each_chip_is_formatted_protected_written_and_read(rig_name, request):
    rig = request.getfixturevalue(rig_name)
    with open_device(rig.path) as device, watchdog(device):
        for serial, name in enumerate(CHIPS_BY_RIG[rig_name]):
            chip = CHIPS[name]
            firmware = new_tag(chip, serial=serial)
            rig.place(firmware)
            tag = next(device.arrivals())
            assert (tag.chip, tag.uid, tag.meter.modelled) == (chip, firmware.uid, False)
            tag.format()
            tag.protect(SECRET)
            assert tag.is_protected() == chip.has_password
            data = Random(serial).randbytes(min(chip.user_bytes, 288))
            offset = 800 if chip.user_bytes > 1088 else 0  # Across the I2C chip's two sectors.
            tag.write(offset, data)
            assert tag.read(offset, len(data)) == data == firmware.user_area()[offset : offset + len(data)]
            assert tag.meter.writes == firmware.writes


@pytest.mark.parametrize(
    "rig_name, name",
    [("pn532", "ntag216"), ("acr122u", "ntag216"), ("acr1552u", "ntag216"), ("acr1552u", "st25dv64k")],
)
def test_a_write_without_the_password_is_refused_and_the_tag_stays_usable(rig_name, name, request):
    rig = request.getfixturevalue(rig_name)
    touch(firmware := new_tag(CHIPS[name])).protect(SECRET)
    before = firmware.user_area()
    rig.place(firmware)
    with open_device(rig.path) as device, watchdog(device):
        tag = next(device.arrivals())
        with pytest.raises(RefusedError):
            tag.write(0, b"evil")
        assert not tag.unlock(bytes(range(16)))
        assert tag.read(0, 64) == before[:64]
        assert tag.unlock(SECRET)
        tag.write(0, b"good")
    assert firmware.user_area() == b"good" + before[4:]


@pytest.mark.parametrize(
    "rig_name, name",
    [("pn532", "ntag216"), ("pn532", "st25ta64k"), ("acr122u", "st25ta64k"), ("acr1552u", "slix2")],
)
def test_a_tag_pulled_in_mid_write_is_lost_and_may_come_straight_back(rig_name, name, request, monkeypatch):
    monkeypatch.setattr("reader.links.devices._ABSENCE_S", 3600)
    rig = request.getfixturevalue(rig_name)
    rig.place(firmware := new_tag(CHIPS[name]), pull_after=0)
    with open_device(rig.path) as device, watchdog(device):
        tags = device.arrivals()
        with pytest.raises(TagLostError):
            next(tags).write(0, bytes(range(64)))
        rig.place(firmware)
        next(tags).write(0, bytes(range(64)))
    assert firmware.user_area()[:64] == bytes(range(64))


def test_the_password_is_forgotten_when_the_contact_ends(acr122u):
    touch(firmware := new_tag(CHIPS["st25ta64k"])).protect(SECRET)
    acr122u.place(firmware)
    with open_device(acr122u.path) as device, watchdog(device):
        assert next(device.arrivals()).unlock(SECRET)
    with open_device(acr122u.path) as device, watchdog(device), pytest.raises(RefusedError):
        next(device.arrivals()).write(0, bytes(16))


@pytest.mark.parametrize("rig_name", ["pn532", "acr1552u"])
def test_an_unplugged_reader_is_reported_and_waited_for(rig_name, request):
    rig = request.getfixturevalue(rig_name)
    rig.place(firmware := new_tag(CHIPS["ntag216"]))
    heard = []

    def notify(notice):
        heard.append(notice.kind)
        if notice.kind == "unplugged":
            rig.plug_in()

    with open_device(rig.path) as device, watchdog(device):
        tags = device.arrivals(notify=notify)
        tag = next(tags)
        rig.unplug()
        with pytest.raises(ReaderError, match="Plug it in again"):
            tag.read(0, 16)
        assert next(tags).read(0, 16) == firmware.user_area()[:16]
    assert heard == ["unplugged", "plugged-in"]
