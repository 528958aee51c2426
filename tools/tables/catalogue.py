"""Reads a venue's list of items."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from reader.core.catalogue import Content, Item
from tagformat.messages import Message, Remedy, Step
from tools.tables import item_cells, roles
from tools.tables.cells import NO_VALUE, check_id, one_line, paragraphs
from tools.tables.choosing import is_lenient
from tools.tables.errors import listed, quoted, role_words
from tools.tables.grids import Limits
from tools.tables.headers import base_role
from tools.tables.item_cells import check_url
from tools.tables.options import TRANSLATED_ROLES, TableOptions
from tools.tables.remembering import describe_reading, note_changed_ids, options_after
from tools.tables.table import Table, read_table

MAX_ITEMS = 60_000
LIMITS = Limits(rows=5 * MAX_ITEMS, megabytes=200)

_TOTAL = re.compile(
    r"((grand )?totals?|sum|summe|gesamt|totaal|totale)(:.*)?|\(?\d+ (rows|items)\)?", re.IGNORECASE
)
_ROLES = {role.name: role for role in roles.CATALOGUE}
_CLOSING = ("closed", "on-view", "stock")
_IDENTIFYING = ("name", "cluster", "url", "lat", "lon")
"""Two rows that differ in one of these are two things."""
_CELL_READERS: dict[str, Callable[[str], object]] = {
    "item": check_id,
    "url": check_url,
    "lat": partial(item_cells.degrees, 90, "NS"),
    "lon": partial(item_cells.degrees, 180, "EW"),
    "x": item_cells.share,
    "y": item_cells.share,
    "floor": lambda text: one_line(text).removesuffix(".0"),
    "route": item_cells.number,
    "promoted": item_cells.is_yes,
    "description": paragraphs,
    "transcript": paragraphs,
    **{role: partial(item_cells.is_closed, role) for role in _CLOSING},
}

Details = dict[str, Any]
"""What an item's cells say, by role. A role whose cell is empty is left out."""


class CatalogueFile(NamedTuple):
    items: list[Item]
    """In file order."""
    reading: dict[str, Any]
    """How the file was read, as plain JSON. Give it as `remembered` to read a later file in the same way."""
    headings: list[str]
    sample: list[list[str]]
    """The first few rows."""
    columns: dict[str, int]
    """The position, from 0, of each role's column. A translation's role is like `name:de`."""
    missing: frozenset[str]
    """The fields of `Item` and `Content` that no column gives."""
    former_ids: dict[str, str]
    """By its present id, the id that an item had before."""


def read_catalogue(path: str | PathLike[str], options: TableOptions | None = None) -> list[Item]:
    return read_catalogue_file(path, options).items


def read_catalogue_file(
    path: str | PathLike[str],
    options: TableOptions | None = None,
    remembered: Mapping[str, Any] | None = None,
) -> CatalogueFile:
    options = options_after(remembered, options or TableOptions())
    if ("closed", "") in options.columns:
        options = options._replace(columns=(*options.columns, ("on-view", ""), ("stock", "")))
    table = read_table(Path(path), roles.CATALOGUE, LIMITS, options)
    note_changed_ids(table)
    values = {role: found for role in table.positions if (found := _values(table, role)) is not None}
    details = _details_by_item(table, values)
    items = [_item(id_, found) for id_, found in details.items()]
    _note_what_was_left(table, details)
    given = {"closed" if role in _CLOSING else base_role(role) for role in values}
    return CatalogueFile(
        items,
        describe_reading(table),
        [heading.strip() for heading in table.header.headings],
        table.header.sample,
        {role: table.positions[role] for role in values},
        frozenset(_ROLES) - given - {"on-view", "stock", "former-id"},
        {id_: found["former-id"] for id_, found in details.items() if found.get("former-id", id_) != id_},
    )


def _is_lenient(table: Table, role: str) -> bool:
    return is_lenient(_ROLES[base_role(role)], table.header.candidates[role][table.positions[role]])


def _cell_reader(table: Table, role: str) -> Callable[[str], object]:
    read = _CELL_READERS.get(base_role(role), one_line)
    heading = table.header.headings[table.positions[role]].lower()
    if read is paragraphs and "html" in heading:
        return lambda text: paragraphs(item_cells.without_markup(text))
    if read is item_cells.share and "%" in heading:
        return lambda text: item_cells.share(text.removesuffix("%") + "%")
    return read


def _values(table: Table, role: str) -> list[Any] | None:
    """The value of each distinct text, and None for an empty one. No list if the column is of no use."""
    lenient, read_cell = _is_lenient(table, role), _cell_reader(table, role)
    faults: dict[str, ValueError] = {}

    def read(text: str) -> object:
        if not text or (text in NO_VALUE and base_role(role) not in ("item", "name", "cluster")):
            return None
        try:
            return read_cell(text)
        except ValueError as cause:
            if not lenient:
                raise
            faults[text] = cause
            return None

    values = table.convert(role, read)
    # A column with mostly other things in it, or one that would close the whole venue, means something else.
    unsuited = (
        table.columns[role].where(faults.__contains__).sum() > table.columns[role].where(bool).sum() / 2
    )
    unsuited &= role != "on-view"  # Museums put the gallery there, for an item that is on view.
    if faults:
        text, cause = next(iter(faults.items()))
        outcome = "The column is not used" if unsuited else "Such cells are read as empty"
        row = table.row_of(role, text)
        table.note(
            table.with_origin(role, f"on row {row}, the {role_words(role)} {quoted(text)} {cause} {outcome}.")
        )
    elif lenient and role in _CLOSING and all(values) and len(table.row_numbers) > 1:
        table.note(table.with_origin(role, f"the {role} would close every item, so it is not used."))
        return None
    return None if unsuited else values


