"""What the master does with a stick: put a signed pack on it, take in its snapshots, and erase the pack."""

import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import msgspec

from reader.storage.files import write_atomically
from reader.storage.folder import load_master
from tagformat.errors import TagtrailError, message_of
from tagformat.messages import Message
from tools.history.merging import merge_snapshots
from tools.staff.packs import Packed, make_pack
from tools.sticks.layout import Stick, sender_of
from tools.sticks.signature import Signature, public_key, read_signature

_ZEROS = bytes(1 << 20)


class TakenIn(NamedTuple):
    devices: list[str]
    has_news: bool
    refused: list[Message]
    """Why each of the other snapshots was left on the stick."""


def put_pack(folder: Path, stick: Stick) -> Packed:
    """The snapshots that are on the stick stay."""
    key = load_master(folder, "make packs").key
    assert key
    known = (read_signature(path) for path in stick.signatures())
    latest = max((one.order for one in known if one and one.public_key == public_key(key)), default=0)
    stick.folder.mkdir(exist_ok=True)
    erase_pack(stick)
    packed = make_pack(folder, stick.pack)
    signature = Signature.of(stick.pack, key, datetime.now(UTC), after=latest)
    write_atomically(stick.signature, msgspec.json.encode(signature))
    return packed


def erase_pack(stick: Stick) -> None:
    """And any draft of one. They are overwritten first, since deleted files are easily brought back."""
    for path in stick.folder.glob(f"*{stick.pack.name}*"):
        if path.is_file() and not path.is_symlink():
            with path.open("r+b") as file:
                for left in range(path.stat().st_size, 0, -len(_ZEROS)):
                    file.write(_ZEROS[:left])
                file.flush()
                os.fsync(file.fileno())
        path.unlink(missing_ok=True)


def take_snapshots(folder: Path, stick: Stick) -> TakenIn:
    """One that can't be used holds up no other. Those that were taken in are deleted from the stick."""
    devices, has_news, refused = [], False, []
    for path in stick.snapshots():
        sender = sender_of(path)
        try:
            has_news |= bool(merge_snapshots(folder, [path]).newer)
        except (TagtrailError, OSError) as error:
            refused.append(message_of(error))
            continue
        devices.append(sender[0] if sender else path.stem)
        with suppress(OSError):  # A locked stick keeps it, and taking it in again does no harm.
            path.unlink()
    return TakenIn(sorted({*devices}), has_news, refused)
