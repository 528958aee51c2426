"""A catalogue's cells that are more than text. Each reader raises ValueError as `Table.convert` wants."""

import re
from urllib.parse import urlsplit

from reader.core.texts import BULLET, without_emphasis
from tools.tables.headings import key

MAX_URL_BYTES = 1_000

_OMEKA_SEPARATOR = "^^"
_HOST = re.compile(r"(?:[a-z0-9_\x80-\U0010ffff-]+(?:\.|$))+")
_NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:E[-+]\d\d?)?"
_DEGREES = re.compile(rf"({_NUMBER})\s*°?\s*([NSEW]?)")
_YES = frozenset(("yes", "y", "true", "t", "x", "ja", "j", "wahr", "oui", "vrai", "si", "vero", "verdadero"))
_NO = frozenset(("no", "n", "false", "f", "nein", "nee", "falsch", "non", "faux", "falso"))
PICTURE_SUFFIX = re.compile(r"\.(?:jpe?g|jfif|png|webp|tiff?|gif|bmp|hei[cf]|avif|jp2|svg)", re.IGNORECASE)
AUDIO_SUFFIX = re.compile(r"\.(?:mp3|m4a|aac|ogg|opus|wav|flac|wma|aiff?)", re.IGNORECASE)
MEDIA_SUFFIX = re.compile(f"{PICTURE_SUFFIX.pattern}|{AUDIO_SUFFIX.pattern}", re.IGNORECASE)
# Up to the first suffix that is followed by a separator, a remark in brackets or a web address.
_FIRST_FILE = re.compile(
    rf"""(.*?(?:{MEDIA_SUFFIX.pattern})(?:[?#][^\s,;|"']*)?)(?:\s*[;|,"'(!)]|\s+https?:|$)""", re.IGNORECASE
)
_PRODUCT_FORMS = frozenset(
    ("simple", "variable", "variation", "grouped", "external", "virtual", "downloadable", "Physical good")
)


def check_url(url: str) -> str:
    """The link, if a phone could open it. The error's text goes on from "the url ..."."""
    if (size := len(url.encode())) > MAX_URL_BYTES:
        raise ValueError(f"has {size:,} bytes, and the limit is {MAX_URL_BYTES:,}.")
    if " " in url or not url.replace("\u200c", "").isprintable():
        raise ValueError("has a space or a line break in it. Write a space as %20.")
    try:
        parts = urlsplit(url)
        host = parts.hostname if parts.scheme in ("http", "https") and parts.port != 0 else None
    except ValueError:
        host = None
    if url and not host:
        raise ValueError("is not a web address that starts with https:// or http://.")
    if host and ":" not in host and not _HOST.fullmatch(host):
        raise ValueError(
            f"names the host {host!r}, which can have only letters, digits, hyphens and single dots."
        )
    return url


def _plain(text: str) -> str:
    """None of these numbers has its thousands marked, so a comma can only be the decimal mark."""
    return text.upper().replace(",", ".").replace("\u2212", "-")


def degrees(most: int, hemispheres: str, text: str) -> float:
    match = _DEGREES.fullmatch(_plain(text))
    if not match or match[2] not in hemispheres or abs(float(match[1])) > most:
        raise ValueError(f"is not in decimal degrees from -{most} to {most}.")
    return -abs(float(match[1])) if match[2] == hemispheres[1] else float(match[1])


def number(text: str) -> float:
    if not re.fullmatch(_NUMBER, plain := _plain(text).removesuffix(".")) or len(plain) > 40:
        raise ValueError("is not a number.")
    return float(plain)


def share(text: str) -> float:
    value = number(text.removesuffix("%").strip()) / (100 if text.endswith("%") else 1)
    if not 0 <= value <= 1:
        raise ValueError("is not a share of the plan from 0 to 1, such as 0.25 or 25%.")
    return value


def is_yes(text: str) -> bool:
    if key(text) in _YES or text in ("✓", "✔"):
        return True
    if key(text) in _NO or text in ("0", "1", "0.0", "1.0"):
        return text.startswith("1")
    raise ValueError("is neither yes nor no.")


def keywords(text: str) -> tuple[str, ...]:
    """Commas separate them only where nothing else does, since "Melville, Herman" is one."""
    text = without_emphasis(text).replace(BULLET, "").replace(_OMEKA_SEPARATOR, ";")
    parts = re.split(r"[;|\n]|--| > " if re.search(r"[;|\n]", text) else r"[,\u3001\uff0c]|--| > ", text)
    return tuple(dict.fromkeys(filter(None, (part.strip(" .[]\"'") for part in parts))))


def name_or_maker(text: str) -> str:
    """Without the mark that a library's record ends a field with, as in "Emma /" and "Austen, Jane,"."""
    return re.sub(r"(?<=\S)( [/:;=]|,)$", "", text).replace(_OMEKA_SEPARATOR, "; ")


def category(text: str) -> str:
    """The narrowest part of a shop's "Home > Kitchen > Mugs"."""
    return "" if key(text) in ("uncategorized", "uncategorised") else text.rpartition(" > ")[2]


def first_category(text: str) -> str:
    """Of "Clothing > Caps, Sale". WooCommerce puts a backslash before a comma inside a name."""
    return category(re.split(r"(?<!\\), ", text)[0].replace("\\,", ","))


def kind(text: str) -> str:
    """A shop system's "type" may say how a product is sold, and not what it is."""
    return "" if _PRODUCT_FORMS.issuperset(text.split(", ")) else text


def first_file(cell: str) -> str:
    """The first path or web address in a cell that may list several, as "a.jpg|b.jpg" or "a.jpg (https://…)"."""
    text = re.sub(r"""^(\[\s*["']|")""", "", cell[: 4 * MAX_URL_BYTES].strip())
    match = _FIRST_FILE.match(text)
    return match[1] if match else re.split(r"[;|]|,\s*(?=https?:)", text)[0].strip(' "')
