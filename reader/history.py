"""What a reader remembers of one visit. It never leaves the device."""

import hashlib
import random
import time
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self
from zlib import crc32

import cbor2
import msgspec

from reader.core.stop import Stop, Trust
from reader.storage.files import write_atomically
from reader.storage.versions import require_known_version
from reader.storage.visit_files import IDLE_S, erase_visit, find_visit, visit_path
from tagformat.errors import TagtrailError
from tagformat.head import MAX_VISITS, Head
from tagformat.layout import PAIR_BYTES, Shape

VERSION = 2


class Status(StrEnum):
    """Whether a tag holds a visit."""

    COUNTED = "counted"
    NOT_COUNTED = "not-counted"
    UNSURE = "unsure"
    """It may not have been counted. The tag left in the one write that decides."""
    NOT_SAMPLED = "not-sampled"
    """A much-used tag counts a sample of its visitors, and this one is not in it."""


class Intent(NamedTuple):
    """Saved before the first write, so that a retry can tell whether that write counted."""

    visits_before: int
    seal_after: bytes
    acknowledged: bool = False
    """The tag acknowledged every write of the first copy, and left before they were read back."""


class DamagedHistoryError(TagtrailError):
    """A saved visit can't be read."""


class History:
    """A visit, in memory."""

    def __init__(self, seed: int | None = None) -> None:
        """`seed` decides which much-used tags sample this visit. Simulations give one, to be repeatable."""
        self._begin(seed)

    def _begin(self, seed: int | None) -> None:
        self.seed = random.getrandbits(32) if seed is None else seed
        self.stops: list[Stop] = []
        self.uncounted: dict[int, Intent | None] = {}
        """Items that another tap may yet count, with the earlier try if that may have counted."""
        self.given_up: dict[int, Status] = {}
        """Items that are not known to be counted, and that no further tap will count."""
        self.finished: dict[str, Stop] = {}
        """By UID, the tags that a tap has left in order, as it left them. A return to one is not read, since
        a chip that counts touches would take that for a phone."""

    @property
    def items(self) -> list[int]:
        return [stop.item for stop in self.stops]

    def status(self, item: int) -> Status:
        """For an item of this visit, by its number."""
        if item in self.uncounted:
            return Status.UNSURE if self.uncounted[item] else Status.NOT_COUNTED
        return self.given_up.get(item, Status.COUNTED)

    def save(self) -> None:
        """Called before a tag is written, and after. Nothing to do in memory."""

    def forget(self) -> None:
        """End the visit, and keep nothing of it."""
        self._begin(None)

    def encode(self) -> bytes:
        values = {
            "stops": [_stop_values(stop) for stop in self.stops],
            "uncounted": self.uncounted,
            "given_up": {item: status.value for item, status in self.given_up.items()},
            "seed": self.seed,
            "finished": {uid: _stop_values(stop) for uid, stop in self.finished.items()},
        }
        body = cbor2.dumps(values)
        return cbor2.dumps({"version": VERSION, "checksum": crc32(body), "body": body})

    def restore(self, data: bytes, name: object = "The saved visit") -> None:
        """Take up the visit that `encode` gave. `name` is for the error."""
        try:
            saved = msgspec.convert(_checked_values(data), _SavedVisit)
        except (cbor2.CBORError, msgspec.ValidationError, KeyError, TypeError, ValueError) as error:
            raise DamagedHistoryError(f"{name} is damaged. Begin a new visit.") from error
        self._begin(saved.seed)
        self.stops = [stop.as_stop() for stop in saved.stops]
        self.uncounted, self.given_up = saved.uncounted, saved.given_up
        self.finished = {uid: stop.as_stop() for uid, stop in saved.finished.items()}


class TimedHistory(History):
    """A visit in memory that ends after `idle_s` without a tap."""

    def __init__(self, idle_s: float) -> None:
        super().__init__()
        self._idle_s, self._tapped_at = idle_s, time.time()

    def for_next_tap(self) -> Self:
        # The wall clock, because a monotonic one may stand still while a device sleeps.
        now = time.time()
        if abs(now - self._tapped_at) > self._idle_s:
            self.forget()
        self._tapped_at = now
        return self


class HistoryFile(History):
    """A visit that lasts between processes, and ends after `idle_s` without a tap."""

    def __init__(
        self,
        folder: str | Path,
        visitor: str,
        idle_s: float = IDLE_S,
        *,
        before_saving: Callable[[], None] | None = None,
    ) -> None:
        """`before_saving` lets an emulator put its tag on disk before the history says "counted"."""
        super().__init__()
        name, self._before_saving = _file_name(visitor), before_saving
        self.path = visit_path(Path(folder), name, idle_s)
        if found := find_visit(Path(folder), name, idle_s):
            self.restore(found.read_bytes(), found)
            found.replace(self.path)

    @staticmethod
    def erase(folder: str | Path, visitor: str) -> None:
        erase_visit(Path(folder), _file_name(visitor))

    def save(self) -> None:
        if self._before_saving:
            self._before_saving()
        write_atomically(self.path, self.encode())

    def forget(self) -> None:
        super().forget()
        self.path.unlink(missing_ok=True)


def _file_name(visitor: str) -> str:
    return hashlib.sha256(visitor.encode(errors="surrogateescape")).hexdigest()[:32]


def _stop_values(stop: Stop) -> tuple[object, ...]:
    """In the order of `_SavedStop`."""
    head = stop.head
    counts = head.shape, head.visits, head.exact, head.epoch, head.pace_base, bytes(head.body)
    return stop.item, *counts, int(stop.trust), head.endurance


def _checked_values(data: bytes) -> Any:
    """Version 1 is the values themselves, with no checksum."""
    file = cbor2.loads(data)
    require_known_version(file["version"], VERSION, "This visit")
    if file["version"] == 1:
        return file
    if file["version"] != VERSION or crc32(file["body"]) != file["checksum"]:
        raise ValueError("wrong checksum")
    return cbor2.loads(file["body"])


_Byte = Annotated[int, msgspec.Meta(ge=0, le=255)]
_Count = Annotated[int, msgspec.Meta(ge=0, le=MAX_VISITS)]


class _SavedStop(msgspec.Struct, array_like=True):
    item: _Count
    shape: tuple[_Byte, _Byte, _Byte, _Byte, Annotated[int, msgspec.Meta(ge=0, le=6)]]
    visits: _Count
    exact: bool
    epoch: _Byte
    pace_base: _Count
    body: bytes
    # Version 1 has neither of these.
    trust: Trust = Trust.UID
    endurance: int = 0

    def __post_init__(self) -> None:
        shape = Shape(*self.shape)
        if shape.ways % 2 or not 0 < len(self.body) == shape.slots // 2 * PAIR_BYTES:
            raise ValueError("the counts do not fit their shape")

    def as_stop(self) -> Stop:
        fields = self.visits, self.exact, self.epoch, self.pace_base, self.body
        return Stop(self.item, Head(Shape(*self.shape), *fields, endurance=self.endurance), self.trust)


class _SavedVisit(msgspec.Struct):
    stops: list[_SavedStop]
    uncounted: dict[int, Intent | None]
    given_up: dict[int, Status] = {}
    seed: int | None = None
    finished: dict[str, _SavedStop] = {}
