"""What the screens show of a venue, as the files that they read.

    venue.json                     title, languages, and how the items are split into parts
    words/<language>.json          the screens' own words
    cards/<language>/<part>.json   for each item, what a list or a plan needs
    stories/<language>/<part>.json for each item, its description, sound and link
    plans.json                     each floor's plan
    media/<name>                   the venue's pictures and sound

Cards and stories are tables, since a slow phone waits for every byte: a row of the fields' names, and then a
row for each item, with 0 where it has no such field.

A lent device's server makes each file when it is asked for. The guide's builder writes them all.
"""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import msgspec

from reader.core.catalogue import Content, Item
from reader.media import is_media_name
from reader.screens.floors import Floors
from reader.screens.languages import Language, offered_languages
from reader.storage.folder import MEDIA_FOLDER
from reader.venue import Venue

STATIC = Path(__file__).with_name("static")
PART_SIZE = 125
_SHOWCASE_SIZE = 6
_WEB_LINK = re.compile(r"https?://[^\s/]\S*", re.IGNORECASE)

Json = dict[str, Any]


class ScreenContent:
    def __init__(
        self, venue: Venue, folder: Path | None, title: str = "", *, part_size: int = PART_SIZE
    ) -> None:
        """`folder` holds `media` and `languages`. `title` is used if the venue has none."""
        self._venue, self._items, self._part_size = venue, venue.catalogue.items, part_size
        self._title = venue.settings.title or title
        self._folder = folder
        self._own_language = venue.settings.language.lower()
        written_in = {content.language for item in self._items for content in item.content}
        self.languages = offered_languages(self._own_language, written_in - {""}, folder)
        self._shown = [self._items[number] for number in venue.catalogue.active]
        self._has_rooms = len({item.cluster for item in self._shown}) > 1
        self._has_floors = len({item.floor for item in self._shown}) > 1
        self._repeats: dict[str, Counter[object]] = {}

    def read(self, name: str) -> bytes | None:
        """None if there is no such file."""
        if make := self._makers.get(name):
            return msgspec.json.encode(make())
        path = self.media_path(name.removeprefix("media/"))
        return path.read_bytes() if path else None

    def media_path(self, name: str) -> Path | None:
        """Where a picture or a recording is, if the venue has it."""
        path = self._folder / MEDIA_FOLDER / name if self._folder and is_media_name(name) else None
        return path if path and os.path.isfile(path) and not path.is_symlink() else None  # noqa: PTH113

    def __iter__(self) -> Iterator[str]:
        """The names of all the files but pictures and sound."""
        return iter(self._makers)

    @cached_property
    def parts(self) -> list[range]:
        numbers = range(len(self._items))
        return [numbers[start : start + self._part_size] for start in numbers[:: self._part_size]]

    @cached_property
    def _makers(self) -> dict[str, Callable[[], object]]:
        makers: dict[str, Callable[[], object]] = {"venue.json": self._describe}
        makers |= {f"words/{language.code}.json": language.words.copy for language in self.languages}
        for kind, make in (("cards", self._card), ("stories", self._story)):
            for code in dict.fromkeys(language.content for language in self.languages):
                for place, part in enumerate(self.parts):
                    makers[f"{kind}/{code}/{place}.json"] = partial(_table, make, part, code)
        return makers | {"plans.json": lambda: self._floors.describe(named=self._has_floors)}

    @cached_property
    def _floors(self) -> Floors:
        return Floors(
            self._venue, {floor: name for floor, name in self._venue.plans.items() if self.media_path(name)}
        )

    def _describe(self) -> Json:
        return {
            "title": self._title,
            "languages": [*map(Language.describe, self.languages)],
            "count": len(self._items),
            "part_size": self._part_size,
            "showcase": self._showcase(),
            # These are needed just when no other file can be fetched.
            "trouble_words": {
                key: text for key, text in self.languages[0].words.items() if key.startswith("trouble.")
            },
        }

    def _showcase(self) -> list[Json]:
        """A few pictures from all over the catalogue, for the welcome. Empty if the venue has none."""
        pictured = [n for n in self._venue.catalogue.active if any(c.picture for c in self._items[n].content)]
        chosen = pictured[:: max(1, len(pictured) // _SHOWCASE_SIZE)][:_SHOWCASE_SIZE]
        return [{"number": n, "picture": self._best(self._items[n], "picture", "").picture} for n in chosen]

    def _card(self, number: int, language: str) -> Json:
        item = self._items[number]
        name, maker, date, _ = caption = self._caption(item, language)
        named_in = self._best(item, "name", language).language or self._own_language
        retired = number in self._venue.catalogue.retired
        card = {
            "id": item.id,
            "name": name,
            "language": named_in != language and named_in,
            "maker": maker,
            "date": date,
            "namesake": self._repeats_in(language)[name] > 1,
            "twin": self._repeats_in(language)[caption] > 1,
            "room": self._has_rooms and item.cluster,
            "floor": self._has_floors and item.floor,
            "away": "retired" if retired else item.closed and "closed",
            "spot": self._floors.spots.get(number),
            "position": None not in (item.lat, item.lon) and (item.lat, item.lon),
            "picture": self._best(item, "picture", language).picture,
            "story": bool(self._link(number))
            or any(c.description or c.audio or c.transcript for c in item.content),
        }
        return _without_blanks(card)

    def _story(self, number: int, language: str) -> Json:
        best = partial(self._best, self._items[number], language=language)
        texts = {"description": best("description"), "transcript": best("transcript")}
        written_in = {
            field: content.language or self._own_language
            for field, content in texts.items()
            if getattr(content, field)
        }
        story = {field: getattr(content, field) for field, content in texts.items()} | {
            "languages": written_in,
            "audio": best("audio").audio,
            "link": self._link(number),
        }
        return _without_blanks(story)

    def _link(self, number: int) -> str | None:
        link = self._venue.own_page(number)
        return link if link and _WEB_LINK.fullmatch(link) else None

    def _best(self, item: Item, field: str, language: str) -> Content:
        """The content that has this field: in the visitor's language, or the venue's, or any other."""
        having = {content.language: content for content in item.content if getattr(content, field)}
        if field == "name":
            having.setdefault("", Content(name=item.name))
        wanted = (language, language.partition("-")[0], self._own_language, "", *having)
        return next((having[code] for code in wanted if code in having), Content())

    def _caption(self, item: Item, language: str) -> tuple[str, ...]:
        if not item.content:
            return item.name, "", "", item.cluster
        fields = ("name", "maker", "date")
        return *(getattr(self._best(item, field, language), field) for field in fields), item.cluster

    def _repeats_in(self, language: str) -> Counter[object]:
        """How many items have each name, and each whole caption. Only their ids tell the latter apart."""
        if language not in self._repeats:
            captions = [self._caption(item, language) for item in self._shown]
            self._repeats[language] = Counter([*captions, *(caption[0] for caption in captions)])
        return self._repeats[language]


def _table(make: Callable[[int, str], Json], numbers: range, language: str) -> list[list[Any]]:
    records = [make(number, language) for number in numbers]
    fields = list(dict.fromkeys(field for record in records for field in record))
    return [fields, *([record.get(field, 0) for field in fields] for record in records)]


def _without_blanks(values: Json) -> Json:
    return {name: value for name, value in values.items() if value or name == "name"}
