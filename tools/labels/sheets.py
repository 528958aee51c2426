"""Sheets of labels as one HTML page: each item's name, a mark to touch, and a QR code of its tag's link."""

import unicodedata
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import segno
from jinja2 import Environment, PackageLoader
from PIL import Image

from reader.folder import MEDIA_FOLDER, reserve_numbers
from reader.media import is_media_name
from reader.screens.languages import offered_languages
from reader.screens.theme import themes
from reader.venue import Venue
from tools.labels.new_items import due_a_label, record_labels

Paper = Literal["a4", "letter"]
LABELS_A_SHEET = 10
_NAME_MM, _DENSE_NAME_MM = 80, 40
"""The width that a name has with no logo beside it."""
_LOGO_HEIGHT_MM, _WIDEST_LOGO_MM, _LOGO_GAP_MM = 10, 24, 2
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


class _Logo(NamedTuple):
    url: str
    width_mm: float


def make_labels(folder: Path, items: Sequence[str] = (), paper: Paper = "a4", words: str = "") -> Sheets:
    """Labels for these items, or for all that are due one. `words` replace the usual ones beside the mark."""
    venue = reserve_numbers(folder)
    numbers = [venue.catalogue.active_number(item) for item in items] or due_a_label(venue)
    mask = None if len(numbers) <= _MOST_WITH_BEST_MASK else _USUAL_MASK
    settings = venue.settings
    logo = _logo(folder, settings.logo)
    labels = [_label(venue, number, mask, logo) for number in numbers]
    sheets = [labels[at : at + LABELS_A_SHEET] for at in range(0, len(labels), LABELS_A_SHEET)]
    usual_words = offered_languages(settings.language.lower(), set(), folder)[0].words
    templates = Environment(loader=PackageLoader("tools.labels", "."), autoescape=True, trim_blocks=True)
    html = templates.get_template("sheets.html").render(
        sheets=sheets,
        paper=paper,
        words=words or usual_words["label.touch"],
        iphone_words=usual_words["label.iphone"],
        settings=settings,
        ink=themes(settings.colour)["light"]["accent"] if settings.colour else "#000",
        logo=logo,
    )
    record_labels(folder, venue, numbers)
    return Sheets(html, len(labels), len(sheets), [label.id for label in labels if not label.code])


def _logo(folder: Path, name: str) -> _Logo | None:
    path = folder / MEDIA_FOLDER / name
    if not (is_media_name(name) and path.is_file()):
        return None
    with Image.open(path) as picture:
        width_mm = min(_WIDEST_LOGO_MM, _LOGO_HEIGHT_MM * picture.width / picture.height)
    return _Logo(f"data:image/webp;base64,{b64encode(path.read_bytes()).decode()}", round(width_mm, 1))


def _label(venue: Venue, number: int, mask: int | None, logo: _Logo | None) -> _Label:
    item, link = venue.catalogue.items[number], venue.link(number)
    code, code_mm = "", 0.0
    if link:
        # A scanner has to guess the encoding of other letters, unless the code names it (ECI).
        qr = segno.make_qr(link, error="m", mask=mask, encoding="utf-8", eci=not link.isascii())
        code = qr.svg_inline(omitsize=True, svgclass=None, lineclass=None)
        code_mm = min(_LARGEST_CODE_MM, max(_CODE_MM, qr.symbol_size()[0] * _LEAST_MODULE_MM))
    width = sum(2 if unicodedata.east_asian_width(letter) in ("W", "F") else 1 for letter in item.name)
    is_dense = code_mm > _CODE_MM
    # Beside a large code, the logo stands over the name.
    room_mm = _DENSE_NAME_MM if is_dense else _NAME_MM - (logo.width_mm + _LOGO_GAP_MM if logo else 0)
    fitting = (size for widest, size in _NAME_SIZES if width <= widest * room_mm / _NAME_MM)
    points = next(fitting, _SMALLEST_NAME_SIZE)
    return _Label(item.id, item.name, points, code, code_mm, is_dense)
