"""What every way of serving a tag shares: a place to put the tag, and a thread that answers for it."""

from abc import ABC, abstractmethod
from math import inf
from select import select
from socket import socket
from threading import Event, RLock, Thread
from typing import Self

import nfc.clf
from nfc.tag import TagCommandError
from nfc.tag.tt4 import IsoDepInitiator

from emulator.chips.firmware import Cut, Firmware, Tear
from emulator.chips.type_a import TypeA
from emulator.field import TURNAROUND_MS, Field, Step

PAUSE_S = 0.02
RATS = b"\xe0\x80"


class Antenna:
    """The field of an emulated reader, with or without a tag in it."""

    def __init__(self) -> None:
        self.field: Field | None = None
        self._iso_dep = IsoDepInitiator(_Frontend(self), 64, 1.0)

    @property
    def tag(self) -> Firmware | None:
        return self.field.firmware if self.field and self.field.present else None

    def switch_off(self) -> None:
        if self.field:
            self.field.firmware.power_on()

    def select(self) -> TypeA | None:
        """Find and select a Type A tag."""
        tag = self.tag
        return tag if self.field and isinstance(tag, TypeA) and self.field.activate() else None

    def exchange(self, frame: bytes, wait_ms: float = inf) -> bytes | None:
        """A reply that takes longer than `wait_ms` to begin is missed, though the command is carried out."""
        field = self.field
        if not field or not frame:
            return None
        before_ms = field.programming_ms
        reply = field.exchange(frame)
        delay_ms = TURNAROUND_MS[field.firmware.chip.tag_type] + field.programming_ms - before_ms
        return reply if delay_ms <= wait_ms else None

    def start_iso_dep(self) -> bytes:
        """Send RATS, and return the ATS."""
        self._iso_dep.pni = 0
        return self.exchange(RATS) or b""

    def apdu(self, apdu: bytes) -> bytes | None:
        try:
            return bytes(self._iso_dep.exchange(apdu)) if apdu else None
        except (TagCommandError, nfc.clf.CommunicationError):
            return None


class _Frontend:
    """As much of nfcpy's frontend as its ISO-DEP code uses."""

    def __init__(self, antenna: Antenna) -> None:
        self._antenna = antenna

    def exchange(self, frame: bytes, timeout: float) -> bytes:
        reply = self._antenna.exchange(bytes(frame))
        if reply is None:
            raise nfc.clf.TimeoutError
        return reply


class Server(ABC):
    """Serves from a thread for the length of a `with` block. Any thread may move the tag or the plug."""

    path: str
    """What to give `--reader`."""
    tag_types: tuple[int, ...] = (2, 4)

    def __init__(self) -> None:
        self.antenna = Antenna()
        self.failure: BaseException | None = None
        """What ended the thread, if anything did. It is raised again when the server is unplugged."""
        self._lock = RLock()
        self._unplugged = Event()
        self._thread: Thread | None = None

    def place(
        self,
        firmware: Firmware,
        *,
        pull_after: int | None = None,
        tear: Tear = Tear.MIXED,
        seed: int = 0,
        trace: list[Step] | None = None,
    ) -> Field:
        """Put a tag on the reader, in place of any other. The options are those of `touch`.

        The Field counts the tag's commands and modelled time, and `present` turns false at a cut.
        """
        with self._lock:
            field = Field(firmware, None if pull_after is None else Cut(pull_after, tear, seed), trace)
            self.antenna.field = field
            return field

    def remove(self) -> None:
        with self._lock:
            self.antenna.field = None

    def state_of(self, firmware: Firmware) -> bytes:
        """The tag's `dump_state`, taken between two commands."""
        with self._lock:
            return firmware.dump_state()

    def plug_in(self) -> None:
        """Start answering, at the same path as before."""
        if not self._thread:
            self._open()
            self._unplugged.clear()
            self._thread = Thread(target=self._run, daemon=True)
            self._thread.start()

    def unplug(self) -> None:
        if self._thread:
            self._unplugged.set()
            self._thread.join()
            self._thread = None
            self._close()
            self.antenna.switch_off()
        failure, self.failure = self.failure, None
        if failure:
            raise failure

    def __enter__(self) -> Self:
        self.plug_in()
        return self

    def __exit__(self, *_: object) -> None:
        self.unplug()

    def _run(self) -> None:
        try:
            while not self._unplugged.is_set():
                self._serve()
        except Exception as error:
            self.failure = error

    @abstractmethod
    def _open(self) -> None: ...

    @abstractmethod
    def _serve(self) -> None:
        """Answer what has arrived, under the lock, or return after a short wait."""

    @abstractmethod
    def _close(self) -> None: ...


def is_readable(source: socket | int) -> bool:
    return bool(select([source], [], [], PAUSE_S)[0])
