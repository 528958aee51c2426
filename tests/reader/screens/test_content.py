import json
import re
from dataclasses import replace
from itertools import pairwise, product

import pytest

from reader.core.catalogue import Content, Item
from reader.core.ranking.reasons import Reason
from reader.core.settings import Settings
from reader.history import Status
from reader.screens.content import STATIC, ScreenContent
from reader.screens.languages import WORDS, LanguageFileError
from reader.screens.natural_order import floor_key, room_key
from reader.screens.theme import contrast, themes
from reader.venue import Venue
from tagformat.chips import CHIPS

ENGLISH = json.loads((WORDS / "en.json").read_bytes())


def read(venue, folder, name):
    found = json.loads(ScreenContent(venue, folder).read(name))
    if not name.startswith(("cards/", "stories/")):
        return found
    fields, *rows = found
    return [{field: value for field, value in zip(fields, row, strict=True) if value != 0} for row in rows]


def venue_of(*items, **settings):
    return Venue.create(list(items), CHIPS["ntag216"], Settings(**settings))


def add_language(folder, name, text):
    (folder / "languages").mkdir(exist_ok=True)
    (folder / "languages" / name).write_bytes(text if isinstance(text, bytes) else text.encode())


@pytest.mark.parametrize("code", ["de", "fr", "es", "it"])
def test_each_language_has_every_word_with_the_same_blanks(code):
    words = json.loads((WORDS / f"{code}.json").read_bytes())

    def blanks(texts):
        return {key: sorted(re.findall(r"\{\w+\}", text)) for key, text in texts.items()}

    assert blanks(words) == blanks(ENGLISH)
    assert all(words.values())


def test_there_are_words_for_all_that_can_be_shown():
    scripts = "".join(path.read_text(encoding="utf-8") for path in STATIC.rglob("*.js"))
    groups = "|".join({key.partition(".")[0] for key in ENGLISH} - {"venue"})
    used = set(re.findall(rf'"((?:{groups})\.[\w.]+)"', scripts))
    assert len(used) > 40
    assert {*used, *(f"reason.{why}" for why in Reason), *(f"status.{one}" for one in Status)} <= set(ENGLISH)


def test_a_language_falls_back_field_by_field(venue, folder):
    card, story = (read(venue, folder, f"{kind}/de/0.json")[0] for kind in ("cards", "stories"))
    assert (card["name"], card["maker"], card["picture"]) == ("Webstuhl", "Unknown weaver", "loom.webp")
    assert (story["audio"], story["languages"]) == ("loom.wav", {"description": "de", "transcript": "en"})
    assert read(venue, folder, "cards/de/0.json")[1]["language"] == "en"


def test_only_web_links_are_offered(venue, folder):
    links = [story.get("link") for story in read(venue, folder, "stories/en/0.json")]
    assert links == ["https://example.org/loom", *[None] * 10]


def test_namesakes_are_told_apart_by_maker_or_else_by_id():
    by = {maker: (Content(maker=maker),) for maker in "XY"}
    items = [
        Item("a", "Untitled", content=by["X"]),
        *(Item(one, "Untitled", content=by["Y"]) for one in "bc"),
    ]
    cards = read(venue_of(*items, Item("d", "Mask")), None, "cards/en/0.json")
    assert [("namesake" in card, "twin" in card) for card in cards] == [(1, 0), (1, 1), (1, 1), (0, 0)]


def test_a_floor_has_its_own_picture_or_a_sketch_of_its_rooms(venue, folder):
    ground, upper = read(venue, folder, "plans.json")
    cards = read(venue, folder, "cards/en/0.json")
    assert (ground["picture"], cards[0]["spot"]) == ("plan.webp", [0.2, 0.3])
    _, left, top, right, bottom = next(room for room in upper["rooms"] if room[0]["en"] == "12")
    assert upper["sketch"]
    assert cards[3]["spot"] == pytest.approx([(left + right) / 2, (top + bottom) / 2], abs=0.001)
    assert "picture" not in read(replace(venue, plans={"0": "lost.webp"}), folder, "plans.json")[0]


def test_no_place_is_invented_where_it_would_mislead():
    assert read(venue_of(Item("a", "A"), Item("b", "B")), None, "plans.json") == [{}]
    items = Item("a", "A", lat=1, lon=1), Item("b", "B", lat=2, lon=2), Item("c", "C")
    assert ["spot" in card for card in read(venue_of(*items), None, "cards/en/0.json")] == [True, True, False]


@pytest.mark.parametrize(
    "name", ["media/../key", "../key", "key", "media/link.webp", f"media/{'a' * 300}.webp", "media/\0"]
)
def test_nothing_outside_the_media_folder_can_be_read(venue, folder, name):
    (folder / "media" / "link.webp").symlink_to(folder / "key")
    assert ScreenContent(venue, folder).read(name) is None


