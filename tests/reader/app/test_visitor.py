import time
from dataclasses import replace

import pytest

from emulator.chips import new_tag
from emulator.field import touch
from emulator.store import Tags
from reader.app import visitor as visitor_module
from reader.app.context import AppContext
from reader.app.server import BadRequestError
from reader.app.staff_tag import staff_tag_frame
from reader.app.visitor import Forgotten, Visitor
from reader.core.catalogue import Catalogue
from reader.links.tag import tag_left
from reader.tap import Reader
from tagformat.chips import CHIPS
from tagformat.image import decode_image


class Repository:
    """Ratings in memory. While it is `down`, erasures wait."""

    problem = None
    down = False

    def __init__(self):
        self.stars = {}

    def rate(self, user, item, stars):
        self.stars.setdefault(user, {})[item] = stars

    def forget(self, user):
        if not self.down:
            self.stars.pop(user, None)

    def is_erased(self, user, wait_s=0):
        return user not in self.stars


class Device:
    """A lent device whose clock the test moves, and whose app it restarts."""

    def __init__(self, folder, venue):
        self.folder, self.venue, self.tags = folder, venue, Tags(venue)
        self.now, self.ratings, self.warnings = time.time(), Repository(), []
        self.restart()

    def restart(self, shared=True):
        context = AppContext(Reader(self.venue), self.folder, self.ratings, self.warnings.append)
        self.visitor = Visitor(context, "lent", shared=shared, idle_s=60, clock=lambda: self.now)

    def tap(self, number, **how):
        return self.visitor.tap(touch(self.tags[number], **how))

    def rate(self, number):
        self.visitor.choose({"ratings": True})
        self.tap(number)
        self.visitor.rate(number, 5)

    def counters(self, number):
        return decode_image(self.venue.chip, self.tags[number].user_area())

    def listed(self):
        return [one["number"] for one in self.visitor.screen()["next"]]

    def saved_visits(self):
        return list(self.folder.glob("visits/*"))


@pytest.fixture
def device(make_venue):
    return Device(*make_venue())


def test_idle_time_parts_strangers_even_with_no_page_open(device):
    device.visitor.choose({"top": 5})
    for pause_s, number in ((0, 0), (59, 1), (59, 2), (60, 3)):
        device.now += pause_s
        device.tap(number)
    assert device.counters(2).before == {0: 1, 1: 1}
    assert device.counters(3).before == {}
    assert len(device.listed()) == 3


def test_using_the_screen_puts_off_the_end_of_a_visit_even_over_a_restart(device):
    device.tap(0)
    for _ in range(3):
        device.now += 50
        device.visitor.note_use()
    device.restart()
    assert device.visitor.screen()["here"] == 0
    device.now += 60
    device.visitor.end_if_idle()
    assert device.saved_visits() == []


def test_the_list_is_on_screen_before_the_first_write(device):
    tag = touch(device.tags[0])
    write, screens = tag.write, []

    def watched_write(offset, data):
        screens.append(device.visitor.screen())
        write(offset, data)

    tag.write = watched_write
    device.visitor.tap(tag)
    assert (len(screens[0]["next"]), screens[0]["status"]) == (3, "writing")


def test_a_restart_carries_on_and_no_tag_counts_the_visitor_again(device):
    device.visitor.choose({"top": 5})
    device.tap(0)
    device.tap(1)
    before = device.visitor.screen()
    device.restart()
    kept = ("visit_id", "here", "next", "visit", "settings", "status")
    assert [device.visitor.screen()[name] for name in kept] == [before[name] for name in kept]
    device.tap(0)
    device.tap(2)
    assert (device.counters(0).head.visits, device.counters(2).before) == (1, {0: 1, 1: 1})


@pytest.mark.parametrize("cause", ["idle", "switched off", "damaged"])
def test_a_saved_visit_that_is_over_or_unreadable_is_erased_at_the_start(device, cause, monkeypatch):
    device.tap(0)
    if cause == "idle":
        device.now += 60
    elif cause == "switched off":
        monkeypatch.setattr(visitor_module, "this_boot", lambda: "another")
    else:
        [path] = device.saved_visits()
        path.write_bytes(path.read_bytes()[:-1])
    device.restart()
    assert (device.visitor.screen()["visit"], device.saved_visits()) == ([], [])


def test_a_folder_that_cannot_be_written_stops_no_tap(device):
    (device.folder / "visits").write_text("in the way")
    assert device.tap(0).counted and device.tap(1).counted
    assert len(device.warnings) == 1


@pytest.mark.parametrize("ending", ["idle", "staff tag"])
def test_a_saved_visit_that_cannot_be_erased_stops_no_tap(device, ending):
    device.tap(0)
    [path] = device.saved_visits()
    path.unlink()
    path.mkdir()  # As on a disk that has become read-only, it can be neither replaced nor deleted.
    if ending == "idle":
        device.now += 60
    else:
        tag = new_tag(device.venue.chip)
        tag.load_user_area(staff_tag_frame(tag.chip))
        device.visitor.tap(touch(tag))
    assert device.tap(1).counted
    assert device.counters(1).before == {}
    assert "could not be erased" in device.warnings[0]
    with pytest.raises(OSError, match=path.name):
        device.visitor.forget()


def test_the_screen_says_counted_only_when_the_tag_holds_the_visit(make_venue):
    folder, venue = make_venue()
    statuses = set()
    for writes in range(5):
        device = Device(folder, venue)
        device.visitor.forget()
        device.tap(0, pull_after=writes)
        Visitor(AppContext(Reader(venue)), "other").tap(touch(device.tags[0]))
        device.tap(0)
        device.tap(1)
        device.restart()
        device.tap(0)
        screen = device.visitor.screen()
        assert screen["status"] == screen["visit"][0]["status"]
        assert screen["status"] == "unsure" or (screen["status"], device.counters(0).head.visits) == (
            "counted",
            2,
        )
        statuses.add(screen["status"])
    assert statuses == {"counted", "unsure"}


