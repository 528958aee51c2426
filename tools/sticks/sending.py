"""What the master does with a stick: put a signed pack on it, take in its snapshots, and erase the pack."""

import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import msgspec

from reader.folder import load_master
from reader.storage.files import write_atomically
from reader.storage.place import Place
from reader.venue import Venue
from tagformat.errors import TagtrailError, message_of
from tagformat.messages import Message
from tools.history.backups import load_backup
from tools.history.history import DeviceReport
from tools.history.merging import merge_snapshots
from tools.history.opening import reading
from tools.history.taking_in import for_venue, require_no_newer_items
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
    packed = make_pack(folder, stick.pack, for_rehearsals=False)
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


def take_snapshots(folder: Path, stick: Stick, *, confirm_date: bool = False) -> TakenIn:
    """One that can't be used holds up no other. Those that were taken in are deleted from the stick."""
    venue, usable, refused = Venue.load(folder), [], []
    for path in stick.snapshots():
        try:
            backup = load_backup(path)
            require_no_newer_items(for_venue(backup, venue, path), venue, path)
            if backup.is_rehearsal:
                raise TagtrailError(f"{path.name} holds a rehearsal's counts.")
            usable.append(path)
        except (TagtrailError, OSError) as error:
            refused.append(message_of(error))
    if not usable:
        return TakenIn([], False, refused)
    senders = {path: DeviceReport(*sender) for path in usable if (sender := sender_of(path))}
    merged = merge_snapshots(folder, usable, _new_reports(folder, venue, senders), confirm_date=confirm_date)
    for path in usable:
        with suppress(OSError):  # A locked stick keeps it, and taking it in again does no harm.
            path.unlink()
    names = {senders[path].name if path in senders else path.stem for path in usable}
    return TakenIn(sorted(names), bool(merged.newer), refused)


def latest_reports(folder: Path, venue: Venue) -> list[tuple[DeviceReport, datetime]]:
    """Each device's, with the date on which it was taken in."""
    with reading(Place(folder), venue) as history:
        return sorted(history.devices)


def _new_reports(folder: Path, venue: Venue, senders: dict[Path, DeviceReport]) -> dict[Path, DeviceReport]:
    """A stick that was left in a drawer says nothing of a device that has reported since."""
    now = datetime.now(UTC)
    # A pack from the future was made under a wrong clock, and must not hide the later ones.
    known = {one.name: one.pack_made for one, _ in latest_reports(folder, venue) if one.pack_made <= now}
    return {
        path: one for path, one in senders.items() if one.name not in known or one.pack_made > known[one.name]
    }
