"""From a file of sales, loans or visits to the `Log` that is kept of it."""

import hashlib
import hmac
import re
from collections.abc import Iterable
from datetime import date, timedelta
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from reader.core.catalogue import Catalogue
from reader.venue import Venue
from tagformat.messages import Message, Remedy, Step
from tools.evidence.pairs import NOBODY, Kind
from tools.learning.log import GROUPS, About, Clock, Log, Marks
from tools.tables import roles
from tools.tables.by_name import ids_by_name
from tools.tables.columns import Times
from tools.tables.headings import key
from tools.tables.options import TableOptions
from tools.tables.table import Table, is_usable
from tools.tables.times import DAY_S, in_seconds
from tools.tables.visits import Stops, VisitLog, read_stops

# These are looked for in headings that have lost their spaces, accents and capitals.
_LOAN_WORDS = re.compile("loan|borrow|patron|library|leih|emprunt|prestam|prestit")
_LOAN_DATES = re.compile("duedate|datedue|issuedate|dateissued|checkedout|dateout|loandate")
_NO_LOAN = re.compile("invoice|order|receipt|sale|visit|session|ticket")
"""A bill or a ticket is issued too, and may fall due."""
_SALE_WORDS = re.compile(
    "basket|cart|order|invoice|transaction|receipt|sale|purchase|customer|kunde|warenkorb|bestell|panier"
)
_PRODUCT_WORDS, _WALK_WORDS = re.compile("sku|lineitem|product"), re.compile("visit|besuch|session|trip")
_READER_WORDS = re.compile("^(reader|card|leser|lecteur)")
_VISIT_WORDS = re.compile(
    "visit|besuch|session|trip|ticket|basket|cart|order|invoice|transaction|receipt|sale|purchase|loan"
    "|checkout|warenkorb|bestell|rechnung|beleg|panier|commande|factur|^name$|^$"
)
"""A column with any other heading is taken to name people, which is the safer mistake."""
_NO_CUSTOMER = frozenset(
    ("", "guest", "walkin", "walkincustomer", "anonymous", "cash", "cashsale", "unknown")
)

_EPOCH = date(1970, 1, 1)
_DATES_FROM_S, _DATES_UNTIL_S = 1e8, 1e10
"""From 1973 to 2286. Other times are taken for step numbers or times of day."""
_BETWEEN_BASKETS_S = 12 * 3_600
_PARTS, _FEWEST_IN_A_PART = 12, 200
"""The order of a dated log's visits would give their times away, so only each one's part of it is kept."""


def _item_numbers(catalogue: Catalogue) -> dict[str, int]:
    """By every id that a log may use, former ones included."""
    return {id_: number for number, ids in catalogue.former_ids.items() for id_ in ids} | catalogue.numbers


def read_log_file(path: Path, options: TableOptions, venue: Venue, *, exact_times: bool) -> Stops:
    """Rows with an unknown item are skipped and counted in a note, however many there are."""
    catalogue, options = venue.catalogue, options._replace(skip_incomplete=True)
    names = ids_by_name(catalogue.items) | ids_by_name(catalogue.items[at] for at in catalogue.active)
    known = _item_numbers(catalogue)
    return read_stops(path, options, known, [roles.PERSON], exact_times=exact_times, names=names)


def walks_of(log: VisitLog, venue: Venue) -> list[tuple[str, list[int]]]:
    """Each visitor, with the numbers of their stops."""
    numbers = _item_numbers(venue.catalogue)
    return [(visitor, [numbers[item] for item in items]) for visitor, items in log.visits]


