"""Takes the manual's screenshots again, from the product itself on the built-in museum.

    python docs/pictures/take_pictures.py [NAME...]

It needs the `test` extra and Chromium. Look at each picture before you commit it.
"""

import csv
import io
import os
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

from emulator import demo_venue  # noqa: E402
from emulator.chips import new_tag  # noqa: E402
from emulator.serve.pn532 import Pn532Server  # noqa: E402
from emulator.store import open_tags  # noqa: E402
from reader import Venue  # noqa: E402
from reader.app.server import listen  # noqa: E402
from tagformat.chips import CHIPS  # noqa: E402
from tests.support.browser import CHROMIUM_FLAGS, running, tap  # noqa: E402
from tests.support.cli import TAGTRAIL  # noqa: E402
from tests.support.console import drop, go, press, see  # noqa: E402
from tests.support.guide import Host, hosting  # noqa: E402
from tools.console.server import running_console  # noqa: E402

MUSEUM = f"""\
demo --export .
init museum --items items.csv --chip ntag216 --plan plan.webp --title "{demo_venue.NAME}" \
--logo logo.webp --colour {demo_venue.COLOUR} --welcome "{demo_venue.WELCOME[0].text}" \
--detail Material --guide https://example.org/guide/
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
        page.goto(f"{host.url}#now")
        page.wait_for_selector("body[data-saved]")
        page.get_by_role("button", name=demo_venue.TOUR).click()
        page.goto(f"{host.url}#4")
        page.wait_for_selector(".picture img")
        item = shot(page)
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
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


def emulator(browser):
    with running("demo") as url:
        page = new_page(browser, 1440, 860)
        page.goto(url)
        page.wait_for_selector("body[data-ready]")
        tap(page, "003")
        save("emulator", shot(page))


def first_page(browser):
    """In an empty folder, as staff first meet it."""
    Path("empty").mkdir()
    with (
        chdir("empty"),
        Pn532Server() as reader,
        listen(0) as port,
        running_console(None, reader.path, port) as started,
    ):
        page = new_page(browser, 1100, 680)
        page.goto(started.launch_url)
        see(page, "Make a new venue")
        save("console-welcome", shot(page))


def console(browser):
    with Pn532Server() as reader, listen(0) as port, running_console(None, reader.path, port) as started:
        page = new_page(browser, 1100, 680)
        page.goto(started.launch_url)

        def take(name, heading=None):
            if heading:
                page.get_by_role("heading", name=heading).evaluate(
                    "heading => scrollBy(0, heading.getBoundingClientRect().top - 110)"
                )
            save(f"console-{name}", shot(page))

        press(page, "Try the example museum")
        see(page, "Added: 30 items")
        take("columns", "Columns")
        press(page, "Start again", "Back to the first page", "Open museum")
        console_items(page, take)
        console_publishing(page, take)
        console_tags(page, take, reader)
        console_changes(page, take)


def console_items(page, take):
    go(page, "Items")
    press(page, "Close: Pilot's Boat", "Promote: Figurehead")
    see(page, "Unpromote")
    take("items")
    press(page, "Move: Great Anchor")
    take("place")
    press(page, "Cancel", "Reopen: Pilot's Boat", "Unpromote: Figurehead")


def console_publishing(page, take):
    go(page, "Devices")
    take("devices")
    go(page, "Publish")
    press(page, "Try a tag", "Choose Great Anchor")
    take("publish")
    tagtrail("backup museum")
    press(page, "Switch to a rehearsal")
    go(page, "Report")
    page.frame_locator("iframe").get_by_text("In short").wait_for()
    page.frame_locator("iframe").locator("h1").evaluate("title => scrollBy(0, title.offsetTop - 20)")
    take("report")
    press(page, "Switch to real tags")


def console_tags(page, take, reader):
    names = [item.name for item in Venue.load("museum").catalogue.items]
    tags = {name: new_tag(CHIPS["ntag216"], serial=serial) for serial, name in enumerate(names)}

    def present(outcome, some):
        for name in some:
            reader.place(tags[name])
            see(page, f"{outcome}: {name}")
        reader.remove()

    go(page, "Tags")
    press(page, "Write tags")
    present("Written", names[:2])
    take("write")
    present("Written", names[2:])
    go(page, "Tags")
    press(page, "Check the tags")
    present("Checked", names[:4] + names[5:11] + names[12:])
    press(page, "Stop")
    press(page, "The rest are missing", "They are missing")
    see(page, "Finished")
    go(page, "Tags")
    see(page, "Missing: 2")
    take("tags", "Check the tags")


def console_changes(page, take):
    with Path("items.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    rows[2]["name"] = "The Great Anchor"
    rows[-1] |= {"item": "031", "name": "Harbour at Night", "picture": ""}
    with Path("show.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    go(page, "Set up")
    drop(page, Path("show.csv").resolve(), Path("pictures").resolve())
    see(page, "Retired: 1 item")
    take("changes", "What will change")


PICTURES = {each.__name__: each for each in (own_phone, labels, lent_device, emulator, first_page, console)}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), sync_playwright() as playwright:
        tagtrail(MUSEUM)
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)
        # So that the console neither shows nor changes this user's list of venues.
        os.environ.update(HOME=scratch, XDG_CONFIG_HOME=scratch)
        for name in sys.argv[1:] or PICTURES:
            PICTURES[name](chromium)
