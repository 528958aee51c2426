"""Checks on what staff ask of a venue."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, overload
from urllib.parse import urlsplit

from reader.core.settings import Settings, revised_settings
from reader.venue import Venue, VenueError
from tagformat.chips import Chip
from tagformat.layout import MAX_ITEMS, NoRoomError
from tagformat.text import printable
from tools.staff.outdated import needs_reflashing

_ID_PLACES = ("{id}", "{}")
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,8})*")
_PAGE_SUFFIXES = (".html", ".htm")
_DIGITS_AS_ZEROS = str.maketrans("123456789", "0" * 9)


def checked_settings(old: Settings, chosen: Mapping[str, Any]) -> Settings:
    """The settings after these choices, tidied."""
    settings = revised_settings(old, dict(chosen))
    language = settings.language.strip().lower().replace("_", "-")
    if not _LANGUAGE.fullmatch(language):
        raise VenueError(f"--language takes a code such as en, de or pt-br, and not {settings.language!r}.")
    url, guide = _url_template(settings.url), _guide_address(settings.guide.strip())
    return settings._replace(url=url, guide=guide, language=language, title=printable(settings.title).strip())


def _url_template(text: str) -> str:
    for place in _ID_PLACES:
        text = text.replace(place, "{item}")
    if {"{", "}"} & set(text.replace("{item}", "")):
        raise VenueError(f"The only placeholder that --url takes is {{item}}, and {text!r} has another.")
    _check_url("--url", text)
    return text


def _guide_address(text: str) -> str:
    _check_url("--guide", text)
    if set(text) & set("#?{}"):
        raise VenueError(
            f"--guide {text[:80]!r} must be the address of the guide's folder, with no #, ? or placeholder. "
            "Each tag's link adds its own item."
        )
    # Without the slash, the host would redirect every tap, which can't work offline.
    is_complete = not text or text.endswith("/") or urlsplit(text).path.endswith(_PAGE_SUFFIXES)
    return text if is_complete else f"{text}/"


def _check_url(option: str, text: str) -> None:
    from tools.tables.item_cells import check_url

    try:
        check_url(text)
    except ValueError as error:
        raise VenueError(f"{option} {text[:80]!r} {error}") from None


def check_fit(venue: Venue, chip: Chip | None = None, numbers: Iterable[int] | None = None) -> None:
    """Refuse now, rather than halfway through a roll of tags, an item that its chip cannot carry."""
    catalogue = venue.catalogue
    if len(catalogue) > MAX_ITEMS:
        raise NoRoomError(
            f"The venue's numbers are used up. It has {MAX_ITEMS:,}, and this needs {len(catalogue):,}, "
            f"of which {len(catalogue.retired):,} stay with retired items. If items have only changed their "
            "ids, give their former ids. Otherwise make a new venue."
        )
    checked = set()
    for number in catalogue.active if numbers is None else numbers:
        if (sizes := _sizes(venue, number)) in checked:
            continue
        checked.add(sizes)
        try:
            venue.blank_tag(number, chip)
        except NoRoomError as error:
            raise NoRoomError(f"Item {catalogue.items[number].id!r} does not fit. {error}") from None


def outdated_by(old: Venue, new: Venue, numbers: Iterable[int]) -> list[int]:
    """`needs_reflashing`, asked once for each group of items that must have the same answer."""
    groups = defaultdict(list)
    for number in numbers:
        same_message = _message(old, number) == _message(new, number)
        groups[same_message, _sizes(old, number), _sizes(new, number)].append(number)
    return sorted(n for group in groups.values() if needs_reflashing(old, new, group[:1]) for n in group)


def _message(venue: Venue, number: int) -> tuple[str, str]:
    """A tag's link or, if it has none, its text."""
    link = venue.link(number)
    return (link, "") if link else ("", venue.catalogue.items[number].id)


def _sizes(venue: Venue, number: int) -> Hashable:
    """Equal for items whose tags are laid out alike. Laying out every tag of a large venue takes seconds."""
    link, text = _message(venue, number)
    label = number.bit_length(), venue.catalogue.cluster_number(number).bit_length()
    # One digit takes the room of another, except in an escape such as %20.
    return link if "%" in link else link.translate(_DIGITS_AS_ZEROS), len(text.encode()), label


@overload
def active_number(venue: Venue, item: str) -> int: ...
@overload
def active_number(venue: Venue, item: None) -> None: ...
def active_number(venue: Venue, item: str | None) -> int | None:
    number = None if item is None else venue.catalogue.number(item)
    if number in venue.catalogue.retired:
        raise VenueError(f"Item {item!r} is retired. List it in the catalogue again with `tagtrail update`.")
    return number