def log_of(path: Path, stops: Stops, venue: Venue, baskets: bool | None, kind: Kind | None = None) -> Log:
    """`baskets` and `kind` are what the user said. What they did not say is told from the file."""
    assert venue.key
    kind = kind or _kind(path, stops.table, baskets)
    if kind == "loans" and _numbers_each_loan(stops) and path.is_file():
        given, heading = stops.table.options, stops.table.header.headings[stops.table.positions["person"]]
        by_borrower = given._replace(columns=(*given.columns, ("visitor", heading)), note=lambda _: None)
        stops = read_log_file(path, by_borrower, venue, exact_times=True)
    if kind != "visits" and _needs_splitting(stops) and path.is_file():
        quietly = stops.table.options._replace(split_after_s=_BETWEEN_BASKETS_S, note=lambda _: None)
        stops = read_log_file(path, quietly, venue, exact_times=True)
    table, rows, starts = stops.table, stops.rows, stops.starts
    if len(starts) == len(rows):
        table.note(table.with_origin("visitor", "no two rows belong together, so no items are linked."))
    elif kind != "visits" and not person_role(table) and "person" not in dict(table.options.columns):
        found = "No column tells whose each one was, so one person who comes three times can link two items."
        table.options.note(Message(found, Remedy(Step.CHOOSE_COLUMN, "choose one", "person")))
    visit = np.arange(len(starts)).repeat(np.diff(starts, append=len(rows)))
    ordered = _is_ordered(stops, visit, kind) if baskets is None else not baskets
    numbers, column = _item_numbers(venue.catalogue), table.columns["item"]
    items = np.array([numbers[text] for text in column.texts], np.uint16)[column.codes[rows]]
    clock, days, moments = _moments(stops, venue.key)
    groups, names = _groups_and_names(stops, venue.key)

    # An item that is twice on one receipt is one stop. A basket keeps no trace of the order of its lines.
    kept = np.lexsort((moments, items, visit))
    is_repeat = np.all([np.diff(each[kept]) == 0 for each in (visit, items, moments)], axis=0)
    kept = np.delete(kept, np.flatnonzero(is_repeat) + 1)
    kept = np.sort(kept) if ordered else kept

    order = np.arange(len(starts))
    if clock != "none":
        part = order // max(_FEWEST_IN_A_PART, -(-len(starts) // _PARTS))
        order = np.lexsort((names, np.minimum.reduceat(items, starts), part))
    kept = kept[np.argsort(np.argsort(order)[visit[kept]], kind="stable")]
    lengths = np.bincount(visit[kept])[order].astype(np.uint32)
    about = About(kind, ordered, len(venue.catalogue), clock, days, _source(path, table, venue.key))
    return Log(about, lengths, groups[order], names[order], items[kept], moments[kept])


def person_role(table: Table) -> str | None:
    """The role whose column names a borrower or a customer, if any does."""
    if "person" in table.positions:
        return "person"
    return "visitor" if _visitors_are_people(table) else None


def _visitors_are_people(table: Table) -> bool:
    is_named = table.positions.get("person") == table.positions["visitor"]
    return (
        is_named or bool(table.options.split_after_s) or not _VISIT_WORDS.search(_heading(table, "visitor"))
    )


def _numbers_each_loan(stops: Stops) -> bool:
    """A library's "transaction" is one book, so only the borrower tells which went out together."""
    table = stops.table
    is_chosen = "visitor" in dict(table.options.columns)
    return "person" in table.positions and len(stops.starts) == len(stops.rows) and not is_chosen


def _needs_splitting(stops: Stops) -> bool:
    """A borrower's whole year is not one basket."""
    table = stops.table
    return not table.options.split_after_s and _visitors_are_people(table) and _seconds(stops) is not None


def _heading(table: Table, role: str) -> str:
    return key(table.header.headings[table.positions[role]])


def _kind(path: Path, table: Table, baskets: bool | None) -> Kind:
    visitor = _heading(table, "visitor")
    everything = " ".join(map(key, [path.stem, *table.header.headings]))
    if _LOAN_DATES.search(everything) and not _NO_LOAN.search(visitor):
        return "loans"
    has_products = _PRODUCT_WORDS.search(_heading(table, "item")) and not _WALK_WORDS.search(visitor)
    if not (baskets or has_products or _SALE_WORDS.search(visitor) or _LOAN_WORDS.search(visitor)):
        return "visits"
    return "loans" if _LOAN_WORDS.search(everything) or _READER_WORDS.search(visitor) else "sales"


