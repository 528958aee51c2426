"""Opening a PN532 on a serial port, at whatever speed an earlier program left it."""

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
_PATIENCE_MS = 1000


class _Port(nfc.clf.transport.TTY):  # type: ignore[misc]
    def open(self, port: str, baudrate: int = _USUAL_BAUD) -> None:
        """Exclusively, since frames from a second tagtrail would break the taps of the first."""
        self.close()
        self.tty = serial.Serial(port, baudrate, exclusive=True)

    def read(self, timeout: float) -> Any:
        """A PN532 reports a silent tag by itself, so patience costs nothing and survives a busy host."""
        return super().read(max(timeout, _PATIENCE_MS))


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
