import shutil
import sys
import time
from dataclasses import replace
from urllib.request import Request, urlopen

from playwright.sync_api import expect
from werkzeug.test import Client

from emulator import demo_venue
from emulator.chips import new_tag
from emulator.store import Tags
from reader.app.context import AppContext
from reader.app.lent_device import LentDevice
from reader.core.catalogue import Catalogue, Content, Item
from reader.folder import create_folder
from reader.public import record_publication
from reader.screens.content import ScreenContent
from reader.storage.place import Place
from reader.storage.snapshot import SavedSnapshot
from reader.tap import Reader
from reader.venue import Venue
from tagformat.chips import CHIPS
from tagformat.image import decode_image
from tests.support.browser import listed, open_screen
from tests.support.rigs import wait_until
from tools.sticks.layout import Stick, sender_of
from tools.sticks.sending import put_pack


def counters(tag):
    return decode_image(tag.chip, tag.user_area())


def test_a_lent_device_follows_its_reader_and_loads_no_emulator(browse, start, make_venue, pn532):
    folder, venue = make_venue()
    tags = Tags(venue)
    without_emulator = "import sys; sys.modules['emulator'] = None; from tools.cli import main; main()"
    url = start("app", folder, "--reader", pn532.path, program=[sys.executable, "-c", without_emulator])
    page = browse(url, 800, 480)

    def hold(number, **how):
        pn532.place(tags[number], **how)
        expect(page.locator("#here")).to_have_text(venue.catalogue.items[number].name)

    hold(0)
    expect(page.locator("#status")).to_have_text("Visit counted")
    hold(7, pull_after=1)
    expect(page.locator(".banner")).to_contain_text("Hold a little longer")
    expect(page.locator("#next li")).to_have_count(3)
    hold(7)
    expect(page.locator("#status")).to_have_text("Visit counted")
    assert counters(tags[7]).before == {0: 1}

    pn532.place(new_tag(venue.chip, serial=1))
    expect(page.locator("#alert h2")).to_have_text("Empty tag")
    pn532.remove()
    page.get_by_role("button", name="OK").click()
    open_screen(page, "visit")
    expect(page.locator("main")).to_contain_text("30 minutes")
    page.get_by_role("button", name="Start a new visit").click()
    page.get_by_role("dialog").get_by_role("button", name="New visit").click()
    expect(page.locator(".welcome")).to_be_visible()
    hold(12)
    expect(page.locator("#status")).to_have_text("Visit counted")
    assert counters(tags[12]).before == {}


def test_a_desk_leaves_nothing_of_one_visitor_for_the_next(browse, start, make_venue, pn532):
    folder, venue = make_venue([Item(name, name, url=f"https://example.org/{name}") for name in "abcd"])
    tags = Tags(venue)
    page = browse(start("app", folder, "--reader", pn532.path, "--desk", "--idle", 3))
    pn532.place(tags[0])
    expect(page.locator("#status")).to_have_text("Visit counted")
    assert page.locator("a").count() == 0
    for _ in range(8):
        page.keyboard.press("Shift")
        time.sleep(0.5)
    expect(page.locator("#here")).to_have_text("a")

    page.locator("#language").click()
    page.get_by_role("button", name="Deutsch").click()
    open_screen(page, "visit")
    page.locator("#language").click()
    expect(page.locator(".welcome")).to_be_visible()
    expect(page.locator("dialog")).to_have_count(0)
    expect(page.locator("html")).to_have_attribute("lang", "en")
    assert list(folder.glob("visits/*")) == []
    pn532.place(tags[1])
    expect(page.locator("#status")).to_have_text("Visit counted")
    assert counters(tags[1]).before == {}


def test_a_visit_leaves_the_disk_with_no_page_open(start, make_venue, pn532):
    folder, venue = make_venue()
    start("app", folder, "--reader", pn532.path, "--idle", 1)
    pn532.place(Tags(venue)[0])
    wait_until(lambda: list(folder.glob("visits/*.app")))
    wait_until(lambda: not list(folder.glob("visits/*")))


