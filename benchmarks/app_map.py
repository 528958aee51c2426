"""Whether the sandbox's map can be read and clicked on real catalogues. Needs Chromium on PATH.

    python -m benchmarks.app_map [--data FOLDER] [--size 1280x800]

FOLDER, or $TAGTRAIL_DATA, holds the three venues. The start of each log is replayed. Then items are tapped in
turn, each in a new visit: all of them, or 88 drawn at random. Where an item has a marker, the mouse clicks
that, and otherwise it is found by search. After each tap the whole map is measured.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from playwright.sync_api import sync_playwright

from reader.venue import Venue
from tests.support.browser import CHROMIUM_FLAGS, listed, marker, phone, running, survey_map
from tests.support.cli import TAGTRAIL

VENUES = ("museum-hecht", "city-melbourne", "shop-online-retail")
ROWS, MOST_TAPS = 10_000, 88
NEW_VISIT = """() => fetch("/api/new-visit", {
  method: "POST", headers: { "X-Visitor": localStorage["tagtrail-visitor"] },
}).then(() => {})"""


def tap_and_measure(page, item):
    page.evaluate(NEW_VISIT)
    page.wait_for_selector(".marker.here", state="detached")
    is_clicked = bool(marker(page, item).count())
    if is_clicked:
        box = marker(page, item).bounding_box()
        page.wait_for_timeout(500)  # Or it may pass for the second half of a double click.
        with page.expect_request("**/api/tap") as request:
            page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        if request.value.post_data_json["item"] != item:
            return Counter({"clicks": 1, "clicks on another item": 1})
    else:
        page.get_by_role("combobox").fill(item)
        page.keyboard.press("Enter")
    phone(page).locator(f'#here[data-item="{item}"]').wait_for()
    markers, covered_dots = survey_map(page)
    named = {one["item"] for one in markers if one["named"]}
    return Counter({
        "clicks": is_clicked,
        "clicks on another item": 0,
        "markers": len(markers),
        "markers with a whole name": len(named),
        "markers or dots under another": covered_dots + sum(not one["reached"] for one in markers),
        "tapped items named": item in named,
        "recommendations": len(listed(page)),
        "recommendations named": len(named & set(listed(page))),
        "recommendations marked at the edge": sum(one["beyond"] for one in markers),
    })  # fmt: skip


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    known = os.environ.get("TAGTRAIL_DATA")
    parser.add_argument("--data", type=Path, default=known, required=not known)
    parser.add_argument("--size", default="1280x800")
    given = parser.parse_args()
    size = dict(zip(("width", "height"), map(int, given.size.split("x")), strict=True))
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)
        for name in VENUES:
            folder, log = Path(scratch, name), Path(scratch, "visits.csv")
            rows = (given.data / name / "visits.csv").read_bytes().splitlines()
            log.write_bytes(b"\n".join(rows[: ROWS + 1]))
            for arguments in (
                ("init", folder, "--items", given.data / name / "items.csv", "--chip", "ntag216"),
                ("replay", folder, log),
            ):
                subprocess.run([*TAGTRAIL, *arguments], check=True, stdout=subprocess.DEVNULL)
            items = [item.id for item in Venue.load(folder).catalogue.items]
            tapped, totals = Random(0).sample(items, min(len(items), MOST_TAPS)), Counter()
            with running("app", folder) as url:
                page = browser.new_page(viewport=size, reduced_motion="reduce")
                page.goto(url)
                page.wait_for_selector("body[data-ready]")
                for item in tapped:
                    totals.update(tap_and_measure(page, item))
                page.close()
            print(
                f"{name}, {len(tapped)} taps:",
                *(f"  {what}: {n:,}" for what, n in totals.items()),
                sep="\n",
                flush=True,
            )


if __name__ == "__main__":
    main()
