"""What the screens show of a venue, as the files that they read.

    venue.json                     title, logo, themes, languages, floors and tours
    words/<language>.json          the screens' own words, and the venue's welcome
    cards/<language>/<part>.json   for each item, what a list or a plan needs
    stories/<language>/<part>.json for each item, its texts, credit, details, sound and link
    names.json                     for search: the rooms in order, and the items' names in every language
    plans.json                     each floor's plan
    media/<name>                   the venue's pictures and sound

Of an item that is not on show they hold only what `public_venue` leaves.

Cards and stories are tables, since a slow phone waits for every byte: a row of the fields' names, and then a
row for each item, with 0 where it has no such field.

A lent device's server makes each file when it is asked for. The guide's builder packs the cards and
stories in its own way, and writes the rest.
"""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import msgspec

from reader.core.catalogue import Content, Item
from reader.folder import MEDIA_FOLDER
from reader.media import is_media_name
from reader.public import public_venue
from reader.screens.floors import Floors
from reader.screens.languages import Language, offered_languages
from reader.screens.natural_order import room_key
from reader.screens.theme import themes
from reader.screens.translations import Translations
from reader.venue import Venue

STATIC = Path(__file__).with_name("static")
_PART_SIZE = 125
_SHOWCASE_SIZE = 6
_MOST_KEYWORDS = 32
"""The ranking names none beyond these."""
_STORY_FIELDS = ("description", "transcript", "audio", "credit", "alt", "details")
_WEB_LINK = re.compile(r"https?://[^\s/]\S*", re.IGNORECASE)

Json = dict[str, Any]


