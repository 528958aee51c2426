"""What a lent device does with a stick.

A device trusts the master that signed its first stick, and from then on no other. It goes by the order that
the master signed, and never by its own clock. Each pack earns one snapshot, so a stick that was copied or
found can't be used to watch a device's counts grow.

The steps are: check a copy of the pack, join it, record it, write the snapshot, record that. After a cut
between any two, the same stick does what is left.
"""

import errno
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

import msgspec

from reader.storage.files import drafting, write_atomically
from reader.venue import VenueError
from tagformat.errors import TagtrailError, message_of
from tools.history.merging import export_snapshot
from tools.staff.packs import join
from tools.sticks.layout import Stick
from tools.sticks.names import device_name
from tools.sticks.signature import NewerStickError, Signature, read_signature, sha256_of

RECORD_FILE = "stick.json"
_UNDER_WAY = b"under way"
_CHUNK_BYTES = 1 << 20


class StickOutcome(Enum):
    DONE = auto()
    HAD_IT = auto()
    NOT_OURS = auto()
    NEWER_FORMAT = auto()
    OLDER = auto()
    DAMAGED = auto()
    UNREADABLE = auto()
    PACK_REFUSED = auto()
    DEVICE_FAILED = auto()
    STICK_FULL = auto()
    STICK_UNWRITABLE = auto()


class Receipt(NamedTuple):
    outcome: StickOutcome
    has_pack: bool = False
    """Whether the device now runs on this stick's pack."""
    cause: str = ""


class _StoppedError(Exception):
    def __init__(self, outcome: StickOutcome) -> None:
        self.outcome = outcome


class _Record(msgspec.Struct):
    seed: bytes
    pack: Signature
    gave_snapshot: bool = False
    version: int = 1


class Receiver:
    def __init__(self, folder: Path, use_pack: Callable[[], None] = lambda: None) -> None:
        """`use_pack` is called when `folder` holds a new pack."""
        self._folder, self._use_pack = folder, use_pack
        # Beside the folder, which does not exist before the first stick.
        self._scratch = folder.absolute().with_name(f".{folder.absolute().name}-stick")
        self._mark = self._scratch / "state"
        self.was_cut_off = self._mark.exists() and self._mark.read_bytes() == _UNDER_WAY
        """Whether the last run ended in the middle of a stick."""
        shutil.rmtree(self._scratch, ignore_errors=True)

    @property
    def name(self) -> str | None:
        """None until the device has had its first stick."""
        record = self._record()
        return device_name(record.seed) if record else None

    def receive(self, stick: Stick) -> Receipt:
        has_pack = False
        try:
            record = self._record()
            signature = _trusted_signature(stick, record)
            with self._working():
                # A copy, since a stick could give other bytes when it is read again.
                pack = self._checked_copy(stick.pack, signature)
                if not record or signature.order > record.pack.order:
                    record = self._join(pack, signature, record)
                elif signature != record.pack:
                    _leave_signature(stick, record)
                    return Receipt(StickOutcome.OLDER)
                has_pack = True
                if record.gave_snapshot:
                    return Receipt(StickOutcome.HAD_IT, has_pack)
                self._give_snapshot(stick, record)
        except _StoppedError as stop:
            return Receipt(stop.outcome, has_pack)
        except (OSError, TagtrailError) as error:
            return Receipt(StickOutcome.DEVICE_FAILED, has_pack, message_of(error).found)
        return Receipt(StickOutcome.DONE, has_pack)

    def _record(self) -> _Record | None:
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return msgspec.json.decode((self._folder / RECORD_FILE).read_bytes(), type=_Record)
        return None

    def _save(self, record: _Record) -> None:
        write_atomically(self._folder / RECORD_FILE, msgspec.json.encode(record))

    @contextmanager
    def _working(self) -> Iterator[None]:
        self._scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            write_atomically(self._mark, _UNDER_WAY)
            yield
        finally:
            # A deletion does not wait for the disk, so a switch-off just after it would look like a cut.
            with suppress(OSError):
                write_atomically(self._mark, b"")
            shutil.rmtree(self._scratch, ignore_errors=True)

    def _checked_copy(self, pack: Path, signature: Signature) -> Path:
        copy = self._scratch / pack.name
        with copy.open("wb") as file:
            file.writelines(_chunks(pack, signature.size))
        if sha256_of(copy) != signature.sha256:
            raise _StoppedError(StickOutcome.DAMAGED)
        return copy

    def _join(self, pack: Path, signature: Signature, old: _Record | None) -> _Record:
        try:
            join(self._folder, pack)
        except VenueError as error:
            raise _StoppedError(StickOutcome.PACK_REFUSED) from error
        self._save(record := _Record(old.seed if old else secrets.token_bytes(16), signature))
        self._use_pack()
        return record

    def _give_snapshot(self, stick: Stick, record: _Record) -> None:
        export_snapshot(self._folder, snapshot := self._scratch / "snapshot", rehearsal=False)
        try:
            with drafting(stick.snapshot_of(device_name(record.seed), record.pack.made)) as draft:
                shutil.copyfile(snapshot, draft)
        except OSError as error:
            is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
            raise _StoppedError(
                StickOutcome.STICK_FULL if is_full else StickOutcome.STICK_UNWRITABLE
            ) from error
        self._save(msgspec.structs.replace(record, gave_snapshot=True))


def _trusted_signature(stick: Stick, record: _Record | None) -> Signature:
    try:
        signature = read_signature(stick.signature)
    except NewerStickError as error:
        raise _StoppedError(StickOutcome.NEWER_FORMAT) from error
    except OSError as error:
        raise _StoppedError(StickOutcome.UNREADABLE) from error
    if not signature or (record and signature.public_key != record.pack.public_key):
        raise _StoppedError(StickOutcome.NOT_OURS)
    return signature


def _chunks(pack: Path, size: int) -> Iterator[bytes]:
    """Tells the stick's faults from those of the disk that is written to."""
    try:
        if not pack.is_file() or pack.stat().st_size != size:
            raise _StoppedError(StickOutcome.DAMAGED)
        with pack.open("rb") as file:
            for _ in range(0, size, _CHUNK_BYTES):
                yield file.read(_CHUNK_BYTES)
    except OSError as error:
        raise _StoppedError(StickOutcome.UNREADABLE) from error


def _leave_signature(stick: Stick, record: _Record) -> None:
    """So that the next pack on this stick comes after the device's, even if a laptop's clock was wrong."""
    with suppress(OSError):
        write_atomically(stick.signature_of(device_name(record.seed)), msgspec.json.encode(record.pack))
