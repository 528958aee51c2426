"""Changes that staff make to one item, without a spreadsheet."""

import unicodedata
from collections.abc import Container, Iterable
from typing import NamedTuple

from reader.core.catalogue import Catalogue, Item, RenamingError
from reader.venue import VenueError
from tagformat.text import printable


class Edit(NamedTuple):
    """None leaves a detail as it is."""

    item: str
    closed: bool | None = None
    promoted: bool | None = None
    floor: str | None = None
    """Another floor takes the item off its old floor's plan."""
    place: tuple[float, float] | tuple[()] | None = None
    """`x` and `y` as in `Item`. Empty takes the item off the plan."""


def edited(catalogue: Catalogue, edits: Iterable[Edit]) -> Catalogue:
    items = list(catalogue.items)
    # Floors first, so that a place given with one is a place on that floor.
    for edit in sorted(edits, key=lambda edit: edit.floor is None):
        item = items[number := catalogue.number(edit.item)]
        if edit.closed is not None:
            item = item._replace(closed=edit.closed)
        if edit.promoted is not None:
            item = item._replace(promoted=edit.promoted)
        if edit.floor is not None and (floor := _typed(edit.floor)) != item.floor:
            item = item._replace(floor=floor, x=None, y=None)
        if edit.place is not None:
            if not all(0 <= share <= 1 for share in edit.place):
                raise VenueError(
                    f"The place of {item.id!r} must be two numbers from 0 to 1, such as 0.25,0.6."
                )
            x, y = edit.place or (None, None)
            item = item._replace(x=x, y=y)
        items[number] = item
    return catalogue.with_items(items)


def with_earlier_edits(listed: Item, earlier: Item, missing: Container[str]) -> Item:
    """An item from a spreadsheet keeps what an `Edit` can set, where the sheet has no column for it."""
    kept = [field for field in ("closed", "promoted", "floor") if field in missing]
    if "x" in missing and ("floor" in missing or listed.floor == earlier.floor):
        kept += ["x", "y"]
    differing = {
        field: value for field in kept if (value := getattr(earlier, field)) != getattr(listed, field)
    }
    return listed._replace(**differing) if differing else listed


def check_new_id(catalogue: Catalogue, typed: str, also_taken: Container[str]) -> str:
    if not (new_id := _typed(typed)):
        raise RenamingError("An item's new id can't be empty.")
    if new_id in catalogue.numbers or new_id in also_taken:
        raise RenamingError(f"The id {new_id!r} is taken. Choose another.")
    return new_id


def _typed(text: str) -> str:
    """As a spreadsheet's cell would be read."""
    return unicodedata.normalize("NFC", printable(text)).strip()
