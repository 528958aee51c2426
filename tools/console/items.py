"""The page “Items”: finding one, and closing, promoting or placing it."""

import unicodedata
from collections import defaultdict

import msgspec
from flask import Flask, request

from reader.app.server import Json, request_body
from reader.core.catalogue import Item
from tools.console.workspace import Workspace, item_card
from tools.setup.changes import Request, apply_update, preview_update
from tools.setup.edits import Edit

PAGE_SIZE = 40
_MOST_PINS = 2000


class _Edit(msgspec.Struct, forbid_unknown_fields=True):
    """As `Edit`, but for `unplace`, which takes the item off the plan."""

    item: str
    closed: bool | None = None
    promoted: bool | None = None
    floor: str | None = None
    place: tuple[float, float] | None = None
    unplace: bool = False


def add_routes(app: Flask, workspace: Workspace) -> None:
    @app.get("/api/items")
    def find_items() -> Json:
        catalogue, start = workspace.venue.catalogue, max(0, request.args.get("start", 0, int))
        active = {number: catalogue.items[number] for number in catalogue.active}
        found = _matching(active, request.args.get("words", ""), request.args.get("only", ""))
        return {
            "count": len(found),
            "page_size": PAGE_SIZE,
            "items": [_details(number, active[number]) for number in found[start : start + PAGE_SIZE]],
        }

    @app.get("/api/items/pins")
    def pins() -> Json:
        catalogue, floor, without = workspace.venue.catalogue, request.args["floor"], request.args["without"]
        items = (catalogue.items[number] for number in catalogue.active)
        # Items that share a place, such as the books of one shelf, share a pin.
        places = defaultdict[tuple[float, float], list[str]](list)
        for item in items:
            if item.floor == floor and item.id != without and item.x is not None and item.y is not None:
                places[round(item.x, 3), round(item.y, 3)].append(item.name)
        found = [{"place": at, "name": names[0], "others": len(names) - 1} for at, names in places.items()]
        return {"pins": found[:_MOST_PINS]}

    @app.post("/api/items/edit")
    def edit_item() -> Json:
        asked, folder = request_body(_Edit), workspace.folder
        place = () if asked.unplace else asked.place
        edit = Edit(asked.item, asked.closed, asked.promoted, asked.floor, place)
        apply_update(folder, preview_update(folder, Request(edits=(edit,))))
        workspace.tasks.forget_made_files()
        return {}


def _matching(items: dict[int, Item], text: str, only: str) -> list[int]:
    """Items that have every word. One whose id is the very text comes first."""
    found = [
        number
        for number, item in items.items()
        if not only
        or {"closed": item.closed, "promoted": item.promoted, "unplaced": item.x is None}.get(only)
    ]
    if words := _folded(text).split():
        texts = ((number, _folded(" ".join(items[number][:3]))) for number in found)
        found = [number for number, has in texts if all(word in has for word in words)]
    return sorted(found, key=lambda number: items[number].id != text.strip())


def _folded(text: str) -> str:
    """Without case, accents or apostrophes."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(each for each in letters if not unicodedata.combining(each) and each != "\u2019")
    return text.casefold().replace("'", "")


def _details(number: int, item: Item) -> Json:
    place = None if item.x is None else (item.x, item.y)
    facts = {"number": number, "closed": item.closed, "promoted": item.promoted, "floor": item.floor}
    return item_card(item) | facts | {"place": place}
