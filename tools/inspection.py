"""What a tag or a dump holds, for people and for scripts."""

from collections.abc import Sequence
from typing import Any

from reader.venue import Venue
from tagformat.chips import Chip
from tagformat.errors import State, UnusableTagError
from tagformat.framing import read_frame
from tagformat.image import Counters, decode_image, frame_end
from tagformat.text import printable
from tools.options import counted

_SHOWN = 15


def inspect_area(
    tag_type: int, chips: Sequence[Chip], user_area: bytes, venue: Venue | None = None
) -> dict[str, Any]:
    """The fields of `inspect --json` from `state` on. `chips` are those that the tag may be."""
    found: dict[str, Any] = {"state": State.OURS.value, "links": read_frame(tag_type, user_area).links}
    try:
        frame_end(tag_type, user_area)
        if not chips:
            raise UnusableTagError(State.FOREIGN)
        counters = decode_image(chips[0], user_area)
        if venue:
            counters.label.require_venue(venue.id)
    except UnusableTagError as error:
        return found | {"state": error.state.value, "message": str(error)}
    return found | _counts(counters, venue)


def _counts(counters: Counters, venue: Venue | None) -> dict[str, Any]:
    def named(number: int) -> str:
        return venue.catalogue.item(number).id if venue else str(number)

    label = counters.label
    known = venue and label.item < len(venue.catalogue)
    return {
        "item": named(label.item),
        "cluster": venue.catalogue.items[label.item].cluster if venue and known else str(label.cluster),
        "visits": counters.head.visits,
        "exact": counters.exact,
        "before": {named(number): count for number, count in counters.before.items()},
        "after": {named(entry.item): entry.after for entry in counters.head.entries() if entry.after},
    }


def in_words(found: dict[str, Any]) -> str:
    lines = [f"{found['chip']}, UID {found['uid'] or 'unknown'}: {found['state']}"]
    lines += [f"Link: {link}" for link in found["links"]]
    if "message" in found:
        lines.append(found["message"])
    else:
        kind = "exact" if found["exact"] else "aged, or the heaviest only"
        lines.append(
            f"Item {found['item']}, cluster {found['cluster'] or 'none'}: {counted(found['visits'], 'visit')}"
        )
        before, after = found["before"], found["after"]
        items = sorted({*before, *after}, key=lambda item: (-before.get(item, 0) - after.get(item, 0), item))
        if items:
            lines += [f"Counts ({kind}):", f"  {'item':<16}{'seen before':>12}{'seen after':>12}"]
        lines += [
            f"  {item:<16}{before.get(item, 0):>12,}{after.get(item, 0):>12,}" for item in items[:_SHOWN]
        ]
        if len(items) > _SHOWN:
            lines.append(f"  and {len(items) - _SHOWN:,} more, which --json lists")
    return "\n".join(map(printable, lines))
