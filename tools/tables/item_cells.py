"""A catalogue's cells that are more than text. Each reader raises ValueError as `Table.convert` wants."""

import html
import re
from urllib.parse import urlsplit

from tools.tables.headings import key

MAX_URL_BYTES = 1_000

_HOST = re.compile(r"(?:[a-z0-9_\x80-\U0010ffff-]+(?:\.|$))+")
_NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:E[-+]\d\d?)?"
_DEGREES = re.compile(rf"({_NUMBER})\s*°?\s*([NSEW]?)")
_YES = frozenset(("yes", "y", "true", "t", "x", "ja", "j", "wahr", "oui", "vrai", "si", "vero", "verdadero"))
_NO = frozenset(("no", "n", "false", "f", "nein", "nee", "falsch", "non", "faux", "falso"))
_CLOSED = frozenset((
    "closed", "offview", "notonview", "offdisplay", "notondisplay", "instorage", "instore", "onloan",
    "outofstock", "soldout", "unavailable", "notavailable", "geschlossen", "ferme", "cerrado", "chiuso",
))  # fmt: skip
_OPEN = frozenset(
    ("open", "onview", "ondisplay", "instock", "available", "offen", "ouvert", "abierto", "aperto")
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


def is_closed(role: str, text: str) -> bool:
    """For a cell of the column `closed`, `on-view` or `stock`."""
    if key(text) in _CLOSED | _OPEN:
        return key(text) in _CLOSED
    if role == "stock" and re.fullmatch(r"[-+]?\d[\d., ']*", text):
        return text.startswith("-") or not re.search("[1-9]", text)
    return is_yes(text) == (role == "closed")


def without_markup(text: str) -> str:
    """The text of a cell that its heading says is HTML."""
    broken = re.sub(r"(?i)<br\s*/?>|</(p|div|li|h\d)>", "\n", " ".join(text.split()))
    return html.unescape(re.sub(r"<[^<>]*>", "", broken))
