import signal
import sys

import pytest
from playwright.sync_api import expect

from emulator.store import open_tags
from reader.core.catalogue import Item
from reader.core.settings import Settings
from tagformat.image import decode_image
from tests.support.browser import app_process, forget, marker, open_screen, phone, tap


def stored(folder, venue):
    with open_tags(folder, venue, write=False) as tags:
        return {number: decode_image(venue.chip, tags[number].user_area()) for number in tags.in_use()}


def test_taps_are_stored_and_nothing_of_a_crowd_is(browse, start, make_venue):
    folder, venue = make_venue()
    url = start("app", folder)
    page, other = browse(url), browse(url)
    tap(page, "001")
    tap(page, "008")
    assert stored(folder, venue)[7].before == {0: 1}

    def files():
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    before = files()
    page.get_by_role("button", name="Send 10 visitors").click()
    expect(other.locator("#snackbar")).to_contain_text("taps now go to a sandbox")
    expect(other.locator("#sandbox-banner")).to_be_visible()
    expect(page.locator("#visitors")).to_have_text("10")
    tap(other, "013")
    assert files() == before

    page.get_by_role("button", name="Leave the sandbox").click()
    expect(other.locator("#snackbar")).to_contain_text("ended every visit")
    expect(phone(other).locator("#notice")).to_contain_text("The visit has ended")
    tap(other, "018")
    after = stored(folder, venue)
    assert {number: counters.head.visits for number, counters in after.items()} == {0: 1, 7: 1, 17: 1}
    assert after[17].head.entries() == []


def test_a_stop_that_may_not_have_been_counted_says_so_everywhere(browse, start, make_venue):
    folder, venue = make_venue()
    url = start("app", folder)
    page, other = browse(url), browse(url)
    page.get_by_role("switch", name="Pull away").check()
    tap(page, "001")
    tap(other, "001")
    with page.expect_response("**/api/tap"):
        phone(page).get_by_role("button", name="Try again").click()
    expect(phone(page).locator(".banner")).to_have_count(0)
    expect(phone(page).locator("#status")).to_have_text("May not have been counted")
    assert stored(folder, venue)[0].head.visits == 1
    open_screen(page, "visit")
    expect(phone(page).locator("#stops li")).to_contain_text("May not have been counted")


def test_a_visit_outlasts_a_restart_until_it_is_forgotten(browse, start, make_venue):
    folder, venue = make_venue()
    with app_process("app", folder) as app:
        page = browse(app.url)
        tap(page, "001")
        tap(page, "008")
        app.kill()
    expect(page.locator("#offline")).to_be_visible()
    expect(phone(page).locator("#here")).to_have_count(0)

    start("app", folder, port=app.port)
    expect(phone(page).locator("#here")).to_have_text("Whale Skeleton")
    expect(page.locator("#offline")).to_be_hidden()
    tap(page, "001")
    expect(phone(page).locator("#status")).to_contain_text("Already counted")
    assert stored(folder, venue)[0].head.visits == 1
    forget(page)
    assert list((folder / "visits").iterdir()) == []


def test_a_visit_that_a_restart_lost_is_said_to_have_ended(browse, start, make_venue):
    folder, _ = make_venue()
    with app_process("app", folder) as app:
        page = browse(app.url)
        page.get_by_role("button", name="Start from empty tags").click()
        expect(page.locator("#sandbox-banner")).to_be_visible()
        tap(page, "001")
    start("app", folder, port=app.port)
    expect(phone(page).locator("#notice")).to_contain_text("The visit has ended")
    expect(page.locator("#sandbox-banner")).to_be_hidden()


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGSTOP")
def test_a_frozen_app_is_reported(browse, make_venue):
    with app_process("app", make_venue()[0]) as app:
        page = browse(app.url)
        app.send_signal(signal.SIGSTOP)
        try:
            expect(page.locator("#offline")).to_be_visible()
            expect(phone(page).locator("#trouble")).to_contain_text("not answering")
        finally:
            app.send_signal(signal.SIGCONT)
        tap(page, "001")


def test_names_stay_text_and_only_web_links_are_links(browse, start, make_venue):
    script, image = "<script>document.title='run'</script>", "<img src=x onerror=alert(1)>"
    folder, _ = make_venue([
        Item("a", script, image, "javascript:alert(1)"),
        Item("b", image, "Hall", "https://example.org/b"),
        Item("__proto__", "<script>", "Hall"),
    ])  # fmt: skip
    page = browse(start("app", folder))
    tap(page, "a")
    expect(phone(page).locator("#here")).to_have_text(script)
    expect(page.locator("#memory code")).to_have_text("javascript:alert(1)")
    expect(phone(page).locator("a")).to_have_count(0)
    tap(page, "b")
    expect(phone(page).locator("a")).to_have_attribute("href", "https://example.org/b")
    expect(page.locator("#counts tbody th")).to_have_text([script])
    page.get_by_role("combobox").fill("<script>")
    expect(page.get_by_role("option")).to_have_count(2)
    page.get_by_role("button", name="Ordinary phone").click()
    marker(page, "a").click()
    expect(page.locator("#home-screen")).to_contain_text("javascript:alert(1)")
    expect(page.locator("#home-screen")).to_contain_text("--guide")
    expect(page.locator("main script, main img, main a")).to_have_count(0)


def test_a_finished_room_and_two_items_of_one_name(browse, start, make_venue):
    items = [Item("a", "Untitled", "East"), Item("b", "Untitled", "East"), Item("c", "Untitled", "West")]
    page = browse(start("app", make_venue(items, settings=Settings(same_cluster=True))[0]))
    expect(page.locator(".marker")).to_have_text(["Untitled (a)", "Untitled (b)", "Untitled (West)"])
    tap(page, "a")
    tap(page, "b")
    expect(phone(page).locator(".finished")).to_have_text("You have seen everything in this room.")
    open_screen(page, "visit")
    expect(phone(page).locator("#stops li")).to_have_count(2)
    assert len(set(phone(page).locator("#stops li").all_text_contents())) == 2


def test_leaving_the_sandbox_ends_the_ordinary_phones_visit_and_drops_its_guide(browse, start, make_venue):
    url = start("app", make_venue(settings=Settings(guide="https://example.org/guide/"))[0])
    page = browse(url)
    page.get_by_role("button", name="Send 10 visitors").click()
    page.get_by_role("button", name="Ordinary phone").click()
    marker(page, "003").click()
    expect(page.locator(".marker.here")).to_have_attribute("data-item", "003")
    page.get_by_role("button", name="Leave the sandbox").click()
    expect(page.locator("#home-screen")).to_contain_text("Hold near a tag")
    expect(page.locator("#tag-name")).to_be_empty()
    expect(page.locator(".marker.seen")).to_have_count(0)
    assert page.request.get(f"{url}guide/").status == 404
    marker(page, "013").click()
    expect(page.locator(".marker.seen")).to_have_attribute("data-item", "013")
    page.reload()
    page.wait_for_selector("body[data-ready]")
    page.get_by_role("button", name="Ordinary phone").click()
    expect(page.locator(".marker.seen")).to_have_attribute("data-item", "013")
