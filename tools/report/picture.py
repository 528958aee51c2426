"""The main paths as discs, arrows and names, drawn once for a wide page and once for a phone."""

from collections.abc import Sequence
from itertools import groupby
from math import ceil, sqrt
from typing import NamedTuple

from reader.core.catalogue import Catalogue, Item
from reader.screens.floor_plan import Plan, draw_plan
from tools.report.arrows import Arrow, Circle, draw_arrows
from tools.report.flows import Flow
from tools.report.layout import Layout, Sheet, on_map, on_ring, walking_order
from tools.report.names import Name, place_names, text_width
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
    layout: Layout
    circles: dict[int, Circle]
    arrows: list[Arrow]
    names: list[Name]


class Picture(NamedTuple):
    flows: list[Flow]
    key: list[list[Mark]]
    """Cluster by cluster."""
    is_map: bool
    has_annex: bool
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
    unplaced = sum(item.lat is None for item in items.values())
    plan = _plan(catalogue, order) if 2 * unplaced < len(order) else None
    longest = ceil(max(text_width(item.name) for item in items.values()))
    wide, narrow = (
        _draw(sheet, on_map(order, plan, sheet) if plan else on_ring(order, catalogue, sheet), usage, flows)
        for sheet in (_WIDE._replace(name_width=min(longest, _WIDE.name_width)), _NARROW)
    )
    return Picture(flows, key, bool(plan), bool(plan and unplaced), wide, narrow)


def _main(flows: Sequence[Flow]) -> list[Flow]:
    """As many of the busiest as stay legible."""
    main, items = [], set()
    for flow in flows[:_MOST_FLOWS]:
        items |= {flow.start, flow.end}
        if len(items) > _MOST_ITEMS:
            break
        main.append(flow)
    return main


def _plan(catalogue: Catalogue, shown: Sequence[int]) -> Plan:
    """Items without coordinates take up room only if a main path touches them."""
    placed = (number for number in catalogue.active if catalogue.items[number].lat is not None)
    return draw_plan(catalogue, sorted({*placed, *shown}))


def _draw(sheet: Sheet, layout: Layout, usage: Usage, flows: Sequence[Flow]) -> Drawing:
    sizes = {n: count.popularity if (count := usage.counts.get(n)) else 0 for n in layout.spots}
    growth = (sheet.radius - _SMALLEST_RADIUS) / sqrt(max(sizes.values()))
    circles = {
        n: Circle(spot, _SMALLEST_RADIUS + growth * sqrt(sizes[n])) for n, spot in layout.spots.items()
    }
    arrows = draw_arrows(flows, circles, sheet, layout.height, layout.centre)
    texts = {number: usage.catalogue.items[number].name for number in circles}
    names = place_names(texts, circles, arrows, layout, sheet) if sheet.name_width else []
    return Drawing(sheet, layout, circles, arrows, names)
