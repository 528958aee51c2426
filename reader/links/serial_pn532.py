"""A PN532 on a serial port: opening it in whatever state an earlier program left it, and its frames.

A frame is 00 FF, a length and its checksum, and the data and its checksum. The zero that usually comes before
and after it is optional (the PN532's user manual, UM0701-02, on fRemovePrePostAmble). Leaving those out of
the command, its acknowledgement and its reply saves half a millisecond a command at 115,200 baud.

The line stays at that speed, which is the chip's own after power-on. nfcpy would raise it, but the chip
follows only once the host has acknowledged, and nfcpy can flush that acknowledgement away unsent.
"""

import errno
import logging
import sys
from contextlib import closing, suppress
from pathlib import Path
from time import sleep
from typing import Any

import nfc.clf.pn532
import nfc.clf.transport
import serial

_USUAL_BAUD = 115_200
_RAISED_BAUDS = (921_600, 460_800, 230_400)
_WAKE_UP = bytes(10)
# A Raspberry Pi can hold back a USB adapter's first reply for a second.
_SHORTEST_TIMEOUT_MS = 1500
_SPEED_CHANGE_S = 0.02
_START, _EXTENDED_LENGTH, _ACK_LENGTH = b"\x00\xff", b"\xff\xff", b"\x00\xff"
_REMOVE_PRE_POST_AMBLE = 0x40
_log = logging.getLogger("nfc.clf.pn532")


class _Port(nfc.clf.transport.TTY):  # type: ignore[misc]
    short_frames = False
    may_be_asleep = True
    tty: Any = None

    def open(self, port: str, baudrate: int = _USUAL_BAUD) -> None:
        """Exclusively, since frames from a second tagtrail would break the taps of the first."""
        self.close()
        self.tty = serial.Serial(port, baudrate, exclusive=True)
        # An FTDI adapter otherwise holds each reply back for 16 ms. Only Linux has the mode, on some ports.
        with suppress(AttributeError, NotImplementedError, ValueError):
            self.tty.set_low_latency_mode(True)

    def close(self) -> None:
        """nfcpy flushes it first, which fails once it is unplugged, and then leaves it open."""
        tty, self.tty = self.tty, None
        if tty:
            with closing(tty), suppress(Exception):
                tty.reset_output_buffer()

    def write(self, frame: bytes) -> None:
        super().write(_WAKE_UP * self.may_be_asleep + (frame[1:-1] if self.short_frames else frame))

    def read(self, timeout: float) -> bytearray:
        """The next frame, with the zeros around it that nfcpy expects, whether or not the chip sent them."""
        # A PN532 reports a silent tag by itself, so a long wait costs nothing and survives a busy host.
        wait_s = max(timeout, _SHORTEST_TIMEOUT_MS) / 1000
        if self.tty.timeout != wait_s:
            self.tty.timeout = wait_s
        if not self.tty.read_until(_START).endswith(_START):
            raise OSError(errno.ETIMEDOUT, "no answer")
        header = self.tty.read(2)
        length = header[:1]
        if header == _EXTENDED_LENGTH:
            header += self.tty.read(3)
            length = header[2:4]
        rest = b"" if header == _ACK_LENGTH else self.tty.read(int.from_bytes(length) + 1)
        return bytearray(b"\x00" + _START + header + rest + b"\x00")


def open_serial_pn532(name: str) -> Any:
    """nfcpy's driver for the PN532 at a device file, or at a port such as COM3. Raises OSError."""
    port = _Port(name if sys.platform == "win32" else _device_file(name))
    chipset = nfc.clf.pn532.Chipset(port, _log)
    try:
        _wake(chipset, port)
        device = nfc.clf.pn532.Device(chipset, _log)
    except BaseException:
        port.close()
        raise
    device._path = name
    return device


def shorten_frames(device: Any) -> None:
    """Leave out the optional zeros, if this is a serial PN532 and it still answers without them."""
    if port := _port_of(device):
        port.short_frames = True
        try:
            device.chipset.set_parameters(_REMOVE_PRE_POST_AMBLE)
            device.chipset.get_firmware_version()
        except Exception:  # A fault that is not about the zeros will show at the first poll.
            restore_frames(device)


def restore_frames(device: Any) -> None:
    """Other software expects the zeros."""
    if (port := _port_of(device)) and port.short_frames:
        port.short_frames = False
        with suppress(Exception):
            device.chipset.set_parameters(0)


def _port_of(device: Any) -> _Port | None:
    port = getattr(getattr(device, "chipset", None), "transport", None)
    return port if isinstance(port, _Port) else None


def _device_file(name: str) -> str:
    file = Path(name).resolve(strict=True)
    if not file.is_char_device():
        raise OSError("it is not a serial device")
    return str(file)


def _wake(chipset: Any, port: _Port) -> None:
    """Other software raises the chip's speed, and after a kill or a reboot nothing has lowered it."""
    # The usual speed has a second turn, for a chip that lost the first command while it was waking.
    for baud in (_USUAL_BAUD, _USUAL_BAUD, *_RAISED_BAUDS):
        # nfcpy indexes whatever bytes came back.
        with suppress(OSError, IndexError, ValueError, chipset.Error):
            port.baudrate = baud
            port.write(chipset.ACK)  # This cancels any command that was under way.
            if baud != _USUAL_BAUD:
                chipset.set_serial_baudrate(_USUAL_BAUD)
                sleep(_SPEED_CHANGE_S)  # The acknowledgement must leave at the old speed.
                port.baudrate = _USUAL_BAUD
            chipset.sam_configuration("normal")
            port.may_be_asleep = False
            return
    raise OSError(errno.ETIMEDOUT, "no PN532 answers")
