"""Turns SVG and PDF into pixels, so that nothing else in them, such as a script, is ever published."""

import io
import re
from pathlib import Path
from threading import Lock
from xml.etree import ElementTree

from PIL import Image

from tools.setup.sources import UnusableFileError

MOST_SVG_MEGABYTES = 50
_XML = re.compile(rb"(\xef\xbb\xbf)?\s*<|\xff\xfe<\0")
_PDFIUM = Lock()
"""That library can't be used by two threads at once."""
_SPARE_FONT = "DejaVu Sans"
_CSS_DPI = 96
_COLOUR = r"[^(),]*(?:\((?:[^()]|\([^()]*\))*\))?"
_TWO_COLOURS = re.compile(rf"light-dark\(({_COLOUR}),{_COLOUR}\)")
"""draw.io gives each colour for a light and a dark screen, and the renderer would paint that black."""


def render(source: Path, pixels: int, page: int) -> Image.Image | None:
    """With `pixels` on its longer side. None if the file is neither SVG nor PDF."""
    with source.open("rb") as file:
        start = file.read(1024)
    if start.lstrip().startswith(b"%PDF-"):
        return _pdf_page(source, pixels, page)
    return _svg(source, pixels) if _XML.match(start) else None


def page_count(source: Path) -> int:
    """1 for anything but a PDF that can be opened."""
    import pypdfium2

    try:
        with _PDFIUM, pypdfium2.PdfDocument(source) as document:
            return len(document)
    except pypdfium2.PdfiumError:
        return 1


def _pdf_page(source: Path, pixels: int, number: int) -> Image.Image:
    import pypdfium2

    try:
        with _PDFIUM, pypdfium2.PdfDocument(source) as document:
            if not 1 <= number <= len(document):
                raise UnusableFileError(f"has no page {number}: its last is {len(document)}")
            page = document[number - 1]
            # Just under, since the size is rounded up. Comments on the page are not for visitors.
            bitmap = page.render(scale=(pixels - 0.01) / max(page.get_size()), draw_annots=False)
            picture: Image.Image = bitmap.to_pil().convert("RGB")
            bitmap.close()
            return picture
    except (pypdfium2.PdfiumError, ValueError):
        raise UnusableFileError("is a PDF that is damaged or needs a password. Save it again") from None


def _svg(source: Path, pixels: int) -> Image.Image | None:
    import matplotlib
    import resvg_py

    if source.stat().st_size > MOST_SVG_MEGABYTES * 1e6:
        raise UnusableFileError(f"is over {MOST_SVG_MEGABYTES} MB. Save it as PNG")
    try:
        root = ElementTree.parse(source).getroot()
        if root.tag.rpartition("}")[2] != "svg":
            return None
        _refuse_linked_pictures(root)
        if root.tag == "svg":
            root.set("xmlns", "http://www.w3.org/2000/svg")
        # Text in a font that this computer lacks would vanish. matplotlib brings one wherever it goes.
        fonts = Path(matplotlib.get_data_path(), "fonts", "ttf")
        text = _TWO_COLOURS.sub(r"\1", ElementTree.tostring(root, "unicode"))
        data = resvg_py.svg_to_bytes(
            text, width=pixels, height=pixels, dpi=_CSS_DPI,
            font_files=[str(fonts / "DejaVuSans.ttf"), str(fonts / "DejaVuSans-Bold.ttf")],
            font_family=_SPARE_FONT, serif_family=_SPARE_FONT, sans_serif_family=_SPARE_FONT,
        )  # fmt: skip
    except (ElementTree.ParseError, ValueError, LookupError, RecursionError) as error:
        raise UnusableFileError(f"is not an SVG drawing that can be read ({error})") from None
    return Image.open(io.BytesIO(data), formats=["PNG"]).convert("RGBA")


def _refuse_linked_pictures(root: ElementTree.Element) -> None:
    """The renderer would draw any file on this computer that the drawing names."""
    for element in (*root.iterfind(".//{*}image"), *root.iterfind(".//{*}feImage")):
        for name, value in element.items():
            if name.endswith("href") and not value.lstrip().startswith(("data:", "#")):
                raise UnusableFileError("links to another picture. Embed that, or save the drawing as PNG")
