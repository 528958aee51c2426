"""Checks and tidies the settings that staff choose."""

import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlsplit

from reader.core.settings import Settings, Welcome, revised_settings
from reader.venue import VenueError
from tagformat.text import printable
from tools.tables.item_cells import check_url
from tools.tables.markup import long_text

MAX_WELCOME_CHARACTERS = 5_000
_ID_PLACES = ("{id}", "{}")
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,8})*")
_PAGE_SUFFIXES = (".html", ".htm")


def checked_settings(old: Settings, chosen: Mapping[str, Any]) -> Settings:
    """The settings after these choices. What was not chosen is left as it is, even if now it would fail."""
    tidied = {name: _TIDIERS[name](value) if name in _TIDIERS else value for name, value in chosen.items()}
    return revised_settings(old, tidied)


def with_welcome(settings: Settings, texts: Mapping[str, str], links: Mapping[str, str]) -> Settings:
    """Both go by language, with "" for the venue's own. An empty text or link removes that one."""

    def key(language: str) -> str:
        code = language and _language(language)
        return "" if code == settings.language else code

    found = {key(one.language): one._replace(language=key(one.language)) for one in settings.welcome}
    for field, given, tidy in (("text", texts, _welcome_text), ("link", links, _welcome_link)):
        for language, value in given.items():
            code = key(language)
            found[code] = found.get(code, Welcome(code))._replace(**{field: tidy(value)})
    return settings._replace(welcome=tuple(sorted(one for one in found.values() if one.text or one.link)))


def _welcome_text(text: str) -> str:
    if len(text) > MAX_WELCOME_CHARACTERS:
        raise VenueError(
            f"The welcome has {len(text):,} characters, and the limit is {MAX_WELCOME_CHARACTERS:,}."
        )
    return long_text(text)


def _welcome_link(text: str) -> str:
    return _checked_url("The welcome's link", text)


def _language(text: str) -> str:
    code = text.strip().lower().replace("_", "-")
    if not _LANGUAGE.fullmatch(code):
        raise VenueError(f"The language must be a code such as en, de or pt-br, and not {text[:80]!r}.")
    return code


def _colour(text: str) -> str:
    from PIL import ImageColor

    text = re.sub(r"^(?=[0-9a-fA-F]{6}$)", "#", text.strip())
    try:
        channels = ImageColor.getrgb(text)[:3] if text else ()
    except ValueError:
        channels = None
    if channels is None or any(channel > 255 for channel in channels):
        raise VenueError(f"The colour must be written like #1f6f78, or be named, and not {text[:80]!r}.")
    return text and f"#{bytes(channels).hex()}"


def _url_template(text: str) -> str:
    what = "The address of items' pages"
    for place in _ID_PLACES:
        text = text.replace(place, "{item}")
    if {"{", "}"} & set(text.replace("{item}", "")):
        raise VenueError(f"{what} takes only the placeholder {{item}}, and {text[:80]!r} has another.")
    _checked_url(what, text.replace("{item}", "item"), shown=text)
    return text.strip()


def _guide_address(text: str) -> str:
    text = _checked_url("The guide's address", text)
    if set(text) & set("#?{}"):
        raise VenueError(
            f"The guide's address {text[:80]!r} must be the address of the guide's folder, "
            "with no #, ? or placeholder. Each tag's link adds its own item."
        )
    # Without the slash, the host would redirect every tap, which can't work offline.
    is_complete = not text or text.endswith("/") or urlsplit(text).path.endswith(_PAGE_SUFFIXES)
    return text if is_complete else f"{text}/"


def _checked_url(what: str, text: str, shown: str = "") -> str:
    try:
        return check_url(text.strip())
    except ValueError as error:
        raise VenueError(f"{what} {(shown or text)[:80]!r} {error}") from None


_TIDIERS: dict[str, Callable[[str], str]] = {
    "language": _language,
    "colour": _colour,
    "url": _url_template,
    "guide": _guide_address,
    "title": lambda text: printable(text).strip(),
}
