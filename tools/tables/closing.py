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
    r"indeposito|niet(tezien|opzaal|tentoongesteld)|indepot)"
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
# A room or an aisle may well be called Storage, so only a column of whereabouts is searched for these.
_STORE = re.compile(
    r"((off.?site|main|museum|collections?|art|cold|in|the) )?"
    r"(storage|store ?room|strong ?room|warehouse|depot|magazin\b|r[ée]serves?\b|deposito|almac[ée]n|"
    r"off.?site|conservation (lab|studio)|stores?\b\s*([a-z]?\d|[a-z]\b|[,:/(-]|$))",
    re.IGNORECASE,
)
# Further along a path, such as "Main Building, Storage 2, Shelf 3", a part must name nothing but a store.
_STORE_IN_PATH = re.compile(
    r"[,;:/>|]\s*(storage|store ?room|strong ?room|depot|magazin)( (room|area))?( [a-z]?\d*)?\s*([,;:/>|]|$)",
    re.IGNORECASE,
)


def is_off_view(text: str) -> bool:
    """Whether a cell says so in words that no room is called."""
    return bool(_OFF_VIEW.match(key(text)))


def is_closed(role: str, text: str) -> bool:
    """For a cell of a column with one of `ROLES`. May raise ValueError, as `Table.convert` wants."""
    word = key(text)
    if role == "location":
        return is_off_view(text) or bool(_STORE.match(text) or _STORE_IN_PATH.search(text))
    if word in _CLOSED or word in _NOT_PUBLIC or is_off_view(text):
        return True
    if word in _OPEN or role == "status":
        return False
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
