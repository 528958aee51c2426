import json
from dataclasses import replace

import msgspec
import pytest

from reader.core.catalogue import Content, Item, TourStop
from reader.core.settings import Settings, Welcome
from reader.public import public_venue, record_publication
from reader.venue import Venue
from tagformat.chips import CHIPS

JUG = Item("jug", "Jug", "Hall", floor="0", tours=(TourStop("Families", 2, (Content(audio="aa.mp3"),)),))
LOAN = Item("loan", "Loan", "Annexe", floor="1", content=(Content(picture="bb.webp"), Content("de", "Gabe")))
STORED = Item("secret-id", "Secret", "Strongroom", closed=True, content=(Content(description="Embargo"),))


@pytest.fixture
def folder(tmp_path):
    settings = Settings(logo="cc.webp", colour="#123456", welcome=(Welcome("de", "Hallo", "https://a.org/"),))
    venue = Venue.create([JUG, LOAN, STORED], CHIPS["ntag216"], settings)
    replace(venue, plans={"0": "dd.webp", "1": "ee.webp"}).save(tmp_path)
    return tmp_path


def relisted(folder, *items):
    venue = Venue.load(folder)
    replace(venue, catalogue=venue.catalogue.revised(items)).save(folder)
    return Venue.load(folder)


def test_nothing_of_an_item_that_was_never_on_show_is_public(folder):
    public = public_venue(record_publication(folder))
    text = msgspec.json.encode(public.describe()).decode().lower()
    assert not any(word in text for word in ("secret", "strongroom", "embargo"))
    assert public.catalogue.items[:2] == [JUG, LOAN] and public.catalogue.never_open == {2}
    assert public.settings.welcome == (Welcome("de", "Hallo", "https://a.org/"),)


def test_an_item_deleted_before_the_first_publication_has_no_name(folder):
    relisted(folder, JUG)
    assert public_venue(record_publication(folder)).catalogue.items[1] == Item("", "")


def test_a_closed_item_keeps_the_name_that_was_public_and_nothing_else(folder):
    record_publication(folder)
    relisted(folder, JUG, LOAN._replace(name="Not yet announced", closed=True))
    public = public_venue(record_publication(folder))
    assert public.catalogue.items[1] == Item("", "Loan", closed=True, content=(Content("de", "Gabe"),))
    assert public.media() == {"aa.mp3", "cc.webp", "dd.webp"}
    assert public_venue(public).describe() == public.describe()


def test_a_pack_keeps_public_ids_and_the_numbers_of_rooms(folder):
    record_publication(folder)
    venue = relisted(folder, LOAN, STORED)
    packed = Venue.from_description(public_venue(venue, for_pack=True).describe())
    assert packed.catalogue.numbers == {"jug": 0, "loan": 1, "#2": 2}
    tagged = replace(venue, recorded_tags={2: ()})
    assert public_venue(tagged, for_pack=True).catalogue.items[2].id == "secret-id"
    assert packed.catalogue.cluster_number(1) == 1 and "Hall" not in packed.catalogue.clusters


def test_an_item_that_was_open_once_is_never_again_one_that_never_was(folder):
    assert relisted(folder, JUG, LOAN, STORED._replace(closed=False)).catalogue.never_open == set()
    draft = Item("draft", "Draft", closed=True)
    assert relisted(folder, JUG._replace(closed=True), STORED, draft).catalogue.never_open == {3}


def test_a_tour_has_its_open_stops_in_order(folder):
    first = (TourStop("Families", 1),)
    venue = relisted(folder, JUG, LOAN._replace(tours=first), STORED._replace(tours=first))
    assert venue.catalogue.tours == {"Families": [1, 0]}


@pytest.mark.parametrize(("reserved", "name", "never_open"), [(0, "", {2}), (3, "Secret", set())])
def test_version_2_had_published_every_reserved_number(folder, reserved, name, never_open):
    values = json.loads((folder / "venue.json").read_text())
    del values["never_open"], values["public_names"]
    values |= {"version": 2, "reserved": reserved, "unnumbered": ["gone"]}
    (folder / "venue.json").write_text(json.dumps(values))
    venue = Venue.load(folder)
    assert public_venue(venue).catalogue.items[2].name == name
    assert venue.catalogue.never_open == never_open and "gone" in venue.catalogue.unnumbered