def test_the_device_keeps_a_snapshot_of_the_tags(start, make_venue, pn532):
    folder, venue = make_venue()
    tags, url = Tags(venue), start("app", folder, "--reader", pn532.path)
    for number in range(7):
        pn532.place(tags[number])
        wait_until(lambda number=number: counters(tags[number]).head.visits)
        urlopen(Request(f"{url}api/new-visit", method="POST")).close()
    wait_until(lambda: len(SavedSnapshot(Place(folder)).rows()) >= 5)


def test_a_new_device_waits_for_a_stick_and_a_visit_outlasts_the_next(
    browse, start, make_venue, pn532, tmp_path
):
    master, venue = make_venue()
    tags, pocket, port = Tags(venue), tmp_path / "pocket", tmp_path / "ports/stick"
    for folder in (pocket, port.parent):
        folder.mkdir()
    page = browse(
        start("app", tmp_path / "secret name", "--reader", pn532.path, "--sticks", port.parent), 480, 320
    )
    note = page.locator("#staff-note")

    def plug_in(words):
        pocket.rename(port)
        expect(note).to_contain_text(words)
        expect(note.get_by_role("button", name="OK")).to_be_in_viewport(ratio=1)
        port.rename(pocket)

    plug_in("not made by this venue's console")
    expect(note).to_contain_text("Waiting for its first stick")
    put_pack(master, Stick(pocket))
    plug_in("its counts are on the stick")
    expect(page.locator(".welcome")).to_be_visible()
    assert "secret name" not in page.content()

    pn532.place(tags[0])
    expect(page.locator("#status")).to_have_text("Visit counted")
    page.locator("#language").click()
    page.get_by_role("button", name="Deutsch").click()
    expect(page.locator("html")).to_have_attribute("lang", "de")
    closed = listed(page)[0]
    items = [item._replace(closed=item.id == closed) for item in venue.catalogue.items]
    replace(Venue.load(master), catalogue=Catalogue(items)).save(master)
    put_pack(master, Stick(pocket))
    plug_in("its counts are on the stick")
    expect(page.locator("#here")).to_be_visible()
    expect(page.locator("html")).to_have_attribute("lang", "de")
    assert len(listed(page)) == 3 and closed not in listed(page)
    pn532.place(tags[7])
    wait_until(lambda: counters(tags[7]).before == {0: 1})
    assert len({sender_of(path)[0] for path in Stick(pocket).snapshots()}) == 1


def test_a_device_serves_nothing_of_a_closed_item_but_its_public_name(tmp_path):
    venue, folder = demo_venue.create(CHIPS["ntag216"]), tmp_path / "venue"
    create_folder(folder, venue, lambda draft: shutil.copytree(demo_venue.MEDIA, draft / "media"))
    venue = record_publication(folder)
    first, *others = venue.catalogue.items
    [picture] = {content.picture for content in first.content} - {""}
    secret = Content(description="Embargoed", maker="Embargoed", picture=picture)
    closed = first._replace(name="Embargoed", cluster="Embargoed", closed=True, content=(secret,))
    venue = replace(venue, catalogue=Catalogue([closed, *others]))
    lent = LentDevice(60)
    lent.open(AppContext(Reader(venue), folder))
    client = Client(lent)
    paths = [f"/content/{name}" for name in ScreenContent(venue, folder)]
    answers = [client.get(path) for path in (*paths, "/api/setup", "/api/screen", "/api/list/0")]
    assert {answer.status_code for answer in answers} == {200}
    served = "".join(answer.text for answer in answers)
    assert first.name in served and "Embargoed" not in served and picture not in served
    for name in (picture, picture.replace(".webp", ".small.webp")):
        assert (folder / "media" / name).exists() and client.get(f"/content/media/{name}").status_code == 404
    assert client.get(f"/content/media/{venue.settings.logo}").status_code == 200
