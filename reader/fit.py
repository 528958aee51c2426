"""Whether a venue's items fit on its tags."""

from collections.abc import Hashable, Iterable

from reader.venue import Venue
from tagformat.chips import Chip
from tagformat.layout import MAX_ITEMS, NoRoomError

_DIGITS_AS_ZEROS = str.maketrans("123456789", "0" * 9)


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
        if (sizes := tag_sizes(venue, number)) in checked:
            continue
        checked.add(sizes)
        try:
            venue.blank_tag(number, chip)
        except NoRoomError as error:
            raise NoRoomError(
                error.message.after(f"Item {catalogue.items[number].id!r} does not fit. ")
            ) from None


def tag_message(venue: Venue, number: int) -> tuple[str, str]:
    """A tag's link or, if it has none, its text."""
    link = venue.link(number)
    return (link, "") if link else ("", venue.catalogue.items[number].id)


def tag_sizes(venue: Venue, number: int) -> Hashable:
    """Equal for items whose tags are laid out alike. Laying out every tag of a large venue takes seconds."""
    link, text = tag_message(venue, number)
    label = number.bit_length(), venue.catalogue.cluster_number(number).bit_length()
    # One digit takes the room of another, except in an escape such as %20.
    return link if "%" in link else link.translate(_DIGITS_AS_ZEROS), len(text.encode()), label
