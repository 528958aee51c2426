import subprocess
import sys
from importlib.util import find_spec

import pytest
from playwright.sync_api import expect

from federation.store import Store
from tests.support.browser import app_process, forget, listed, open_screen, phone, switch, tap
from tests.support.cli import TAGTRAIL, run
from tests.support.rigs import wait_until
from tools.ratings.outbox import read_outbox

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
    return Store(store).totals().ratings


def test_ratings_are_opt_in_guide_an_empty_tag_and_can_be_erased(browse, start, make_venue, store, stack):
    repository(stack, store)
    page = browse(start("app", make_venue()[0], "--repository", store))
    tap(page, "001")
    expect(phone(page).locator(".stars, .row-rating")).to_have_count(0)
    assert FAVOURITE not in listed(page)

    switch(page, "Rate what you see")
    expect(phone(page).locator(".row-rating")).to_have_count(3)
    assert listed(page)[0] == FAVOURITE
    phone(page).get_by_role("button", name="4 stars").click()
    expect(phone(page).locator(".stars .lit")).to_have_count(4)
    wait_until(lambda: ratings_in(store) == 601)
    assert "ratings" in forget(page)
    wait_until(lambda: ratings_in(store) == 600)


def test_with_the_repository_down_taps_work_and_staff_are_told(browse, start, make_venue, store, stack):
    folder, _ = make_venue()
    with app_process("app", folder, "--repository", store, stderr=subprocess.PIPE) as app:
        page = browse(app.url)
        switch(page, "Rate what you see")
        tap(page, "001")
        expect(phone(page).get_by_text("Predicted ratings are not available")).to_be_visible()
        assert len(listed(page)) == 3
        phone(page).get_by_role("button", name="5 stars").click()
        expect(phone(page).locator(".stars .lit")).to_have_count(5)
        expect(page.locator("#ratings-banner")).to_contain_text("Ratings wait")
        assert "Ratings wait" in app.stderr.readline()

    start("app", folder, "--repository", store)
    repository(stack, store)
    wait_until(lambda: not read_outbox(folder))
    assert ratings_in(store) == 601


def test_a_mistyped_repository_stops_the_app(make_venue, store):
    mistyped = store.with_name("rating.db")
    assert "rating.db" in run("app", make_venue()[0], "--repository", mistyped, "--port", 0, fails=True)


def test_a_lent_device_says_beforehand_how_long_ratings_can_be_erased(
    browse, start, make_venue, store, pn532
):
    page = browse(start("app", make_venue()[0], "--repository", store, "--reader", pn532.path))
    open_screen(page, "settings")
    expect(page.locator(".settings")).to_contain_text("until this visit ends")
    assert "can no longer be erased" in forget(page)


def test_the_app_needs_no_federation_extra(browse, start, make_venue):
    without_zenoh = "import sys; sys.modules['zenoh'] = None; from tools.cli import main; main()"
    page = browse(start("app", make_venue()[0], program=[sys.executable, "-c", without_zenoh]))
    tap(page, "001")
    open_screen(page, "settings")
    expect(phone(page).get_by_role("switch")).to_have_count(3)