def _rows(table: Table, values: Mapping[str, list[Any]]) -> Iterator[tuple[int, str, Details]]:
    names = [role for role in values if role != "item"]
    columns = [[values[role][code] for code in table.columns[role].codes.tolist()] for role in names]
    for row, id_, *cells in zip(table.row_numbers.tolist(), table.cells("item"), *columns, strict=True):
        yield (
            row,
            id_,
            {role: cell for role, cell in zip(names, cells, strict=True) if cell not in (None, "")},
        )


def _details_by_item(table: Table, values: Mapping[str, list[Any]]) -> dict[str, Details]:
    """Joins the rows of each item. Shops give an item a further row for each variant and picture."""
    identifying = [role for role in _IDENTIFYING if role in values and not _is_lenient(table, role)]
    if "name" in values and "name" not in identifying:
        identifying.append("name")
    details: dict[str, Details] = {}
    above: Details = {}
    for row, id_, found in _rows(table, values):
        if ("lat" in found) != ("lon" in found) and "lat" in identifying:
            raise table.header.error("a place needs both a lat and a lon. Give both, or neither.", row)
        if not id_:
            if any(role in found for role in identifying):
                raise table.error("item", "", "is empty. Fill it in, or delete the row.", row)
            _continue(above, {role: found[role] for role in found if role in ("picture", "audio", "stock")})
        elif id_ in details:
            above = details[id_]
            if any(found[role] != above.get(role, found[role]) for role in identifying if role in found):
                cause = (
                    f"is also on row {table.row_of('item', id_)}, with other details. Give each its own id."
                )
                raise table.error("item", id_, cause, row)
            _continue(above, found)
        else:
            if "name" not in found and "work" in found and found["work"] == above.get("work"):
                # A variant with an id of its own, under the row that describes the product.
                found = {role: above[role] for role in above if role not in (*_CLOSING, "former-id")} | found
            above = details[id_] = found
            if len(details) > MAX_ITEMS:
                raise table.header.error(f"the limit is {MAX_ITEMS:,} items.", row)
    if not details:
        raise table.error("item", "", "is empty on every row.")
    if _TOTAL.fullmatch(last := next(reversed(details))):
        raise table.error("item", last, "looks like a total under the table. Delete the row.")
    return details


def _continue(details: Details, more: Details) -> None:
    """The first value of each role holds, except that an item is closed only if all of its variants are."""
    for role, value in more.items():
        details[role] = details.get(role, value) and value if role in _CLOSING else details.get(role, value)


def _item(id_: str, details: Details) -> Item:
    by_language: dict[str, dict[str, str]] = {}
    for role, text in details.items():
        field, _, language = role.partition(":")
        if field in TRANSLATED_ROLES and role != "name":
            by_language.setdefault(language, {})[field] = text
    content = tuple(Content(language, **by_language[language]) for language in sorted(by_language))
    fields: Details = {
        role: details[role]
        for role in ("cluster", "url", "floor", "route", "promoted", "work")
        if role in details
    }
    for pair in (("lat", "lon"), ("x", "y")):
        if all(role in details for role in pair):
            fields |= {role: details[role] for role in pair}
    name = details.get("name") or next((part.name for part in content if part.name), id_)
    return Item(id_, name, closed=any(map(details.get, _CLOSING)), content=content, **fields)


def _note_what_was_left(table: Table, details: Mapping[str, Details]) -> None:
    if further := len(table.row_numbers) - len(details):
        table.note(f"rows that repeat or continue an item above them: {further:,}.")
    nameless = [id_ for id_, found in details.items() if "name" not in map(base_role, found)]
    if nameless and "name" in table.positions:
        first = table.row_of("item", nameless[0])
        table.note(f"items that have no name, and go by their id: {len(nameless):,}, from row {first}.")
    for role in _CLOSING:
        if closed := [id_ for id_, found in details.items() if found.get(role)]:
            table.note(
                table.with_origin(
                    role,
                    f"items closed for now, and not recommended: {len(closed):,} ({listed(closed, 3)}).",
                )
            )
    unused = [heading for at in table.unused() if (heading := table.header.headings[at].strip())]
    open_roles = [
        role for role in ("name", "cluster", "url", "description", "picture") if role not in table.positions
    ]
    if unused and open_roles:
        table.note(
            Message(
                f"columns not used: {listed(unused, 10)}.",
                Remedy(Step.CHOOSE_COLUMN, f"use one as the {role_words(open_roles[0])}", open_roles[0]),
            )
        )
