"""Where each item goes on the map: by its coordinates if it has them, and otherwise in its cluster's room."""

from collections import defaultdict
from itertools import combinations
from math import ceil, cos, radians, sin, sqrt
from typing import NamedTuple

from reader.core.catalogue import Catalogue

Spot = tuple[float, float]
_ASPECT = 1.65
_MARGIN = 0.07
_WALL = 0.006
MOST_DRAWN_ROOMS = 60
_SHARED_SPOT_STEP = 0.004
_GOLDEN_ANGLE = 2.39996


class Room(NamedTuple):
    name: str
    left: float
    top: float
    right: float
    bottom: float


class FloorPlan(NamedTuple):
    """From the origin, x runs east and y south. The longer side is about 1."""

    width: float
    height: float
    spots: dict[int, Spot]
    rooms: list[Room]


def draw_plan(catalogue: Catalogue, numbers: list[int] | None = None, aspect: float = _ASPECT) -> FloorPlan:
    """Of these items, or of all but the retired. `aspect` is the width over the depth of invented floors."""
    numbers = catalogue.active if numbers is None else numbers
    located = {
        number: (item.lat, item.lon)
        for number in numbers
        if (item := catalogue.items[number]).lat is not None and item.lon is not None
    }
    plan = _by_coordinates(catalogue, located) if located else FloorPlan(0, 0, {}, [])
    if others := [number for number in numbers if number not in located]:
        width = plan.width or 1
        depth = width / aspect * sqrt(len(others) / len(numbers))
        unlocated = _by_cluster(
            _clusters(catalogue, others), Room("", 0, plan.height, width, plan.height + depth)
        )
        plan = FloorPlan(width, unlocated.height, plan.spots | unlocated.spots, plan.rooms + unlocated.rooms)
    return plan


def _clusters(catalogue: Catalogue, numbers: list[int]) -> dict[str, list[int]]:
    members = defaultdict(list)
    for number in numbers:
        members[catalogue.items[number].cluster].append(number)
    return members


def _by_coordinates(catalogue: Catalogue, located: dict[int, Spot]) -> FloorPlan:
    first_lat, first_lon = next(iter(located.values()))
    flat = {
        number: (((lon - first_lon + 180) % 360 - 180) * cos(radians(first_lat)), -lat)
        for number, (lat, lon) in located.items()
    }
    extent = _around("", list(flat.values()))
    side = max(extent.right - extent.left, extent.bottom - extent.top) or 1
    spots: dict[int, Spot] = {}
    sharing: dict[Spot, int] = defaultdict(int)
    for number, (x, y) in flat.items():
        # Items with the very same coordinates go on a spiral, so that zooming in separates them.
        radius, angle = _SHARED_SPOT_STEP * sqrt(sharing[x, y]), _GOLDEN_ANGLE * sharing[x, y]
        sharing[x, y] += 1
        spots[number] = (
            _MARGIN + (x - extent.left) / side + radius * cos(angle),
            _MARGIN + (y - extent.top) / side + radius * sin(angle),
        )
    clusters = _clusters(catalogue, list(spots))
    boxes = [_around(name, [spots[number] for number in members]) for name, members in clusters.items()]
    whole = _around("", list(spots.values()))
    return FloorPlan(whole.right + _MARGIN, whole.bottom + _MARGIN, spots, _as_rooms(boxes))


def _around(name: str, spots: list[Spot]) -> Room:
    xs, ys = zip(*spots, strict=True)
    return Room(name, min(xs), min(ys), max(xs), max(ys))


def _as_rooms(boxes: list[Room]) -> list[Room]:
    """Clusters are drawn as rooms if they lie apart. Kinds of ride in a park, say, do not."""
    if not 1 < len(boxes) <= MOST_DRAWN_ROOMS:
        return []
    gap = min(
        max(a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom)
        for a, b in combinations(boxes, 2)
    )
    reach = min(gap / 2 - _WALL, _MARGIN)
    return [_grown(box, reach) for box in boxes] if reach > _WALL else []


def _grown(room: Room, by: float) -> Room:
    return Room(room.name, room.left - by, room.top - by, room.right + by, room.bottom + by)


def _by_cluster(clusters: dict[str, list[int]], floor: Room) -> FloorPlan:
    """Rows of rooms, whose areas follow the number of their items."""
    width, depth = floor.right - floor.left, floor.bottom - floor.top
    areas = {name: len(members) + 2 for name, members in clusters.items()}
    total, row_count = sum(areas.values()), max(1, round(sqrt(len(clusters) * depth / width)))
    rows: dict[int, list[str]] = defaultdict(list)
    done = 0
    for name, area in areas.items():
        rows[int((done + area / 2) / total * row_count)].append(name)
        done += area
    spots: dict[int, Spot] = {}
    rooms, top = [], floor.top
    for row in rows.values():
        row_area, left = sum(areas[name] for name in row), floor.left
        bottom = top + depth * row_area / total
        for name in row:
            right = left + width * areas[name] / row_area
            wall = min(_WALL, (right - left) / 10, (bottom - top) / 10)
            rooms.append(_grown(Room(name, left, top, right, bottom), -wall))
            spots |= _grid_in(rooms[-1], clusters[name])
            left = right
        top = bottom
    return FloorPlan(floor.right, floor.bottom, spots, rooms)


def _grid_in(room: Room, numbers: list[int]) -> dict[int, Spot]:
    """A grid under the room's name, with cells wider than tall, since labels are."""
    heading = min(0.025, (room.bottom - room.top) / 5)
    width, depth = room.right - room.left, room.bottom - room.top - 1.4 * heading
    columns = min(len(numbers), max(1, round(sqrt(len(numbers) * width / depth / 1.5))))
    rows = ceil(len(numbers) / columns)
    return {
        number: (
            room.left + width * (place % columns + 0.5) / columns,
            room.top + heading + depth * (place // columns + 0.5) / rows,
        )
        for place, number in enumerate(numbers)
    }
