"""Making and changing a venue's folder."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from urllib.parse import urlsplit

from emulator.store import open_tags
from reader.venue import VENUE_FILE, Venue, VenueError
from tagformat.chips import Chip
from tagformat.layout import NoRoomError

RECOVERING_FILE = "recovering"
"""Marks a folder that was made from a backup, and has yet to learn what happened after it."""
_ID_PLACES = ("{item}", "{id}", "{}")


def url_template(text: str) -> str:
    for place in _ID_PLACES:
        text = text.replace(place, "{item}")
    try:
        parts = urlsplit(text)
    except ValueError:
        parts = urlsplit("")
    if text and (parts.scheme not in ("http", "https") or not parts.netloc):
        raise VenueError(f"--url must start with http:// or https:// and a host, and {text!r} does not.")
    if {"{", "}"} & set(text.replace("{item}", "")):
        raise VenueError(f"The only placeholder that --url takes is {{item}}, and {text!r} has another.")
    return text


def check_fit(venue: Venue, chip: Chip | None = None, numbers: Iterable[int] | None = None) -> None:
    """Refuse now, rather than halfway through a roll of tags, an item that its chip cannot carry."""
    for number in venue.catalogue.active if numbers is None else numbers:
        try:
            venue.blank_tag(number, chip)
        except NoRoomError as error:
            raise NoRoomError(f"Item {venue.catalogue.items[number].id!r} does not fit. {error}") from None


def create_folder(folder: Path, venue: Venue, furnish: Callable[[Path], None] = lambda folder: None) -> None:
    """Make the whole venue appear at once, and only where nothing is. `furnish` adds other files."""
    if (folder / VENUE_FILE).exists():
        raise VenueError(f"{folder} is a venue already. Change it with `tagtrail update`.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise VenueError(f"{folder} exists and is not an empty folder. Choose a new name.")
    folder = folder.resolve()
    if folder == Path.cwd():
        # Replacing the working folder would strand the user's shell.
        furnish(folder)
        return venue.save(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(dir=folder.parent, prefix=f".{folder.name}."))
    try:
        furnish(draft)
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
            f"{action} until `tagtrail restore VENUE BACKUP --reader READER` has been round the tags."
        )
    return venue


def active_number(venue: Venue, item: str | None) -> int | None:
    number = None if item is None else venue.catalogue.number(item)
    if number in venue.catalogue.retired:
        raise VenueError(f"Item {item!r} is retired. List it in the catalogue again with `tagtrail update`.")
    return number


def change_venue(folder: Path, change: Callable[[Venue], Venue]) -> Venue:
    """Save a change to the venue as it is now, under the lock that `update` takes."""
    with open_tags(folder, Venue.load(folder)):
        venue = change(Venue.load(folder))
        venue.save(folder)
    return venue
