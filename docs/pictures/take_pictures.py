"""Takes the manual's screenshots again, from the product itself on the built-in museum.

    python docs/pictures/take_pictures.py [NAME...]

It needs the `test` extra and Chromium. Look at each picture before you commit it.
"""

import io
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from PIL import Image, ImageOps
from playwright.sync_api import sync_playwright

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1]))

from emulator.serve.pn532 import Pn532Server  # noqa: E402
from emulator.store import open_tags  # noqa: E402
from reader import Venue  # noqa: E402
from tests.support.browser import CHROMIUM_FLAGS, running  # noqa: E402
from tests.support.cli import TAGTRAIL  # noqa: E402
from tests.support.guide import Host, hosting  # noqa: E402

MUSEUM = """\
demo --export .
init museum --items items.csv --chip ntag216 --plan plan.webp --title "Town Museum" --guide https://example.org/guide/
replay museum visits.csv"""


def tagtrail(lines):
    for line in lines.splitlines():
        subprocess.run([*TAGTRAIL, *shlex.split(line)], check=True, stdout=subprocess.DEVNULL)


def new_page(browser, width, height, scale=1.0):
    size = {"width": width, "height": height}
    return browser.new_page(viewport=size, device_scale_factor=scale, reduced_motion="reduce")


def shot(target, **options):
    """Of a page or of one element."""
    getattr(target, "page", target).wait_for_timeout(800)
    return Image.open(io.BytesIO(target.screenshot(**options))).convert("RGB")


def save(name, *shots):
    """Side by side, each in a thin frame."""
    framed, gap = [ImageOps.expand(each, 1, "#b8b2a7") for each in shots], 24
    size = sum(each.width + gap for each in framed) - gap, max(each.height for each in framed)
    sheet, left = Image.new("RGBA", size), 0
    for each in framed:
        sheet.paste(each, (left, 0))
        left += each.width + gap
    sheet.save(HERE / f"{name}.webp", quality=85, method=6)


def own_phone(browser):
    tagtrail("guide museum --out site")
    site = {path.relative_to("site").as_posix(): path.read_bytes() for path in Path("site").rglob("*.*")}
    with hosting(Host(site.get)) as host:
        page = new_page(browser, 360, 640, 1.25)
        page.goto(f"{host.url}#0")
        page.wait_for_selector("body[data-saved]")
        item = shot(page)
        page.locator("#next > *").last.evaluate("row => row.scrollIntoView({block: 'center'})")
        listed = shot(page)
        page.locator("#next > *").first.click()
        save("own-phone", item, listed, shot(page))


def labels(browser):
    tagtrail("labels museum 001 002 --out labels.html")
    page = new_page(browser, 900, 400, 1.25)
    page.emulate_media(media="print")
    page.goto(Path("labels.html").resolve().as_uri())
    sheet = page.locator(".label").first.bounding_box()
    save("labels", shot(page, clip=sheet | {"width": 2 * sheet["width"]}))


def lent_device(browser):
    tagtrail("pack museum --out museum.pack\njoin museum.pack lent")
    with (
        open_tags("museum", Venue.load("museum"), write=False) as tags,
        Pn532Server() as reader,
        running("app", "lent", "--reader", reader.path) as url,
    ):
        page = new_page(browser, 480, 320)
        page.goto(url)
        page.wait_for_selector("body[data-ready]")
        waiting = shot(page)
        reader.place(tags[0])
        page.get_by_text("Visit counted").wait_for()
        save("lent-device", waiting, shot(page))


PICTURES = {each.__name__: each for each in (own_phone, labels, lent_device)}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), sync_playwright() as playwright:
        tagtrail(MUSEUM)
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)
        for name in sys.argv[1:] or PICTURES:
            PICTURES[name](chromium)
