"""Which of a catalogue's languages a visitor is shown, field by field."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeVar

from reader.core.catalogue import Content, Item

T = TypeVar("T")


class Translations:
    def __init__(self, own_language: str, items: Iterable[Item]) -> None:
        """A room, a floor or a tour is translated for all of `items` if any one of them translates it."""
        self.own_language = own_language
        self._names: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for item in items:
            for content in item.content:
                if content.room:
                    self._names["room", item.cluster].setdefault(content.language, content.room)
                if content.floor:
                    self._names["floor", item.floor].setdefault(content.language, content.floor)
            for stop in item.tours:
                for content in stop.content:
                    if content.name:
                        self._names["tour", stop.tour].setdefault(content.language, content.name)

    def pick(self, by_language: Mapping[str, T], language: str) -> T | None:
        """What there is in the visitor's language, or in the venue's, or in any other."""
        wanted = (language, language.partition("-")[0], self.own_language, "", *by_language)
        return next((by_language[code] for code in wanted if code in by_language), None)

    def having(self, field: str, contents: Iterable[Content], language: str) -> Content:
        """The content to take this field from."""
        found = {content.language: content for content in contents if getattr(content, field)}
        return (found and self.pick(found, language)) or _NO_CONTENT

    def language_of(self, content: Content) -> str:
        return content.language or self.own_language

    def name(self, kind: str, name: str, language: str) -> str:
        """Of a `room`, a `floor` or a `tour`."""
        translated = self._names.get((kind, name))
        return (translated and self.pick({"": name} | translated, language)) or name


_NO_CONTENT = Content()
