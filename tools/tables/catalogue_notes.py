"""Tells staff what reading their catalogue left out, or took to mean more than it says."""

from collections.abc import Mapping

from reader.core.catalogue import Item
from tagformat.messages import Message, Remedy, Step
from tools.tables import closing
from tools.tables.errors import listed, role_words
from tools.tables.headers import base_role
from tools.tables.item_rows import Details
from tools.tables.table import Table
from tools.tables.whereabouts import overruled_homes


def note_what_was_left(table: Table, details: Mapping[str, Details], items: list[Item]) -> None:
    if further := len(table.row_numbers) - len(details):
        table.note(f"rows that repeat or continue another item's: {further:,}.")
    nameless = [item.id for item in items if item.name == item.id and "name" not in details[item.id]]
    if nameless and "name" in table.positions:
        first = table.row_of("item", nameless[0])
        table.note(f"items that have no name, and go by their id: {len(nameless):,}, from row {first}.")
    for role in closing.ROLES:
        if closed := [id_ for id_, found in details.items() if found.get(role)]:
            column = table.header.column_name(table.positions.get(role, table.positions.get("cluster", 0)))
            found = f"items that {column} closes: {len(closed):,} ({listed(closed, 3)})."
            overrule = Remedy(Step.CHOOSE_NO_COLUMN, "leave them open", role)
            table.note(Message(f"{found} They are not published or recommended.", overrule))
    if "status" in table.columns:
        cells = dict(zip(table.cells("item"), table.cells("status"), strict=True))
        statuses = dict.fromkeys(cells.get(item.id, "") for item in items if not item.closed)
        if len(statuses := {text: None for text in statuses if text}) > 1:
            table.note(f"statuses that leave an item on show: {listed([*statuses], 10)}.")
    for role in table.positions:
        if role.startswith("tour-"):
            _note_missing_stops(table, details, role)
    present = {at for home, at in overruled_homes(table.header).items() if home in table.positions.values()}
    for at in present:
        table.note(f"where {table.header.column_name(at)} is filled in, it overrules the home location.")
    if unused := [
        text for at in table.unused() if at not in present and (text := table.header.headings[at].strip())
    ]:
        open_roles = [
            role
            for role in ("name", "cluster", "url", "description", "picture")
            if role not in table.positions
        ]
        remedies = [
            Remedy(Step.CHOOSE_COLUMN, f"use one as the {role_words(role)}", role) for role in open_roles[:1]
        ]
        show = Remedy(Step.CHOOSE_DETAILS, "show one on the items' pages")
        if open_roles:
            table.note(Message(f"columns not used: {listed(unused, 10)}.", *remedies, show))


def _note_missing_stops(table: Table, details: Mapping[str, Details], role: str) -> None:
    """A tour's texts and recordings belong to its numbered stops."""
    numbers, column = f"tour:{role.split(':')[1]}", table.header.column_name(table.positions[role])
    unnumbered = [id_ for id_, found in details.items() if role in found and numbers not in found]
    if numbers not in table.positions:
        choose = Remedy(Step.CHOOSE_COLUMN, "choose one", numbers)
        table.note(Message(f"{column} is not used, since no column numbers that tour's stops.", choose))
    elif unnumbered and base_role(role) != "tour-name":
        table.note(f"{column} is not used for items with no number on that tour: {listed(unnumbered, 3)}.")
