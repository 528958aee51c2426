"""Finding and opening readers, and the frames that nfcpy's drivers are made to send."""

import errno
import os
import sys
import weakref
from contextlib import closing
from functools import partial
from types import SimpleNamespace

import nfc.clf.transport
import pytest
import serial
from serial.tools import list_ports

from emulator.chips import new_tag
from emulator.field import Field
from emulator.serve.acs import Acr122u
from emulator.serve.server import Antenna
from emulator.serve.wire_time import time_on_the_wire
from reader.links import drivers, serial_pn532
from reader.links.devices import open_device
from reader.links.identify import identify
from reader.links.tag import ReaderError
from tagformat.chips import CHIPS
from tests.support.rigs import wait_until, watchdog

CH340 = 0x1A86


class UsbAcr122u:
    """Stands in for nfcpy's USB transport, with an emulated ACR122U at the end of the cable."""

    TYPE, manufacturer_name, product_name = "USB", "ACS", "ACR122U PICC Interface"

    def __init__(self):
        self.antenna = Antenna()
        self.firmware = Acr122u(self.antenna)
        self.plugged_in, self.failure, self.apdus = True, None, 0
        self.is_open = self.is_silent = False

    def find(self, path):
        return [(0x072F, 0x2200, 1, 7)] * self.plugged_in if path.startswith("usb") else None

    def __call__(self, bus, address):
        if self.failure:
            raise OSError(self.failure, os.strerror(self.failure))
        self.is_open = True
        return self

    def write(self, frame):
        self.apdus += 1
        data = self.firmware.transmit(bytes(frame[10:]))
        self._reply = bytearray(b"\x80" + len(data).to_bytes(4, "little") + bytes(5) + data)

    def read(self, timeout):
        if self.is_silent:
            raise OSError(errno.ETIMEDOUT, "no answer")
        return self._reply

    def close(self):
        self.is_open = False


@pytest.fixture
def usb(monkeypatch, tmp_path):
    """A machine with that reader, and with no serial port and no PC/SC service."""
    monkeypatch.setattr(nfc.clf.transport, "USB", reader := UsbAcr122u())
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, *rest: "/dev/bus/usb" in str(path) or access(path, *rest))
    monkeypatch.setattr(list_ports, "comports", list)
    monkeypatch.setattr(drivers, "_ROOT", tmp_path)
    monkeypatch.setattr(drivers, "_pcsc_paths", list)
    return reader


def use(tag):
    tag.format()
    tag.write(0, bytes(range(96)))
    assert tag.read(0, 96) == bytes(range(96))


@pytest.mark.parametrize("name", ["ntag216", "desfire-8k"])
def test_a_serial_pn532_gets_one_frame_for_each_command(name, pn532):
    field = pn532.place(new_tag(CHIPS[name]))
    with open_device(pn532.path) as device, watchdog(device):
        tag = next(device.arrivals())
        frames, commands = pn532.frames, field.commands
        use(tag)
        assert pn532.frames - frames == field.commands - commands


def test_so_does_an_acr122u_and_afterwards_it_polls_by_itself_again(usb):
    usb.antenna.field = field = Field(new_tag(CHIPS["ntag216"]))
    with open_device("usb") as device, watchdog(device):
        tag = next(device.arrivals())
        apdus, commands = usb.apdus, field.commands
        use(tag)
        assert usb.apdus - apdus == field.commands - commands
        assert usb.firmware.atr() is None
    assert usb.firmware.atr()


def test_a_pn532_that_was_left_at_a_high_speed_is_opened(pn532):
    abandoned = serial_pn532.open_serial_pn532(str(pn532.port))
    serial_pn532.shorten_frames(abandoned)
    abandoned.chipset.set_serial_baudrate(921_600)
    wait_until(lambda: pn532.chip.baud == 921_600)
    abandoned.chipset.transport.close()  # All that happens when a process is killed.
    pn532.place(firmware := new_tag(CHIPS["ntag213"]))
    with open_device(pn532.path) as device, watchdog(device):
        assert next(device.arrivals()).uid == firmware.uid
    assert (pn532.chip.baud, pn532.chip.pads_frames) == (115_200, True)


