"""Names beside discs, where they hide nothing."""

from collections.abc import Mapping, Sequence
from math import hypot
from typing import NamedTuple
from unicodedata import east_asian_width

from tools.report.arrows import Arrow, Circle
from tools.report.layout import PictureLayout, Sheet

_LINE_HEIGHT = 16
_ROOM_PADDING = 9
# A name that fits nowhere is cut shorter and shorter.
_SHARES_OF_NAME_WIDTH = (1, 0.7, 0.45)
# A name is never read as a neighbour's, because every other disc is several times as far from it as its own.
_GAP_TO_OWN_DISC, _GAP_TO_OTHER_DISCS = 4, 14
# Sides of a disc where its name may go, the best first.
_SIDES = (1, -1, 1j, -1j, 0.7 + 0.7j, -0.7 + 0.7j, 0.7 - 0.7j, -0.7 - 0.7j)


class Name(NamedTuple):
    lines: Sequence[str]
    middle: complex
    align: int
    """1 for text that starts at its anchor, -1 for text that ends there, and 0 for centred text."""
    size: complex
    of_room: bool = False

    @property
    def rows(self) -> list[tuple[str, float]]:
        """Each line, and how far below the anchor it lies."""
        return [(line, (at - (len(self.lines) - 1) / 2) * _LINE_HEIGHT) for at, line in enumerate(self.lines)]

    @property
    def anchor(self) -> complex:
        return self.middle - self.align * self.size.real / 2

    def distance(self, point: complex) -> float:
        gap, half = point - self.middle, self.size / 2
        return hypot(max(0, abs(gap.real) - half.real), max(0, abs(gap.imag) - half.imag))

    def covers(self, point: complex, reach: complex) -> bool:
        gap, limit = point - self.middle, self.size / 2 + reach
        return abs(gap.real) < limit.real and abs(gap.imag) < limit.imag


def text_width(text: str) -> float:
    """A generous guess, since the font is the browser's choice."""
    return sum(13 if east_asian_width(c) in "WF" else 8.8 if c.isupper() else 6.9 for c in text)


def place_names(
    texts: Mapping[int, str],
    circles: Mapping[int, Circle],
    arrows: Sequence[Arrow],
    layout: PictureLayout,
    sheet: Sheet,
) -> list[Name]:
    """Large discs choose first. One with no free side goes without, and is named in the key only."""
    names = []
    for room in layout.rooms:
        width = text_width(room.name.upper())
        if room.name and width + 2 * _ROOM_PADDING < room.right - room.left:
            middle = complex(room.left + _ROOM_PADDING + width / 2, room.top + _LINE_HEIGHT * 0.8)
            names.append(Name([room.name], middle, 1, complex(width, _LINE_HEIGHT), of_room=True))
    drawn = [*layout.others, *(point for arrow in arrows for point in arrow.curve.points())]
    for number, circle in sorted(circles.items(), key=lambda pair: -pair[1].radius):
        others = [other for other in circles.values() if other is not circle]
        for share in _SHARES_OF_NAME_WIDTH:
            text = _shortened(texts[number], share * sheet.name_width)
            choices = [_beside(circle, lines, side) for lines in _wrappings(text) for side in _SIDES]
            if free := [
                name for name in choices if _is_free(name, others, names, sheet.width, layout.height)
            ]:
                names.append(min(free, key=lambda name: sum(name.covers(point, 4 + 3j) for point in drawn)))
                break
    return names


def _shortened(text: str, width: float) -> str:
    kept = text[: int(width / text_width("i")) + 1]
    while text_width(kept) > width:
        kept = kept[:-1]
    return text if kept == text else f"{kept[:-1].rstrip()}…"


def _wrappings(text: str) -> list[list[str]]:
    """On one line, and on two that are as even as the spaces allow."""
    halves = [[text[:at], text[at + 1 :]] for at, letter in enumerate(text) if letter == " "]
    return [[text], *sorted(halves, key=lambda lines: max(map(text_width, lines)))[:1]]


def _beside(circle: Circle, lines: Sequence[str], side: complex) -> Name:
    align, size = (
        (side.real > 0) - (side.real < 0),
        complex(max(map(text_width, lines)), len(lines) * _LINE_HEIGHT),
    )
    shift = complex(align * size.real, ((side.imag > 0) - (side.imag < 0)) * size.imag) / 2
    return Name(lines, circle.at + side * (circle.radius + _GAP_TO_OWN_DISC) + shift, align, size)


def _is_free(
    name: Name, others: Sequence[Circle], names: Sequence[Name], width: float, height: float
) -> bool:
    return (
        name.size.real / 2 < name.middle.real < width - name.size.real / 2
        and name.size.imag / 2 < name.middle.imag < height - name.size.imag / 2
        and all(name.distance(other.at) - other.radius > _GAP_TO_OTHER_DISCS for other in others)
        and not any(name.covers(other.middle, other.size / 2 + 10 + 3j) for other in names)
    )
