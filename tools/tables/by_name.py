"""Finds a log's items by their names, where a shop's sales do not have the ids of its list of products."""

from collections.abc import Iterable, Mapping

from reader.core.catalogue import Item
from tools.tables.columns import Column
from tools.tables.headers import Role
from tools.tables.item_cells import name_or_maker
from tools.tables.markup import short_text


def ids_by_name(items: Iterable[Item]) -> dict[str, str]:
    """A name that different things share has no id. Copies of one work go by the first of them."""
    first: dict[str, Item] = {}
    ids: dict[str, str] = {}
    for item in items:
        other = first.setdefault(name := item.name.casefold(), item)
        if other is item:
            ids[name] = item.id
        elif not item.work or item.work != other.work:
            ids[name] = ""
    return ids


def as_ids(role: Role, candidates: Mapping[int, Column]) -> dict[int, Column]:
    """The column that names most items, with ids for its names. Empty, if ids find half as many."""
    known = role.values or ()

    def id_of(text: str) -> str:
        name = name_or_maker(short_text(text)).casefold()
        # A line of an order adds the variant, as in "Mug - Blue".
        return role.names.get(name if name in role.names else name.rpartition(" - ")[0]) or text

    def found(column: Column) -> int:
        return int(column.where(known.__contains__).sum())

    enough = 2 * max(map(found, candidates.values()))
    renamed = {at: column.mapped(id_of) for at, column in candidates.items() if len(column.codes) > enough}
    best = max(renamed, key=lambda at: found(renamed[at]), default=None)
    return {best: renamed[best]} if best is not None and found(renamed[best]) > enough else {}
