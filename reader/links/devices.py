"""Real readers, chosen by one string, and the tags that arrive at them.

with open_device("usb") as device:
    for tag in device.arrivals(hint=venue_chip, notify=print):
        try:
            tag.read(0, 16)
        except (TagLostError, ReaderError) as error:
            print(error)  # Carry on: the loop waits for the tag, or the reader, to come back.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Event
from time import monotonic, perf_counter
from typing import Literal, NamedTuple, TextIO

from reader.links.identify import identify
from reader.links.link import Driver, is_random_uid
from reader.links.recorder import Recorder
from reader.links.tag import ReaderError, RefusedError, Tag, TagLostError, UnsupportedTagError
from tagformat.chips import Chip

TRACE_VARIABLE = "TAGTRAIL_TRACE"
ABSENCE_S = 1.0
_POLL_S, _REOPEN_S = 0.03, 0.3


class Notice(NamedTuple):
    """Something that the person at the reader should know. None of them ends the wait."""

    kind: Literal["unplugged", "plugged-in", "unsupported", "lost"]
    message: str

    def __str__(self) -> str:
        return self.message


@contextmanager
def open_device(path: str, *, trace: Path | None = None) -> Iterator["Device"]:
    """Open a reader, or raise ReaderError.

    `path` is `pcsc`, `pcsc:` and part of a reader's name, `pn532:` and a serial device file, or any
    nfcpy path (`usb`, `usb:072f:2200`, `tty:USB0:pn532`, `udp:127.0.0.1:54321`). Every command and
    reply is appended, as JSON lines without passwords, to `trace` or to the file in $TAGTRAIL_TRACE.
    """
    trace_name = trace or os.environ.get(TRACE_VARIABLE)
    with ExitStack() as stack:
        trace_file = stack.enter_context(Path(trace_name).open("a", encoding="utf-8")) if trace_name else None
        device = Device(lambda: _open_driver(path), trace_file)
        stack.callback(device.close)
        yield device


def _open_driver(path: str) -> Driver:
    kind, _, name = path.partition(":")
    if kind == "pcsc":
        from reader.links.pcsc import PcscDriver

        return PcscDriver(name)
    from reader.links.nfcpy_device import NfcpyDriver

    return NfcpyDriver(path)


class Device:
    """An open reader. Use it from one thread; only `stop` may be called from another."""

    def __init__(self, open_driver: Callable[[], Driver], trace: TextIO | None = None) -> None:
        self._open_driver = open_driver
        self._trace = trace
        driver = open_driver()
        self._driver: Driver | None = driver
        self.name = driver.name
        self.tag_types = driver.tag_types
        self._stop = Event()
        self._unplugged = False
        # Tags that have had their turn, each with the time since when polls have missed it.
        self._served: dict[bytes, float | None] = {}
        self._last_contact: tuple[bytes, Recorder] | None = None

    def arrivals(
        self,
        *,
        hint: Chip | None = None,
        notify: Callable[[Notice], object] = lambda notice: None,
        stop: Event | None = None,
        absence_s: float = ABSENCE_S,
    ) -> Iterator[Tag]:
        """Wait for tags, and yield each as it arrives, identified and with a wall-clock meter.

        A Tag works until the next one is asked for. A tag that rests on the reader comes once, and
        again only after `absence_s` away, or at once if its last contact broke off (TagLostError or
        ReaderError). An unplugged reader is waited for, and unsupported tags are passed over; `notify`
        hears of both. The iteration ends when `stop` is set or `Device.stop` is called.

        `hint` is the chip expected. It names look-alikes, and raises ReaderError at once if this
        reader can't talk to such a chip. Tags of other chips still arrive.
        """
        if hint and hint.tag_type not in self.tag_types:
            raise ReaderError(
                f"The reader {self.name} can't talk to ISO 15693 tags such as the {hint.name}. "
                "Use an ACR1552U with --reader pcsc, or Type 2 or Type 4 tags."
            )
        trouble = None
        while not self._stop.is_set() and not (stop and stop.is_set()):
            tag = None
            try:
                started_s = perf_counter()
                driver, uid = self._poll(notify)
                if self._is_arrival(uid, absence_s) and uid is not None:
                    tag = self._connect(driver, uid, started_s, hint)
                trouble = None
            except (UnsupportedTagError, RefusedError) as error:
                notify(Notice("unsupported", str(error)))
            except TagLostError as error:
                if trouble != str(error):
                    notify(Notice("lost", trouble := str(error)))
            except ReaderError as error:
                self.close()
                if not self._unplugged:
                    self._unplugged = True
                    notify(Notice("unplugged", str(error)))
            if tag:
                yield tag
            else:
                self._stop.wait(_POLL_S if self._driver else _REOPEN_S)

    def stop(self) -> None:
        """End `arrivals`, for good."""
        self._stop.set()

    def close(self) -> None:
        driver, self._driver = self._driver, None
        if driver:
            driver.close()

    def _poll(self, notify: Callable[[Notice], object]) -> tuple[Driver, bytes | None]:
        if self._last_contact and self._last_contact[1].broken:
            self._served.pop(self._last_contact[0], None)
        self._last_contact = None
        driver = self._driver = self._driver or self._open_driver()
        uid = driver.poll()
        if self._unplugged:
            self._unplugged = False
            # Time without a reader is no evidence that a tag has left.
            self._served = dict.fromkeys(self._served)
            notify(Notice("plugged-in", f"The reader {driver.name} is back."))
        return driver, uid[:1] if uid and is_random_uid(uid) else uid

    def _connect(self, driver: Driver, uid: bytes, started_s: float, hint: Chip | None) -> Tag:
        try:
            contact = Recorder(driver.connect(), started_s, self._trace, driver.name)
            tag = identify(contact, contact, hint)
        except (TagLostError, ReaderError):
            del self._served[uid]
            raise
        self._last_contact = uid, contact
        return tag

    def _is_arrival(self, uid: bytes | None, absence_s: float) -> bool:
        now = monotonic()
        self._served = {
            other: now if missed is None else missed
            for other, missed in self._served.items()
            if missed is None or now - missed < absence_s
        }
        is_new = uid not in self._served
        if uid is not None:
            self._served[uid] = None
        return is_new
