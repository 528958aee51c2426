from playwright.sync_api import expect

from emulator.store import open_tags
from reader.core.catalogue import Item
from tagformat.image import decode_image
from tests.support.browser import listed, open_screen, tap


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
    files = {path: path.read_bytes() for path in folder.iterdir()}

    page.get_by_role("button", name="Send 10 visitors").click()
    expect(page.locator("#visitors")).to_have_text("10")
    expect(other.locator("#sandbox-note")).to_contain_text("Sandbox:")
    tap(other, "013")
    assert {path: path.read_bytes() for path in folder.iterdir()} == files

    page.get_by_role("button", name="Leave the sandbox").click()
    expect(page.locator("#visitors")).to_have_text("0")
    tap(other, "018")
    after = stored(folder, venue)
    assert {number: counters.head.visits for number, counters in after.items()} == {0: 1, 7: 1, 17: 1}
    assert after[17].head.entries() == []


def test_names_stay_text_and_only_web_links_are_links(browse, start, make_venue):
    script, image = "<script>document.title='run'</script>", "<img src=x onerror=alert(1)>"
    folder, _ = make_venue([
        Item("a", script, image, "javascript:alert(1)"),
        Item("b", image, "Hall", "https://example.org/b"),
        Item("__proto__", "<script>", "Hall"),
    ])  # fmt: skip
    page = browse(start("app", folder))
    tap(page, "a")
    expect(page.locator("#here")).to_have_text(script)
    expect(page.locator("#memory code")).to_have_text("javascript:alert(1)")
    expect(page.locator("a")).to_have_count(0)
    assert sorted(page.locator("#recommendations b").all_text_contents()) == [image, "<script>"]
    tap(page, "b")
    expect(page.locator("a")).to_have_attribute("href", "https://example.org/b")
    expect(page.locator("#counts tbody th")).to_have_text([script])
    page.get_by_role("combobox").fill("<script>")
    expect(page.get_by_role("option")).to_have_count(2)
    open_screen(page, "My visit")
    expect(page.locator("#stops b")).to_have_text([script, image])
    expect(page.locator("main script, main img")).to_have_count(0)


def test_thousands_of_items_are_found_by_search_and_zoom(browse, start, make_venue):
    folder, _ = make_venue([Item(str(number), f"Café mug {number}") for number in range(3659)], "st25dv64k")
    page = browse(start("app", folder))
    page.get_by_role("combobox").fill("cafe")
    expect(page.locator("#match-count")).to_contain_text("3,651 more")
    page.get_by_role("combobox").fill("mug 2024")
    page.get_by_role("option").click()
    expect(page.locator("#here")).to_have_text("Café mug 2024")
    assert listed(page, ".marker.recommended") == listed(page) != []
    assert page.locator("#map *").count() < 100
    for _ in range(3):
        page.get_by_role("button", name="Zoom in").click()
    tap(page, "2023")
    page.get_by_role("button", name="Show the whole venue").click()
    page.locator("#map").click(position={"x": 100, "y": 100})
    expect(page.locator("#stop-count")).to_have_text("3")
