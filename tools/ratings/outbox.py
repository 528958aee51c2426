"""The file in which an app's ratings and erasures wait, in order, until a repository has taken them.

Several apps may share it, so each reads and replaces it under one lock.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zlib import crc32

import msgspec
from filelock import FileLock

from reader.storage.files import write_atomically
from reader.storage.versions import require_known_version
from tagformat.errors import TagtrailError

OUTBOX_FILE = "ratings-outbox.json"
_VERSION = 2


class DamagedOutboxError(TagtrailError):
    pass


class Unsent(msgspec.Struct, array_like=True, frozen=True):
    user: str
    item: str | None = None
    """None erases all of the user's ratings."""
    stars: int = 0
    repository: str | None = None
    """Where it goes. None lets any app send it: version 1 named none, and an address that has never answered
    may have been mistyped."""


class _Versioned(msgspec.Struct):
    version: int


class _Saved(_Versioned):
    unsent: list[Unsent] = msgspec.field(name="letters")


def read_outbox(folder: Path) -> list[Unsent]:
    path = folder / OUTBOX_FILE
    try:
        data = path.read_bytes()
        require_known_version(msgspec.json.decode(data, type=_Versioned).version, _VERSION, path)
        return msgspec.json.decode(data, type=_Saved).unsent
    except FileNotFoundError:
        return []
    except (msgspec.DecodeError, UnicodeError) as error:
        raise DamagedOutboxError(f"{path} is damaged.") from error


class Outbox:
    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, folder / OUTBOX_FILE
        self._lock = FileLock(folder / ".ratings-outbox.lock")

    def read(self) -> list[Unsent]:
        with self._lock:  # Windows can't replace a file while it is being read.
            return read_outbox(self.folder)

    @contextmanager
    def changing(self) -> Iterator[list[Unsent]]:
        """The list is saved as the block leaves it."""
        with self._lock:
            unsent = read_outbox(self.folder)
            yield unsent
            if unsent:
                write_atomically(self._path, msgspec.json.encode(_Saved(_VERSION, unsent)))
            else:
                self._path.unlink(missing_ok=True)

    def set_aside_if_damaged(self) -> Path | None:
        """Returns the new name of a damaged file. Its checksum is in that name, so no earlier one is lost."""
        with self._lock:
            try:
                read_outbox(self.folder)
            except DamagedOutboxError:
                name = f"ratings-outbox-damaged-{crc32(self._path.read_bytes()):08x}.json"
                return self._path.replace(self.folder / name)
        return None