class ScreenContent:
    def __init__(
        self, venue: Venue, folder: Path | None, *, media: Callable[[str], Path | None] | None = None
    ) -> None:
        """`folder` holds `media` and `languages`. For a venue that is not saved yet, `media` finds a file."""
        self._venue = venue = public_venue(venue)
        self._items = venue.catalogue.items
        self._folder, self._find_media = folder, media
        self._shown = {number: self._items[number] for number in venue.catalogue.on_show}
        self._texts = Translations(venue.settings.language.lower(), self._shown.values())
        written_in = {content.language for item in self._items for content in item.all_content}
        written_in.update(welcome.language for welcome in venue.settings.welcome)
        self.languages = offered_languages(self._texts.own_language, written_in - {""}, folder)
        self._codes = list(dict.fromkeys(language.content for language in self.languages))
        self._rooms = {item.cluster for item in self._shown.values()}
        self._repeats: dict[str, Counter[object]] = {}

    def read(self, name: str) -> bytes | None:
        """None if there is no such file."""
        if make := self._makers.get(name):
            return msgspec.json.encode(make())
        name = name.removeprefix("media/")
        path = name in self.media and self.media_path(name)
        return path.read_bytes() if path else None

    @cached_property
    def media(self) -> set[str]:
        """The names of the pictures and recordings that visitors may have."""
        return self._venue.media()

    def media_path(self, name: str) -> Path | None:
        """Where a picture or a recording is, if the venue has it."""
        if self._find_media:
            return self._find_media(name) if is_media_name(name) else None
        path = self._folder / MEDIA_FOLDER / name if self._folder and is_media_name(name) else None
        return path if path and os.path.isfile(path) and not path.is_symlink() else None  # noqa: PTH113

    def __iter__(self) -> Iterator[str]:
        """The names of all the files but pictures and sound."""
        return iter(self._makers)

    def describe(self) -> Json:
        """What venue.json holds."""
        settings, floors = self._venue.settings, self._floors.plans
        return {
            "title": settings.title,
            "logo": settings.logo if self.media_path(settings.logo) else "",
            "themes": themes(settings.colour) if settings.colour else {},
            "languages": [*map(Language.describe, self.languages)],
            "count": len(self._items),
            "part_size": _PART_SIZE,
            "showcase": (showcase := self._showcase()),
            "showcase_credits": self._credits(showcase),
            "floors": [
                {
                    # The floor of a venue that has only one is not named.
                    "names": self._in_each_language("floor", floor) if len(floors) > 1 else {},
                    "planned": bool(plan),
                    "pictured": "picture" in plan,
                }
                for floor, plan in floors.items()
            ],
            "tours": [
                {"id": tour, "names": self._in_each_language("tour", tour), "stops": stops}
                for tour, stops in sorted(self._venue.catalogue.tours.items(), key=lambda t: room_key(t[0]))
            ],
            # These are needed just when no other file can be fetched.
            "trouble_words": {
                key: text
                for key, text in self.languages[0].words.items()
                if key.startswith(("trouble.app", "trouble.network"))
            },
        }

    def card(self, number: int, language: str) -> Json:
        """`language` is the `content` of one of `languages`. Blank fields are left out."""
        item = self._items[number]
        name, maker, date, _ = caption = self._caption(item, language)
        named_in = self._texts.language_of(self._name(item, language))
        card: Json = {"name": name, "language": named_in != language and named_in}
        if number not in self._shown:
            away = "retired" if number in self._venue.catalogue.retired else "closed"
            return _without_blanks(card | {"away": away})
        card |= {
            "id": item.id,
            "maker": maker,
            "date": date,
            "namesake": self._repeats_in(language)[name] > 1,
            "twin": self._repeats_in(language)[caption] > 1,
            "room": len(self._rooms) > 1 and self._texts.name("room", item.cluster, language),
            "level": self._floors.levels[item.floor],
            "spot": self._floors.spots.get(number),
            "position": None not in (item.lat, item.lon) and (item.lat, item.lon),
            "picture": self._texts.having("picture", item.content, language).picture,
            "keywords": self._keywords(item, language),
            "story": bool(self._link(number))
            or any(getattr(content, field) for content in item.all_content for field in _STORY_FIELDS),
        }
        return _without_blanks(card)

    def story(self, number: int, language: str) -> Json:
        """As `card`. Under `stops` it has the item's own story for each tour that gives it one."""
        item = self._items[number]
        stops = {stop.tour: self._told(stop.content, language) for stop in item.tours}
        story = self._told(item.content, language) | {"stops": _without_blanks(stops)}
        return _without_blanks(story | {"link": self._link(number)})

    @cached_property
    def _makers(self) -> dict[str, Callable[[], object]]:
        makers: dict[str, Callable[[], object]] = {"venue.json": self.describe}
        makers |= {f"words/{one.code}.json": partial(self._words, one) for one in self.languages}
        numbers = range(len(self._items))
        for kind, make in (("cards", self.card), ("stories", self.story)):
            for code in self._codes:
                for place, start in enumerate(numbers[::_PART_SIZE]):
                    part = numbers[start : start + _PART_SIZE]
                    makers[f"{kind}/{code}/{place}.json"] = partial(_table, make, part, code)
        return makers | {"names.json": self._names, "plans.json": lambda: [*self._floors.plans.values()]}

    @cached_property
    def _floors(self) -> Floors:
        pictures = {floor: name for floor, name in self._venue.plans.items() if self.media_path(name)}
        return Floors(self._venue.catalogue, pictures, partial(self._in_each_language, "room"))

    def _in_each_language(self, kind: str, name: str) -> dict[str, str]:
        return {code: self._texts.name(kind, name, code) for code in self._codes}

    def _words(self, language: Language) -> Json:
        welcomes = self._venue.settings.welcome
        greeting = self._texts.pick({one.language: one for one in welcomes if one.text}, language.code)
        link = self._texts.pick({one.language: one.link for one in welcomes if one.link}, language.code)
        welcome = {
            "text": greeting and greeting.text,
            "language": greeting and (greeting.language or self._texts.own_language),
            "link": _web_link(link),
        }
        on_screen = {key: text for key, text in language.words.items() if not key.startswith("label.")}
        return {**on_screen, "welcome": _without_blanks(welcome)}

    def _names(self) -> Json:
        rooms = {code: {self._texts.name("room", room, code) for room in self._rooms} for code in self._codes}
        names = {number: sorted(set(item.names.values())) for number, item in self._shown.items()}
        return {
            "rooms": {code: sorted(sorted(found), key=room_key) for code, found in rooms.items()},
            "items": {number: found for number, found in names.items() if len(found) > 1},
        }

    def _showcase(self) -> list[Json]:
        """A few pictures from all over the catalogue, for the welcome. Empty if the venue has none."""
        pictures = {n: self._texts.having("picture", i.content, "").picture for n, i in self._shown.items()}
        pictured = [{"number": number, "picture": name} for number, name in pictures.items() if name]
        return pictured[:: max(1, len(pictured) // _SHOWCASE_SIZE)][:_SHOWCASE_SIZE]

    def _credits(self, cards: list[Json]) -> list[str]:
        items = (self._items[card["number"]] for card in cards)
        credits = (self._texts.having("credit", item.content, "").credit for item in items)
        return list(dict.fromkeys(filter(None, credits)))

    def _told(self, contents: Iterable[Content], language: str) -> Json:
        sources = {field: self._texts.having(field, contents, language) for field in _STORY_FIELDS}
        story = _without_blanks({field: getattr(content, field) for field, content in sources.items()})
        written_in = {field: self._texts.language_of(sources[field]) for field in story if field != "audio"}
        return story and story | {"languages": written_in}

    def _link(self, number: int) -> str | None:
        return _web_link(self._venue.own_page(number)) if number in self._shown else None

    def _keywords(self, item: Item, language: str) -> tuple[str, ...]:
        """A reason names a keyword by its place in the item's first list, which a translation must match."""
        first = next((content.keywords for content in item.content if content.keywords), ())
        translated = self._texts.having("keywords", item.content, language).keywords
        return (translated if len(translated) == len(first) else first)[:_MOST_KEYWORDS]

    def _name(self, item: Item, language: str) -> Content:
        return self._texts.having("name", (Content(name=item.name), *item.content), language)

    def _caption(self, item: Item, language: str) -> tuple[str, ...]:
        if not item.content:
            return item.name, "", "", item.cluster
        maker, date = (getattr(self._texts.having(f, item.content, language), f) for f in ("maker", "date"))
        return self._name(item, language).name, maker, date, item.cluster

    def _repeats_in(self, language: str) -> Counter[object]:
        """How many items have each name, and how many works each whole caption.

        Only their ids tell the latter apart. Copies of one work need no telling apart: any will do.
        """
        if language not in self._repeats:
            captions = [(self._caption(item, language), item.work or n) for n, item in self._shown.items()]
            names = [caption[0] for caption, _ in captions]
            self._repeats[language] = Counter([*(caption for caption, _ in set(captions)), *names])
        return self._repeats[language]


def _web_link(link: str | None) -> str | None:
    return link if link and _WEB_LINK.fullmatch(link) else None


def _table(make: Callable[[int, str], Json], numbers: range, language: str) -> list[list[Any]]:
    records = [make(number, language) for number in numbers]
    fields = list(dict.fromkeys(field for record in records for field in record))
    return [fields, *([record.get(field, 0) for field in fields] for record in records)]


def _without_blanks(values: Json) -> Json:
    return {name: value for name, value in values.items() if value}
