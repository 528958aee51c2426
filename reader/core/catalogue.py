"""The items of a venue, and the small numbers that stand for them on tags."""

import unicodedata
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from tagformat.errors import TagtrailError
from tagformat.messages import Remedy, Step


class Content(NamedTuple):
    """What visitors are shown of an item, in one language. Any part may be missing."""

    language: str = ""
    """A lower-case code such as `de`. Empty for columns that name no language."""
    name: str = ""
    description: str = ""
    """In the form that `reader.core.texts` describes, as is `transcript`."""
    maker: str = ""
    date: str = ""
    picture: str = ""
    """In a venue, a file in its `media` folder. Straight from a spreadsheet, the path that the cell gives."""
    audio: str = ""
    """A file, as for `picture`."""
    transcript: str = ""
    credit: str = ""
    """The picture's credit or copyright line."""
    alt: str = ""
    """What the picture shows, for those who can't see it."""
    details: tuple[tuple[str, str], ...] = ()
    """Further lines of the label, each a heading and its value. A language that has any has them all."""
    room: str = ""
    """The item's cluster, as it is called in this language."""
    floor: str = ""
    """Its floor, likewise."""
    keywords: tuple[str, ...] = ()
    """What it is about. Like `kind` and `period`, this tells which items are alike."""
    kind: str = ""
    period: str = ""
    picture_from: str = ""
    """The name of the file that `picture` was made from. It tells if a spreadsheet now means another."""


class TourStop(NamedTuple):
    """An item's part in a named tour."""

    tour: str
    order: float
    """Lower comes earlier."""
    content: tuple[Content, ...] = ()
    """The `description`, `audio` and `transcript` for this tour. A `name` is the tour's, in that language."""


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
    tours: tuple[TourStop, ...] = ()
    edited: tuple[str, ...] = ()
    """The fields that staff have set by hand since a spreadsheet last gave them. `x` stands for `y` too."""

    @property
    def names(self) -> dict[str, str]:
        """By language. Its main name is under the empty one."""
        return {"": self.name} | {content.language: content.name for content in self.content if content.name}

    @property
    def all_content(self) -> tuple[Content, ...]:
        """Its own, and that of its stops on tours."""
        return sum((stop.content for stop in self.tours), self.content)


class UnknownItemError(TagtrailError):
    """The catalogue has no such item."""


class RenamingError(TagtrailError):
    """A change of id would leave it unclear which item is which."""