def test_the_emulated_pn532_changes_speed_only_when_the_host_acknowledges(pn532):
    device = serial_pn532.open_serial_pn532(str(pn532.port))
    chipset = device.chipset
    with closing(chipset):
        chipset.command(0x10, b"\x07", timeout=1)
        assert chipset.get_firmware_version() and pn532.chip.baud == 115_200
        chipset.set_serial_baudrate(921_600)
        wait_until(lambda: pn532.chip.baud == 921_600)
        chipset.transport.baudrate = 921_600
        assert chipset.get_firmware_version()


def test_a_pn532_that_would_not_follow_a_change_of_speed_works(pn532, monkeypatch):
    monkeypatch.setattr(pn532.chip, "acknowledge", lambda: None)
    pn532.place(new_tag(CHIPS["ntag213"]))
    with open_device(pn532.path) as device, watchdog(device):
        use(next(device.arrivals()))


def test_a_serial_port_is_put_in_low_latency_mode(pn532, monkeypatch):
    asked = []
    monkeypatch.setattr(serial.Serial, "set_low_latency_mode", lambda _, wanted: asked.append(wanted))
    with open_device(pn532.path):
        assert asked == [True]


@pytest.mark.parametrize(
    "board, pins, other",
    [
        (b"raspberrypi,5-model-b\0brcm,bcm2712\0", "ttyAMA0", "serial0"),
        (b"raspberrypi,4-model-b\0brcm,bcm2711\0", "serial0", "ttyAMA0"),
    ],
)
def test_auto_finds_a_pn532_on_a_raspberry_pis_pins(board, pins, other, usb, pn532, tmp_path):
    usb.plugged_in = False
    for folder in ("dev", "proc/device-tree"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "proc/device-tree/compatible").write_bytes(board)
    (tmp_path / "dev" / pins).symlink_to(pn532.port)
    (tmp_path / "dev" / other).touch()
    assert drivers.serial_ports() == [str(tmp_path / "dev" / pins)]
    with open_device("auto") as device:
        assert "PN532" in device.name


def test_a_reader_that_needs_the_zeros_around_a_frame_gets_them(pn532, monkeypatch):
    take_frame = pn532._take_frame
    monkeypatch.setattr(
        pn532, "_take_frame", lambda: take_frame() if b"\0\0\xff" in pn532._received else None
    )
    pn532.place(new_tag(CHIPS["ntag213"]))
    with open_device(pn532.path) as device, watchdog(device):
        use(next(device.arrivals()))
        assert pn532.chip.pads_frames


def test_the_wire_time_of_a_write_is_that_of_its_bytes(pn532):
    def write(pages, meter):
        driver.poll()
        identify(driver.connect(), meter).write(0, bytes(4 * pages))

    with closing(drivers.open_driver(pn532.path)) as driver:
        firmware = new_tag(CHIPS["ntag216"])
        _, one, two = (time_on_the_wire(pn532, firmware, partial(write, pages)) for pages in (1, 1, 2))
    line_bytes, air_bytes = (7 + 1 + 6) + 4 + (7 + 1), (6 + 2) + 1
    assert two.ms - one.ms == pytest.approx(line_bytes * 10 / 115.2 + air_bytes * 0.085 + 4.1)


def test_the_type_2_read_gap_is_where_a_second_command_starts_to_pay_on_the_wire(pn532):
    def read(lengths, meter):
        driver.poll()
        tag = identify(driver.connect(), meter)
        for length in lengths:
            tag.read(0, length)

    firmware = new_tag(chip := CHIPS["ntag216"])
    gap = chip.read_gap_bytes // 4 * 4
    with closing(drivers.open_driver(pn532.path)) as driver:
        _, through, apart, through_more = (
            time_on_the_wire(pn532, firmware, partial(read, lengths)).ms
            for lengths in ([], [16 + gap], [8, 8], [20 + gap])
        )
    assert through < apart < through_more


def test_a_serial_reader_in_use_is_not_disturbed(pn532):
    with open_device(pn532.path), pytest.raises(ReaderError, match="another program"):
        drivers.open_driver(pn532.path)


