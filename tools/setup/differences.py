"""What an update would change, and which of it is so sweeping that staff must agree first."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from reader.core.catalogue import Catalogue, Content, Item
from reader.fit import tag_message, tag_sizes
from reader.venue import Venue
from tools.options import counted
from tools.staff.outdated import needs_reflashing

# A change is sweeping when it reaches more than this share of the items, and at least this many.
_SWEEPING_SHARE, _SWEEPING_LEAST = 0.2, 3
_ALWAYS_SWEEPING = 1000
# Another value in these, for many items at once, usually means that the wrong column was read.
_RARELY_REPLACED = ("name", "url", "cluster")
_SWITCHES = ("closed", "promoted")
_WORDS = {
    "url": "link",
    "route": "place on the route",
    "x": "place on the plan",
    "lat": "coordinates",
    "closed": "open or closed",
    "promoted": "promotion",
}
# `x` stands for `y` too, and `lat` for `lon`.
_ITEM_FIELDS = [field for field in Item._fields if field not in ("id", "y", "lon", "content")]
_NOTHING = ("", None)


class Detail(NamedTuple):
    """A field of `Item`, or one of `Content` in a language."""

    field: str
    language: str = ""

    def __str__(self) -> str:
        return _WORDS.get(self.field, self.field) + (f" ({self.language})" if self.language else "")

    @property
    def role(self) -> str:
        """What `--column` calls it."""
        return f"{self.field}:{self.language}" if self.language else self.field


class Differences(NamedTuple):
    """Items go by their ids after the update."""

    added: list[str]
    returned: list[str]
    """Back from retirement."""
    renamed: dict[str, str]
    """The former id of each."""
    changed: dict[str, list[Detail]]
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
        elif was and (details := [detail for detail, _, _ in _changed(was, now)]):
            found.changed[now.id] = details
        if was and was.id != now.id:
            found.renamed[now.id] = was.id
    return found


def sweeps(
    old: Catalogue, new: Catalogue, differences: Differences, missing: Container[str], asked: Container[str]
) -> list[Sweep]:
    """`missing` has the fields that no column gives, and `asked` the roles given as options."""
    total, counts = len(old.active), Counter[tuple[Effect, Detail | None]]()
    counts[Effect.RETIRE, None] = len(differences.retired)
    for number in map(new.number, differences.changed):
        now = new.items[number]
        for detail, before, after in _changed(old.items[number], now):
            has_left_its_plan = detail.field == "x" and now.floor != old.items[number].floor
            if detail.role in asked or has_left_its_plan:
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
    for number in numbers:
        same_message = tag_message(old, number) == tag_message(new, number)
        groups[same_message, tag_sizes(old, number), tag_sizes(new, number)].append(number)
    return sorted(n for group in groups.values() if needs_reflashing(old, new, group[:1]) for n in group)


def _changed(was: Item, now: Item) -> Iterator[tuple[Detail, object, object]]:
    if was == now:
        return
    before, after = _values(was), _values(now)
    for detail in before | after:
        if before.get(detail, "") != after.get(detail, ""):
            yield detail, before.get(detail, ""), after.get(detail, "")


def _values(item: Item) -> dict[Detail, object]:
    values = {Detail(field): getattr(item, field) for field in _ITEM_FIELDS}
    values[Detail("x")] = None if item.x is None else (item.x, item.y)
    values[Detail("lat")] = None if item.lat is None else (item.lat, item.lon)
    for content in item.content:
        for field, text in zip(Content._fields[1:], content[1:], strict=True):
            if text:
                values[Detail(field, content.language)] = text
    return values
