"""A library's log may have a row for each return and renewal too. Only the loan tells what a reader chose."""

from tools.tables.headers import Header, Role
from tools.tables.headings import key
from tools.tables.table import Table

EVENT = Role("event", [], extra=True, shares=True)
_HEADINGS = ("transactiontype", "eventtype", "actiontype", "type", "action", "event", "transaction")
# These match a cell's `key`.
_LOANS = frozenset((
    "issue", "issued", "checkout", "checkedout", "onsitecheckout", "loan", "borrow", "borrowed", "ausleihe",
    "sale",
))  # fmt: skip
_OTHERS = frozenset((
    "return", "returned", "checkin", "checkedin", "renew", "renewal", "renewed", "localuse", "payment",
    "writeoff", "recall", "itemlost", "itemfound", "ruckgabe", "verlangerung", "refund",
))  # fmt: skip


def with_event_column(header: Header) -> Header:
    keys = list(map(key, header.headings))
    at = next((keys.index(heading) for heading in _HEADINGS if heading in keys), None)
    return header if at is None else header._replace(candidates={**header.candidates, EVENT.name: {at: 0}})


def without_returns(table: Table) -> Table:
    """A column that tells of no loan is about something else: a visitor may well "check in" at a stop."""
    if (events := table.columns.pop(EVENT.name, None)) is None:
        return table
    column = table.header.column_name(table.positions.pop(EVENT.name))
    others = events.where(lambda text: key(text) in _OTHERS)
    if not others.any() or _LOANS.isdisjoint(map(key, events.texts)):
        return table
    table.note(f"rows that {column} marks as returns, renewals or the like are left out: {others.sum():,}.")
    return table.only(~others)
