"""Reads a venue's list of items."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from reader.core.catalogue import Content, Item, TourStop
from tools.tables import closing, item_cells, roles
from tools.tables.catalogue_columns import with_catalogue_columns
from tools.tables.catalogue_notes import note_what_was_left
from tools.tables.cells import NO_VALUE, check_id, one_line
from tools.tables.choosing import is_lenient
from tools.tables.columns import Column
from tools.tables.errors import quoted, role_words
from tools.tables.grids import Limits
from tools.tables.headers import AS_EARLIER, base_role, check_header, find_header
from tools.tables.headings import key
from tools.tables.item_rows import MAX_ITEMS, Details, details_by_item, without_footers
from tools.tables.markup import long_text, short_text
from tools.tables.opening import open_grids
from tools.tables.options import NAMED_ROLES, TRANSLATED_ROLES, TableOptions
from tools.tables.remembering import describe_reading, lost_roles, note_changed_ids, options_after
from tools.tables.table import Table, chunks, read_columns
from tools.tables.whereabouts import overruled_homes, with_present_places

LIMITS = Limits(rows=5 * MAX_ITEMS, megabytes=200)

_ALL_ROLES = (*roles.CATALOGUE, *roles.NAMED, roles.SKU)
_ROLES = {role.name: role for role in _ALL_ROLES}
_IDENTIFYING = ("name", "cluster", "url", "lat", "lon")
_ITEM_FIELDS = ("cluster", "url", "floor", "route", "promoted", "work")
_FIELDS_OF_CONTENT = {"cluster": "room", "tour-text": "description"}
_CELL_READERS: dict[str, Callable[[str], object]] = {
    "item": check_id,
    "url": item_cells.check_url,
    "lat": partial(item_cells.degrees, 90, "NS"),
    "lon": partial(item_cells.degrees, 180, "EW"),
    "x": item_cells.share,
    "y": item_cells.share,
    **dict.fromkeys(("floor", "date"), lambda text: short_text(text).removesuffix(".0")),
    "route": item_cells.number,
    "tour": item_cells.number,
    "promoted": item_cells.is_yes,
    "tracked": closing.is_tracked,
    "keywords": lambda text: item_cells.keywords(long_text(text)),
    **dict.fromkeys(("name", "maker"), lambda text: item_cells.name_or_maker(short_text(text))),
    "kind": lambda text: item_cells.kind(short_text(text)),
    **dict.fromkeys(("description", "transcript", "tour-text", "tour-transcript"), long_text),
    **dict.fromkeys(("picture", "audio", "tour-audio", "work", "former-id", "parent", "sku"), one_line),
    **{role: partial(closing.is_closed, role) for role in closing.ROLES},
}
_CATEGORY_READERS = {"productcategory": item_cells.category, "categories": item_cells.first_category}


class CatalogueFile(NamedTuple):
    items: list[Item]
    """In file order."""
    reading: dict[str, Any]
    """How the file was read, as plain JSON. Give it as `remembered` to read a later file in the same way."""
    headings: list[str]
    sample: list[list[str]]
    """The first few rows."""
    columns: dict[str, int]
    """The position, from 0, of each role's column. `options.ROLE` describes the roles."""
    missing: frozenset[str]
    """The roles that no column has, in any language. Any deciding column counts as `closed`."""
    former_ids: dict[str, str]
    """By its present id, the id that an item had before."""
    keeps_closed: bool
    """No column can close items, or one that could is gone since the last file. So this one opens none."""

    @property
    def published(self) -> list[tuple[str, str]]:
        """The role and the heading of each column whose cells visitors can come to see."""
        private = (*closing.ROLES, "tracked", "work", "former-id", "parent")
        by_position = sorted(self.columns.items(), key=lambda column: column[1])
        return [(role, self.headings[at]) for role, at in by_position if role not in private]


def read_catalogue(path: str | PathLike[str], options: TableOptions | None = None) -> list[Item]:
    return read_catalogue_file(path, options).items


