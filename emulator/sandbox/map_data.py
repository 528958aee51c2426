"""What the page needs to draw a venue's map."""

from collections import Counter

from reader.app.context import AppContext
from reader.app.server import Json
from reader.core.catalogue import Catalogue, Item
from reader.screens.floor_plan import draw_plan


def describe_map(context: AppContext) -> Json:
    catalogue, has_rooms = context.venue.catalogue, context.has_rooms
    plan, titles = draw_plan(catalogue), distinct_titles(catalogue)
    items = [
        {
            "number": number,
            "id": (item := catalogue.items[number]).id,
            "name": item.name,
            "title": titles[number],
            "room": item.cluster if has_rooms else "",
            "x": round(x, 7),
            "y": round(y, 7),
        }
        for number, (x, y) in sorted(plan.spots.items())
    ]
    rooms = [room._replace(name=room.name if has_rooms else "")._asdict() for room in plan.rooms]
    return {"width": plan.width, "height": plan.height, "rooms": rooms, "items": items}


def distinct_titles(catalogue: Catalogue) -> dict[int, str]:
    """Each item's name, with its room or else its id where other items share that name."""
    items = {number: catalogue.items[number] for number in catalogue.active}
    names = Counter(item.name for item in items.values())
    in_rooms = Counter((item.name, item.cluster) for item in items.values())

    def title(item: Item) -> str:
        if names[item.name] == 1:
            return item.name
        room_tells = item.cluster and in_rooms[item.name, item.cluster] == 1
        return f"{item.name} ({item.cluster if room_tells else item.id})"

    return {number: title(item) for number, item in items.items()}
