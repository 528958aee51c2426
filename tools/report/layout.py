"""A floor plan fitted to the picture, with room for arrows between its items.

Points are complex numbers, in pixels, with the imaginary axis pointing down the page.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from math import sqrt
from typing import NamedTuple

from reader.core.catalogue import Catalogue
from reader.screens.floor_plan import FloorPlan, Room
from tools.report.flows import Flow

_MOST_MAP_HEIGHT = 560
_SPREADING_ROUNDS = 80
# A map shows the whole venue unless that would shrink the paths to less than this share of their size.
_LEAST_ZOOM = 0.65
_SMALLEST_SIDE = 1e-3


class Sheet(NamedTuple):
    """The measures of a drawing, in pixels."""

    width: int
    radius: int
    """Of the largest disc."""
    spacing: int
    """The least distance between the centres of two discs."""
    name_width: int
    """0 where there is no room for names, and only the key has them."""


class PictureLayout(NamedTuple):
    height: float
    spots: dict[int, complex]
    rooms: Sequence[Room]
    others: Sequence[complex]
    """Items of the map that are on no main path."""


def walking_order(flows: Sequence[Flow], catalogue: Catalogue) -> list[int]:
    """The items of some paths, cluster by cluster, and each near the one that it leads to."""
    left = list(dict.fromkeys(number for flow in flows for number in (flow.start, flow.end)))
    strength = Counter({(flow.start, flow.end): flow.walks for flow in flows})
    cluster = {number: catalogue.items[number].cluster for number in left}
    order = [left.pop(0)]
    while left:
        last = order[-1]
        ties = [(cluster[n] == cluster[last], 2 * strength[last, n] + strength[n, last]) for n in left]
        order.append(left.pop(ties.index(max(ties))))
    return order


def fit_plan(order: Sequence[int], plan: FloorPlan, sheet: Sheet) -> PictureLayout:
    true = {number: complex(*spot) for number, spot in plan.spots.items()}
    corners = [
        complex(x, y) for room in plan.rooms for x, y in ((room.left, room.top), (room.right, room.bottom))
    ]
    margin = 2 * sheet.radius
    close, whole = _bounds([true[number] for number in order]), _bounds([*true.values(), *corners])
    close_zoom = _zoom(close, sheet.width - 2 * margin - sheet.name_width / 3)
    whole_zoom = _zoom(whole, sheet.width - (4 if corners else 2 * margin))
    shows_whole = whole_zoom >= _LEAST_ZOOM * close_zoom or (len(true) <= 2 * len(order) and bool(corners))
    (low, high), zoom = (whole, whole_zoom) if shows_whole else (close, close_zoom)
    height = (high - low).imag * zoom + (4 if shows_whole and corners else 3 * margin)
    size = complex(sheet.width, max(height, sqrt(len(order)) * sheet.spacing))

    def drawn(point: complex) -> complex:
        return (point - (low + high) / 2) * zoom + size / 2

    spots = _spread({number: drawn(true[number]) for number in order}, sheet, size)
    rooms = []
    for room in plan.rooms:
        a, b = drawn(complex(room.left, room.top)), drawn(complex(room.right, room.bottom))
        rooms.append(Room(room.name, a.real, a.imag, b.real, b.imag))
    others = (drawn(point) for number, point in true.items() if number not in spots)
    dots = {(round(p.real / 6), round(p.imag / 6)): p for p in others if _inside(p, size, 0) == p}
    return PictureLayout(size.imag, spots, rooms, list(dots.values()))


def _bounds(points: Sequence[complex]) -> tuple[complex, complex]:
    xs, ys = [point.real for point in points], [point.imag for point in points]
    return complex(min(xs), min(ys)), complex(max(xs), max(ys))


def _zoom(bounds: tuple[complex, complex], width: float) -> float:
    size = bounds[1] - bounds[0]
    return min(width / max(size.real, _SMALLEST_SIDE), _MOST_MAP_HEIGHT / max(size.imag, _SMALLEST_SIDE))


def _inside(point: complex, size: complex, margin: float) -> complex:
    x, y = point.real, point.imag
    return complex(min(max(x, margin), size.real - margin), min(max(y, margin), size.imag - margin))


def _spread(spots: dict[int, complex], sheet: Sheet, size: complex) -> dict[int, complex]:
    """Push crowded discs apart until an arrow fits between any two."""
    for _ in range(_SPREADING_ROUNDS):
        for a, b in combinations(spots, 2):
            apart = spots[b] - spots[a] or 1j**a
            if abs(apart) < sheet.spacing:
                push = apart / abs(apart) * (sheet.spacing - abs(apart)) / 2
                spots[a] = _inside(spots[a] - push, size, sheet.radius + 4)
                spots[b] = _inside(spots[b] + push, size, sheet.radius + 4)
    return spots
