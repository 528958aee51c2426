"""Opening and polling the readers that nfcpy drives."""

import errno
import logging
import re
import sys
from contextlib import suppress
from traceback import clear_frames
from typing import Any

import nfc.clf
import nfc.clf.acr122
import nfc.clf.device
import nfc.clf.pn532
import nfc.clf.transport

from reader.links.link import Link
from reader.links.nfcpy_link import NfcpyLink, sense
from reader.links.pcsc_links import ACR122_POLL_BY_ITSELF
from reader.links.pn532 import Pn532Frontend, Pn532Type2Link
from reader.links.serial_pn532 import open_serial_pn532, restore_frames, shorten_frames
from reader.links.tag import ReaderError
from tagformat.messages import Remedy, Step

_USB_TRIES = 3  # Some ACR122U units time out on every other open.
_HELD = "another program or a kernel module holds it"
_CAUSES = {
    errno.EACCES: "you have no permission to use it",
    errno.EBUSY: _HELD,
    errno.EAGAIN: "another program holds it",
    errno.ENODEV: "it is not plugged in",
    errno.ENOENT: "it is not plugged in",
    errno.ETIMEDOUT: "it does not answer",
}

# nfcpy logs the faults that it also raises, and Python would print them beside our own message.
logging.getLogger("nfc").addHandler(logging.NullHandler())


def usb_paths(path: str = "usb") -> list[str]:
    """The full path of each of nfcpy's USB readers that a short path, such as `usb`, stands for."""
    found = nfc.clf.transport.USB.find(path) or ()
    known = nfc.clf.device.usb_device_map
    return [f"usb:{bus:03}:{address:03}" for *ids, bus, address in found if tuple(ids) in known]


def open_frontend(path: str) -> Any:
    """nfcpy's ContactlessFrontend for one of its own paths, or for `pn532:` and a serial port."""
    failure: Exception = OSError(errno.ENODEV, "no such reader")
    try:
        attempts = _attempts(path)
    except Exception as error:
        attempts, failure = [], error
    for attempt in attempts:
        try:
            if not attempt.startswith("pn532:"):
                return nfc.clf.ContactlessFrontend(attempt)
            frontend = nfc.clf.ContactlessFrontend()
            frontend.device = open_serial_pn532(attempt.removeprefix("pn532:"))
            return frontend
        except Exception as error:
            # nfcpy leaves a USB reader that did not answer claimed, for as long as anything refers to it.
            clear_frames(error.__traceback__)
            failure = error
    cause = _CAUSES.get(getattr(failure, "errno", 0), failure)
    remedy = Remedy(Step.CHECK_READER, "learn more")
    if path.startswith("usb") and attempts and sys.platform != "linux":
        cause, remedy = "the system's own driver holds it", Remedy(Step.CHOOSE_READER, argument="auto")
    raise ReaderError(f"Can't open the reader {path}: {cause}.", remedy) from failure


def _attempts(path: str) -> list[str]:
    if path.startswith("usb"):
        # Given a short path, nfcpy passes over a busy or forbidden reader, and reports that there is none.
        return usb_paths(path) * _USB_TRIES
    if re.fullmatch(r"(tty|com)(:[^:]*(:pn532)?)?", path):
        ports = (nfc.clf.transport.TTY.find(path) or [[]])[0]
        others = [] if path.endswith(":pn532") else [path]  # nfcpy knows one more make of serial reader.
        return [f"pn532:{port}" for port in ports] + others
    return [path]


def close_frontend(frontend: Any) -> None:
    transport = getattr(getattr(frontend.device, "chipset", None), "transport", None)
    with suppress(Exception):  # An unplugged reader can't be told anything.
        if isinstance(frontend.device, nfc.clf.acr122.Device):
            # nfcpy would leave it asleep and with its own polling off, so that PC/SC never saw a tag again.
            frontend.device.chipset.ccid_xfr_block(ACR122_POLL_BY_ITSELF)
            frontend.device.chipset.close()
        else:
            restore_frames(frontend.device)
            frontend.close()
    if transport:
        # nfcpy lets go of the port only after a last command has been answered. Until then it is locked.
        with suppress(Exception):
            transport.close()


class NfcpyDriver:
    tag_types: tuple[int, ...] = (2, 4)

    def __init__(self, path: str) -> None:
        self._opened = open_frontend(path)
        device = self._opened.device
        self._frontend = Pn532Frontend(device) if isinstance(device, nfc.clf.pn532.Device) else self._opened
        self._target: Any = None
        self.name = str(device)
        shorten_frames(device)

    def poll(self) -> bytes | None:
        self._target = sense(self._frontend)
        return None if self._target is None else bytes(self._target.sdd_res or b"")

    def connect(self) -> Link:
        if isinstance(self._frontend, Pn532Frontend) and self._target.sel_res == b"\x00":
            return Pn532Type2Link(self._frontend, bytes(self._target.sdd_res))
        return NfcpyLink(self._frontend, self._target)

    def close(self) -> None:
        close_frontend(self._opened)
