"""A PN532 on a serial port: opening it in whatever state an earlier program left it, and its frames.

A frame is 00 FF, a length and its checksum, and the data and its checksum. The zero that usually comes before
and after it is optional (the PN532's user manual, UM0701-02, on fRemovePrePostAmble). Leaving those out of
the command, its acknowledgement and its reply saves half a millisecond a command at 115,200 baud.
"""

import errno
import logging
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import nfc.clf.pn532
import nfc.clf.transport
import serial

_USUAL_BAUD = 115_200
_RAISED_BAUDS = (921_600, 460_800, 230_400)
_WAKE_UP = bytes(10)
_SHORTEST_TIMEOUT_MS = 1000
_START, _EXTENDED_LENGTH, _ACK_LENGTH = b"\x00\xff", b"\xff\xff", b"\x00\xff"
_REMOVE_PRE_POST_AMBLE = 0x40


class _Port(nfc.clf.transport.TTY):  # type: ignore[misc]
    short_frames = False

    def open(self, port: str, baudrate: int = _USUAL_BAUD) -> None:
        """Exclusively, since frames from a second tagtrail would break the taps of the first."""
        self.close()
        self.tty = serial.Serial(port, baudrate, exclusive=True)

    def write(self, frame: bytes) -> None:
        super().write(frame[1:-1] if self.short_frames else frame)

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
    try:
        try:
            device = nfc.clf.pn532.init(port)
        except (OSError, IndexError):  # nfcpy indexes whatever bytes came back.
            _lower_speed(port)
            device = nfc.clf.pn532.init(port)
    except BaseException:
        if port.tty:
            port.tty.close()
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
    # nfcpy hands the name to a shell, unquoted.
    if not file.is_char_device() or not re.fullmatch(r"[\w/.:-]+", str(file)):
        raise OSError("it is not a serial device")
    return str(file)


def _lower_speed(port: _Port) -> None:
    """nfcpy raises the chip's speed when it opens it. After a kill or a reboot, nothing has lowered it."""
    chipset = nfc.clf.pn532.Chipset(port, logging.getLogger(__name__))
    for baud in _RAISED_BAUDS:
        with suppress(OSError, IndexError, ValueError, chipset.Error):
            port.baudrate = baud
            port.write(_WAKE_UP + chipset.ACK)  # An ACK cancels any command that was under way.
            chipset.set_serial_baudrate(_USUAL_BAUD)
            return
    raise OSError(errno.ETIMEDOUT, "no PN532 answers")
