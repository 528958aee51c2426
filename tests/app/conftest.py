from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from emulator import demo_venue
from reader.venue import Venue
from tagformat.chips import CHIPS
from tests.support.browser import PATIENCE_MS, running

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture
def stack():
    with ExitStack() as opened:
        yield opened


@pytest.fixture
def browse(chromium, stack):
    """Opens a URL in a browser of its own. Any script error, or request to another place, fails the test."""
    faults = []

    def open_page(url, width=1440, height=900, motion="reduce"):
        context = chromium.new_context(viewport={"width": width, "height": height}, reduced_motion=motion)
        stack.callback(context.close)
        context.set_default_timeout(PATIENCE_MS)
        context.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.goto(url)
        page.wait_for_selector("body[data-ready]")
        return page

    yield open_page
    assert faults == []


@pytest.fixture(scope="package")
def demo():
    with running("demo") as url:
        yield url


@pytest.fixture
def start(stack):
    return lambda *arguments: stack.enter_context(running(*arguments))


@pytest.fixture
def make_venue(tmp_path):
    def make(items=None, chip="ntag215"):
        folder = tmp_path / "venue"
        folder.mkdir()
        venue = Venue.create(items or demo_venue.items(), CHIPS[chip])
        venue.save(folder)
        return folder, venue

    return make
