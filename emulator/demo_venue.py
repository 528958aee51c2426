"""The built-in museum. It is invented, and so are its visitors.

Six rooms form a ring. A visitor has a taste, which cuts across the rooms, and a route. In each room
they pass the exhibits in order, and stop at those that are famous or to their taste.

A model drew its pictures and wrote its texts, which are in `demo_museum`.
"""

import tomllib
from dataclasses import replace
from enum import Enum, auto
from math import cos, radians
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from reader.core.catalogue import Content, Item, TourStop
from reader.core.settings import Settings, Welcome
from reader.venue import Venue
from tagformat.chips import Chip

NAME = "Museum of the Far Harbour"
MEDIA = Path(__file__).with_name("demo_museum") / "media"
"""The `media` folder of the venue that `create` gives."""
PLAN, LOGO = "plan.webp", "logo.webp"
COLOUR = "#14607a"
WELCOME = (
    Welcome("", "Six rooms of things that the sea brought in. Start wherever you like."),
    Welcome("de", "Sechs Räume voller Dinge, die das Meer gebracht hat. Beginnen Sie, wo Sie möchten."),
)
TOUR, _TOUR_IN_GERMAN = "Families", "Familien"
_CREDITS = {"en": f"Picture: {NAME}", "de": f"Bild: {NAME}"}

# Open sea, so that nobody takes it for a real building.
_LAT, _LON = 47.0, -27.0
_METRES_PER_DEGREE = 111_320
_ROOM_WIDTH_M, _ROOM_DEPTH_M = 22.0, 19.0
# Where a room's five exhibits stand, in metres east and south of its corner.
_SPOTS_M = ((4.5, 4.0), (17.5, 4.0), (11.0, 9.0), (4.5, 14.0), (17.5, 14.0))
# What the plan's picture covers, with a margin to the west and north of the rooms.
_PLAN_WIDTH_M, _PLAN_DEPTH_M, _PLAN_MARGIN_M = 70.0, 44.0, 2.0


class _Taste(Enum):
    MACHINES = auto()
    ANIMALS = auto()
    VOYAGES = auto()
    ART = auto()
    TREASURE = auto()


class _Exhibit(NamedTuple):
    name: str
    taste: _Taste
    fame: float = 0.04
    """The chance that a visitor of another taste stops here."""


class _Room(NamedTuple):
    name: str
    german_name: str
    column: int
    row: int
    exhibits: tuple[_Exhibit, ...]


_ROOMS = (
    _Room("Harbour Hall", "Hafenhalle", 0, 1, (
        _Exhibit("Tide Clock", _Taste.MACHINES, 0.2),
        _Exhibit("Pilot's Boat", _Taste.VOYAGES),
        _Exhibit("Great Anchor", _Taste.TREASURE, 0.3),
        _Exhibit("Figurehead", _Taste.ART, 0.1),
        _Exhibit("Ship's Cat", _Taste.ANIMALS),
    )),
    _Room("Deep Sea", "Tiefsee", 0, 0, (
        _Exhibit("Glass Jellyfish", _Taste.ART),
        _Exhibit("Diving Bell", _Taste.MACHINES),
        _Exhibit("Whale Skeleton", _Taste.ANIMALS, 0.4),
        _Exhibit("Black Pearl", _Taste.TREASURE),
        _Exhibit("Bottled Letter", _Taste.VOYAGES),
    )),
    _Room("Map Room", "Kartensaal", 1, 0, (
        _Exhibit("Brass Sextant", _Taste.MACHINES),
        _Exhibit("Sea Serpents", _Taste.ANIMALS),
        _Exhibit("Giant Globe", _Taste.VOYAGES, 0.25),
        _Exhibit("Silk Star Chart", _Taste.ART),
        _Exhibit("Smuggler's Map", _Taste.TREASURE),
    )),
    _Room("Engine House", "Maschinenhaus", 2, 0, (
        _Exhibit("Coin Press", _Taste.TREASURE),
        _Exhibit("Clockwork Crab", _Taste.ANIMALS, 0.1),
        _Exhibit("Steam Engine", _Taste.MACHINES, 0.25),
        _Exhibit("Ship's Radio", _Taste.VOYAGES),
        _Exhibit("Lighthouse Lens", _Taste.ART),
    )),
    _Room("Picture Gallery", "Gemäldegalerie", 2, 1, (
        _Exhibit("The Last Ferry", _Taste.VOYAGES),
        _Exhibit("Magic Lantern", _Taste.MACHINES),
        _Exhibit("Storm at Dawn", _Taste.ART, 0.3),
        _Exhibit("Puffins in Fog", _Taste.ANIMALS),
        _Exhibit("Lady in Amber", _Taste.TREASURE),
    )),
    _Room("The Wreck", "Das Wrack", 1, 1, (
        _Exhibit("Blue Porcelain", _Taste.ART),
        _Exhibit("Captain's Log", _Taste.VOYAGES),
        _Exhibit("Chest of Gold", _Taste.TREASURE, 0.3),
        _Exhibit("Jade Turtle", _Taste.ANIMALS),
        _Exhibit("Puzzle Lock", _Taste.MACHINES),
    )),
)  # fmt: skip

