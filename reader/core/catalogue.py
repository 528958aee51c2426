"""The items of a venue, and the small numbers that stand for them on tags."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tagformat.errors import TagtrailError


class Content(NamedTuple):
    """What visitors are shown of an item, in one language. Any part may be missing."""

    language: str = ""
    """A lower-case code such as `de`. Empty for columns that name no language."""
    name: str = ""
    description: str = ""
    maker: str = ""
    date: str = ""
    picture: str = ""
    """In a venue, a file in its `media` folder. Straight from a spreadsheet, the path that the cell gives."""
    audio: str = ""
    """A file, as for `picture`."""
    transcript: str = ""


class Item(NamedTuple):
    id: str
    name: str
    cluster: str = ""
    url: str = ""
    lat: float | None = None
    lon: float | None = None
    floor: str = ""
    route: float | None = None
    """Its place on the route that visitors are meant to walk. Lower comes earlier."""
    closed: bool = False
    """Off view or out of stock for now. It keeps its tag, and is not recommended."""
    promoted: bool = False
    work: str = ""
    """Copies of one book or product share this, and do not recommend each other."""
    x: float | None = None
    y: float | None = None
    """Its place on its floor's plan, as shares of the picture's width and height from the top left."""
    content: tuple[Content, ...] = ()


class UnknownItemError(TagtrailError):
    """The catalogue has no such item."""


class Catalogue:
    """An item's number is its place in `items`. Retired items keep theirs, so none is used twice."""

    def __init__(
        self,
        items: Iterable[Item],
        retired: Iterable[int] = (),
        new: Iterable[int] = (),
        clusters: Sequence[str] = (),
    ) -> None:
        self.items = list(items)
        self.retired = frozenset(retired)
        self.new = frozenset(new)
        """The latest additions, which readers help visitors to find."""
        self.clusters = list(dict.fromkeys([*clusters, *(item.cluster for item in self.items)]))
        self.numbers = {item.id: number for number, item in enumerate(self.items)}
        self._cluster_numbers = {cluster: number for number, cluster in enumerate(self.clusters)}

    def __len__(self) -> int:
        return len(self.items)

    @property
    def active(self) -> list[int]:
        return [number for number in range(len(self.items)) if number not in self.retired]

    def number(self, item_id: str) -> int:
        # Tables are read with their accents composed, and a keyboard or a script may not compose them.
        for spelling in (item_id, unicodedata.normalize("NFC", item_id)):
            if spelling in self.numbers:
                return self.numbers[spelling]
        alike = [
            known for known in self.numbers if known.lstrip("0").casefold() == item_id.lstrip("0").casefold()
        ]
        hint = f" Ids are text: did you mean {alike[0]!r}?" if alike else ""
        raise UnknownItemError(f"The catalogue has no item {item_id!r}.{hint}")

    def item(self, number: int) -> Item:
        """A tag may know items that an old pack does not. They go by their numbers."""
        return self.items[number] if number < len(self.items) else Item(f"#{number}", "An item added lately")

    def cluster_number(self, number: int) -> int:
        return self._cluster_numbers[self.items[number].cluster]

    def revised(self, items: Sequence[Item]) -> "Catalogue":
        """The catalogue after a new spreadsheet: known ids keep their numbers, missing ones retire."""
        listed = {item.id: item for item in items}
        if listed == {self.items[number].id: self.items[number] for number in self.active}:
            return self
        merged = [listed.get(item.id, item) for item in self.items]
        merged += [item for item in items if item.id not in self.numbers]
        retired = {number for number, item in enumerate(merged) if item.id not in listed}
        added = range(len(self.items), len(merged))
        return Catalogue(merged, retired, added or self.new - retired, self.clusters)
