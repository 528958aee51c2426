"""Reads a venue's list of items."""

import re
from functools import partial
from os import PathLike
from urllib.parse import urlsplit

import numpy as np

from reader.core.catalogue import Item
from tools.tables import roles
from tools.tables.cells import NO_VALUE, one_line
from tools.tables.errors import listed
from tools.tables.grids import Limits
from tools.tables.options import TableOptions
from tools.tables.table import Table, read_table

LIMITS = Limits(rows=60_000, megabytes=200)
MAX_URL_BYTES = 1_000

_TOTAL = re.compile(
    r"((grand )?totals?|sum|summe|gesamt|totaal|totale)(:.*)?|\(?\d+ (rows|items)\)?", re.IGNORECASE
)
_DEGREES = re.compile(r"([-+]?\d+(?:\.\d+)?(?:E[-+]\d\d?)?)\s*°?\s*([NSEW]?)")


def read_catalogue(path: str | PathLike[str], options: TableOptions | None = None) -> list[Item]:
    """The items in file order. A row that repeats another exactly is dropped."""
    table = read_table(path, roles.CATALOGUE, LIMITS, options)
    ids = table.ids("item").cells()
    if _TOTAL.fullmatch(ids[-1]):
        raise table.error("item", ids[-1], "looks like a total under the table. Delete the row.")
    blank = [""] * len(ids)
    names, clusters, urls = (
        table.columns[role].cells() if role in table.columns else blank for role in ("name", "cluster", "url")
    )
    if "url" in table.columns:
        table.convert("url", check_url)
    lats, lons = _degrees(table, "lat", 90, "NS"), _degrees(table, "lon", 180, "EW")
    items: dict[str, Item] = {}
    for row, id_, name, cluster, url, lat, lon in zip(
        table.row_numbers.tolist(), ids, names, clusters, urls, lats, lons, strict=True
    ):
        if (lat is None) != (lon is None):
            raise table.header.error("a place needs both a lat and a lon. Give both, or neither.", row)
        item = Item(id_, one_line(name) or id_, one_line(cluster), url, lat, lon)
        if items.setdefault(id_, item) != item:
            first = table.row_of("item", id_)
            raise table.header.error(
                f"the item {id_!r} is also on row {first}, with other details. Give each item its own id, "
                "or name the column of ids with --column item=HEADING.",
                row,
            )
    _note_what_was_left(table, len(ids) - len(items))
    return list(items.values())


def check_url(url: str) -> None:
    """Raise ValueError, with a cause that goes on from "the url ...", unless a phone could open it."""
    if not url:
        return
    if (size := len(url.encode())) > MAX_URL_BYTES:
        raise ValueError(f"has {size:,} bytes, and the limit is {MAX_URL_BYTES:,}.")
    if " " in url or not url.replace("\u200c", "").isprintable():
        raise ValueError("has a space or a line break in it. Write a space as %20.")
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and bool(parts.hostname)
    except ValueError:
        is_web = False
    if not is_web:
        raise ValueError(
            "is not a web address that starts with https:// or http://. "
            "Complete it, or leave the links out with --column url=."
        )


def _degrees(table: Table, role: str, most: int, hemispheres: str) -> list[float | None]:
    if role not in table.columns:
        return [None] * len(table.row_numbers)
    values = np.array(table.convert(role, partial(_degree, role, most, hemispheres)), object)
    return list(values[table.columns[role].codes])


def _degree(role: str, most: int, hemispheres: str, text: str) -> float | None:
    if not text or text in NO_VALUE:
        return None
    # Degrees never reach a thousand, so a comma can only be the decimal mark.
    match = _DEGREES.fullmatch(text.upper().replace(",", ".").replace("\u2212", "-"))
    if not match or match[2] not in hemispheres or abs(float(match[1])) > most:
        raise ValueError(
            f"is not in decimal degrees from -{most} to {most}. "
            "Mend it, or leave places out with --column lat= --column lon=."
        )
    return -abs(float(match[1])) if match[2] == hemispheres[1] else float(match[1])


def _note_what_was_left(table: Table, repeats: int) -> None:
    header, note = table.header, table.options.note
    if repeats:
        note(f"{header.grid.source}: rows dropped because they repeat another exactly: {repeats:,}.")
    if "name" in table.columns and "" in table.columns["name"].texts:
        count, first = table.columns["name"].cells().count(""), table.row_of("name", "")
        note(
            f"{header.grid.source}: items that have no name, and go by their id: {count:,}, from row {first}."
        )
    unused = [header.headings[at] for at in header.unused() if header.headings[at].strip()]
    open_roles = [role for role in ("name", "cluster", "url") if role not in header.positions]
    if unused and open_roles:
        note(
            f"{header.grid.source}: columns not used: {listed(unused, 10)}. If one is the "
            f"{' or '.join(open_roles)}, say so, as in --column {open_roles[0]}=HEADING."
        )
