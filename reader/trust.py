"""Whether a tag can show that it is the venue's. Its venue id can't: anyone can read that and copy it."""

from reader.contact import unlock
from reader.core.stop import Trust
from reader.links.tag import Tag
from reader.venue import Venue


def establish_trust(tag: Tag, item: int, venue: Venue) -> Trust:
    """Offers the password unless the tag is known to have none, and so also opens it for writing."""
    if _is_known_to_be_open(tag, item, venue):
        return Trust.UID
    return Trust.PASSWORD if unlock(tag, venue.tag_secrets(tag.uid)) else Trust.NONE


def _is_known_to_be_open(tag: Tag, item: int, venue: Venue) -> bool:
    recorded = venue.recorded_tags.get(item, ())
    for known in recorded:
        if known.uid == tag.uid:
            return not known.has_password
    if any(known.emulated == tag.meter.modelled for known in recorded):
        return False
    # The reader has no record of this item's tag, so it goes by how the venue flashes tags.
    return venue.settings.open or not venue.chip.has_password or venue.had_no_passwords
