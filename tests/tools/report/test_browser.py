import shutil
import subprocess
from pathlib import Path

import pytest

from reader.core.catalogue import Item

NAMES = ["<script>", "=1+1", '"><img src=x onerror=alert(1)>', "</title></svg>{{ 7 * 7 }}", "W" * 90]


@pytest.mark.parametrize(("width", "scheme", "lat"), [(1100, "light", 50.0), (320, "dark", None)])
def test_text_stays_text_and_nothing_is_requested(chromium, report, site, width, scheme, lat):
    urls = ["https://example.org/?a=1&b='2'", "javascript:alert(1)", "", "", ""]
    items = [
        Item(f"<i>{at}", name, f"<b>Room {at % 2}", url, lat, lat and at / 100)
        for at, (name, url) in enumerate(zip(NAMES, urls, strict=True))
    ]
    world = site(items=items).crowd((0, 1, 2, 3, 4))
    old = world.save(Path("old"))
    report(
        world.crowd((0, 1, 2, 3, 4), times=3).save(Path("new"), 2),
        "--since",
        old,
        "--title",
        "</title><script>",
    )
    address, requests, complaints = Path("report.html").resolve().as_uri(), [], []
    with chromium.new_context(viewport={"width": width, "height": 800}, color_scheme=scheme) as context:
        page = context.new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(address)

        assert page.get_by_role("heading", level=1).inner_text() == "</title><script>"
        assert page.locator("script, img, i").count() == 0
        most = page.get_by_role("table", name="Most visited", exact=True)
        assert most.locator("th > bdi, a > bdi").all_inner_texts() == NAMES[:3]
        assert most.get_by_role("cell").first.inner_text() == "3"
        assert sorted(page.get_by_role("img").locator(".disc title").all_text_contents()) == sorted(NAMES)
        assert page.locator("svg:visible").get_attribute("class") == ("wide" if width > 700 else "narrow")
        links = {link.get_attribute("href") for link in page.locator("main a").all()}
        assert links == {urls[0]}
        assert page.evaluate("document.documentElement.scrollWidth") == width
        paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert (paper == "rgb(255, 255, 255)") == (scheme == "light")
        assert "default-src 'none'" in page.locator("[http-equiv=Content-Security-Policy]").get_attribute(
            "content"
        )
    assert (requests, complaints) == ([address], [])


def test_on_paper_the_picture_stays_with_its_key(chromium, require, report, site):
    require(shutil.which("pdftotext"), "poppler-utils")
    items = [Item(str(at), f"Exhibit {at} " + "with a long name " * 3, f"Room {at // 2}") for at in range(26)]
    report(site(items=items).crowd(range(26), times=3).save(Path("backup")))
    with chromium.new_context() as context:
        page = context.new_page()
        page.goto(Path("report.html").resolve().as_uri())
        page.pdf(path="report.pdf", format="A4")
    text = subprocess.run(["pdftotext", "report.pdf", "-"], capture_output=True, text=True, check=True).stdout
    [sheet] = [sheet for sheet in text.split("\f") if "A thicker arrow" in sheet]
    assert "How visitors move" in sheet
    assert sheet.count("Exhibit 25 ") >= 2
    assert "Room 12" in sheet
