"""Keeps what the last change of a venue replaced: its description, and the files that only it used."""

from dataclasses import replace
from pathlib import Path

import msgspec

from reader.core.catalogue import Catalogue, Item
from reader.folder import MEDIA_FOLDER
from reader.media import is_hashed_name
from reader.storage.files import write_atomically
from reader.venue import Venue, VenueError

UNDO_FOLDER = "undo"
_BEFORE = Path(UNDO_FOLDER, "before.json")


def can_undo(folder: Path) -> bool:
    return (folder / _BEFORE).is_file()


def keep_for_undo(folder: Path, before: Venue) -> None:
    """Call it before the change is saved, so that no change is ever without its undo."""
    (folder / UNDO_FOLDER).mkdir(exist_ok=True)
    write_atomically(folder / _BEFORE, msgspec.json.encode(before.describe()))


def set_unused_media_aside(folder: Path, before: Venue, now: Venue) -> None:
    """What the change left unused goes to the undo folder, until the next change deletes it."""
    undoable, used = before.media() - now.media(), {_stem(name) for name in now.media()}
    for path in [*(folder / UNDO_FOLDER).iterdir()]:
        if is_hashed_name(path.name) and path.name not in undoable:
            path.unlink()
    for path in [*(folder / MEDIA_FOLDER).glob("*")]:
        if is_hashed_name(path.name) and path.name in undoable:
            path.replace(folder / UNDO_FOLDER / path.name)
        elif is_hashed_name(path.name) and _stem(path.name) not in used:
            path.unlink(missing_ok=True)


def undone(folder: Path, now: Venue, unused: set[int]) -> Venue:
    """The venue as it was, except that a number which has reached a tag or a guide stays its item's."""
    before = _before(folder)
    old = before.catalogue
    same = {old.items[n].id: n for n in old.active if now.catalogue.is_same_item(n, old.items[n].id)}
    back = now.catalogue.renumbered([old.items[number] for number in old.active], same, unused)

    def those(earlier: frozenset[int]) -> set[int]:
        return {back.numbers[old.items[number].id] for number in earlier - old.retired}

    never_open = back.never_open | (those(old.never_open) - now.public_names.keys())
    unnumbered = back.unnumbered.values()
    catalogue = Catalogue(
        back.items, back.retired, those(old.new), back.clusters, back.former_ids, unnumbered, never_open
    )
    return replace(now, catalogue=catalogue, settings=before.settings, plans=before.plans, table=before.table)


def items_before_last_change(folder: Path) -> dict[str, Item]:
    """By id. None are known if there is nothing to undo."""
    try:
        return {item.id: item for item in _before(folder).catalogue.items}
    except VenueError:
        return {}


def _before(folder: Path) -> Venue:
    if not can_undo(folder):
        raise VenueError("There is no change to undo.")
    try:
        return Venue.from_description(msgspec.json.decode((folder / _BEFORE).read_bytes()))
    except msgspec.DecodeError:
        raise VenueError("The copy from before the last change is damaged, so it can't be undone.") from None


def _stem(name: str) -> str:
    """The same for a picture and for its smaller copies."""
    return name.partition(".")[0]
