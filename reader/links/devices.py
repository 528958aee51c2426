"""Real readers, chosen by one string, and the tags that arrive at them.

with open_device("auto") as device:
    for tag in device.arrivals(hint=venue_chip, notify=print):
        try:
            tag.read(0, 16)
        except (TagLostError, ReaderError) as error:
            print(error)  # Carry on: the loop waits for the tag, or the reader, to come back.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from threading import Event
from time import monotonic, perf_counter
from typing import Literal, NamedTuple, TextIO

from reader.links import drivers
from reader.links.identify import identify
from reader.links.link import Driver, is_random_uid
from reader.links.recorder import Recorder
from reader.links.tag import ReaderError, RefusedError, Tag, TagLostError, UnsupportedTagError
from tagformat.chips import Chip
from tagformat.messages import Message

TRACE_VARIABLE = "TAGTRAIL_TRACE"
_ABSENCE_S = 1.0
_POLL_S, _REOPEN_S = 0.03, 0.3


class Notice(NamedTuple):
    """Something that the person at the reader should know. None of them ends the wait."""

    kind: Literal["unplugged", "plugged-in", "unsupported", "lost"]
    message: Message

    def __str__(self) -> str:
        return self.message


@contextmanager
def open_device(path: str, *, trace: Path | None = None, wait: bool = False) -> Iterator["Device"]:
    """Open a reader, or raise ReaderError. With `wait`, `arrivals` waits for one that is missing.

    `path` is `auto` for the reader that is plugged in, `pcsc`, `pcsc:` and part of a reader's name, `pn532:`
    and a serial port, or any nfcpy path (`usb`, `usb:072f:2200`, `tty:USB0:pn532`, `udp:127.0.0.1:54321`).
    Every command and reply is appended, as JSON lines without passwords, to `trace` or to the file in
    $TAGTRAIL_TRACE.
    """
    drivers.require_reader_path(path)
    trace_name = trace or os.environ.get(TRACE_VARIABLE)
    with ExitStack() as stack:
        trace_file = stack.enter_context(Path(trace_name).open("a", encoding="utf-8")) if trace_name else None
        device = Device(lambda: drivers.open_driver(path), trace_file, name=path)
        stack.callback(device.close)
        with suppress(ReaderError) if wait else nullcontext():
            device.open()
        yield device


class Device:
    """A reader. Use it from one thread; only `stop` may be called from another."""

    def __init__(
        self, open_driver: Callable[[], Driver], trace: TextIO | None = None, name: str = ""
    ) -> None:
        self._open_driver = open_driver
        self._trace = trace
        self._driver: Driver | None = None
        self.name = name
        """The reader's own name, once it has been open."""
        self.tag_types: tuple[int, ...] = ()
        self._stop = Event()
        self._fault = ""
        """Why the reader can't be used, as it was last reported."""
        # Tags that have had their turn, each with the time since when polls have missed it.
        self._served: dict[bytes, float | None] = {}
        self._last_contact: tuple[bytes, Recorder] | None = None

    def arrivals(
        self,
        *,
        hint: Chip | None = None,
        notify: Callable[[Notice], object] = lambda notice: None,
        stop: Event | None = None,
    ) -> Iterator[Tag]:
        """Wait for tags, and yield each as it arrives, identified and with a wall-clock meter.

        A Tag works until the next one is asked for. A tag that rests on the reader comes once, and
        again only after a second away, or at once if its last contact broke off (TagLostError or
        ReaderError). An unplugged reader is waited for, and unsupported tags are passed over; `notify`
        hears of both. The iteration ends when `stop` is set or `Device.stop` is called.

        `hint` is the chip expected. It names look-alikes, and raises ReaderError at once if this
        reader can't talk to such a chip. Tags of other chips still arrive.
        """
        if self._driver:
            self._require_chip(hint)
        last_loss = None
        while not self._stop.is_set() and not (stop and stop.is_set()):
            tag = None
            try:
                started_s = perf_counter()
                driver, uid = self._poll(notify, hint)
                if self._is_arrival(uid) and uid is not None:
                    tag = self._connect(driver, uid, started_s, hint)
                last_loss = None
            except (UnsupportedTagError, RefusedError) as error:
                notify(Notice("unsupported", error.message))
            except TagLostError as error:
                if last_loss != str(error):
                    notify(Notice("lost", last_loss := error.message))
            except ReaderError as error:
                self.close()
                if self._fault != str(error):
                    self._fault = str(error)
                    notify(Notice("unplugged", error.message))
            if tag:
                yield tag
            else:
                self._stop.wait(_POLL_S if self._driver else _REOPEN_S)

    def stop(self) -> None:
        """End `arrivals`, for good."""
        self._stop.set()

    def open(self) -> Driver:
        if not self._driver:
            self._driver = self._open_driver()
            self.name, self.tag_types = self._driver.name, self._driver.tag_types
        return self._driver

    def close(self) -> None:
        driver, self._driver = self._driver, None
        if driver:
            driver.close()

    def _require_chip(self, chip: Chip | None) -> None:
        if chip and chip.tag_type not in self.tag_types:
            raise ReaderError(
                f"The reader {self.name} can't talk to ISO 15693 tags such as the {chip.name}. "
                "Use an ACR1552U, or Type 2 or Type 4 tags."
            )

    def _poll(self, notify: Callable[[Notice], object], hint: Chip | None) -> tuple[Driver, bytes | None]:
        if self._last_contact and self._last_contact[1].broken:
            self._served.pop(self._last_contact[0], None)
        self._last_contact = None
        was_ever_open = bool(self.tag_types)
        driver = self.open()
        self._require_chip(hint)
        uid = driver.poll()
        if self._fault:
            self._fault = ""
            # Time without a reader is no evidence that a tag has left.
            self._served = dict.fromkeys(self._served)
            state = "back" if was_ever_open else "ready"
            notify(Notice("plugged-in", Message(f"The reader {driver.name} is {state}.")))
        # Every phone counts as the same one, so that its new UID at each poll is not a new arrival.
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

    def _is_arrival(self, uid: bytes | None) -> bool:
        """Note what this poll saw. A served tag is forgotten once polls have missed it for long enough."""
        now = monotonic()
        self._served = {
            other: now if missed is None else missed
            for other, missed in self._served.items()
            if missed is None or now - missed < _ABSENCE_S
        }
        is_new = uid not in self._served
        if uid is not None:
            self._served[uid] = None
        return is_new
