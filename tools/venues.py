"""Making and changing a venue's folder."""

import os
import shutil
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from reader.venue import VENUE_FILE, Venue, VenueError
from tagformat.layout import NoRoomError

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


def check_fit(venue: Venue) -> None:
    """Refuse now, rather than halfway through a roll of tags, an item that its chip cannot carry."""
    for number in venue.catalogue.active:
        try:
            venue.blank_tag(number)
        except NoRoomError as error:
            raise NoRoomError(f"Item {venue.catalogue.items[number].id!r} does not fit. {error}") from None


def create_folder(folder: Path, venue: Venue) -> None:
    """Make the whole venue appear at once, and only where nothing is."""
    if (folder / VENUE_FILE).exists():
        raise VenueError(f"{folder} is a venue already. Change it with `tagtrail update`.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise VenueError(f"{folder} exists and is not an empty folder. Choose a new name.")
    folder = folder.resolve()
    if folder == Path.cwd():
        # Replacing the working folder would strand the user's shell.
        return venue.save(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(dir=folder.parent, prefix=f".{folder.name}."))
    try:
        venue.save(draft)
        if os.name == "nt" and folder.exists():
            folder.rmdir()
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def load_master(folder: Path, action: str) -> Venue:
    venue = Venue.load(folder)
    if not venue.key:
        raise VenueError(f"{folder} was set up from a pack. Only the master folder can {action}.")
    return venue
