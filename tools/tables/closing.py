"""What a catalogue's cells say of whether an item is on show."""

import re

from tools.tables.headings import key
from tools.tables.item_cells import is_yes

DECIDING = ("closed", "on-view", "stock")
"""A column of one of these roles says of every item whether it is closed."""
WITHHOLDING = ("hidden", "published", "status", "location")
"""One of these only keeps some back: an item that is published, and in a gallery, may yet be closed."""
ROLES = (*DECIDING, *WITHHOLDING)

# These match a cell's `key`, which has no spaces or accents.
_OFF_VIEW = re.compile(
    r"(currently)?(not(currently)?(on|in)(public)?(view|display|show|exhibit)|off(view|display|show|exhibit)|"
    r"not(displayed|exhibited)|instorage|(out)?onloan(?!from)|outgoingloan|inconservation|deaccessioned|"
    r"nichtausgestellt|im(depot|magazin)|ausgeliehen|nonexpose|enreserve|noexpuest|enalmacen|nonespost|"
    r"indeposito|niet(tezien|opzaal|tentoongesteld)|indepot|loaned(out|to)|offsite|"
    r"(strong|store)room[a-z]?\d*(shelf|rack|bay|box|drawer))"
)
_CLOSED = frozenset((
    "closed", "instore", "storage", "stored", "outofstock", "soldout", "unavailable", "notavailable",
    "geschlossen", "ferme", "cerrado", "chiuso",
))  # fmt: skip
_OPEN = frozenset((
    "open", "onview", "ondisplay", "instock", "backorder", "onbackorder", "available", "offen", "ouvert",
    "abierto", "aperto",
))  # fmt: skip
_NOT_PUBLIC = frozenset((
    "draft", "autodraft", "archived", "private", "pending", "pendingreview", "scheduled", "future", "trash",
    "deleted", "hidden", "unpublished", "notpublished", "unlisted", "inactive", "disabled", "embargo",
    "embargoed", "restricted", "internal", "suppressed", "withdrawn", "discontinued", "missing", "lost",
    "lostandpaidfor", "longoverdue", "discarded", "weeded",
    "entwurf", "archiviert", "privat", "brouillon", "archive", "borrador", "archivado", "bozza", "concept",
))  # fmt: skip
_NOT_PUBLIC_OPENINGS = re.compile(
    r"embargo|confidential|donotpublish|notforpubli|dispos(ed|al)|returnedto(lender|owner)|awaiting(review|approval)"
)
# A room or an aisle may well be called Storage, so only whereabouts and statuses are searched for these.
_STORE = re.compile(
    r"((off.?site|main|museum|collections?|art|cold|in|the) )?"
    r"(storage|store ?room|strong ?room|warehouse|depot|magazin\b|r[ée]serves?\b|deposito|almac[ée]n|"
    r"off.?site|conservation (lab|studio)|stores?\b\s*([a-z]?\d|[a-z]\b|[,:/(-]|$))",
    re.IGNORECASE,
)
# Any part of a path, such as "Main Building, Textile Store 2, Shelf 3", may end in the name of a store.
_STORE_IN_PATH = re.compile(
    r"(.* )?(storage|stores?|store ?room|strong ?room|depot|magazin)( (room|area))?( [a-z]?\d*)?|"
    r"stored|conservation|missing",
    re.IGNORECASE,
)
_PUBLIC_STORE = re.compile(
    r"\b(open|visible|general|village|country|book|gift|department) stor", re.IGNORECASE
)
_BETWEEN_PARTS = re.compile(r"\s*(?:[,;:/>|()]| [-\N{EN DASH}] )\s*")


def is_off_view(text: str) -> bool:
    """Whether a cell says so in words that no room is called."""
    return any(_OFF_VIEW.match(key(part)) for part in (text, *_BETWEEN_PARTS.split(text)))


def _is_in_store(text: str) -> bool:
    parts = (part for part in _BETWEEN_PARTS.split(text) if not _PUBLIC_STORE.search(part))
    return bool(_STORE.match(text)) or any(map(_STORE_IN_PATH.fullmatch, parts))


def _withholds(status: str) -> bool:
    """It may go on to say why, as in "Draft - do not publish"."""
    words = [key(part) for part in _BETWEEN_PARTS.split(status)]
    return words[0] in _NOT_PUBLIC or any(map(_NOT_PUBLIC_OPENINGS.match, words)) or _is_in_store(status)


def is_closed(role: str, text: str) -> bool:
    """For a cell of a column with one of `ROLES`. May raise ValueError, as `Table.convert` wants."""
    word = key(text)
    if role == "location":
        return is_off_view(text) or _is_in_store(text)
    if word in _CLOSED or word in _NOT_PUBLIC or is_off_view(text):
        return True
    if word in _OPEN:
        return False
    if role == "status":
        return _withholds(text)
    if role == "stock" and re.fullmatch(r"[-+]?\d[\d., ']*", text):
        return text.startswith("-") or not re.search("[1-9]", text)
    if role == "hidden" and text.isdecimal():  # Koha numbers its reasons.
        return bool(text.strip("0"))
    try:
        return is_yes(text) == (role in ("closed", "hidden"))
    except ValueError:
        if role in DECIDING:
            raise
        # WooCommerce's drafts are -1. Anything else, such as a book's year of publication, withholds nothing.
        return role == "published" and text == "-1"


def is_tracked(text: str) -> bool:
    """For a cell that says whether a shop counts a product's stock, or with which program."""
    try:
        return is_yes(text)
    except ValueError:
        return key(text) not in ("untracked", "nottracked", "donottrack")