def _is_ordered(stops: Stops, visit: NDArray[np.intp], kind: Kind) -> bool:
    """The lines of a sale or a loan are in the order of a till, and stops with one time are in none."""
    if kind != "visits":
        return False
    if stops.times is None:
        return True
    pauses = np.diff(stops.times[stops.rows])[np.diff(visit) == 0]
    if np.count_nonzero(pauses) >= len(pauses) / 2:
        return True
    found = "Most stops of a visit have the same time, so their order is not learnt."
    stops.table.options.note(Message(found, Remedy(Step.READ_IN_ORDER, "go by the order of the rows")))
    return False


def _seconds(stops: Stops) -> Times | None:
    """For each stop, if the log's times are dates."""
    if stops.times is None:
        return None
    seconds = in_seconds(stops.table, stops.times)[stops.rows]
    return seconds if _is_date(seconds).mean() > 0.5 else None


def _is_date(seconds: Times) -> NDArray[np.bool_]:
    return (seconds >= _DATES_FROM_S) & (seconds < _DATES_UNTIL_S)


def _moments(stops: Stops, venue_key: bytes) -> tuple[Clock, tuple[date, date] | None, Marks]:
    """Seconds are left out, because a spreadsheet drops them when it saves a file again."""
    seconds = _seconds(stops)
    if seconds is None:
        return "none", None, np.zeros(len(stops.rows), np.uint32)
    dated = seconds[_is_date(seconds)]
    first, last = (_EPOCH + timedelta(each // DAY_S) for each in (dated.min(), dated.max()))
    # A spreadsheet's times are fractions of a day, and may lie just short of a whole second.
    minutes, places = np.unique(seconds.round() // 60, return_inverse=True)
    marks = _marks(venue_key, "minute", (f"{minute:.0f}" for minute in minutes.tolist()))
    return "minute" if (seconds % DAY_S).any() else "day", (first, last), marks[places]


def _groups_and_names(stops: Stops, venue_key: bytes) -> tuple[NDArray[np.int8], Marks]:
    table, first_rows = stops.table, stops.rows[stops.starts]
    groups, role = np.full(len(first_rows), NOBODY, np.int8), person_role(table)
    if role:
        people = table.columns[role]
        group_of_text = (_marks(venue_key, "person", map(_plain, people.texts)) % GROUPS).astype(np.int8)
        group_of_row = group_of_text[people.codes]
        group_of_row[people.where(lambda text: not is_usable(text) or _plain(text) in _NO_CUSTOMER)] = NOBODY
        # Some tills name the customer only on the first line of an order.
        groups = np.maximum.reduceat(group_of_row[stops.rows], stops.starts)
    if _visitors_are_people(table):
        return groups, groups.astype(np.uint32)
    visitors = table.columns["visitor"]
    return groups, _marks(venue_key, "visit", map(_plain, visitors.texts))[visitors.codes[first_rows]]


def _plain(id_: str) -> str:
    """The same for an id before and after a spreadsheet has taken it for a number."""
    return "".join(filter(str.isalnum, id_.casefold().removesuffix(".0"))).lstrip("0")


def _marks(venue_key: bytes, purpose: str, texts: Iterable[str]) -> Marks:
    secret = hmac.digest(venue_key, f"tagtrail log {purpose}".encode(), "sha256")
    hashes = (hashlib.blake2s(text.encode(), digest_size=4, key=secret).digest() for text in texts)
    return np.frombuffer(b"".join(hashes), "<u4")


def _source(path: Path, table: Table, venue_key: bytes) -> bytes:
    if not path.is_file():  # A pipe can't be read a second time.
        return b""
    with path.open("rb") as file:
        content = hashlib.file_digest(file, "sha256").digest()
    sheet = (table.header.grid.sheet or "").encode()
    return hmac.digest(venue_key, b"tagtrail log file" + content + sheet, "sha256")[:8]
