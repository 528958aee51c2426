"""The main paths as discs, arrows and names, drawn once for a wide page and once for a phone."""

from collections.abc import Sequence
from itertools import groupby
from math import sqrt
from typing import NamedTuple

from reader.core.catalogue import Item
from reader.screens.floor_plan import draw_plan
from tools.report.arrows import Arrow, Circle, draw_arrows
from tools.report.flows import Flow
from tools.report.layout import PictureLayout, Sheet, fit_plan, walking_order
from tools.report.names import Name, place_names
from tools.report.usage import Usage

_WIDE, _NARROW = Sheet(880, 17, 84, 310), Sheet(340, 12, 46, 0)
_MOST_FLOWS, _MOST_ITEMS = 36, 26
_SMALLEST_RADIUS = 9
_COLOURS = 8


class Mark(NamedTuple):
    """An item as the key lists it."""

    label: int
    number: int
    item: Item
    colour: int


class Drawing(NamedTuple):
    sheet: Sheet
    layout: PictureLayout
    circles: dict[int, Circle]
    arrows: list[Arrow]
    names: list[Name]


class Picture(NamedTuple):
    flows: list[Flow]
    key: list[list[Mark]]
    """Cluster by cluster."""
    is_map: bool
    has_unplaced: bool
    """Whether it is a map with items that have no coordinates, and so lie underneath."""
    wide: Drawing
    narrow: Drawing


def draw_picture(usage: Usage) -> Picture | None:
    flows, catalogue = _main(usage.flows), usage.catalogue
    if not flows:
        return None
    order = walking_order(flows, catalogue)
    items = {number: catalogue.items[number] for number in order}
    key: list[list[Mark]] = []
    for _, group in groupby(enumerate(order, 1), lambda pair: items[pair[1]].cluster):
        key.append([Mark(label, number, items[number], len(key) % _COLOURS) for label, number in group])
    placed = sum(item.lat is not None for item in items.values())
    # On a map, items without coordinates take up room only if a main path touches them.
    others = [n for n in catalogue.active if placed and catalogue.items[n].lat is not None and n not in items]
    wide, narrow = (
        _draw(sheet, fit_plan(order, draw_plan(catalogue, order + others, aspect), sheet), usage, flows)
        for sheet, aspect in ((_WIDE, 1.65), (_NARROW, 0.65))
    )
    return Picture(flows, key, placed > 0, 0 < placed < len(order), wide, narrow)


def _main(flows: Sequence[Flow]) -> list[Flow]:
    """As many of the busiest as stay legible."""
    main, items = [], set()
    for flow in flows[:_MOST_FLOWS]:
        items |= {flow.start, flow.end}
        if len(items) > _MOST_ITEMS:
            break
        main.append(flow)
    return main


def _draw(sheet: Sheet, layout: PictureLayout, usage: Usage, flows: Sequence[Flow]) -> Drawing:
    sizes = {n: count.popularity if (count := usage.counts.get(n)) else 0 for n in layout.spots}
    growth = (sheet.radius - _SMALLEST_RADIUS) / sqrt(max(sizes.values()))
    circles = {
        n: Circle(spot, _SMALLEST_RADIUS + growth * sqrt(sizes[n])) for n, spot in layout.spots.items()
    }
    arrows = draw_arrows(flows, circles, sheet, layout.height)
    texts = {number: usage.catalogue.items[number].name for number in circles}
    names = place_names(texts, circles, arrows, layout, sheet) if sheet.name_width else []
    return Drawing(sheet, layout, circles, arrows, names)