# The rooms of each route, and the share of visitors who take it.
_ROUTES = {
    (0, 1, 2, 3, 4, 5): 0.55,
    (0, 5, 4, 3, 2, 1): 0.2,
    (0, 1, 2, 5): 0.15,
    (0, 5, 2, 3, 4): 0.1,
}
_TASTE_SHARES = (0.24, 0.26, 0.17, 0.18, 0.15)
_STOPS_AT_OWN_TASTE = 0.85
_LEAVES_AFTER_A_ROOM = 0.05


def items() -> list[Item]:
    """The catalogue, without pictures or texts. An item's number is its place in this list."""
    found: list[Item] = []
    for room, exhibit, east_m, south_m in _placed_exhibits():
        lat = _LAT - south_m / _METRES_PER_DEGREE
        lon = _LON + east_m / _METRES_PER_DEGREE / cos(radians(_LAT))
        found.append(Item(f"{len(found) + 1:03}", exhibit.name, room.name, "", round(lat, 7), round(lon, 7)))
    return found


def illustrated_items() -> list[Item]:
    """The catalogue with pictures, places on the plan, a tour, and labels in English and German."""
    texts = tomllib.loads(MEDIA.with_name("texts.toml").read_text(encoding="utf-8"))
    found: list[Item] = []
    for item, (room, _, east_m, south_m) in zip(items(), _placed_exhibits(), strict=True):
        key = item.name.lower().replace("'", "").replace(" ", "-")
        english, german = texts[key]["en"], texts[key]["de"]
        tours: tuple[TourStop, ...] = ()
        if "families" in english:
            told = (
                Content(description=english.pop("families")),
                Content("de", _TOUR_IN_GERMAN, german.pop("families")),
            )
            tours = (TourStop(TOUR, 1 + sum(len(other.tours) for other in found), told),)
        content = (
            _label("", english, picture=f"{key}.webp", credit=_CREDITS["en"]),
            _label("de", german, room=room.german_name, credit=_CREDITS["de"]),
        )
        x, y = (_PLAN_MARGIN_M + east_m) / _PLAN_WIDTH_M, (_PLAN_MARGIN_M + south_m) / _PLAN_DEPTH_M
        found.append(item._replace(x=round(x, 3), y=round(y, 3), content=content, tours=tours))
    return found


def create(chip: Chip) -> Venue:
    settings = Settings(title=NAME, logo=LOGO, colour=COLOUR, welcome=WELCOME)
    return replace(Venue.create(illustrated_items(), chip, settings), plans={"": PLAN})


def _label(language: str, texts: dict[str, Any], **others: Any) -> Content:
    details = (("Material", texts.pop("material")),)
    return Content(language, details=details, **texts, **others)


def _placed_exhibits() -> list[tuple[_Room, _Exhibit, float, float]]:
    """Each with its metres east and south of the building's corner."""
    return [
        (room, exhibit, room.column * _ROOM_WIDTH_M + east_m, room.row * _ROOM_DEPTH_M + south_m)
        for room in _ROOMS
        for exhibit, (east_m, south_m) in zip(room.exhibits, _SPOTS_M, strict=True)
    ]


def visits(count: int, seed: int) -> list[list[int]]:
    """Item numbers in the order seen: at least two for each visit, and none twice."""
    rng = Random(seed)
    found: list[list[int]] = []
    while len(found) < count:
        if len(visit := _walk(rng)) > 1:
            found.append(visit)
    return found


def ratings(count: int, seed: int) -> list[dict[int, int]]:
    """For each visitor, the stars that they gave a dozen exhibits, by item number."""
    rng = Random(seed)
    exhibits = list(enumerate(exhibit for room in _ROOMS for exhibit in room.exhibits))
    return [
        {
            number: min(5, max(1, round(rng.gauss(2.5 + 2 * (one.taste is taste) + one.fame, 0.6))))
            for number, one in rng.sample(exhibits, 12)
        }
        for taste in rng.choices(list(_Taste), _TASTE_SHARES, k=count)
    ]


def _walk(rng: Random) -> list[int]:
    [taste] = rng.choices(list(_Taste), _TASTE_SHARES)
    [route] = rng.choices(list(_ROUTES), list(_ROUTES.values()))
    curiosity = rng.uniform(0.5, 1.5)
    seen = []
    for room in route:
        exhibits = list(enumerate(_ROOMS[room].exhibits, room * len(_SPOTS_M)))
        for number, exhibit in exhibits if route[1] == 1 else reversed(exhibits):
            if rng.random() < (_STOPS_AT_OWN_TASTE if exhibit.taste is taste else exhibit.fame * curiosity):
                seen.append(number)
        if rng.random() < _LEAVES_AFTER_A_ROOM:
            break
    return seen
