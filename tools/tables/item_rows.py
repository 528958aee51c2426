"""Gathers a catalogue's rows into items. Exports add rows for variants, pictures, parts and totals."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tools.tables import closing
from tools.tables.errors import listed
from tools.tables.headers import base_role
from tools.tables.headings import key
from tools.tables.table import Table

MAX_ITEMS = 60_000

Details = dict[str, Any]
"""What an item's cells say, by role. A role whose cell is empty is left out."""

_OF_THE_PICTURE = ("picture", "credit", "alt")
_OF_THE_PRODUCT = ("cluster", "floor", "url", "description", "maker", "keywords", "kind", "work")
_VARIANT_HEADINGS = frozenset(("variationname", "option1value", "optionvalue1"))
_TOTAL = r"(grand |sub)?totals?|sum|summe|gesamt\w*|insgesamt|totaal|totale|count|anzahl|(number|no\.?) of"
_COUNTED = (
    r"(records?|rows?|items?|objects?|products?|results?|entries|lines|titles|datensätze|objekte|artikel|"
    r"enregistrements|registros)(\(s\))?( (count|found|listed|exported|selected|printed|returned|affected))?"
)
_FOOTER = re.compile(
    rf"[-*=(\[ ]*((({_TOTAL})( (number |no\.? )?(of )?{_COUNTED})?)( ?[:=].*| [\d,. ]+( {_COUNTED})?)?|"
    rf"{_COUNTED} ?[:=] ?[\d,. ]*|\d[\d,. ]* (total )?{_COUNTED}( (in )?total)?|page \d+ of \d+|"
    r"end of (report|list|file)|"
    r"(report )?(printed|generated|exported)( on| at| by|:| (?=\d)) ?.*)[-*=.)\] ]*",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"[^\w]*[\d.,:/ -]*[^\w]*")


def without_footers(table: Table) -> Table:
    """Leaves out the rows that a report adds, such as "Total records: 30", with only figures beside it."""
    columns = {table.positions[role]: column for role, column in table.columns.items()}
    telling = [table.columns[role] for role in ("item", "name") if role in table.columns]
    has_no_id = ~table.columns["item"].where(bool)
    suspects = np.flatnonzero(table.columns["item"].where(_FOOTER.fullmatch) | has_no_id)
    kept, footers = np.ones(len(has_no_id), bool), []
    for row in suspects.tolist():
        cells = [text for at in sorted(columns) if (text := columns[at].texts[columns[at].codes[row]])]
        is_item = (
            len(telling) > 1 and len({column.texts[column.codes[row]].casefold() for column in telling}) == 1
        )
        words = [text for text in cells if not _FIGURE.fullmatch(text)]
        if words and all(map(_FOOTER.fullmatch, words)) and (has_no_id[row] or not is_item):
            kept[row] = False
            footers.append(words[0])
    if footers:
        table.note(f"rows that are totals or footers, and no items: {listed(footers, 3)}.")
    return table.only(kept)


def details_by_item(
    table: Table, values: Mapping[str, list[Any]], identifying: Sequence[str]
) -> dict[str, Details]:
    """`values` are by role and distinct text. Rows that differ in an `identifying` role are two things."""
    details: dict[str, Details] = {}
    above: Details = {}
    parts: list[tuple[str, Details]] = []
    for row, id_, found in _rows(table, values):
        if ("lat" in found) != ("lon" in found) and "lat" in identifying:
            raise table.header.error("a place needs both a lat and a lon. Give both, or neither.", row)
        if not id_ and found.get("parent") in details:
            parts.append(("", found))
        elif not id_:
            if any(role in found for role in identifying):
                raise table.error("item", "", "is empty. Fill it in, or delete the row.", row)
            _continue(
                above, {role: found[role] for role in found if role in (*_OF_THE_PICTURE, "audio", "stock")}
            )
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
                own = (*closing.DECIDING, "former-id")
                found = {role: above[role] for role in above if role not in own} | found
            above = details[id_] = found
            if found.get("parent", id_) != id_:
                parts.append((id_, found))
            if len(details) - len(parts) > MAX_ITEMS:
                raise table.header.error(f"the limit is {MAX_ITEMS:,} items.", row)
    if not details:
        raise table.error("item", "", "is empty on every row.")
    _join_parts(table, details, parts)
    keys = list(map(key, table.header.headings))
    if not _VARIANT_HEADINGS.isdisjoint(keys) and "handle" not in keys[table.positions["item"]]:
        # A till gives each size of a product its own id, under one name.
        for found in details.values():
            found.setdefault("work", found.get("name", ""))
    if len(details) > MAX_ITEMS:
        raise table.header.error(f"the limit is {MAX_ITEMS:,} items.")
    return details


def _rows(table: Table, values: Mapping[str, list[Any]]) -> Iterator[tuple[int, str, Details]]:
    names = [role for role in values if role != "item"]
    columns = [[values[role][code] for code in table.columns[role].codes.tolist()] for role in names]
    counts_some = "tracked" in values and "stock" in values
    for row, id_, *cells in zip(table.row_numbers.tolist(), table.cells("item"), *columns, strict=True):
        found = {role: cell for role, cell in zip(names, cells, strict=True) if cell not in (None, "", ())}
        if counts_some and "stock" in found and not found.get("tracked"):
            found["stock"] = False
        yield row, id_, found


def _continue(details: Details, more: Details) -> None:
    """The first value of each role holds, except that an item is closed only if all of its variants are."""
    is_another_picture = "picture" in more and details.get("picture", more["picture"]) != more["picture"]
    for role, value in more.items():
        if role in closing.ROLES:
            details[role] = details.get(role, value) and value
        elif not (is_another_picture and base_role(role) in _OF_THE_PICTURE):
            details.setdefault(role, value)


def _join_parts(table: Table, details: dict[str, Details], parts: list[tuple[str, Details]]) -> None:
    """A row with a parent is a view of it, such as a postcard's back, unless it has a name of its own."""
    if not parts:
        return
    # CollectionBuilder's child rows are always such views.
    are_views = [table.header.headings[table.positions[role]] for role in ("item", "parent")] == [
        "objectid",
        "parentid",
    ]
    wholes = {found["sku"]: found for found in details.values() if "sku" in found} | details
    for id_, part in parts:
        # WooCommerce writes a parent as its SKU, or as id:12.
        parent_id = part["parent"] if part["parent"] in wholes else part["parent"].removeprefix("id:")
        if (parent := wholes.get(parent_id)) is None or parent is part:
            continue
        files = {
            role: part[role] for role in part if base_role(role) in (*_OF_THE_PICTURE, "audio", "transcript")
        }
        is_view = (
            not id_ or are_views or ("name" in parent and part.get("name", parent["name"]) == parent["name"])
        )
        if is_view:
            if not any(map(part.get, closing.WITHHOLDING)):
                _continue(parent, files)
            details.pop(id_, None)
            wholes[id_] = parent
        else:
            part |= {role: True for role in ("hidden", "published", "status") if parent.get(role)}
            if "name" in parent and part.get("name", "").startswith(f"{parent['name']} - "):
                parent.setdefault("work", parent_id)
                _continue(
                    part,
                    {
                        role: parent[role]
                        for role in parent
                        if base_role(role) in _OF_THE_PRODUCT + _OF_THE_PICTURE
                    },
                )
