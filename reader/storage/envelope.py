"""The wrapping that backups and packs share: CBOR with a kind, a version and a checksum."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import cbor2
import msgspec

from reader.storage.versions import require_known_version
from tagformat.errors import TagtrailError, UnusableTagError

_Value = TypeVar("_Value")
_NONSENSE = (cbor2.CBORDecodeError, msgspec.DecodeError, zlib.error, TypeError, ValueError, UnusableTagError)


class StaffFileError(TagtrailError):
    """A file is not the backup or the pack that was asked for."""


def _opening(kind: str) -> bytes:
    """An array of four, whose first element names the kind."""
    return b"\x84" + cbor2.dumps(f"tagtrail {kind}")


def is_kind(path: Path, kind: str) -> bool:
    with path.open("rb") as file:
        return file.read(len(_opening(kind))) == _opening(kind)


def holds_one(path: Path, kind: str) -> bool:
    """Whether a file of this kind lies where one is to be written. Refuses to lose any other file."""
    if not path.parent.is_dir():
        raise StaffFileError(f"There is no folder {path.parent} to put the {kind} in.")
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return False
    if not path.is_file() or not is_kind(path, kind):
        raise StaffFileError(f"{path} exists and is not a tagtrail {kind}. Choose another name.")
    return True


def wrap(kind: str, version: int, values: msgspec.Struct) -> bytes:
    body = cbor2.dumps(msgspec.to_builtins(values, builtin_types=(bytes,)))
    return cbor2.dumps([f"tagtrail {kind}", version, zlib.crc32(body), body])


def read(path: Path, kind: str, newest: int, decode: Callable[[int, Any], _Value]) -> _Value:
    """`decode` gets the file's version and its values. Anything after the envelope is left unread."""
    if not is_kind(path, kind):
        raise StaffFileError(f"{path.name} is not a tagtrail {kind}.")
    try:
        with path.open("rb") as file:
            _, version, checksum, body = cbor2.load(file)
        require_known_version(version, newest, f"The {kind} {path.name}")
        if zlib.crc32(body) != checksum:
            raise ValueError("wrong checksum")
        return decode(version, cbor2.loads(body))
    except _NONSENSE as error:
        raise damaged_file(path, kind) from error


def damaged_file(path: Path, kind: str) -> StaffFileError:
    return StaffFileError(f"The {kind} {path.name} is damaged or cut short. Use another copy.")
