"""Opening and polling the readers that nfcpy drives."""

import errno
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import nfc.clf
import nfc.clf.pn532
import nfc.clf.transport

from reader.links.link import Link
from reader.links.nfcpy_link import NfcpyLink, sense
from reader.links.tag import ReaderError

_PATH = re.compile(r"(usb|tty|com|udp)(:.*)?|pn532:.+")
_OPEN_TRIES = 3  # Some ACR122U units time out on every other open.
_CAUSES = {
    errno.EACCES: "you have no permission to use it",
    errno.EBUSY: "another program or a kernel module holds it",
    errno.ENODEV: "it is not plugged in",
    errno.ENOENT: "it is not plugged in",
    errno.ETIMEDOUT: "it does not answer",
}


class _PatientSerial(nfc.clf.transport.TTY):  # type: ignore[misc]
    """A PN532 reports a silent tag by itself, so waiting longer costs nothing and survives a busy host."""

    def read(self, timeout: float) -> Any:
        return super().read(max(timeout, 1000))


def open_frontend(path: str) -> Any:
    """nfcpy's ContactlessFrontend for one of its own paths, or for `pn532:` and a serial device file."""
    if not _PATH.fullmatch(path):
        raise ReaderError(
            f"{path!r} names no reader. Use usb, usb:VENDOR:PRODUCT, tty:PORT:DRIVER, com:PORT:DRIVER, "
            "pn532:DEVICE_FILE, udp:HOST:PORT, pcsc or pcsc:NAME."
        )
    for _ in range(_OPEN_TRIES):
        try:
            if path.startswith("pn532:"):
                return _open_serial_pn532(path.removeprefix("pn532:"))
            return nfc.clf.ContactlessFrontend(path)
        except Exception as error:
            failure = error
    cause = _CAUSES.get(getattr(failure, "errno", 0), failure)
    raise ReaderError(f"Can't open the reader {path}: {cause}. `tagtrail doctor` may tell why.") from failure


def close_frontend(frontend: Any) -> None:
    with suppress(Exception):  # An unplugged reader can't be told to power down.
        frontend.close()


def _open_serial_pn532(name: str) -> Any:
    """nfcpy's own `tty:` paths reach only files directly under /dev."""
    port = Path(name).resolve(strict=True)
    # nfcpy hands the name to a shell, unquoted.
    if not port.is_char_device() or not re.fullmatch(r"[\w/.:-]+", str(port)):
        raise ValueError("it is not a serial device")
    transport = _PatientSerial(str(port))
    frontend = nfc.clf.ContactlessFrontend()
    try:
        frontend.device = nfc.clf.pn532.init(transport)
    except Exception:
        transport.tty.close()
        raise
    frontend.device._path = name
    return frontend


class NfcpyDriver:
    tag_types: tuple[int, ...] = (2, 4)

    def __init__(self, path: str) -> None:
        self._frontend = open_frontend(path)
        self._target: Any = None
        self.name = str(self._frontend.device)

    def poll(self) -> bytes | None:
        self._target = sense(self._frontend)
        return None if self._target is None else bytes(self._target.sdd_res or b"")

    def connect(self) -> Link:
        return NfcpyLink(self._frontend, self._target)

    def close(self) -> None:
        close_frontend(self._frontend)
