"""From a link to a `Tag`: which chip is at the other end?"""

from reader.links.link import Link
from reader.links.tag import Meter, Tag
from reader.links.type2 import Type2
from reader.links.type4 import identify_type4
from reader.links.type5_families import identify_type5
from tagformat.chips import Chip


def identify(link: Link, meter: Meter, hint: Chip | None = None) -> Tag:
    """The hint counts only for a chip that tagtrail can't name."""
    if hint and hint.tag_type != link.tag_type:
        hint = None
    if link.tag_type == 2:
        return Type2(link, meter, hint)
    return identify_type4(link, meter, hint) if link.tag_type == 4 else identify_type5(link, meter, hint)