def read_catalogue_file(
    path: str | PathLike[str],
    options: TableOptions | None = None,
    remembered: Mapping[str, Any] | None = None,
) -> CatalogueFile:
    options = options_after(remembered, options or TableOptions())
    if ("closed", "") in options.columns:
        options = options._replace(columns=(*options.columns, *((role, "") for role in closing.ROLES[1:])))
    table = _read_table(Path(path), options)
    note_changed_ids(table)
    values = {role: found for role in table.positions if (found := _values(table, role)) is not None}
    if "cluster" in values:
        values["cluster"] = _in_one_spelling(values["cluster"], table.columns["cluster"])
    identifying = [
        role for role in _IDENTIFYING if role in values and (role == "name" or not _is_lenient(table, role))
    ]
    details = details_by_item(table, values, identifying)
    rooms_can_close = "cluster" in values and ("location", "") not in options.columns
    _close_stored_items(table, details, rooms_can_close)
    for role in [role for role in values if role.startswith(("cluster:", "floor:"))]:
        if not _translate_places(table, details, role):
            del values[role]
    make_item = _ItemMaker([role for role in table.header.candidates if role in values])
    items = [make_item(id_, found) for id_, found in details.items()]
    note_what_was_left(table, details, items)
    given = {"closed" if role in closing.DECIDING else base_role(role) for role in values}
    can_close = rooms_can_close or any(role in values for role in closing.ROLES)
    return CatalogueFile(
        items,
        describe_reading(table),
        [heading.strip() for heading in table.header.headings],
        table.header.sample,
        {role: table.positions[role] for role in table.header.candidates if role in values and role != "sku"},
        frozenset(_ROLES) - given,
        {id_: found["former-id"] for id_, found in details.items() if found.get("former-id", id_) != id_},
        not can_close or not lost_roles(table, remembered).isdisjoint((*closing.ROLES, "cluster")),
    )


def _read_table(path: Path, options: TableOptions) -> Table:
    header = find_header(open_grids(path, LIMITS, options), _ALL_ROLES, options)
    check_header(header, _ALL_ROLES, options)
    header = with_catalogue_columns(header, options)
    homes = overruled_homes(header)
    data = with_present_places(chunks(header, homes.values()), homes)
    return without_footers(read_columns(header, data, _ALL_ROLES, LIMITS, options))


def _rank(table: Table, role: str) -> float:
    return table.header.candidates[role][table.positions[role]]


def _is_lenient(table: Table, role: str) -> bool:
    return is_lenient(_ROLES[base_role(role)], _rank(table, role))


def _cell_reader(table: Table, role: str) -> Callable[[str], object]:
    read = _CELL_READERS.get(base_role(role), short_text)
    heading = table.header.headings[table.positions[role]]
    if read is item_cells.share and "%" in heading:
        return lambda text: item_cells.share(text.removesuffix("%") + "%")
    if role == "status" and key(heading) in map(key, roles.LOST):
        return _CELL_READERS["hidden"]
    if role == "cluster" and key(heading) in _CATEGORY_READERS:
        return lambda text: _CATEGORY_READERS[key(heading)](short_text(text))
    return read


def _values(table: Table, role: str) -> list[Any] | None:
    """The value of each distinct text, and None for an empty one. No list if the column is of no use."""
    lenient, read_cell, words = _is_lenient(table, role), _cell_reader(table, role), role_words(role)
    faults: dict[str, ValueError] = {}

    def read(text: str) -> object:
        if not text or (text in NO_VALUE and role not in ("item", "cluster") and base_role(role) != "name"):
            return None
        try:
            return read_cell(text)
        except ValueError as cause:
            if not lenient:
                raise
            faults[text] = cause
            return None

    values, column = table.convert(role, read), table.columns[role]
    # A column with mostly other things in it, or one that would close the whole venue, means something else.
    unsuited = bool(faults) and column.where(faults.__contains__).sum() > column.where(bool).sum() / 2
    unsuited &= role != "on-view"  # Museums put the gallery there, for an item that is on view.
    may_close_all = not lenient or role not in (*closing.DECIDING, "location") or len(table.row_numbers) == 1
    if faults:
        text, cause = next(iter(faults.items()))
        outcome = "The column is not used" if unsuited else "Such cells are read as empty"
        found = f"on row {table.row_of(role, text)}, the {words} {quoted(text)} {cause} {outcome}."
        table.note(table.with_origin(role, found))
    elif all(values) and not may_close_all and not (role == "stock" and "tracked" in table.positions):
        table.note(table.with_origin(role, f"the {words} would close every item, so it is not used."))
        return None
    return None if unsuited else values