def test_a_com_port_is_not_looked_for_as_a_file(pn532, monkeypatch):
    real = serial_pn532.serial.Serial
    ports = {"COM3": str(pn532.port), str(pn532.port): str(pn532.port)}
    monkeypatch.setattr(serial_pn532.serial, "Serial", lambda port, *a, **k: real(ports[port], *a, **k))
    monkeypatch.setattr(sys, "platform", "win32")
    for path in ("pn532:COM3", "com:3:pn532"):
        with open_device(path) as device:
            assert device.name.endswith("at COM3")


@pytest.mark.parametrize("path", ["usb", "usb:072f", "auto"])
@pytest.mark.parametrize("failure, words", [(errno.EBUSY, "holds it"), (errno.EACCES, "no permission")])
def test_a_busy_or_forbidden_usb_reader_is_not_called_unplugged(path, failure, words, usb):
    usb.failure = failure
    with pytest.raises(ReaderError, match=words):
        drivers.open_driver(path)


def test_auto_takes_a_usb_reader_then_a_serial_one_and_leaves_other_ports_alone(usb, pn532, monkeypatch):
    with open_device("auto") as device:
        assert "ACR122U" in device.name
    usb.plugged_in = False
    port = SimpleNamespace(device=str(pn532.port), vid=None)
    monkeypatch.setattr(list_ports, "comports", lambda: [port])
    with pytest.raises(ReaderError, match="No NFC reader was found"):
        drivers.open_driver("auto")
    assert pn532.line_bytes == 0
    port.vid = CH340
    with open_device("auto") as device:
        assert "PN532" in device.name


@pytest.mark.parametrize("platform, held", [("darwin", False), ("linux", True)])
def test_auto_takes_pcsc_where_the_system_holds_the_reader(platform, held, acr122u, request, monkeypatch):
    import reader.links.pcsc  # noqa: F401  (pyscard looks at the platform when it is imported)

    pcsc_paths, usb = drivers._pcsc_paths, request.getfixturevalue("usb")
    usb.failure = errno.EBUSY if held else None
    with monkeypatch.context() as patch:
        patch.setattr(drivers, "_pcsc_paths", pcsc_paths)
        patch.setattr(sys, "platform", platform)
        with open_device("auto") as device:
            assert "Virtual PCD" in device.name


def test_pcsc_turns_an_acr122us_polling_back_on(acr122u, monkeypatch):
    from reader.links import pcsc

    sent, scard = [], pcsc.scard
    monkeypatch.setattr(scard, "SCardListReaders", lambda *_: (0, ["ACS ACR122U PICC Interface 00 00"]))
    monkeypatch.setattr(scard, "SCardConnect", lambda *_: (0, 1, 0))
    monkeypatch.setattr(scard, "SCardDisconnect", lambda *_: 0)
    monkeypatch.setattr(scard, "SCardControl", lambda handle, code, command: sent.append(bytes(command)))
    pcsc.PcscDriver().close()
    assert sent == [bytes.fromhex("FF0051FF00")]


def test_a_serial_reader_that_falls_silent_is_let_go(pn532, monkeypatch):
    monkeypatch.setattr(serial_pn532, "_SHORTEST_TIMEOUT_MS", 200)
    driver = drivers.open_driver(pn532.path)  # A caller's last tag keeps it from the garbage collector.
    with monkeypatch.context() as silence:
        silence.setattr(pn532, "_answer", lambda *_: None)
        driver.close()
    drivers.open_driver(pn532.path).close()


def test_so_is_a_usb_reader(usb):
    with open_device("usb"):
        assert usb.is_open
        usb.is_silent = True
    assert not usb.is_open


def test_a_usb_reader_that_is_silent_at_the_first_try_is_free_for_the_second(usb, monkeypatch):
    claims, found_busy = [], []

    class Claim(UsbAcr122u):
        find = staticmethod(usb.find)

        def __init__(self, bus, address):
            found_busy.append(any(claim() for claim in claims))
            super().__init__()
            self.is_silent = not claims
            claims.append(weakref.ref(self))

    monkeypatch.setattr(nfc.clf.transport, "USB", Claim)
    with open_device("usb"):
        assert found_busy == [False, False]
