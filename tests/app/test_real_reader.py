import time

from playwright.sync_api import expect

from emulator.app.guide import Guide
from emulator.app.phone import Phone
from emulator.chips import new_tag
from emulator.field import touch
from emulator.store import Tags
from tagformat.image import decode_image
from tests.support.rigs import wait_until


def counters(tag):
    return decode_image(tag.chip, tag.user_area())


def test_a_lent_device_follows_its_reader(browse, start, make_venue, pn532):
    folder, venue = make_venue()
    tags = Tags(venue)
    page = browse(start("app", folder, "--reader", pn532.path), 800, 480)
    expect(page.locator("#map")).to_have_count(0)
    expect(page.locator("#idle-note")).to_contain_text("30 minutes")

    def hold(number, **how):
        pn532.place(tags[number], **how)
        expect(page.locator("#here")).to_have_text(venue.catalogue.items[number].name)

    hold(0)
    expect(page.locator("#outcome")).to_have_text("Visit counted")
    hold(7, pull_after=1)
    expect(page.locator(".banner")).to_contain_text("Hold a little longer")
    expect(page.locator("#recommendations li")).to_have_count(3)
    hold(7)
    expect(page.locator("#outcome")).to_have_text("Visit counted")
    assert counters(tags[7]).before == {0: 1}

    pn532.place(new_tag(venue.chip, serial=1))
    expect(page.locator("#alert h3")).to_have_text("Empty tag")
    pn532.remove()
    page.get_by_role("button", name="Start a new visit").click()
    expect(page.get_by_role("heading", name="Hold near a tag")).to_be_visible()
    pn532.unplug()
    expect(page.get_by_role("heading", name="The reader is not connected")).to_be_visible()
    pn532.plug_in()
    hold(12)
    expect(page.locator("#outcome")).to_have_text("Visit counted")
    assert counters(tags[12]).before == {}


def test_a_desk_clears_its_screen_for_the_next_stranger(browse, start, make_venue, pn532):
    folder, venue = make_venue()
    tags = Tags(venue)
    page = browse(start("app", folder, "--reader", pn532.path, "--desk", "--idle", 1))
    expect(page.locator("#idle-note")).to_contain_text("1 second")
    for tag in (tags[0], tags[7]):
        pn532.place(tag)
        wait_until(lambda tag=tag: counters(tag).head.visits)
        time.sleep(1)
        expect(page.get_by_role("heading", name="Hold near a tag")).to_be_visible()
    assert (counters(tags[7]).head.visits, counters(tags[7]).before) == (1, {})


def test_idle_time_parts_strangers_even_with_no_page_open(make_venue):
    _, venue = make_venue()
    tags, now = Tags(venue), 0
    phone = Phone(Guide(venue, "Museum"), idle_s=60, clock=lambda: now)
    phone.choose({"top": 5})
    for pause_s, number in ((0, 0), (59, 1), (59, 2), (60, 3)):
        now += pause_s
        phone.tap(touch(tags[number]))
    assert counters(tags[2]).before == {0: 1, 1: 1}
    assert counters(tags[3]).before == {}
    assert len(phone.screen()["recommendations"]) == 3


def test_the_list_is_on_screen_before_the_first_write(make_venue):
    _, venue = make_venue()
    phone, tag = Phone(Guide(venue, "Museum")), touch(Tags(venue)[0])
    write, screens = tag.write, []

    def watched_write(offset, data):
        screens.append(phone.screen())
        write(offset, data)

    tag.write = watched_write
    phone.tap(tag)
    assert (len(screens[0]["recommendations"]), screens[0]["tap"]) == (3, None)
