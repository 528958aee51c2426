"""What all the phones in a venue share: the readers, and the catalogue's words for an item."""

import re
from dataclasses import replace
from threading import RLock
from typing import Any

from emulator.app.ratings import RatingService
from reader.tap import Reader
from reader.venue import Venue

Json = dict[str, Any]
_WEB_LINK = re.compile(r"https?://[^\s/]\S*", re.IGNORECASE)


class Guide:
    def __init__(self, venue: Venue, name: str, ratings: RatingService | None = None) -> None:
        self.venue, self.name, self.ratings = venue, name, ratings
        self.lock = RLock()
        """Held for anything that touches a reader, a tag or a visit."""
        catalogue = venue.catalogue
        self.has_rooms = len({catalogue.items[number].cluster for number in catalogue.active}) > 1
        self._anywhere = Reader(venue)
        self._same_room = Reader(replace(venue, settings=venue.settings._replace(same_cluster=True)))

    def reader(self, *, same_room: bool) -> Reader:
        return self._same_room if same_room else self._anywhere

    def card(self, number: int) -> Json:
        """An item as the page shows it. The link is the catalogue's, never the one that a tag holds."""
        catalogue = self.venue.catalogue
        item = catalogue.item(number)
        link = self.venue.own_page(number) if number < len(catalogue) else None
        return {
            "id": item.id,
            "name": item.name,
            "room": item.cluster if self.has_rooms else "",
            "link": link if link and _WEB_LINK.fullmatch(link) else None,
        }

    def number(self, item_id: str) -> int:
        """Also for an item that a tag knows and this catalogue does not, whose id is `#` and its number."""
        numbers = self.venue.catalogue.numbers
        return numbers[item_id] if item_id in numbers else int(item_id.removeprefix("#"))

    def describe(self) -> Json:
        return {
            "name": self.name,
            "chip": self.venue.chip.name,
            "has_rooms": self.has_rooms,
            "always_same_room": self.venue.settings.same_cluster,
            "offers_ratings": self.ratings is not None,
        }