def test_only_a_setting_that_bears_on_a_surprise_list_changes_it(device):
    for number in (*range(8), 3):
        device.tap(number)
    device.visitor.end_visit()
    device.visitor.choose({"surprise": True})
    for number in (0, 3, 0):
        device.tap(number)
    drawn = device.listed()
    for change in ({"ratings": True}, {"nfc": False}, {"nfc": True}, {"top": 6}):
        device.visitor.choose(change)
        assert device.listed()[:3] == drawn
    assert len(set(device.listed())) == 6


def test_forget_me_erases_ratings_after_a_restart(device):
    device.rate(0)
    device.restart()
    assert device.visitor.forget() is Forgotten.FORGOTTEN_WITH_RATINGS
    assert (device.ratings.stars, device.saved_visits()) == ({}, [])


def test_forget_me_says_when_ratings_are_not_erased(device):
    device.rate(0)
    device.now += 60
    assert device.visitor.forget() is Forgotten.FORGOTTEN_THIS_VISIT
    device.rate(1)
    device.ratings.down = True
    assert device.visitor.forget() is Forgotten.FORGOTTEN_RATINGS_WAIT
    device.rate(2)
    device.ratings = None
    device.restart()
    assert device.visitor.forget() is Forgotten.FORGOTTEN_RATINGS_STAY


def test_a_browsers_own_ratings_can_be_erased_after_a_time_out(device):
    device.restart(shared=False)
    device.rate(0)
    device.now += 60
    device.restart(shared=False)
    assert device.visitor.forget() is Forgotten.FORGOTTEN_WITH_RATINGS
    assert device.ratings.stars == {}


def closing(venue, number):
    items = [item._replace(closed=at == number) for at, item in enumerate(venue.catalogue.items)]
    return replace(venue, catalogue=Catalogue(items))


@pytest.mark.parametrize("restarts", [False, True])
def test_a_visit_outlasts_a_new_pack_with_its_choices_and_without_what_was_closed(device, restarts):
    device.visitor.choose({"language": "de", "tour": "Families"})
    device.tap(0)
    closed = device.listed()[0]
    device.venue = closing(device.venue, closed)
    device.restart() if restarts else device.visitor.change_reader(Reader(device.venue))
    screen = device.visitor.screen()
    assert (screen["here"], screen["settings"]["language"], screen["settings"]["tour"]) == (
        0,
        "de",
        "Families",
    )
    assert len(device.listed()) == 3 and closed not in device.listed()


@pytest.mark.parametrize("shared", [False, True])
def test_language_and_tour_end_with_the_visit(device, shared):
    device.restart(shared)
    device.visitor.choose({"language": "de", "tour": "Families"})
    device.visitor.end_visit()
    assert [device.visitor.screen()["settings"][name] for name in ("language", "tour")] == ["", ""]


def test_an_items_own_list_is_that_of_a_tap_and_changes_nothing(device):
    device.tap(0)
    before = device.visitor.screen()
    own = [one.number for one in device.visitor.list_for(12)]
    assert device.visitor.screen() == before
    device.tap(12)
    assert device.listed() == own
    with pytest.raises(BadRequestError):
        device.visitor.list_for(30)


@pytest.mark.parametrize("missing_s, is_kept", [(3500, True), (3600, False)])
def test_a_visit_waits_an_hour_for_a_missing_reader(device, missing_s, is_kept):
    device.tap(0)
    device.visitor.show_reader_missing(True)
    device.now += missing_s
    device.visitor.end_if_idle()
    device.visitor.show_reader_missing(False)
    assert bool(device.listed()) == bool(device.saved_visits()) == is_kept
    device.now += 60
    device.visitor.end_if_idle()
    assert not device.listed()


@pytest.mark.parametrize("chip", ["ntag213", "ntag216", "desfire-8k", "slix2"])
def test_a_staff_tag_that_is_lifted_early_is_never_called_foreign(device, chip):
    firmware = new_tag(CHIPS[chip])
    touch(firmware).format()
    firmware.load_user_area(staff_tag_frame(firmware.chip))
    alerts = []
    while None not in alerts:
        tag = touch(firmware)
        reads = [tag.read] * len(alerts)

        def read(offset, length, reads=reads):
            if not reads:
                raise tag_left()
            return reads.pop()(offset, length)

        tag.read = read
        device.visitor.tap(tag)
        alerts.append(device.visitor.screen()["alert"])
    assert set(alerts[:-1]) == {"too_quick"}


def test_an_item_that_an_old_pack_lacks_cannot_be_rated(device):
    device.venue = replace(device.venue, catalogue=Catalogue(device.venue.catalogue.items[:20]))
    device.restart()
    with pytest.raises(BadRequestError, match="catalogue lacks"):
        device.rate(29)
    assert (device.visitor.screen()["here"], device.ratings.stars) == (29, {})


@pytest.mark.parametrize("chip", CHIPS)
def test_a_staff_tag_ends_the_visit_and_shows_the_repositorys_trouble(device, chip):
    tag = new_tag(CHIPS[chip])
    touch(tag).format()
    tag.load_user_area(staff_tag_frame(tag.chip))
    device.tap(0)
    device.ratings.problem = "Nothing answers."
    device.visitor.tap(touch(tag))
    screen = device.visitor.screen()
    assert (screen["visit"], screen["alert"], device.saved_visits()) == ([], None, [])
    assert "Nothing answers." in screen["for_staff"]
