"""From what `--reader` says to an open driver. Each kind of driver is imported only when it is needed."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from reader.links.link import Driver
from reader.links.tag import ReaderError
from tagformat.messages import Remedy, Step

AUTO = "auto"
_PATH = re.compile(r"auto|(usb|tty|com|udp|pcsc)(:.*)?|pn532:.+")
# Laptops have slots for contact cards, and security keys pose as readers. Neither must pass for ours.
_CONTACTLESS_NAME = re.compile(r"\b(PICC|PCD|CL|NFC|contactless)\b|ACR122|PaSoRi", re.IGNORECASE)
# The makers of the USB-to-serial chips that PN532 boards come with: WCH, Silicon Labs, FTDI and Prolific.
_SERIAL_ADAPTER_VENDORS = (0x1A86, 0x10C4, 0x0403, 0x067B)
_ROOT = Path("/")


def require_reader_path(path: str) -> None:
    if not _PATH.fullmatch(path):
        raise ReaderError(
            f"{path!r} names no reader. Use auto, usb, usb:VENDOR:PRODUCT, tty:PORT:DRIVER, com:PORT:DRIVER, "
            "pn532:PORT, udp:HOST:PORT, pcsc or pcsc:NAME."
        )


def open_driver(path: str) -> Driver:
    kind, _, name = path.partition(":")
    if kind == AUTO:
        return _open_first(_plugged_in())
    if kind == "pcsc":
        from reader.links.pcsc import PcscDriver

        return PcscDriver(name)
    from reader.links.nfcpy_device import NfcpyDriver

    return NfcpyDriver(path)


def serial_ports() -> list[str]:
    """The ports where a PN532 may be. Others, such as a modem's or a Bluetooth link's, are left alone."""
    from serial.tools.list_ports import comports

    ports = sorted(port.device for port in comports() if port.vid in _SERIAL_ADAPTER_VENDORS)
    pins = _raspberry_pi_pins()
    return ports + [str(pins)] * pins.exists()


def _raspberry_pi_pins() -> Path:
    """On a Pi 5, serial0 is the debug socket. On earlier ones, ttyAMA0 may be the Bluetooth chip."""
    board = _ROOT / "proc/device-tree/compatible"
    is_pi_5 = board.exists() and b"brcm,bcm2712" in board.read_bytes()
    return _ROOT / "dev" / ("ttyAMA0" if is_pi_5 else "serial0")


def _open_first(paths: Iterator[str]) -> Driver:
    failures = []
    for path in paths:
        try:
            return open_driver(path)
        except ReaderError as error:
            failures.append(error)
    if failures:
        raise failures[0]
    raise ReaderError(
        "No NFC reader was found. Plug one in.", Remedy(Step.CHECK_READER, "learn why one is not seen")
    )


def _plugged_in() -> Iterator[str]:
    """The paths of the readers in sight, best first. Each place is searched only if the earlier ones failed.

    On Windows and macOS the system's driver holds a USB reader, so PC/SC comes first. On Linux, asking PC/SC
    starts pcscd, which would take the reader away from the direct path.
    """
    usb_ways: list[Callable[[], list[str]]] = [_usb_paths, _pcsc_paths]
    for find in usb_ways if sys.platform == "linux" else reversed(usb_ways):
        yield from find()
    yield from (f"pn532:{port}" for port in serial_ports())


def _usb_paths() -> list[str]:
    with suppress(Exception):  # libusb is missing, or finds no USB here. It has error classes of its own.
        from reader.links.nfcpy_device import usb_paths

        return usb_paths()
    return []


def _pcsc_paths() -> list[str]:
    with suppress(ReaderError):
        from reader.links.pcsc import PcscDriver

        with closing(PcscDriver()) as driver:
            return [f"pcsc:{name}" for name in driver.reader_names if _CONTACTLESS_NAME.search(name)]
    return []
