"""The main paths as discs, arrows and names, drawn once for a wide page and once for a phone."""

from collections.abc import Sequence
from itertools import groupby
from math import ceil, sqrt
from typing import NamedTuple

from reader.core.catalogue import Catalogue
from reader.screens.floor_plan import Plan, draw_plan
from tools.report.arrows import Arrow, Circle, draw_arrows
from tools.report.findings import Findings, Row
from tools.report.flows import Flow
from tools.report.names import Name, place_names, text_width
from tools.report.placing import Placing, Sheet, on_map, on_ring, walking_order

_WIDE, _NARROW = Sheet(880, 17, 66, 310), Sheet(340, 12, 46, 0)
_MOST_FLOWS, _MOST_ITEMS = 36, 26
_SMALLEST_RADIUS = 9
_COLOURS = 8


class Mark(NamedTuple):
    """An item as the key lists it."""

    label: int
    row: Row
    colour: int


class Drawing(NamedTuple):
    sheet: Sheet
    placing: Placing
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


def draw_picture(findings: Findings) -> Picture | None:
    flows, catalogue = _main(findings.flows), findings.catalogue
    if not flows:
        return None
    order = walking_order(flows, catalogue)
    rows = [findings.rows[number] for number in order]
    key: list[list[Mark]] = []
    for _, group in groupby(enumerate(rows, 1), lambda pair: pair[1].item.cluster):
        key.append([Mark(label, row, len(key) % _COLOURS) for label, row in group])
    unplaced = sum(row.item.lat is None for row in rows)
    plan = _plan(catalogue, order) if 2 * unplaced < len(rows) else None
    longest = ceil(max(text_width(row.item.name) for row in rows))
    wide, narrow = (
        _draw(sheet, on_map(order, plan, sheet) if plan else on_ring(order, catalogue, sheet), rows, flows)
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
    unplaced = {number for number in catalogue.active if catalogue.items[number].lat is None}
    return draw_plan(Catalogue(catalogue.items, catalogue.retired | unplaced.difference(shown)))


def _draw(sheet: Sheet, placing: Placing, rows: Sequence[Row], flows: Sequence[Flow]) -> Drawing:
    most, circles = max(row.visits or 1 for row in rows), {}
    for row in rows:
        radius = _SMALLEST_RADIUS + (sheet.radius - _SMALLEST_RADIUS) * sqrt((row.visits or 0) / most)
        circles[row.number] = Circle(placing.spots[row.number], radius)
    arrows = draw_arrows(flows, circles, sheet, placing.height, placing.centre)
    texts = {row.number: row.item.name for row in rows}
    names = place_names(texts, circles, arrows, placing, sheet) if sheet.name_width else []
    return Drawing(sheet, placing, circles, arrows, names)
