import re
import shutil
import subprocess
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import pytest
import zxingcpp
from PIL import Image, ImageColor

from emulator import demo_venue
from reader.venue import Venue
from tagformat.chips import CHIPS
from tagformat.framing import read_frame
from tests.support.cli import run
from tools.labels.new_items import new_items
from tools.labels.sheets import make_labels

NAMES = [
    "Tide Clock", "מגילות ים המלח (קטע 4Q521)!", "神奈川沖浪裏", "أسطرلاب نحاسي", "नटराज की मूर्ति", "Ζωφόρος",
    "<illegible> & <3 <script", "Long name of a painting " * 12, "W" * 60,
]  # fmt: skip
LINKS = ["https://example.org/ü/日本?a=1&b=%20", "https://example.org/" + "long/" * 50, ""]


@pytest.mark.parametrize(
    ("paper", "inches", "guide"),
    [("a4", (8.27, 11.69), "https://example.org/guide/"), ("letter", (8.5, 11), "")],
)
def test_every_printed_code_is_its_tags_link(sheet, init, chromium, require, paper, inches, guide):
    require(shutil.which("pdftoppm"), "poppler-utils")
    links = [f"https://example.org/{number}" for number in range(len(NAMES))] + LINKS
    names = [*NAMES, "Accents", "A long link, and a name that needs some room", "No link"]
    rows = (f'i{n},"{name}",{link}' for n, (name, link) in enumerate(zip(names, links, strict=True)))
    init(*sheet("item,name,url", *rows), "--guide", guide)
    made = run("labels", "v", "--out", "labels.html", "--paper", paper, "--json")
    assert made == {"labels": 12, "sheets": 2, "without_link": [] if guide else ["i11"]}

    with chromium.new_page() as page:
        page.goto(Path("labels.html").resolve().as_uri())
        assert page.locator("h2").all_text_contents() == [name.strip() for name in names]
        page.pdf(path="labels.pdf", prefer_css_page_size=True)
    subprocess.run(["pdftoppm", "-r", "200", "-gray", "labels.pdf", "page"], check=True)
    pages = [Image.open(path).copy() for path in sorted(Path().glob("page*"))]
    assert len(pages) == 2 and pages[0].size == pytest.approx([200 * side for side in inches], abs=4)

    venue = Venue.load("v")
    frames = (read_frame(venue.chip.tag_type, venue.blank_tag(number)[0]) for number in range(len(names)))
    scanned = [code.text for printed in pages for code in zxingcpp.read_barcodes(printed)]
    assert sorted(scanned) == sorted(link for frame in frames for link in frame.links)


def test_labels_for_chosen_items_in_the_venues_language(sheet, init):
    init(*sheet("item,name", "a,Axt", "b,Boot"), "--language", "de")
    assert "no QR code" in run("labels", "v", "b", "--out", "labels.html")
    page = Path("labels.html").read_text(encoding="utf-8")
    assert "Boot" in page and "Axt" not in page and "Handy" in page
    assert "must end in .html" in run("labels", "v", "--out", "items.csv", code=2)


def labelled(*items):
    run("labels", "v", *items, "--out", "labels.html")
    return re.findall(r'data-item="(\w+)"', Path("labels.html").read_text(encoding="utf-8"))


def test_an_item_that_was_never_open_has_no_label_unless_it_is_named(sheet, init):
    init(*sheet("item,name,closed", "a,Axe,", "b,Boat,yes", "c,Cup,"))
    assert (labelled(), labelled("b")) == (["a", "c"], ["b"])
    run("update", "v", *sheet("item,name,closed", "a,Axe,yes", "b,Boat,yes", "c,Cup,"))
    assert labelled() == ["a", "c"]


def test_items_are_new_until_their_labels_are_made(sheet, init):
    def new_after(*rows):
        if rows:
            run("update", "v", *sheet("item,name,closed", "a,Axe,", *rows))
        return new_items(Path("v"), Venue.load("v"))

    init(*sheet("item,name,closed", "a,Axe,", "b,Boat,yes"))
    assert new_after() == []
    assert new_after("b,Boat,yes", "c,Cup,", "d,Drum,yes") == ["c"]
    labelled("c")
    assert new_after() == []
    assert new_after("b,Boat,no", "c,Cup,", "d,Drum,yes", "e,Egg,") == ["b", "e"]


def test_labels_carry_the_logo_the_colour_and_what_an_iphone_needs(tmp_path, chromium):
    venue = demo_venue.create(CHIPS["ntag216"])
    replace(venue, settings=venue.settings._replace(guide="https://example.org/g/")).save(tmp_path)
    shutil.copytree(demo_venue.MEDIA, tmp_path / "media")
    with chromium.new_page() as page:
        page.set_content(make_labels(tmp_path, ["001"]).html)
        assert "tap the notice" in page.inner_text(".label")
        label, logo = (Image.open(BytesIO(page.locator(part).screenshot())) for part in (".label", ".logo"))
    assert label.convert("RGB").getpixel((5, 90)) == ImageColor.getrgb(demo_venue.COLOUR)
    assert len(logo.getcolors(100_000)) > 100
