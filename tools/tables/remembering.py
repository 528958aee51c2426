"""Records how a table was read, so that a later export of it is read in the same way."""

from collections.abc import Mapping
from typing import Any

import msgspec

from reader.storage.versions import require_known_version
from tools.tables.errors import TableError, quoted
from tools.tables.headers import AS_EARLIER, base_role
from tools.tables.options import EarlierFile, TableOptions
from tools.tables.table import Table

VERSION = 1
_SOURCE = "The venue's record of its columns"


class _Reading(msgspec.Struct):
    version: int
    columns: dict[str, tuple[str, int]]
    left_out: list[str]
    """The roles that `--column ROLE=` left without a column."""
    header: tuple[str, ...]
    sheet: str | None
    encoding: str | None
    lacking: list[str] = []
    """Those of `columns` that the last file did not have."""


def describe_reading(table: Table) -> dict[str, Any]:
    options, header = table.options, table.header
    # A column that one file lacks is still looked for in the next.
    columns = dict(options.earlier.columns)
    columns |= {
        role: (header.headings[at].strip(), at)
        for role in header.candidates
        if (at := table.positions.get(role)) is not None
    }
    reading = _Reading(
        VERSION,
        columns,
        sorted(
            {
                role
                for role, heading in options.columns
                if not heading and role not in table.positions and base_role(role) != "detail"
            }
        ),
        () if header.row else tuple(header.headings),
        header.grid.sheet,
        options.encoding or options.earlier.encoding,
        sorted(columns.keys() - table.positions.keys()),
    )
    plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(reading))
    return plain


def options_after(remembered: Mapping[str, Any] | None, options: TableOptions) -> TableOptions:
    """The options given now, completed by what `describe_reading` recorded."""
    if not remembered:
        return options
    try:
        require_known_version(msgspec.convert(remembered.get("version"), int), VERSION, _SOURCE)
        reading = msgspec.convert(remembered, _Reading)
    except msgspec.ValidationError as error:
        raise TableError(_SOURCE, f"it is damaged ({error}).") from None
    given = {
        name
        for role, _ in options.columns
        for name in (role, base_role(role))
        if name == role or name == "tour"
    }
    left_out = tuple((role, "") for role in reading.left_out if role not in given)
    # Details are chosen as a whole list, so that staff can drop one, or change their order.
    has_details = any(base_role(role) == "detail" for role, _ in options.columns)
    columns = {
        role: column
        for role, column in reading.columns.items()
        if not (has_details and base_role(role) == "detail")
    }
    earlier = EarlierFile(columns, reading.header, reading.sheet, reading.encoding)
    return options._replace(columns=options.columns + left_out, earlier=earlier)


def lost_roles(table: Table, remembered: Mapping[str, Any] | None) -> set[str]:
    """Those that the last file had a column for, and that this one lacks although staff did not say so."""
    had = set(table.options.earlier.columns) - set((remembered or {}).get("lacking", ()))
    return had - table.positions.keys() - {role for role, _ in table.options.columns}


def note_changed_ids(table: Table) -> None:
    earlier, at = table.options.earlier.columns.get("item"), table.positions["item"]
    if earlier and table.header.candidates["item"][at] > AS_EARLIER:
        table.note(
            table.with_origin("item", f"the ids were last in a column {quoted(earlier[0])}, which is gone.")
        )
