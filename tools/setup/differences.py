"""What an update would change, and which of it is so sweeping that staff must agree first."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from enum import StrEnum
from itertools import product
from typing import NamedTuple

from reader.core.catalogue import Catalogue, Content, Item
from reader.fit import tag_message, tag_sizes
from reader.venue import Venue
from tagformat.text import counted
from tools.staff.outdated import needs_reflashing
from tools.tables.errors import role_words

# A change is sweeping when it reaches more than this share of the items, and at least this many.
_SWEEPING_SHARE, _SWEEPING_LEAST = 0.2, 3
_ALWAYS_SWEEPING = 1000
# Another value in these, for many items at once, usually means that the wrong column was read.
_RARELY_REPLACED = ("name", "url", "cluster")
_SWITCHES = ("closed", "promoted")
_WORDS = {
    "route": "place on the route",
    "x": "place on the plan",
    "lat": "coordinates",
    "closed": "open or closed",
    "promoted": "promotion",
}
# `x` stands for `y` too, and `lat` for `lon`.
_ITEM_FIELDS = [
    field for field in Item._fields if field not in ("id", "y", "lon", "content", "tours", "edited")
]
_CONTENT_ROLES = ["cluster" if field == "room" else field for field in Content._fields]
_TOUR_ROLES = {
    "name": "tour-name",
    "description": "tour-text",
    "audio": "tour-audio",
    "transcript": "tour-transcript",
}
_NOTHING = ("", None)


class Detail(NamedTuple):
    """One thing that is said of an item. It goes by the role of the column that would give it."""

    field: str
    language: str = ""
    name: str = ""
    """Of the tour, or of the line on the label."""

    def __str__(self) -> str:
        return _WORDS.get(self.field) or role_words(self.role)

    @property
    def role(self) -> str:
        return ":".join(filter(None, (self.field, self.name, self.language)))


class DetailChange(NamedTuple):
    """Files go by their names in the media folder, and a place is a pair. "" or None is nothing."""

    detail: Detail
    before: object
    after: object

    def __str__(self) -> str:
        if self.detail.field == "closed":
            return "closed" if self.after else "reopened"
        is_added, is_removed = self.before in _NOTHING, self.after in _NOTHING
        is_file = self.detail.field.endswith(("picture", "audio"))
        return f"{self.detail}{' added' if is_added else ' removed' if is_removed else ' replaced' * is_file}"


class Differences(NamedTuple):
    """Items go by their ids after the update."""

    added: list[str]
    returned: list[str]
    """Back from retirement."""
    renamed: dict[str, str]
    """The former id of each."""
    changed: dict[str, list[DetailChange]]
    retired: list[str]


class Effect(StrEnum):
    RETIRE = "retire {items}"
    CLOSE = "close {items}"
    REMOVE = "remove the {detail} of {items}"
    REPLACE = "replace the {detail} of {items}"
    SWAP = "give {items} an id that is another item's now"


class Sweep(NamedTuple):
    effect: Effect
    items: int
    detail: Detail | None = None

    def __str__(self) -> str:
        return self.effect.format(items=counted(self.items, "item"), detail=self.detail)


def kept_numbers(old: Catalogue, new: Catalogue) -> list[int]:
    """The items that are active both before and after."""
    return [
        number
        for number in old.active
        if number not in new.retired and new.is_same_item(number, old.items[number].id)
    ]


def compare(old: Catalogue, new: Catalogue) -> Differences:
    kept, found = set(kept_numbers(old, new)), Differences([], [], {}, {}, [])
    found.retired.extend(old.items[number].id for number in old.active if number not in kept)
    for number in new.active:
        now = new.items[number]
        was = (
            old.items[number]
            if number < len(old) and new.is_same_item(number, old.items[number].id)
            else None
        )
        if number not in kept:
            (found.returned if was or now.id in old.unnumbered else found.added).append(now.id)
        elif was and was != now and (changes := list(_changed(was, now))):
            found.changed[now.id] = changes
        if was and was.id != now.id:
            found.renamed[now.id] = was.id
    return found


def sweeps(
    old: Catalogue, new: Catalogue, differences: Differences, missing: Container[str], asked: Container[str]
) -> list[Sweep]:
    """`missing` has the fields that no column gives, and `asked` the roles given as options."""
    total, counts = len(old.active), Counter[tuple[Effect, Detail | None]]()
    counts[Effect.RETIRE, None] = len(differences.retired)
    for item_id, changes in differences.changed.items():
        was, now = old.items[number := new.number(item_id)], new.items[number]
        for detail, before, after in changes:
            has_moved = detail.field == "x" and (now.floor, now.cluster) != (was.floor, was.cluster)
            if has_moved or detail.role in asked or (detail.name and detail.field.partition("-")[0] in asked):
                continue
            if detail.field in _SWITCHES:
                counts[Effect.CLOSE, None] += detail.field == "closed" and now.closed
            elif after in _NOTHING or (detail.role == "name" and after == now.id):
                counts[Effect.REMOVE, detail] += 1
            elif before not in _NOTHING and detail.role in _RARELY_REPLACED:
                counts[Effect.REPLACE, detail] += 1
    found = []
    for (effect, about), count in counts.items():
        among = total
        if effect is Effect.REMOVE and about:
            among = sum(_values(old.items[number]).get(about) not in _NOTHING for number in old.active)
        is_many = count >= _ALWAYS_SWEEPING or (count >= _SWEEPING_LEAST and count > _SWEEPING_SHARE * among)
        empties_venue = effect is Effect.RETIRE and count == total
        lost_column = effect is Effect.REMOVE and about and about.field in missing
        if count and (is_many or empties_venue or lost_column):
            found.append(Sweep(effect, count, about))
    if swapped := sum(item_id in old.numbers for item_id in differences.renamed):
        found.append(Sweep(Effect.SWAP, swapped))
    return found


def outdated_by(old: Venue, new: Venue, numbers: Iterable[int]) -> list[int]:
    """`needs_reflashing`, asked once for each group of items that must have the same answer."""
    groups = defaultdict(list)
    if old.settings == new.settings and len(old.catalogue) == len(new.catalogue):
        numbers = [n for n in numbers if old.catalogue.items[n] != new.catalogue.items[n]]
    for number in numbers:
        same_message = tag_message(old, number) == tag_message(new, number)
        groups[same_message, tag_sizes(old, number), tag_sizes(new, number)].append(number)
    return sorted(n for group in groups.values() if needs_reflashing(old, new, group[:1]) for n in group)


def _changed(was: Item, now: Item) -> Iterator[DetailChange]:
    before, after = _values(was), _values(now)
    for detail in before | after:
        if before.get(detail, "") != after.get(detail, ""):
            yield DetailChange(detail, before.get(detail, ""), after.get(detail, ""))


def _values(item: Item) -> dict[Detail, object]:
    values = {Detail(field): getattr(item, field) for field in _ITEM_FIELDS}
    values[Detail("x")] = None if item.x is None else (item.x, item.y)
    values[Detail("lat")] = None if item.lat is None else (item.lat, item.lon)
    for content in item.content:
        for role, value in zip(_CONTENT_ROLES, content, strict=True):
            if value and role not in ("language", "details", "picture_from"):
                values[Detail(role, content.language)] = "; ".join(value) if role == "keywords" else value  # type: ignore[arg-type]
        values |= {Detail("detail", content.language, heading): text for heading, text in content.details}
    for stop in item.tours:
        values[Detail("tour", name=stop.tour)] = stop.order
        for content, (field, role) in product(stop.content, _TOUR_ROLES.items()):
            if value := getattr(content, field):
                values[Detail(role, content.language, stop.tour)] = value
    return values
