"""A learnt log: the little that is kept of a file of sales, loans or visits.

Backups hold it, so it has no time, no visit's id and no person's number. Where two exports have to be
compared, it has *marks* in their place: hashes under the venue's key, which no backup holds.
"""

import hashlib
import zlib
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from reader.storage.versions import require_known_version
from tagformat.errors import TagtrailError
from tools.evidence.pairs import Kind

VERSION = 1
GROUPS = 64
"""A person is kept only as one of this many groups. Different groups are surely different people."""
Clock = Literal["none", "day", "minute"]
Marks = NDArray[np.uint32]
_COLUMNS = {"lengths": "<u4", "groups": "i1", "names": "<u4", "items": "<u2", "moments": "<u4"}


class About(msgspec.Struct, frozen=True):
    """What holds for a whole log."""

    kind: Kind
    ordered: bool
    """False for baskets."""
    catalogue_length: int
    """When the log was read. Items with later numbers were unknown then, and so were skipped."""
    clock: Clock = "none"
    """How finely the file gave its times."""
    days: tuple[date, date] | None = None
    """Its first and its last."""
    source: bytes = b""
    """A mark of the file, by which it is known when it is read again in another way."""
    replayed: list[int] | None = None
    """Only for a log that was made from a released version's counts: a few of its visits' fingerprints."""


@dataclass(frozen=True, eq=False)
class Log:
    """Visits, roughly oldest first."""

    about: About
    lengths: NDArray[np.uint32]
    """By visit: how many stops it has."""
    groups: NDArray[np.int8]
    """By visit: its person's group, or NOBODY."""
    names: Marks
    """By visit: a mark of its id. Where the only id is a person's, this is just the group."""
    items: NDArray[np.uint16]
    """By stop: the item's number."""
    moments: Marks
    """By stop: a mark of its day or minute, as `about.clock` says."""

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def visit_of_stop(self) -> NDArray[np.intp]:
        return np.arange(len(self)).repeat(self.lengths)

    @property
    def starts(self) -> NDArray[np.intp]:
        """The first stop of each visit."""
        return np.array(self.lengths.cumsum() - self.lengths, np.intp)

    def visits(self) -> list[list[int]]:
        items, ends = self.items.tolist(), self.lengths.cumsum().tolist()
        return [items[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def encode_log(log: Log) -> bytes:
    """Compressed MessagePack: `version`, `about`, and each column as little-endian numbers."""
    columns = {name: getattr(log, name).astype(kind).tobytes() for name, kind in _COLUMNS.items()}
    return zlib.compress(msgspec.msgpack.encode({"version": VERSION, "about": log.about, **columns}))


def decode_log(data: bytes) -> Log:
    try:
        values = msgspec.msgpack.decode(zlib.decompress(data), type=dict[str, Any])
        require_known_version(values["version"], VERSION, "A learnt log")
        columns = {name: np.frombuffer(values[name], kind) for name, kind in _COLUMNS.items()}
        log = Log(msgspec.convert(values["about"], About), **columns)
        stops = {log.lengths.sum(), len(log.items), len(log.moments)}
        if len(stops) > 1 or not len(log) == len(log.groups) == len(log.names) or not log.lengths.min():
            raise ValueError("its columns do not fit together")
    except (zlib.error, msgspec.MsgspecError, KeyError, TypeError, ValueError) as error:
        raise TagtrailError(f"A learnt log is damaged: {error}.") from error
    return log


def log_id(data: bytes) -> str:
    """Of an encoded log."""
    return hashlib.sha256(data).hexdigest()[:12]
