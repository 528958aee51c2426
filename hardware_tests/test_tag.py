"""What tagtrail relies on in a chip and a reader. No test sets a lock bit."""

import pytest

from emulator.chips import new_tag
from emulator.field import touch
from emulator.store import flashed_tag
from reader import History, Reader, Venue, keys
from reader.contact import Contact
from reader.core.catalogue import Catalogue, Item
from reader.core.settings import Settings
from reader.core.stop import Stop
from reader.folder import create_folder
from reader.links.tag import RefusedError
from reader.storage.place import Place
from tagformat.framing import read_frame
from tools.staff.assigning import AssigningOptions
from tools.staff.flashing import Erase, Flash
from tools.staff.rekeying import Rekey, begin_rekey
from tools.staff.rounds import open_venue_tags

# Known to all, so that a later run can open a tag that a failed run left with a password.
KEY = bytes(keys.KEY_BYTES)
ITEMS = [Item(str(number), f"Item {number}") for number in range(7)]


@pytest.fixture
def twin(contact):
    with contact() as tag:
        firmware = new_tag(tag.chip)
    firmware.load_user_area(b"")
    return firmware


@pytest.fixture
def flashed(request, contact, twin, tmp_path):
    """A scratch venue whose first item is on the tag. The tag is left blank, with no password."""
    if not request.config.getoption("--overwrite"):
        pytest.skip("erases the tag: allow that with --overwrite")
    venue = Venue(
        keys.venue_id(KEY), twin.chip, Catalogue(ITEMS), Settings(url="https://example.org/{item}"), key=KEY
    )
    create_folder(tmp_path, venue)

    def serve(make_job):
        with open_venue_tags(Place(tmp_path), Venue.load(tmp_path)) as real, contact() as tag:
            return real.serve(make_job(real), tag).outcome

    serve(lambda real: Erase(real, AssigningOptions(force=True)))
    serve(lambda real: Flash(real, AssigningOptions(item=0)))
    yield venue, serve
    serve(lambda real: Erase(real, AssigningOptions(force=True)))
    with contact() as tag:
        assert not tag.is_protected()


def test_the_whole_user_area_reads_the_same_twice(timed, twin):
    def read(tag):
        return tag.read(0, tag.chip.user_bytes)

    first, second = (timed("read everything", read, twin)[0] for _ in range(2))
    assert first == second and len(first) == twin.chip.user_bytes


def test_a_flashed_tag_has_its_link(flashed, contact):
    with contact() as tag:
        assert tag.is_formatted()
        assert read_frame(tag.chip.tag_type, tag.read(0, 64)).links == ["https://example.org/0"]


def test_taps_count_as_on_the_emulator(flashed, timed, contact):
    venue, _ = flashed
    reader, twin = Reader(venue), flashed_tag(venue, 0)
    stops = [Stop(number, venue.blank_tag(number)[1].head) for number in range(1, 7)]

    def tap(tag):
        history = History()
        history.stops = list(stops)
        return reader.tap(tag, history).counted

    for _ in range(3):
        assert timed("a tap after six stops", tap, twin) == (True, True)
    with contact() as tag:
        found = Contact(tag, venue.id).read_all()
    assert (found.head.visits, found.before) == (3, Contact(touch(twin), venue.id).read_all().before)


def test_the_password_guards_the_tag_and_can_be_changed(flashed, contact, tmp_path):
    venue, serve = flashed
    if not venue.chip.has_password:
        pytest.skip(f"{venue.chip.name} goes without a password")
    with contact() as tag, pytest.raises(RefusedError):
        tag.write(0, tag.read(0, tag.chip.page_bytes))
    rekeyed = begin_rekey(tmp_path)
    assert serve(lambda real: Rekey(real, [0])) == "rekeyed"
    with contact() as tag:
        new, old = rekeyed.tag_secrets(tag.uid)
        assert not tag.unlock(old) and tag.unlock(new)