def test_a_venue_adds_a_language_or_rewords_one_with_a_file(venue, folder):
    add_language(
        folder, "AR.json", '\ufeff{"language.name": "العربية",\r\n "tab.search": "بحث", "tab.visit": ""}'
    )
    add_language(folder, "en.json", '{"place.room": "Gallery {name}"}')
    languages = {one["code"]: one for one in read(venue, folder, "venue.json")["languages"]}
    assert list(languages) == ["en", "ar", "de", "es", "fr", "it"]
    assert (languages["ar"]["direction"], languages["ar"]["name"]) == ("rtl", "العربية")
    words = read(venue, folder, "words/ar.json")
    assert (words["tab.search"], words["tab.visit"], words["place.room"]) == (
        "بحث",
        "My visit",
        "Gallery {name}",
    )


def test_a_language_of_the_catalogue_alone_borrows_the_venues_words():
    venue = venue_of(Item("a", "Maske", content=(Content("he", "מסכה"),)), language="de")
    languages = read(venue, None, "venue.json")["languages"]
    assert languages[0]["code"] == "de"
    assert {"code": "he", "content": "he", "words_in": "de", "direction": "ltr", "name": ""} in languages


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("nl.json", '{"tab.now": "Hier",}', "nl.json is not a language file"),
        ("nl.json", '{"tab.now": 3}', "nl.json is not a language file"),
        ("nl.json", '{"tab.now": "Hiér"}'.encode("cp1252"), "not UTF-8"),
        ("dutch.json", "{}", "named by its language's code"),
        ("nl.json", '{"place.room": "Zaal {naam}"}', "place.room has {naam}"),
        ("nl.json", '{"language.direction": "up"}', "ltr or rtl"),
    ],
)
def test_a_bad_language_file_is_named_with_its_fault(venue, folder, name, text, message):
    add_language(folder, name, text)
    with pytest.raises(LanguageFileError, match=re.escape(message)):
        ScreenContent(venue, folder)


def test_an_item_that_is_not_on_show_gives_only_the_name_that_was_public(venue, folder):
    items = list(venue.catalogue.items)
    items[0] = items[0]._replace(name="Embargoed loom", cluster="Strongroom B", closed=True)
    venue = replace(
        venue,
        catalogue=venue.catalogue.with_items(items),
        settings=venue.settings._replace(url="https://example.org/{item}"),
        public_names={0: {"": "Loom"}},
    )
    content = ScreenContent(venue, folder)
    assert (content.card(0, "en"), content.story(0, "en")) == ({"name": "Loom", "away": "closed"}, {})
    assert content.card(10, "en") == {"away": "retired"}
    everything = b"".join(map(content.read, content)).decode()
    assert re.findall("Embargoed|Strongroom|weaver|loom|Clock|Robe|R11", everything) == []
    assert [bool(content.read(f"media/{name}")) for name in ("loom.webp", "loom.wav", "mask.webp")] == [
        0,
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("key", "names"),
    [
        (room_key, ["2", "10", "Atrium", "Église", "Room 2", "Room 2a", "room 10"]),
        (room_key, ["Saal IV", "Saal V", "Saal IX", "Saal XII"]),
        (floor_key, ["-2", "-1", "0", "2", "10"]),
        (
            floor_key,
            ["B2", "Basement", "Lower ground", "Ground floor", "Mezzanine", "First", "2nd", "Roof", ""],
        ),
        (floor_key, ["2. UG", "Untergeschoss", "EG", "1. OG", "2. Obergeschoss", "Dachgeschoss"]),
        (floor_key, ["Sous-sol", "Rez-de-chaussée", "1er étage", "Deuxième étage"]),
    ],
)
def test_places_come_in_a_natural_order(key, names):
    assert all(key(one) < key(other) for one, other in pairwise(names))


def test_any_colour_gives_readable_themes():
    steps = ["00", "33", "77", "aa", "ee", "ff"]
    for colour in map("".join, product("#", steps, steps, steps)):
        for theme in themes(colour).values():
            pairs = [*product(("ink", "soft", "accent"), ("paper", "card", "mat")), ("accent", "on-accent")]
            assert min(contrast(theme[text], theme[ground]) for text, ground in pairs) >= 4.5, colour
    assert themes("#14607a")["light"]["accent"] == "#14607a"
    assert contrast("#777777", "#ffffff") == pytest.approx(4.48, abs=0.01)


def test_copies_of_one_work_show_no_id():
    items = [Item(id_, "Hamlet", work=work) for id_, work in ("a1", "b1")]
    assert not any("twin" in card for card in read(venue_of(*items), None, "cards/en/0.json"))
    cards = read(venue_of(*items, Item("c", "Hamlet", work="2")), None, "cards/en/0.json")
    assert all("twin" in card for card in cards)
