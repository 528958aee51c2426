"""Runs the app as its users do, and works its page."""

import re
import subprocess
import sys
from contextlib import contextmanager

PATIENCE_MS = 30_000
CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
TAGTRAIL = [sys.executable, "-m", "tools"]


@contextmanager
def running(*arguments, program=TAGTRAIL):
    """Gives the URL that the command prints."""
    command = [*program, *map(str, arguments), "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


def marker(page, item):
    return page.locator(f'.marker[data-item="{item}"]')


def tap(page, item):
    marker(page, item).click()
    page.wait_for_selector(f'.marker.here[data-item="{item}"]', state="attached")


def listed(page, where="#recommendations .next"):
    return page.locator(where).evaluate_all("rows => rows.map(row => row.dataset.item)")


def open_screen(page, name):
    page.locator("#tabs").get_by_role("button", name=name).click()


def switch(page, name):
    open_screen(page, "Settings")
    with page.expect_response("**/api/settings"):
        page.get_by_role("switch", name=name).click()
    open_screen(page, "Explore")


def forget(page):
    open_screen(page, "My visit")
    page.get_by_role("button", name="Forget me").click()
    page.get_by_role("dialog").get_by_role("button", name="Forget").click()
    page.get_by_text("You are forgotten.").wait_for()
