"""For tests of the visitor's screens: an awkward venue, a web host that keeps a log, and checks of a page."""

import mimetypes
import re
import wave
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from random import Random
from threading import Thread

from PIL import Image
from playwright.sync_api import expect

from reader.core.catalogue import Content, Item
from reader.core.settings import Settings
from reader.media import thumbnail_name
from reader.venue import Venue
from tagformat.chips import CHIPS

PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)

HEBREW = "מגילות ים המלח (קטע 4Q521)!"
MARKUP = '<img src=x onerror="alert(1)"> </script> {name} $&'
STORY = "The weaver set her warp in spring, and the cloth came off the loom with the first frost. " * 5
# Run before `AXE_FINDINGS`, by the browser's driver, since the page's own policy allows no added script.
AXE = files("axe_playwright_python").joinpath("axe.min.js").read_text(encoding="utf-8")
AXE_FINDINGS = """axe.run().then(({violations}) => violations
    .filter(({impact}) => ["serious", "critical"].includes(impact))
    .map(({id, nodes}) => `${id}: ${nodes[0].html}`))"""
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


def awkward_venue(folder):
    """Two floors, one with a plan. Several scripts, twins, a closed item (9) and a retired one (10)."""
    media = folder / "media"
    media.mkdir(parents=True)
    for name, size in {"loom.webp": (600, 900), "mask.webp": (1200, 400), "plan.webp": (900, 600)}.items():
        picture = Image.radial_gradient("L").resize(size).convert("RGB")
        picture.save(media / name)
        picture.resize((48, 48)).save(media / thumbnail_name(name))
    with wave.open(str(media / "loom.wav"), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(b"\x80" * 8000 * 20)
    loom = (
        Content(
            "",
            "",
            STORY,
            "Unknown weaver",
            "about 1780",
            "loom.webp",
            "loom.wav",
            "Listen.\nThe shuttle flies.",
        ),
        Content("de", "Webstuhl", "Die Weberin begann im Frühling."),
    )
    items = [
        Item("L1", "Loom", "1", "https://example.org/loom", floor="0", x=0.2, y=0.3, content=loom),
        Item("M2", "Mask", "1", floor="0", x=0.7, y=0.8, content=(Content(picture="mask.webp"),)),
        Item(
            "S3", HEBREW, "2", floor="0", x=0.9, y=0.1, content=(Content(description=f"{HEBREW} {HEBREW}"),)
        ),
        Item("U4", "Untitled", "12", floor="1"),
        Item("U5", "Untitled", "12", floor="1"),
        Item("P6", "St. Paul\u2019s Café", "Long Gallery", floor="1"),
        Item(
            "X7", MARKUP, MARKUP, "javascript:alert(1)", floor="1", content=(Content("", "", *[MARKUP] * 3),)
        ),
        Item("D8", "Donaudampfschifffahrtsgesellschaftskapitänsmütze aus der Großen Straße", "12", floor="1"),
        Item("K9", "神奈川沖浪裏", "Long Gallery", floor="1"),
        Item("C10", "Clock 1", "2", floor="0", closed=True),
        Item("R11", "Robe", "2", floor="0"),
    ]
    venue = Venue.create(items, CHIPS["ntag216"], Settings(title="Town Museum"))
    venue = replace(venue, catalogue=venue.catalogue.with_items(items, {10}), plans={"0": "plan.webp"})
    venue.save(folder)
    return venue


def pictured_venue(folder, count, rooms=12, noise=64):
    """Each item has a story, and a picture of its own: a square of `noise` random pixels a side."""
    (folder / "media").mkdir(parents=True)
    rng = Random(1)
    for number in range(count):
        picture = Image.frombytes("L", (noise, noise), rng.randbytes(noise * noise))
        picture.save(folder / "media" / f"{number:020x}.webp", method=0)
    items = [
        Item(
            f"i{n}",
            f"Item {n}",
            f"Room {n * rooms // count}",
            content=(Content(description=STORY, picture=f"{n:020x}.webp"),),
        )
        for n in range(count)
    ]
    return Venue.create(items, CHIPS["ntag216"], Settings(title="Town Museum"))


class Host:
    """Serves what `read(path)` gives, under a path of some depth, and notes every request."""

    PREFIX = "/some/where/"

    def __init__(self, read):
        self.read, self.log, self.is_up, self.url = read, [], True, ""

    def send(self, request, body):
        request.wfile.write(body)

    def answer(self, request):
        if not self.is_up:
            return
        path = request.path.partition("?")[0].removeprefix(self.PREFIX) or "index.html"
        self.log.append(path)
        status, headers, body = self.respond(path, request.headers)
        request.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            request.send_header(name, value)
        request.end_headers()
        self.send(request, body)

    def respond(self, path, asked):
        """The status, headers and body. A test can put a faulty one in its place."""
        body = self.read(path)
        if body is None:
            return 404, {"Content-Type": "text/html"}, b"<h1>Not found</h1>"
        headers = {"Content-Type": mimetypes.guess_type(path)[0] or "application/octet-stream"}
        if wanted := re.fullmatch(r"bytes=(\d+)-(\d*)", asked.get("Range", "")):
            start, end = int(wanted[1]), min(int(wanted[2] or len(body)) + 1, len(body))
            return 206, headers | {"Content-Range": f"bytes {start}-{end - 1}/{len(body)}"}, body[start:end]
        return 200, headers, body


@contextmanager
def hosting(host):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            host.answer(self)

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

        def handle_error(self, *_):
            """A browser may hang up at any time."""

    with Server(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        host.url = f"http://127.0.0.1:{server.server_port}{host.PREFIX}"
        try:
            yield host
        finally:
            server.shutdown()


@contextmanager
def phone(chromium, width=390, height=740, **options):
    """A browser of its own. A script error, a dialog of the browser's or a refused request fails the test."""
    faults = []
    with chromium.new_context(viewport={"width": width, "height": height}, **options) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        context.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        yield context
    assert faults == []


def ids(page, selector="#next > *"):
    return page.locator(selector).evaluate_all("rows => rows.map(row => row.dataset.item)")


def serious_findings(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE)
    return page.evaluate(AXE_FINDINGS)


def wait_until_saved(page):
    """Gives what works offline."""
    return page.wait_for_selector("body[data-saved]").get_attribute("data-saved")


def kept_files(page):
    """The paths and bytes of all that the phone keeps."""
    return page.evaluate("""async () => {
        const kept = {};
        for (const name of await caches.keys()) {
            const store = await caches.open(name);
            for (const key of await store.keys()) {
                const path = key.url.slice(new URL("./", location.href).href.length) || "index.html";
                kept[path] = await (await store.match(key))?.text();
            }
        }
        return kept;
    }""")


def touch_tag(page, host, number):
    """Opens a tag's link in this tab, and waits for its list."""
    page.goto(f"{host.url}#{number}")
    page.wait_for_url(f"**/#item/{number}")
    page.wait_for_selector(f'#here[data-number="{number}"]')
    page.wait_for_selector("#next", state="attached")
    return page
