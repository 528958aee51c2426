"""A venue's folder: the names of its files, making one, and changing one under its lock."""

import os
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from reader.storage.files import UNFINISHED, drafting
from reader.storage.place import BACKUPS_FOLDER, EVIDENCE_FILE, HISTORY_FILE, REHEARSAL_FOLDER, SNAPSHOT_FILE
from reader.storage.recorded_tags import RECORDED_TAGS_FILE
from reader.venue import KEY_FILE, VENUE_FILE, Venue, VenueError, encode_key
from tagformat.messages import Remedy, Step

STORE_FILE = "tags.sqlite"
MEDIA_FOLDER = "media"
RECOVERING_FILE = "recovering"
"""Marks a folder that was made from a backup, and has yet to learn what happened after it."""
ROUND_LOCK_FILE = ".round.lock"
"""Held by a staff round."""
_LOCK_FILE = ".venue.lock"
_OWN_FOLDERS = (MEDIA_FOLDER, REHEARSAL_FOLDER, "undo", "visits")
_OWN_FILES = (
    VENUE_FILE, KEY_FILE, STORE_FILE, HISTORY_FILE, SNAPSHOT_FILE, EVIDENCE_FILE, RECORDED_TAGS_FILE,
    RECOVERING_FILE, "stick.json", "labels.json", "published.json",
    "register.sqlite", "snapshot.sqlite",  # From releases before 0.3.0.
)  # fmt: skip


def require_not_a_venues_file(out: Path) -> None:
    real = out.resolve()
    own = [real] if real.name.lower() in _OWN_FILES else []
    own += [parent for parent in real.parents if parent.name.lower() in _OWN_FOLDERS]
    own += [real.parent.parent] if real.parent.parent.name == BACKUPS_FOLDER else []
    if any(path.with_name(VENUE_FILE).exists() for path in own):
        raise VenueError(f"{out} is one of a venue's own files. Choose another name.")


def require_free(folder: Path) -> None:
    if (folder / VENUE_FILE).exists():
        raise VenueError(f"{folder} is a venue already.", Remedy(Step.UPDATE, "change it"))
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise VenueError(f"{folder} exists and is not an empty folder. Choose a new name.")


def create_folder(
    folder: Path, venue: Venue, add_files: Callable[[Path], None] = lambda folder: None
) -> None:
    """Make the whole venue appear at once, and only where nothing is. `add_files` adds the rest."""
    require_free(folder)
    folder = folder.resolve()
    if folder == Path.cwd():
        # Replacing the working folder would leave the user's shell in a deleted one.
        try:
            add_files(folder)
            return venue.save(folder)
        except BaseException:
            for name in _OWN_FILES:
                (folder / name).unlink(missing_ok=True)
            for name in _OWN_FOLDERS:
                shutil.rmtree(folder / name, ignore_errors=True)
            raise
    folder.parent.mkdir(parents=True, exist_ok=True)
    # It holds keys, so it is not hidden, and one that a kill left behind goes now.
    draft = folder.with_name(folder.name + UNFINISHED)
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700)
    try:
        add_files(draft)
        venue.save(draft)
        if os.name == "nt" and folder.exists():
            folder.rmdir()
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def load_master(folder: Path, action: str, *, while_recovering: bool = False) -> Venue:
    venue = Venue.load(folder)
    if not venue.key:
        raise VenueError(f"{folder} was set up from a pack. Only the master folder can {action}.")
    if (folder / RECOVERING_FILE).exists() and not while_recovering:
        raise VenueError(
            f"{folder} was recovered from a backup, and may lack later items and passwords. It can't "
            f"{action} until a round has read the tags.",
            Remedy(Step.GO_ON_RECOVERING, "do that round"),
        )
    return venue


def change_venue(
    folder: Path, change: Callable[[Venue], Venue], tidy: Callable[[Venue], None] = lambda venue: None
) -> Venue:
    """Save a change to the venue as it is now. Changes take turns, so two never give out the same numbers.

    `tidy` runs once the change is saved, before the next one has its turn.
    """
    from filelock import FileLock

    Venue.load(folder)  # Refuses a folder that is no venue, before a lock file is put there.
    with FileLock(folder / _LOCK_FILE):
        venue = change(Venue.load(folder))
        venue.save(folder)
        tidy(venue)
    return venue


def is_round_under_way(folder: Path) -> bool:
    from filelock import FileLock, Timeout

    try:
        with FileLock(folder / ROUND_LOCK_FILE, timeout=0):
            return False
    except Timeout:
        return True


def reserve_numbers(folder: Path) -> Venue:
    """The venue, for making labels, a guide or a pack. From now on, no number of its items is given back."""
    venue = Venue.load(folder)
    if venue.reserved >= len(venue.catalogue):
        return venue
    return change_venue(folder, lambda venue: replace(venue, reserved=len(venue.catalogue)))


def key_copy(folder: Path) -> bytes:
    """What a copy of the key holds, once it is known to be this venue's."""
    key = load_master(folder, "give out the key", while_recovering=True).key
    assert key
    return encode_key(key)


def save_key_copy(folder: Path, out: Path) -> None:
    """Never over another file, which could be the only copy of another venue's key."""
    copy = key_copy(folder)
    if out.resolve().is_relative_to(folder.resolve()):
        raise VenueError(
            f"A copy inside {folder} would be lost with it. Save it elsewhere, such as on a USB stick."
        )
    if out.exists() and out.read_bytes() != copy:
        raise VenueError(f"{out} exists, and is not this venue's key. Choose another name.")
    with drafting(out, holds_secret=True) as draft:
        draft.write_bytes(copy)
