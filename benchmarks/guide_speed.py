"""How soon the guide shows a list on a slow phone. Needs Chromium on PATH.

    python -m benchmarks.guide_speed [--items 150 400 20000] [--runs 5] [--language en]

The host is on loopback, and is itself the slow link: each request waits 150 ms, and all share 1.6 Mbit/s.
That also slows the service worker, which a browser's own throttling of a page does not. The host compresses
nothing and sends no caching headers. The page's processor is slowed 4 times.

The venue is invented. Each item has one of 150 pictures, and 600 characters in two languages. Every row has
its full length. A time runs from the start of the navigation until the frame with the list has been drawn.
The whole run takes about four minutes, and wants an idle machine.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from pathlib import Path
from random import Random
from threading import Lock

from PIL import Image
from playwright.sync_api import sync_playwright

from reader.core.catalogue import Content, Item
from reader.core.ranking.guide_rows import FADES, ROW_LENGTH, Score, guide_rows
from reader.core.ranking.reasons import Reason
from reader.core.ranking.totals import Totals
from reader.core.settings import Settings
from reader.media import PICTURE_PIXELS, THUMBNAIL_PIXELS, thumbnail_name
from reader.screens.content import ScreenContent
from reader.venue import Venue
from tagformat.chips import CHIPS
from tests.support.browser import CHROMIUM_FLAGS
from tests.support.guide import Host, hosting
from tools.guide.site import GuideSite

LATENCY_S, BYTES_PER_S, SLOWDOWN = 0.15, 200_000, 4
PACKET_BYTES = 4000
DISTINCT_PICTURES = 150
WORDS = "amber bronze carved harbour lantern marble painted portrait river silver vessel winter".split()  # noqa: SIM905
BARE_PAGE = b'<!doctype html><h1 id="here" data-item="item-0">Vase</h1><ol id="next"><li>Loom<li>Mask</ol>'
WATCH_FOR_LIST = """
window.listOf = (id, start) => new Promise((resolve) => {
  const watcher = new MutationObserver(() => {
    if (!document.querySelector(`#here[data-item="${id}"]`) || !document.querySelector("#next li")) return;
    watcher.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
  });
  watcher.observe(document, { childList: true, subtree: true });
});
listOf(`item-${location.hash.slice(1)}`, 0).then(console.info);
"""
CHANGE_ADDRESS = (
    "(n) => { const list = listOf(`item-${n}`, performance.now()); location.hash = n; return list; }"
)


class SlowHost(Host):
    def __init__(self, read):
        super().__init__(read)
        self._lock, self._free_at = Lock(), 0.0

    def answer(self, request):
        time.sleep(LATENCY_S)
        super().answer(request)

    def send(self, request, body):
        due = time.monotonic()
        for start in range(0, len(body), PACKET_BYTES):
            packet = body[start : start + PACKET_BYTES]
            with self._lock:
                due = self._free_at = max(self._free_at, due) + len(packet) / BYTES_PER_S
            time.sleep(max(0, due - time.monotonic()))
            request.wfile.write(packet)


def invent_site(count, folder, rng):
    media = folder / "media"
    media.mkdir()
    for number in range(DISTINCT_PICTURES):
        blotches = Image.frombytes("RGB", (48, 36), rng.randbytes(48 * 36 * 3))
        picture = blotches.resize((PICTURE_PIXELS, PICTURE_PIXELS * 3 // 4), Image.Resampling.BICUBIC)
        name = f"{number:020x}.webp"
        picture.save(media / name, method=0)
        picture.resize((THUMBNAIL_PIXELS,) * 2, box=(0, 0, 500, 500)).save(
            media / thumbnail_name(name), method=0
        )

    def words(length):
        return " ".join(rng.choices(WORDS, k=length)).capitalize()

    def item(number):
        picture = f"{number % DISTINCT_PICTURES:020x}.webp"
        content = Content("", "", words(85), words(2), "1850", picture), Content("de", words(4), words(85))
        return Item(f"item-{number}", words(4), f"Room {number * 12 // count}", content=content)

    venue = Venue.create([*map(item, range(count))], CHIPS["ntag216"], Settings(title="Town Museum"))
    rows = [
        [
            Score(other, rng.randrange(100), rng.randrange(100), Reason.NEXT)
            for other in rng.sample(range(count), ROW_LENGTH)
        ]
        for _ in range(count)
    ]
    return GuideSite(
        venue,
        ScreenContent(venue, folder),
        guide_rows(venue.catalogue, venue.settings, Totals(count))._replace(rows=rows, fades=FADES),
    )


def new_tab(context, url):
    """The tab, and the time to its list."""
    page = context.new_page()
    devtools = context.new_cdp_session(page)
    devtools.send("Emulation.setCPUThrottlingRate", {"rate": SLOWDOWN})
    # Asking the page would make it load Playwright's own large script, on the slowed processor.
    with page.expect_console_message(lambda line: line.type == "info") as said:
        devtools.send("Page.navigate", {"url": url})
    return page, float(said.value.text)


def new_phone(browser, language):
    context = browser.new_context(viewport={"width": 390, "height": 740}, is_mobile=True, locale=language)
    context.set_default_timeout(120_000)
    context.add_init_script(WATCH_FOR_LIST)
    return context


def one_visit(browser, host, numbers, language):
    with new_phone(browser, language) as context:
        page, first = new_tab(context, f"{host.url}#{numbers[0]}")
        # A visitor takes some seconds to reach the next item. The download is still under way then.
        page.wait_for_timeout(10_000)
        same_tab = page.evaluate(CHANGE_ADDRESS, numbers[1])
        page.close()
        _, later = new_tab(context, f"{host.url}#{numbers[2]}")
        return first, same_tab, later


def bare_page(browser):
    """What any page takes in a new tab: three lines with no script or style, from a host with no delay."""
    with hosting(Host(lambda path: BARE_PAGE)) as host, new_phone(browser, "en") as context:
        return new_tab(context, f"{host.url}#0")[1]


def in_words(ms):
    return f"{statistics.median(ms):.0f} ({min(ms):.0f} to {max(ms):.0f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--items", type=int, nargs="+", default=[150, 400, 20_000])
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--language", default="en")
    chosen, rng = parser.parse_args(), Random(1)
    print("Milliseconds, as median (least to most)")
    print("| Items | First list | Later tap, same tab | Later tap, new tab |\n|---|---|---|---|")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)
        for count in chosen.items:
            with tempfile.TemporaryDirectory() as folder:
                site = invent_site(count, Path(folder), rng)
                with hosting(SlowHost(site.get)) as host:
                    visits = [
                        one_visit(browser, host, rng.sample(range(count), 3), chosen.language)
                        for _ in range(chosen.runs)
                    ]
            cells = map(in_words, zip(*visits, strict=True))
            print(f"| {count:,} | {' | '.join(cells)} |", flush=True)
        print(f"| A bare page | | | {in_words([bare_page(browser) for _ in range(chosen.runs)])} |")
        browser.close()


if __name__ == "__main__":
    main()
