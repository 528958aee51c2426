"""What a reader remembers of one visit. It never leaves the device."""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import cbor2

from reader.core.stop import Stop
from reader.storage.files import write_atomically
from tagformat.errors import TagtrailError
from tagformat.head import Head
from tagformat.layout import Shape

VERSION = 1
IDLE_S = 3 * 3600.0


class Intent(NamedTuple):
    """Saved before the first write, so that a retry can tell whether that write counted."""

    visits_before: int
    seal_after: bytes


class History:
    """A visit, in memory."""

    def __init__(self) -> None:
        self.stops: list[Stop] = []
        self.uncounted: dict[int, Intent | None] = {}
        """Items seen but not known to be counted. None means certainly not."""

    @property
    def items(self) -> list[int]:
        return [stop.item for stop in self.stops]

    def save(self) -> None:
        """Called before a tag is written, and after. Nothing to do in memory."""

    def forget(self) -> None:
        """End the visit, and keep nothing of it."""
        self.stops, self.uncounted = [], {}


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
        self.path, self._before_saving = _path(folder, visitor), before_saving
        self.path.parent.mkdir(mode=0o700, exist_ok=True)
        for path in self.path.parent.iterdir():
            _drop_if_older(path, time.time() - (idle_s if path == self.path else max(idle_s, IDLE_S)))
        if self.path.exists():
            self._load()

    @staticmethod
    def erase(folder: str | Path, visitor: str) -> None:
        _path(folder, visitor).unlink(missing_ok=True)

    def _load(self) -> None:
        try:
            values = cbor2.loads(self.path.read_bytes())
            if values["version"] > VERSION:
                raise TagtrailError(
                    "This visit was saved by a newer tagtrail. Upgrade, or begin a new visit."
                )
            self.stops = [Stop(item, Head(Shape(*shape), *rest)) for item, shape, *rest in values["stops"]]
            self.uncounted = {
                item: intent and Intent(*intent) for item, intent in values["uncounted"].items()
            }
        except (cbor2.CBORError, KeyError, TypeError, ValueError) as error:
            raise TagtrailError(f"{self.path} is damaged. Begin a new visit.") from error

    def save(self) -> None:
        if self._before_saving:
            self._before_saving()
        stops = [
            (item, head.shape, head.visits, head.exact, head.epoch, head.pace_base, bytes(head.body))
            for item, head in self.stops
        ]
        write_atomically(
            self.path, cbor2.dumps({"version": VERSION, "stops": stops, "uncounted": self.uncounted})
        )

    def forget(self) -> None:
        super().forget()
        self.path.unlink(missing_ok=True)


def _path(folder: str | Path, visitor: str) -> Path:
    name = hashlib.sha256(visitor.encode(errors="surrogateescape")).hexdigest()[:32]
    return Path(folder, "visits", f"{name}.cbor")


def _drop_if_older(path: Path, moment: float) -> None:
    try:
        if path.stat().st_mtime < moment:
            path.unlink()
    except FileNotFoundError:
        pass  # Another process got there first.
