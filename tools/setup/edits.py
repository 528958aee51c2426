"""Changes that staff make to one item without a spreadsheet, and what a later spreadsheet does to them."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Mapping
from typing import NamedTuple

from reader.core.catalogue import Catalogue, Item, RenamingError
from reader.venue import VenueError
from tagformat.text import printable
from tools.tables.catalogue import CatalogueFile

_EDITABLE = ("closed", "promoted", "floor", "x")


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
        item = before = items[number := catalogue.number(edit.item)]
        if edit.closed is not None:
            item = item._replace(closed=edit.closed)
        if edit.promoted is not None:
            item = item._replace(promoted=edit.promoted)
        if edit.floor is not None and (floor := _typed(edit.floor)) != item.floor:
            item = _on_floor(item, floor, catalogue.items)._replace(x=None, y=None)
        if edit.place is not None:
            if not all(0 <= share <= 1 for share in edit.place):
                raise VenueError(
                    f"The place of {item.id!r} must be two numbers from 0 to 1, such as 0.25,0.6."
                )
            x, y = edit.place or (None, None)
            item = item._replace(x=x, y=y)
        items[number] = item._replace(edited=tuple(sorted({*item.edited, *_differing(before, item)})))
    return catalogue.with_items(items)


def _on_floor(item: Item, floor: str, others: Iterable[Item]) -> Item:
    """With that floor's translations in place of its own."""
    names = {
        content.language: content.floor
        for other in others
        if other.floor == floor
        for content in other.content
        if content.floor
    }
    content = tuple(one._replace(floor=names.get(one.language, "")) for one in item.content)
    return item._replace(floor=floor, content=content)


def _differing(one: Item, other: Item) -> list[str]:
    fields = [field for field in _EDITABLE if getattr(one, field) != getattr(other, field)]
    return [*fields, "x"] if one.y != other.y and "x" not in fields else fields


def with_earlier_edits(
    listed: Iterable[Item],
    earlier: Mapping[str, Item],
    sheet: CatalogueFile,
    before_last_change: Callable[[], Mapping[str, Item]] = dict,
) -> tuple[list[Item], dict[str, list[str]]]:
    """Items from a spreadsheet keep what an `Edit` can set, where the sheet has no column for it.

    Also gives, by id, the fields that staff had set by hand and that the sheet sets otherwise.
    """
    items, undone = list(listed), {}
    renamed_rooms = _renamed_rooms([(earlier[item.id], item) for item in items if item.id in earlier])
    for at, item in enumerate(items):
        if (was := earlier.get(item.id)) and was != item:
            now = _carried_over(was, item, sheet, renamed_rooms)
            if "x" in sheet.missing and now.x is None and now.cluster != was.cluster:
                now = _with_pin_back(now, before_last_change().get(item.id))
            items[at] = now
            # A pin that goes because its item has moved is not the sheet's doing.
            if fields := [
                field
                for field in _differing(was, now)
                if field in was.edited and not (field == "x" and "x" in sheet.missing)
            ]:
                undone[item.id] = fields
    return items, undone


def _carried_over(was: Item, item: Item, sheet: CatalogueFile, renamed_rooms: Container[str]) -> Item:
    """`kept` are the fields that are carried over, and `by_hand` those that stay staff's to change."""
    kept: list[str] = [field for field in ("promoted", "floor") if field in sheet.missing]
    by_hand = set(was.edited).intersection(kept)
    if item.closed and not item.cluster:
        kept.append("cluster")  # It is in store, and may come back to its place.
    is_closed_by_hand = "closed" in was.edited and "closed" in sheet.missing
    if was.closed and not item.closed and (is_closed_by_hand or sheet.keeps_closed):
        kept.append("closed")
        by_hand.add("closed")
    elif is_closed_by_hand and was.closed == item.closed:
        by_hand.add("closed")
    has_left_room = was.cluster and item.cluster not in ("", was.cluster) and was.cluster not in renamed_rooms
    if "x" in sheet.missing and not has_left_room and ("floor" in kept or item.floor == was.floor):
        kept += ["x", "y"]
        by_hand.update({"x"}.intersection(was.edited))
    return item._replace(**{field: getattr(was, field) for field in kept}, edited=tuple(sorted(by_hand)))


def _with_pin_back(item: Item, then: Item | None) -> Item:
    """For an item that a wrong spreadsheet took out of its room, and that the next one puts back."""
    if not then or (then.cluster, then.floor) != (item.cluster, item.floor):
        return item
    by_hand = {*item.edited, *{"x"}.intersection(then.edited)}
    return item._replace(x=then.x, y=then.y, edited=tuple(sorted(by_hand)))


def _renamed_rooms(pairs: list[tuple[Item, Item]]) -> set[str]:
    """Rooms whose items have all gone to one new room, and only they. Those items have not moved.

    A single item is as likely to have been carried there, and no pin is better than a wrong one.
    """
    sizes = Counter(was.cluster for was, now in pairs if now.cluster)
    went_to, came_from = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for was, now in pairs:
        if now.cluster:
            went_to[was.cluster].add(now.cluster)
            came_from[now.cluster].add(was.cluster)
    return {
        room
        for room, (new, *others) in went_to.items()
        if not others and new not in went_to and room not in came_from and len(came_from[new]) == 1
        if sizes[room] > 1
    }


def check_new_id(catalogue: Catalogue, typed: str, also_taken: Container[str]) -> str:
    if not (new_id := _typed(typed)):
        raise RenamingError("An item's new id can't be empty.")
    if new_id in catalogue.numbers or new_id in also_taken:
        raise RenamingError(f"The id {new_id!r} is taken. Choose another.")
    return new_id


def _typed(text: str) -> str:
    """As a spreadsheet's cell would be read."""
    return unicodedata.normalize("NFC", printable(text)).strip()
