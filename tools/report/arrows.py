"""Arrows between discs, bent so that none seems to stop at a disc that it only passes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tools.report.flows import Flow
from tools.report.layout import Sheet

_SAMPLES = 24
_BENDS = 12
_CLEARANCE = 4


class Circle(NamedTuple):
    at: complex
    radius: float


class Curve(NamedTuple):
    """A quadratic Bézier curve."""

    start: complex
    control: complex
    end: complex

    def points(self) -> list[complex]:
        steps = (step / _SAMPLES for step in range(_SAMPLES + 1))
        return [(1 - t) ** 2 * self.start + 2 * t * (1 - t) * self.control + t**2 * self.end for t in steps]


class Arrow(NamedTuple):
    flow: Flow
    curve: Curve
    tip: tuple[complex, complex, complex]
    width: float
    strength: float
    """Its walks, as a share of the busiest path's."""


def draw_arrows(
    flows: Sequence[Flow], circles: Mapping[int, Circle], sheet: Sheet, height: float
) -> list[Arrow]:
    """The busiest path is routed first, and is returned last so that it is drawn on top."""
    controls: dict[tuple[int, int], complex] = {}
    arrows = []
    for flow in flows:
        start, end = circles[flow.start], circles[flow.end]
        obstacles = [circle for number, circle in circles.items() if number not in (flow.start, flow.end)]
        back = controls.get((flow.end, flow.start))
        curves = [
            Curve(start.at, control, end.at)
            for control in _controls(start.at, end.at, sheet)
            if back is None or abs(control - back) > 1.2 * sheet.radius
        ]
        control = min(curves, key=lambda curve: _overlap(curve, obstacles, sheet.width, height)).control
        controls[flow.start, flow.end] = control
        arrows.append(_arrow(flow, start, control, end, flow.walks / flows[0].walks, sheet))
    return arrows[::-1]


def _unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def _controls(start: complex, end: complex, sheet: Sheet) -> list[complex]:
    """The gentlest bend first."""
    middle, left = (start + end) / 2, _unit(end - start) * -1j
    sides, least = [left, -left], sheet.radius / 2 + abs(end - start) / 12
    return [middle + side * (least + bend * sheet.radius * 0.8) for bend in range(_BENDS) for side in sides]


def _overlap(curve: Curve, obstacles: Sequence[Circle], width: float, height: float) -> float:
    """How far it reaches into other discs, or over the sheet's edge."""
    points = curve.points()
    inside = sum(
        max(0, radius + _CLEARANCE - abs(point - at)) for at, radius in obstacles for point in points
    )
    to_edge = (min(p.real, p.imag, width - p.real, height - p.imag) for p in points)
    return inside + sum(max(0, 2 * _CLEARANCE - distance) for distance in to_edge)


def _arrow(flow: Flow, start: Circle, control: complex, end: Circle, strength: float, sheet: Sheet) -> Arrow:
    width = 1 + strength * sheet.radius * 0.34
    heading = _unit(end.at - control)
    point = end.at - heading * (end.radius + 1)
    base, barb = point - heading * (sheet.radius * 0.35 + width), heading * 1j * (2 + 0.8 * width)
    origin, stop = start.at + _unit(control - start.at) * start.radius, base + heading / 2
    if abs(end.at - control) < abs(end.at - stop):
        # Between close discs the head reaches past the control point, and the shaft would double back.
        control = (origin + stop) / 2
    return Arrow(flow, Curve(origin, control, stop), (point, base + barb, base - barb), width, strength)
