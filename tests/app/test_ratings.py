import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib.util import find_spec

import pytest
from playwright.sync_api import expect

from emulator.app.ratings import OUTBOX_FILE
from federation.store import Store
from tests.support.browser import TAGTRAIL, forget, listed, open_screen, running, switch, tap
from tests.support.rigs import wait_until

FAVOURITE = "030"


@pytest.fixture
def store(tmp_path, require):
    """Everybody likes one item far from the entrance, and thinks little of the others."""
    require(find_spec("zenoh"), "the federation extra")
    path = tmp_path / "ratings.db"
    items = [f"{number:03}" for number in range(1, 31)]
    rows = [
        (f"u{user}", item, 5 if item == FAVOURITE else 2 + user % 2) for user in range(20) for item in items
    ]
    Store(path, create=True).add(rows)
    return path


def repository(stack, store):
    from federation.client import Client
    from federation.network import free_address

    command = [*TAGTRAIL, "federation", "serve", store, "--listen", free_address()]
    process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
    stack.callback(process.kill)
    assert "Serving" in process.stdout.readline()
    with Client(store) as client:
        client.predict({}, [FAVOURITE], deadline_s=30, fresh=True)


def ratings_in(store):
    with closing(sqlite3.connect(store)) as database:
        return database.execute("SELECT count(*) FROM ratings").fetchone()[0]


def test_ratings_are_opt_in_guide_an_empty_tag_and_can_be_erased(browse, start, make_venue, store, stack):
    repository(stack, store)
    page = browse(start("app", make_venue()[0], "--repository", store))
    tap(page, "001")
    expect(page.locator(".stars, .predicted")).to_have_count(0)
    assert FAVOURITE not in listed(page)

    switch(page, "Rate what you see")
    expect(page.locator(".predicted")).to_have_count(3)
    assert listed(page)[0] == FAVOURITE
    page.get_by_role("button", name="4 stars").click()
    expect(page.locator("#explore .stars .lit")).to_have_count(4)
    wait_until(lambda: ratings_in(store) == 601)
    forget(page)
    wait_until(lambda: ratings_in(store) == 600)


def test_with_the_repository_down_taps_work_and_ratings_wait(browse, start, make_venue, store, stack):
    folder, _ = make_venue()
    with running("app", folder, "--repository", store) as url:
        page = browse(url)
        switch(page, "Rate what you see")
        tap(page, "001")
        expect(page.get_by_text("Predicted ratings are not available")).to_be_visible()
        assert len(listed(page)) == 3
        page.get_by_role("button", name="5 stars").click()
        expect(page.locator("#explore .stars .lit")).to_have_count(5)
    expect(page.locator("#offline")).to_be_visible()

    start("app", folder, "--repository", store)
    repository(stack, store)
    wait_until(lambda: not (folder / OUTBOX_FILE).exists())
    assert ratings_in(store) == 601


def test_the_app_needs_no_federation_extra(browse, make_venue):
    without_zenoh = "import sys; sys.modules['zenoh'] = None; from tools.cli import main; main()"
    with running("app", make_venue()[0], program=[sys.executable, "-c", without_zenoh]) as url:
        page = browse(url)
        tap(page, "001")
        open_screen(page, "Settings")
        expect(page.get_by_role("switch", name="Rate what you see")).to_be_disabled()
