"""How soon the page answers a tap in the 3,659-item shop, against the demo. Needs Chromium on PATH.

    python -m benchmarks.app_speed [--data FOLDER] [--taps 60]

FOLDER, or $TAGTRAIL_DATA, holds shop-online-retail. The start of its log is replayed first.
The two pages take turns. A time runs from the click on a recommendation until the frame that shows the next
list has been drawn. The shop's taps are saved to disk, and the demo's are not.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.browser import CHROMIUM_FLAGS, TAGTRAIL, running

STOPS_IN_A_VISIT = 10
TIMED_TAP = """() => new Promise((resolve) => {
  const button = document.querySelector("button.next");
  const start = performance.now();
  const watcher = new MutationObserver(() => {
    if (document.querySelector(".marker.here")?.dataset.item !== button.dataset.item) return;
    watcher.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
  });
  watcher.observe(document.getElementById("markers"), { childList: true });
  button.click();
})"""


def begin_visit(page):
    page.locator("#new-visit").dispatch_event("click")
    page.get_by_role("button", name="Try a tag").click()
    page.wait_for_selector("button.next")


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
        for arguments in (
            ("init", shop, "--items", source / "items.csv", "--chip", "ntag215"),
            ("replay", shop, log),
        ):
            subprocess.run([*TAGTRAIL, *arguments], check=True, stdout=subprocess.DEVNULL)
        with running("demo") as demo_url, running("app", shop) as shop_url:
            times = measure({"demo": demo_url, "shop": shop_url}, given.taps)
    for name, values in times.items():
        slow = statistics.quantiles(values, n=10)[-1]
        print(f"{name}: median {statistics.median(values):.1f} ms, 90th percentile {slow:.1f} ms")
    ratio = statistics.median(times["shop"]) / statistics.median(times["demo"])
    print(f"shop / demo: {ratio:.2f}")
    sys.exit(ratio > 2)


if __name__ == "__main__":
    main()
