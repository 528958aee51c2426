"""A plan for each floor: the venue's own picture if it has one, and otherwise a drawn one."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from reader.core.catalogue import Catalogue
from reader.screens.floor_plan import MOST_DRAWN_ROOMS, Spot, draw_plan
from reader.screens.natural_order import floor_key, room_key

_PHONE_ASPECT = 1.1
_MOST_DOTS = 300


class Floors:
    """Every place is given as shares of its plan's width and height, from the top left."""

    def __init__(
        self, catalogue: Catalogue, pictures: dict[str, str], room_names: Callable[[str], dict[str, str]]
    ) -> None:
        """`room_names` gives a room's name in each language."""
        self._catalogue, self._room_names = catalogue, room_names
        self.spots: dict[int, Spot] = {}
        on_floor = defaultdict(list)
        for number in catalogue.on_show:
            on_floor[catalogue.items[number].floor].append(number)
        self.levels = {floor: level for level, floor in enumerate(sorted(on_floor, key=floor_key))}
        self.plans: dict[str, dict[str, Any]] = {floor: {} for floor in self.levels}
        """From the bottom up. A floor may have none."""
        for floor, numbers in on_floor.items():
            if floor in pictures:
                self._use_picture(floor, numbers, pictures[floor])
            else:
                self._draw(floor, numbers)

    def _use_picture(self, floor: str, numbers: list[int], picture: str) -> None:
        self.plans[floor] = {"picture": picture, "rooms": [], "dots": []}
        for number in numbers:
            item = self._catalogue.items[number]
            if item.x is not None and item.y is not None:
                self.spots[number] = round(item.x, 3), round(item.y, 3)

    def _draw(self, floor: str, numbers: list[int]) -> None:
        items = {number: self._catalogue.items[number] for number in numbers}
        located = {number for number, item in items.items() if item.lat is not None and item.lon is not None}
        if not located and not 1 < len({item.cluster for item in items.values()}) <= MOST_DRAWN_ROOMS:
            return  # A sketch of one room, or of hundreds, would tell a visitor nothing.
        # Coordinates give a true plan. An item without them is then better left off than put somewhere false.
        keys = {room: room_key(room) for room in {item.cluster for item in items.values()}}
        room_by_room = sorted(numbers, key=lambda number: keys[items[number].cluster])
        plan = draw_plan(self._catalogue, sorted(located) or room_by_room, _PHONE_ASPECT)

        def shares(x: float, y: float) -> Spot:
            return round(x / plan.width, 4), round(y / plan.height, 4)

        if located:
            self.spots |= {number: shares(*spot) for number, spot in plan.spots.items()}
        else:
            middles = {r.name: shares((r.left + r.right) / 2, (r.top + r.bottom) / 2) for r in plan.rooms}
            self.spots |= {number: middles[item.cluster] for number, item in items.items()}
        self.plans[floor] = {
            "shape": round(plan.width / plan.height, 4),
            "sketch": not located,
            "rooms": [
                (self._room_names(r.name), *shares(r.left, r.top), *shares(r.right, r.bottom))
                for r in plan.rooms
            ],
            "dots": [self.spots[number] for number in sorted(located)] if len(located) <= _MOST_DOTS else [],
        }