class Catalogue:
    """An item's number is its place in `items`. Once a number is in use, it is that item's for good."""

    def __init__(
        self,
        items: Iterable[Item],
        retired: Iterable[int] = (),
        new: Iterable[int] = (),
        clusters: Sequence[str] = (),
        former_ids: Mapping[int, tuple[str, ...]] | None = None,
        unnumbered: Iterable[Item] = (),
        never_open: Iterable[int] | None = None,
    ) -> None:
        self.items = list(items)
        self.retired = frozenset(retired)
        self.new = frozenset(new)
        """Every item added since the venue was made. The ranking tells which still need help to be found."""
        self.former_ids = dict(former_ids or {})
        """By number, the ids that a renamed item has had, oldest first."""
        self.unnumbered = {item.id: item for item in unnumbered}
        """Retired items that gave their numbers back. One that returns is not new, and has its place."""
        candidates = range(len(self.items)) if never_open is None else never_open
        self.never_open = frozenset(number for number in candidates if self.items[number].closed)
        """Items that have been closed ever since they were listed. They get no tag or label unasked."""
        self.clusters = list(dict.fromkeys([*clusters, *(item.cluster for item in self.items)]))
        self.numbers = {item.id: number for number, item in enumerate(self.items)}
        self._former_numbers = {id_: number for number, ids in self.former_ids.items() for id_ in ids}
        self._cluster_numbers = {cluster: number for number, cluster in enumerate(self.clusters)}

    def __len__(self) -> int:
        return len(self.items)

    @property
    def active(self) -> list[int]:
        return [number for number in range(len(self.items)) if number not in self.retired]

    @property
    def on_show(self) -> list[int]:
        """Neither retired nor closed."""
        return [number for number in self.active if not self.items[number].closed]

    @property
    def tours(self) -> dict[str, list[int]]:
        """By name, each tour's stops that are on show, in order."""
        stops = sorted((s.tour, s.order, number) for number in self.on_show for s in self.items[number].tours)
        return {tour: [stop[2] for stop in group] for tour, group in groupby(stops, lambda stop: stop[0])}

    def number(self, item_id: str) -> int:
        """The number of the item that has this id or, failing that, once had it."""
        # Tables are read with their accents composed, and a keyboard or a script may not compose them.
        for spelling in (item_id, unicodedata.normalize("NFC", item_id)):
            if (number := self.numbers.get(spelling, self._former_numbers.get(spelling))) is not None:
                return number
        alike = [
            known for known in self.numbers if known.lstrip("0").casefold() == item_id.lstrip("0").casefold()
        ]
        hint = f" Ids are text: did you mean {alike[0]!r}?" if alike else ""
        raise UnknownItemError(f"The catalogue has no item {item_id!r}.{hint}")

    def active_number(self, item_id: str) -> int:
        if (number := self.number(item_id)) in self.retired:
            raise UnknownItemError(
                f"Item {item_id!r} is retired.", Remedy(Step.GIVE_CATALOGUE, "list it again")
            )
        return number

    def item(self, number: int) -> Item:
        """A tag may know items that an old pack does not. They go by their numbers."""
        return self.items[number] if number < len(self.items) else Item(f"#{number}", "An item added lately")

    def cluster_number(self, number: int) -> int:
        return self._cluster_numbers[self.items[number].cluster]

    def is_same_item(self, number: int, item_id: str) -> bool:
        """Whether what an older catalogue called `item_id`, at this number, is the item that is there now."""
        return number < len(self) and item_id in (self.items[number].id, *self.former_ids.get(number, ()))

    def with_items(self, items: Iterable[Item], retired: Iterable[int] | None = None) -> "Catalogue":
        """The same numbering, with other details for its items, or with more or fewer items at its end."""
        items = list(items)
        numbers = range(len(items))
        retired, new, never_open = (
            [number for number in each if number in numbers]
            for each in (self.retired if retired is None else retired, self.new, self.never_open)
        )
        former_ids = {number: ids for number, ids in self.former_ids.items() if number in numbers}
        return Catalogue(items, retired, new, self.clusters, former_ids, self.unnumbered.values(), never_open)

    def revised(
        self, items: Sequence[Item], renamed: Mapping[str, str] | None = None, unused: Container[int] = ()
    ) -> "Catalogue":
        """The catalogue after a new spreadsheet: known items keep their numbers, and missing ones retire.

        `renamed` gives an item's former id by its present one. A retired item whose number is `unused`
        gives it back, to a new item or by making the catalogue shorter.
        """
        renamed = renamed or {}
        return self.renumbered(items, self.matched([item.id for item in items], renamed), unused, renamed)

    def renumbered(
        self,
        items: Sequence[Item],
        known: Mapping[str, int],
        unused: Container[int],
        renamed: Mapping[str, str] = {},
    ) -> "Catalogue":
        """As `revised`, with the number given of each id that is `known`."""
        merged, former_ids = list(self.items), dict(self.former_ids)
        for item in items:
            if (number := known.get(item.id)) is not None:
                if (old_id := merged[number].id) != item.id:
                    former_ids[number] = (*former_ids.get(number, ()), old_id)
                merged[number] = item
        retired = set(range(len(merged))).difference(known.values())
        new, unnumbered, never_open = set(self.new - retired), dict(self.unnumbered), set(self.never_open)
        free = sorted((number for number in retired if number in unused), reverse=True)

        def give_back(number: int) -> None:
            retired.remove(number)
            former_ids.pop(number, None)
            never_open.discard(number)
            unnumbered[merged[number].id] = _without_texts(merged[number])

        for item in items:
            if item.id in known:
                continue
            if free:
                give_back(number := free.pop())
                merged[number] = item
            else:
                number = len(merged)
                merged.append(item)
            never_open.add(number)  # Unless it is open now, which the new catalogue sees for itself.
            if item.id in renamed:
                # So that the next spreadsheet's column of former ids is not taken for a change.
                former_ids[number] = (renamed[item.id],)
            if item.id not in self.unnumbered:
                new.add(number)
        for number in free:
            if number == len(merged) - 1:
                give_back(number)
                merged.pop()
        for item in items:
            unnumbered.pop(item.id, None)
        return Catalogue(merged, retired, new, self.clusters, former_ids, unnumbered.values(), never_open)

    def matched(self, ids: Sequence[str], renamed: Mapping[str, str]) -> dict[str, int]:
        """The number of each of these ids that stands for an item of this catalogue."""
        owners: dict[int, str] = {}
        for item_id, former in renamed.items():
            own = self.numbers.get(item_id)
            # A spreadsheet keeps its column of former ids after the change has been made.
            is_done = own is not None and former in self.former_ids.get(own, ())
            number = own if is_done else self.numbers.get(former)
            if number is not None and owners.setdefault(number, item_id) != item_id:
                raise RenamingError(
                    f"Both {owners[number]!r} and {item_id!r} give {former!r} as their former id. "
                    "Only one of them can keep its tag."
                )
        known = {item_id: number for number, item_id in owners.items()}
        for item_id in known:
            if item_id in self.numbers and self.numbers[item_id] not in owners:
                raise RenamingError(
                    f"{renamed[item_id]!r} can't become {item_id!r}, which is another item's id. "
                    "Give that item a new id too."
                )
        for numbers in (self.numbers, self._former_numbers):
            for item_id in ids:
                if item_id not in known and item_id in numbers and numbers[item_id] not in owners:
                    known[item_id], owners[numbers[item_id]] = numbers[item_id], item_id
        return known


def _without_texts(item: Item) -> Item:
    """What a spreadsheet that lists the item again may not bring with it."""
    files = (Content(one.language, picture=one.picture, audio=one.audio) for one in item.content)
    return item._replace(name="", url="", tours=(), content=tuple(c for c in files if c.picture or c.audio))
