"""Checks on what staff ask of a venue."""

from collections.abc import Iterable

from reader.venue import Venue, VenueError
from tagformat.chips import Chip
from tagformat.layout import NoRoomError

_ID_PLACES = ("{id}", "{}")


def url_template(text: str) -> str:
    from tools.tables.catalogue import check_url

    for place in _ID_PLACES:
        text = text.replace(place, "{item}")
    if {"{", "}"} & set(text.replace("{item}", "")):
        raise VenueError(f"The only placeholder that --url takes is {{item}}, and {text!r} has another.")
    try:
        check_url(text)
    except ValueError as error:
        # Its advice on columns is for tables.
        raise VenueError(f"--url {text[:80]!r} {str(error).partition(' Complete it')[0]}") from None
    return text


def check_fit(venue: Venue, chip: Chip | None = None, numbers: Iterable[int] | None = None) -> None:
    """Refuse now, rather than halfway through a roll of tags, an item that its chip cannot carry."""
    for number in venue.catalogue.active if numbers is None else numbers:
        try:
            venue.blank_tag(number, chip)
        except NoRoomError as error:
            raise NoRoomError(f"Item {venue.catalogue.items[number].id!r} does not fit. {error}") from None


def active_number(venue: Venue, item: str | None) -> int | None:
    number = None if item is None else venue.catalogue.number(item)
    if number in venue.catalogue.retired:
        raise VenueError(f"Item {item!r} is retired. List it in the catalogue again with `tagtrail update`.")
    return number
