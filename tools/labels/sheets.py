"""Sheets of labels as one HTML page: each item's name, a mark to touch, and a QR code of its tag's link."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import segno
from jinja2 import Environment, PackageLoader

from reader.storage.folder import reserve_numbers
from reader.venue import Venue
from tools.venues import active_number

Paper = Literal["a4", "letter"]
LABELS_A_SHEET = 10
# A model translated these.
_TOUCH_HERE = {
    "en": "Touch here with your phone",
    "de": "Handy hier auflegen",
    "fr": "Approchez votre téléphone ici",
    "es": "Acerca aquí tu móvil",
    "it": "Avvicina qui il telefono",
}
# Type sizes in points, each with the widest name that it fits, in Latin letters.
_NAME_SIZES = ((22, 17), (48, 13), (100, 10), (170, 8))
_SMALLEST_NAME_SIZE = 6.5
_CODE_MM, _LARGEST_CODE_MM, _LEAST_MODULE_MM = 29.0, 46.0, 0.5
# Finding the mask that scans best takes most of the time, and any mask is valid.
_MOST_WITH_BEST_MASK, _USUAL_MASK = 500, 2


class Sheets(NamedTuple):
    html: str
    labels: int
    sheets: int
    without_link: list[str]
    """Items whose labels have no QR code."""


class _Label(NamedTuple):
    id: str
    name: str
    name_points: float
    code: str
    """SVG."""
    code_mm: float
    is_dense: bool
    """A long link needs a larger code, which leaves the name half of the label."""


def make_labels(folder: Path, items: Sequence[str] = (), paper: Paper = "a4", words: str = "") -> Sheets:
    """Labels for these items, or for all. `words` go beside the mark, in place of the usual ones."""
    venue = reserve_numbers(folder)
    numbers = [active_number(venue, item) for item in items] or venue.catalogue.active
    mask = None if len(numbers) <= _MOST_WITH_BEST_MASK else _USUAL_MASK
    labels = [_label(venue, number, mask) for number in numbers]
    sheets = [labels[at : at + LABELS_A_SHEET] for at in range(0, len(labels), LABELS_A_SHEET)]
    settings = venue.settings
    words = words or _TOUCH_HERE.get(settings.language.partition("-")[0], _TOUCH_HERE["en"])
    templates = Environment(loader=PackageLoader("tools.labels", "."), autoescape=True, trim_blocks=True)
    html = templates.get_template("sheets.html").render(
        sheets=sheets, paper=paper, words=words, title=settings.title, language=settings.language
    )
    return Sheets(html, len(labels), len(sheets), [label.id for label in labels if not label.code])


def _label(venue: Venue, number: int, mask: int | None) -> _Label:
    item, link = venue.catalogue.items[number], venue.link(number)
    code, code_mm = "", 0.0
    if link:
        # A scanner has to guess the encoding of other letters, unless the code names it (ECI).
        qr = segno.make_qr(link, error="m", mask=mask, encoding="utf-8", eci=not link.isascii())
        code = qr.svg_inline(omitsize=True, svgclass=None, lineclass=None)
        code_mm = min(_LARGEST_CODE_MM, max(_CODE_MM, qr.symbol_size()[0] * _LEAST_MODULE_MM))
    width = sum(2 if unicodedata.east_asian_width(letter) in ("W", "F") else 1 for letter in item.name)
    is_dense = code_mm > _CODE_MM
    width *= 2 if is_dense else 1
    points = next((size for widest, size in _NAME_SIZES if width <= widest), _SMALLEST_NAME_SIZE)
    return _Label(item.id, item.name, points, code, code_mm, is_dense)
