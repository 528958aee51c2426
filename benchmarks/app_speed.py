"""How soon the app starts, and how soon its page answers a tap. Needs Chromium on PATH.

    python -m benchmarks.app_speed [--data FOLDER] [--taps 60]

FOLDER, or $TAGTRAIL_DATA, holds shop-online-retail. The start of its log is replayed first.
The demo's page and the shop's take turns. A tap's time runs from the click on a recommendation's marker until
the frame that shows the next list has been drawn. The shop's taps are saved to disk, and the demo's are not.
A start's time is the CPU time that the app has used when it prints its address.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.browser import CHROMIUM_FLAGS, app_process, open_screen, phone, running
from tests.support.cli import TAGTRAIL

STOPS_IN_A_VISIT = 10
LARGE_VENUE_ITEMS = 60_000
TIMED_TAP = """() => new Promise((resolve) => {
  const marker = document.querySelector(".marker.recommended");
  const screens = document.getElementById("lent-screen").contentDocument;
  const start = performance.now();
  const watcher = new MutationObserver(() => {
    if (screens.getElementById("here")?.dataset.item !== marker.dataset.item) return;
    watcher.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
  });
  watcher.observe(screens.body, { childList: true, subtree: true });
  marker.click();
})"""


def begin_visit(page):
    open_screen(page, "visit")
    phone(page).get_by_role("button", name="New visit").click()
    if phone(page).get_by_role("dialog").is_visible():  # It asks first, unless the visit is empty.
        phone(page).get_by_role("dialog").get_by_role("button", name="New visit").click()
    phone(page).get_by_role("button", name="Try a tag").click()
    page.wait_for_selector(".marker.recommended")


def start_cpu_s(*arguments):
    before = os.times()
    with app_process(*arguments, stderr=subprocess.DEVNULL) as app:
        app.kill()
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def measure(urls, taps):
    times = {name: [] for name in urls}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)
        size = {"width": 1440, "height": 900}
        pages = {name: browser.new_page(viewport=size, reduced_motion="reduce") for name in urls}
        for name, page in pages.items():
            page.goto(urls[name])
            page.wait_for_selector("body[data-ready]")
        for turn in range(taps):
            for name, page in pages.items():
                if turn % STOPS_IN_A_VISIT == 0:
                    begin_visit(page)
                page.wait_for_timeout(100)
                times[name].append(page.evaluate(TIMED_TAP))
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    known = os.environ.get("TAGTRAIL_DATA")
    parser.add_argument("--data", type=Path, default=known, required=not known)
    parser.add_argument("--taps", type=int, default=60)
    parser.add_argument("--rows", type=int, default=30_000, help="of the log to replay first")
    given = parser.parse_args()
    source = given.data / "shop-online-retail"
    with tempfile.TemporaryDirectory() as scratch:
        shop, log = Path(scratch, "shop"), Path(scratch, "visits.csv")
        log.write_bytes(b"\n".join((source / "visits.csv").read_bytes().splitlines()[: given.rows + 1]))
        large, items = Path(scratch, "large"), Path(scratch, "items.csv")
        items.write_text("item,name\n" + "".join(f"{n},Book {n}\n" for n in range(LARGE_VENUE_ITEMS)))
        for arguments in (
            ("init", large, "--items", items, "--chip", "ntag216"),
            ("init", shop, "--items", source / "items.csv", "--chip", "ntag215"),
            ("replay", shop, log),
        ):
            subprocess.run([*TAGTRAIL, *arguments], check=True, stdout=subprocess.DEVNULL)
        no_reader = "--reader", f"pn532:{Path(scratch, 'absent')}"
        for name, arguments in {
            "demo": ["demo"],
            "the shop's sandbox": ["app", shop],
            "a lent device in the shop": ["app", shop, *no_reader],
            f"a lent device with {LARGE_VENUE_ITEMS:,} items": ["app", large, *no_reader],
        }.items():
            print(f"start, {name}: {start_cpu_s(*arguments):.1f} CPU s")
        with running("demo") as demo_url, running("app", shop) as shop_url:
            times = measure({"demo": demo_url, "shop": shop_url}, given.taps)
    for name, values in times.items():
        slow = statistics.quantiles(values, n=10)[-1]
        print(f"tap, {name}: median {statistics.median(values):.1f} ms, 90th percentile {slow:.1f} ms")


if __name__ == "__main__":
    main()
