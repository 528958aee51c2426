"""What the app knows of one visit, and the file that carries it over a restart."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from reader.core.ranking.reasons import Reason
from reader.storage import envelope
from reader.storage.files import write_atomically
from reader.storage.visit_files import find_visit, visit_path
from tagformat.errors import TagtrailError

_KIND, _VERSION = "app visit", 1
_SUFFIX = ".app"
_Name = Annotated[str, msgspec.Meta(max_length=1000)]
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


class Preferences(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    top: Annotated[int, msgspec.Meta(ge=1, le=8)] = 3
    same_room: bool = False
    surprise: bool = False
    ratings: bool = False
    nfc: bool = True
    language: _Name = ""
    tour: _Name = ""


class Suggestion(NamedTuple):
    number: int
    why: Reason
    keyword: int = 0
    """Which of the item's keywords the reason is about."""


def _random_name() -> str:
    return secrets.token_hex(16)


def this_boot() -> str:
    """Differs each time that a Linux machine is switched on. Empty elsewhere."""
    return _BOOT_ID.read_text() if _BOOT_ID.exists() else ""


class Visit(msgspec.Struct):
    id: str = msgspec.field(default_factory=_random_name)
    """Lets a page notice that the visit which it shows has ended."""
    rater: str = msgspec.field(default_factory=lambda: f"visitor-{_random_name()}")
    """The name under which the repository keeps `stars`."""
    stars: dict[int, int] = {}
    preferences: Preferences = Preferences()
    history: bytes = b""
    """The encoded History, as it was when last saved."""
    here: int | None = None
    suggestions: list[Suggestion] = []
    boot: str = msgspec.field(default_factory=this_boot)


class VisitFile:
    """Its time of modification is the visit's latest use."""

    def __init__(self, venue_folder: Path, name: str, idle_s: float) -> None:
        self._folder, self._name, self._idle_s = venue_folder, name, idle_s
        self._path = find_visit(venue_folder, name, idle_s)

    def load(self) -> tuple[Visit, float] | None:
        """The visit and its latest use. A file that cannot be read is erased."""
        if self._path:
            with suppress(OSError, TagtrailError):
                visit = envelope.read(
                    self._path, _KIND, _VERSION, lambda _, values: msgspec.convert(values, Visit)
                )
                return visit, self._path.stat().st_mtime
        self.erase()
        return None

    def save(self, visit: Visit, used_at: float) -> None:
        path = visit_path(self._folder, self._name, self._idle_s, _SUFFIX)
        # This happens while the visitor holds a tag to the reader, so it must not wait for the disk.
        write_atomically(path, envelope.wrap(_KIND, _VERSION, visit), durable=False)
        if self._path != path:
            self.erase()
        self._path = path
        self.note_use(used_at)

    def note_use(self, used_at: float) -> None:
        if self._path:
            with suppress(OSError):
                os.utime(self._path, (used_at, used_at))

    def erase(self) -> None:
        """Also any draft that a power cut left beside it."""
        if self._path:
            for path in (self._path, *self._path.parent.glob(f".{self._name}-*")):
                path.unlink(missing_ok=True)
        self._path = None
