"""A pack: all that a lent reader needs. It holds tap keys, and never the key."""

from pathlib import Path
from typing import Any

from emulator.field import touch
from emulator.store import open_tags
from reader.contact import unlock
from reader.keys import KEY_BYTES
from reader.storage import envelope
from reader.storage.folder import create_folder
from reader.venue import VENUE_FILE, Venue, VenueError

VERSION = 1
KIND = "pack"


def save_pack(path: Path, venue: Venue) -> None:
    envelope.holds_one(path, KIND)
    envelope.write(path, KIND, VERSION, {"venue": venue.describe(), "tap_keys": list(venue.tap_keys)})


def load_pack(path: Path) -> Venue:
    return envelope.read(path, KIND, VERSION, _decode)


def _decode(values: Any) -> Venue:
    tap_keys = tuple(values["tap_keys"])
    if not tap_keys or not all(isinstance(key, bytes) and len(key) == KEY_BYTES for key in tap_keys):
        raise ValueError("its tap keys make no sense")
    return Venue.from_description(values["venue"], lent_keys=tap_keys)


def join(folder: Path, venue: Venue, *, force: bool = False) -> bool:
    """Set up a device's folder, or refresh it. Says whether it is new."""
    if not (folder / VENUE_FILE).exists():
        create_folder(folder, venue)
        return True
    old = Venue.load(folder)
    if old.key:
        raise VenueError(f"{folder} is a master folder, which a pack must not replace. Choose a new name.")
    if old.id != venue.id:
        raise VenueError(f"{folder} belongs to another venue. Choose a new name.")
    if not force and (len(venue.catalogue) < len(old.catalogue) or venue.generations[0] < old.generations[0]):
        raise VenueError(f"The pack is older than what {folder} has. Make a new pack, or give --force.")
    if venue.tap_keys[0] != old.tap_keys[0]:
        _rekey_emulated_tags(folder, old, venue)
    venue.save(folder)
    return False


def _rekey_emulated_tags(folder: Path, old: Venue, new: Venue) -> None:
    """A device has emulated tags of its own, which no round of the master's reaches."""
    with open_tags(folder, old) as tags:
        for number in tags.in_use():
            tag = touch(tags[number])
            if tag.is_protected() and unlock(tag, old.tag_secrets(tag.uid)):
                tag.protect(new.tag_secrets(tag.uid)[0])
