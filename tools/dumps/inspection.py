"""What a tag or a dump holds, for people and for scripts."""

import re
from collections.abc import Sequence
from typing import Any

from reader.venue import Venue
from tagformat.chips import Chip
from tagformat.errors import State, UnusableTagError
from tagformat.framing import read_frame, type5_cc_forbids_writing
from tagformat.image import Counters, decode_image, frame_end
from tagformat.layout import MAGIC
from tagformat.library_tags import find_loan_tag
from tagformat.text import counted, printable

_SHOWN = 15
_OUR_LABEL = re.compile(re.escape(MAGIC) + rb"[\x01-\x0f]")  # The magic bytes, and a version.


def inspect_area(
    tag_type: int,
    chips: Sequence[Chip],
    user_area: bytes,
    venue: Venue | None = None,
    *,
    locked: bool | None = None,
    password: bool | None = None,
) -> dict[str, Any]:
    """The fields of `inspect --json` from `state` on.

    `chips` are those that the tag may be. `locked` and `password` are None where they are not known.
    """
    frame = read_frame(tag_type, user_area)
    found: dict[str, Any] = {
        "state": State.OURS.value,
        "links": frame.links,
        "records": [record._asdict() for record in frame.records],
        "locked": (tag_type == 5 and type5_cc_forbids_writing(user_area)) or locked,
        "password": password,
    }
    if frame.kind != "message" and (loan := find_loan_tag(tag_type, user_area)):
        item = f", for the item {loan.item_id}" if loan.item_id else ""
        message = (
            f"This is a library's loan tag (ISO 28560-{loan.part}){item}. The library needs it as it is."
        )
        return found | {"state": State.FOREIGN.value, "loan_tag": loan._asdict(), "message": message}
    try:
        frame_end(tag_type, user_area)
        if not chips:
            raise UnusableTagError(State.FOREIGN)
        counters = decode_image(chips[0], user_area)
        if venue:
            counters.label.require_venue(venue.id)
    except UnusableTagError as error:
        return found | {"state": error.state.value, "message": _message(error, found, chips, user_area)}
    return found | _counts(counters, venue)


def _message(error: UnusableTagError, found: dict[str, Any], chips: Sequence[Chip], user_area: bytes) -> str:
    """The error's own text advises flashing, which is right only for a tag that is ours or free to take."""
    if error.state is State.DAMAGED and not _OUR_LABEL.search(user_area):
        obstacle = "Nothing shows that it is a tagtrail tag, so it was left as it is."
    elif error.state not in (State.BLANK, State.UNFORMATTED, State.DAMAGED):
        return str(error)
    elif found["locked"]:
        obstacle = "It is locked, so it cannot be flashed. Use another tag."
    elif found["password"] and error.state is not State.DAMAGED:
        obstacle = "Only whoever set its password can write to it."
    elif not chips:
        obstacle = "This is not the whole memory of a chip that `tagtrail chips` lists."
    else:
        return str(error)
    return f"This tag is {error.state}{': ' if error.detail else ''}{error.detail}. {obstacle}"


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
    for record in found["records"]:
        if record["value"] not in found["links"]:
            lines.append(f"Record {record['type']}: {record['value'] or counted(record['size'], 'byte')}")
    if found["locked"]:
        lines.append("Locked: all or part of it is permanently read-only.")
    if found["password"]:
        lines.append("Protected: it needs a password to be written.")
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
