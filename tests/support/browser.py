"""Runs the app as its users do, and works its page."""

import re
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from emulator import demo_venue
from reader.venue import Venue
from tagformat.chips import CHIPS
from tests.support.cli import TAGTRAIL

PATIENCE_MS = 30_000
CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@contextmanager
def app_process(*arguments, program=TAGTRAIL, port=0, **options):
    """The process, with the `url` that it printed and its `port`. `options` go to Popen."""
    command = [*program, *map(str, arguments), "--port", str(port), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            process.url, process.port = re.search(r"(http://\S+:(\d+)/)", process.stdout.readline()).groups()
            yield process
        finally:
            process.terminate()


@contextmanager
def running(*arguments, **options):
    """Gives the URL that the command prints."""
    with app_process(*arguments, **options) as process:
        yield process.url


@pytest.fixture
def stack():
    with ExitStack() as opened:
        yield opened


@pytest.fixture
def start(stack):
    return lambda *arguments, **options: stack.enter_context(running(*arguments, **options))


@pytest.fixture
def browse(chromium, stack):
    """Opens a URL in a browser of its own. Any script error, or request to another place, fails the test."""
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE_MS)
    faults = []

    def open_page(url, width=1440, height=900, motion="reduce", **options):
        size = {"width": width, "height": height}
        context = chromium.new_context(viewport=size, reduced_motion=motion, **options)
        stack.callback(context.close)
        context.set_default_timeout(PATIENCE_MS)
        context.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: _is_blocked(line.text) and faults.append(line.text))
        page.goto(url)
        page.wait_for_selector("body[data-ready]")
        return page

    yield open_page
    assert faults == []


def _is_blocked(message):
    """The guide's service worker is blocked on purpose."""
    return "Content Security" in message and "worker-src" not in message


@pytest.fixture
def make_venue(tmp_path):
    def make(items=None, chip="ntag215", settings=None):
        folder = tmp_path / "venue"
        folder.mkdir()
        venue = Venue.create(items or demo_venue.items(), CHIPS[chip], settings)
        venue.save(folder)
        return folder, venue

    return make


def phone(page):
    """The visitor's screens: the lent reader's frame in the sandbox, or a lent device's whole page."""
    return page.frame_locator("#lent-screen") if page.locator("#lent-screen").count() else page


def marker(page, item):
    return page.locator(f'.marker[data-item="{item}"]')


def tap(page, item):
    marker(page, item).click()
    page.wait_for_selector(f'.marker.here[data-item="{item}"]', state="attached")
    phone(page).locator(f'#here[data-item="{item}"]').wait_for(state="attached")


def survey_map(page):
    """A dict for each marker, as map_survey.js describes, and how many dots lie under a control."""
    return page.evaluate(Path(__file__).with_name("map_survey.js").read_text())


def items_of(rows):
    return rows.evaluate_all("rows => rows.map(row => row.dataset.item)")


def listed(page):
    return items_of(phone(page).locator("#next > li"))


def open_screen(page, view):
    phone(page).locator(f'#tabs [data-view="{view}"]').click()


def switch(page, name):
    open_screen(page, "settings")
    with page.expect_response("**/api/choose"):
        phone(page).get_by_role("switch", name=name).click()
    open_screen(page, "now")
    phone(page).locator(".settings").wait_for(state="detached")


def forget(page):
    """Gives what the screen then says."""
    open_screen(page, "visit")
    phone(page).get_by_role("button", name="Forget me").click()
    phone(page).get_by_role("dialog").get_by_role("button", name="Forget").click()
    return phone(page).locator("#notice", has_text="erased").inner_text()
