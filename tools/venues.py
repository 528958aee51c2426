"""Making and changing a venue's folder."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from emulator.store import STORE_FILE, open_tags
from reader.venue import KEY_FILE, VENUE_FILE, Venue, VenueError
from tagformat.chips import Chip
from tagformat.layout import NoRoomError
from tools.staff.register import REGISTER_FILE

RECOVERING_FILE = "recovering"
"""Marks a folder that was made from a backup, and has yet to learn what happened after it."""
_OWN_FILES = (VENUE_FILE, KEY_FILE, STORE_FILE, REGISTER_FILE, RECOVERING_FILE)
_ID_PLACES = ("{id}", "{}")


def url_template(text: str) -> str:
    from tools.tables.catalogue import check_url

    for place in _ID_PLACES:
        text = text.replace(place, "{item}")
    if {"{", "}"} & set(text.replace("{item}", "")):
        raise VenueError(f"The only placeholder that --url takes is {{item}}, and {text!r} has another.")
    try:
        check_url(text)
    except ValueError as error:
        # Its advice on columns is for tables.
        raise VenueError(f"--url {text[:80]!r} {str(error).partition(' Complete it')[0]}") from None
    return text


def require_not_a_venues_file(out: Path) -> None:
    real = out.resolve()
    if real.name.lower() in _OWN_FILES and real.with_name(VENUE_FILE).exists():
        raise VenueError(f"{out} is one of a venue's own files. Choose another name.")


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
        try:
            furnish(folder)
            return venue.save(folder)
        except BaseException:
            for name in _OWN_FILES:
                (folder / name).unlink(missing_ok=True)
            raise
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