def _in_one_spelling(rooms: list[str | None], column: Column) -> list[str | None]:
    """A room that is typed as "Main Hall" and as "main hall" goes by the commoner of the two."""
    spellings: dict[str, str] = {}
    for code, _ in Counter(column.codes.tolist()).most_common():
        if room := rooms[code]:
            spellings.setdefault(room.casefold(), room)
    return [room and spellings[room.casefold()] for room in rooms]


def _close_stored_items(table: Table, details: Mapping[str, Details], rooms_can_close: bool) -> None:
    """Also takes away a room that is none, such as "Not on view" or "Strongroom B, shelf 4"."""
    is_off_view = cache(closing.is_off_view)
    is_one_column = table.positions.get("location", -1) == table.positions.get("cluster")
    rooms = [role for role in table.positions if base_role(role) == "cluster"]
    for found in details.values() if rooms_can_close else ():
        if (is_one_column and found.get("location")) or is_off_view(found.get("cluster", "")):
            found["location"] = True
            for role in rooms:
                found.pop(role, None)


def _translate_places(table: Table, details: Mapping[str, Details], role: str) -> bool:
    """One row's translation of a room or a floor holds for all. False if it translates something else."""
    place = base_role(role)
    pairs = dict.fromkeys(
        (found[place], found[role]) for found in details.values() if place in found and role in found
    )
    names = dict(reversed(pairs.keys()))
    # As with Category_DE beside Room. A few slips of the pen are allowed for.
    is_used = _rank(table, role) <= AS_EARLIER or len(pairs) <= 1.5 * min(
        len(names), len({name for _, name in pairs})
    )
    for found in details.values():
        found.pop(role, None)
        if is_used and found.get(place) in names:
            found[role] = names[found[place]]
    return is_used


class _ItemMaker:
    def __init__(self, used: list[str]) -> None:
        """For each role that goes into a `Content`: its tour or none, its language, and its field."""
        self._texts: dict[str, tuple[str, str, str]] = {}
        self._details: list[tuple[str, str, str]] = []
        self._tours = {role: role.split(":")[1] for role in sorted(used) if base_role(role) == "tour"}
        for role in used:
            base, *more = role.split(":")
            name, language = (more.pop(0) if base in NAMED_ROLES else ""), "".join(more)
            field = _FIELDS_OF_CONTENT.get(base, base.removeprefix("tour-"))
            if base == "detail":
                self._details.append((role, language, name))
            elif base.startswith("tour-") or (base in TRANSLATED_ROLES and role not in Item._fields):
                self._texts[role] = name, language, field

    def __call__(self, id_: str, found: Details) -> Item:
        texts = defaultdict[str, defaultdict[str, Details]](lambda: defaultdict(dict))
        for role, value in found.items():
            if place := self._texts.get(role):
                texts[place[0]][place[1]][place[2]] = value
        for role, language, heading in self._details:
            if role in found:
                texts[""][language]["details"] = (
                    *texts[""][language].get("details", ()),
                    (heading, found[role]),
                )

        def content(tour: str) -> tuple[Content, ...]:
            return tuple(Content(language, **fields) for language, fields in sorted(texts[tour].items()))

        fields = {role: found[role] for role in _ITEM_FIELDS if role in found}
        for pair in (("lat", "lon"), ("x", "y")):
            if pair[0] in found and pair[1] in found:
                fields |= {role: found[role] for role in pair}
        own = content("") if texts else ()
        stops = tuple(
            TourStop(tour, found[role], content(tour)) for role, tour in self._tours.items() if role in found
        )
        # A museum's untitled object goes by what it is, such as "Churn".
        name = found.get("name") or next(filter(None, [*(c.name for c in own), *(c.kind for c in own)]), id_)
        return Item(id_, name, closed=any(map(found.get, closing.ROLES)), content=own, tours=stops, **fields)
