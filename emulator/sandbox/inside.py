"""Inside an emulated tag, just after a tap: its pages, its counts, the commands, and wear."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from emulator.chips import Firmware
from emulator.field import Step
from reader.app.server import Json
from reader.links.commands import is_write
from reader.tap import Tap
from reader.venue import Venue
from tagformat.chips import Chip
from tagformat.errors import UnusableTagError
from tagformat.framing import read_frame
from tagformat.head import Entry, is_sealed
from tagformat.image import Counters, decode_image, find_layout
from tagformat.layout import HEADER_BYTES, Layout, align

_UNCHANGED_PAGES_SHOWN = 128
_COUNT_ROWS = 60
_FOREIGN_BYTES_SHOWN = 64


class _Field(NamedTuple):
    name: str
    kind: str
    start: int
    end: int


class Probe:
    """Made before a tap, to tell afterwards what that tap did."""

    def __init__(self, firmware: Firmware) -> None:
        self.trace: list[Step] = []
        self._firmware, self._area, self._wear = firmware, firmware.user_area(), firmware.wear[:]

    def report(self, venue: Venue, titles: Mapping[int, str], tap: Tap | None = None) -> Json:
        """`titles` names the items, by number."""
        firmware = self._firmware
        chip, area = firmware.chip, firmware.user_area()
        layout = _layout(chip, area)
        torn = _torn_pages(layout, area) if layout else set()
        fields = _fields(layout) if layout else [_Field("Data", "link", 0, _foreign_data_end(chip, area))]
        report = {
            "chip": chip.name,
            "uid": firmware.uid,
            "page_bytes": chip.page_bytes,
            "free_bytes": chip.user_bytes - fields[-1].end,
            "links": read_frame(chip.tag_type, area).links,
            "fields": [self._describe(field, area, torn) for field in fields],
            "torn": bool(torn),
            "mended": bool(layout and not torn and _torn_pages(layout, self._area)),
            "touches": firmware.touches if chip.has_touch_counter else None,
            "wear": {"most": max(firmware.wear), "endurance": chip.endurance},
            # Names and times only: the bytes of a command may be the tag's password.
            "commands": [
                {"name": name, "start_ms": round(start, 2), "end_ms": round(end, 2), "kind": _kind(name)}
                for start, end, name, _, _ in self.trace
            ],
            "first_ms": tap and tap.first_ms,
            "pulled_away": bool(tap and tap.pulled_away),
        }
        try:
            counters = decode_image(chip, area)
            counters.label.require_venue(venue.id)
        except UnusableTagError as error:
            return report | {"problem": str(error).replace("`", "")}
        return report | _counts(
            counters, lambda number: titles.get(number) or venue.catalogue.item(number).name
        )

    def _describe(self, field: _Field, area: bytes, torn: set[int]) -> Json:
        size, wear = self._firmware.chip.page_bytes, self._firmware.wear
        pages = []
        for place, offset in enumerate(range(field.start, field.end, size)):
            written = wear[offset // size] != self._wear[offset // size]
            if written or offset in torn or place < _UNCHANGED_PAGES_SHOWN:
                pages.append({
                    "offset": offset,
                    "hex": area[offset : offset + size].hex().upper(),
                    "wear": wear[offset // size],
                    "written": written,
                    "torn": offset in torn,
                    "header": field.kind == "head" and offset < field.start + HEADER_BYTES,
                })  # fmt: skip
        hidden = (field.end - field.start) // size - len(pages)
        return {"name": field.name, "kind": field.kind, "pages": pages, "hidden": hidden}


def _kind(command: str) -> str:
    return "write" if is_write(command) else "read" if "READ" in command else "other"


def _layout(chip: Chip, area: bytes) -> Layout | None:
    try:
        return find_layout(chip, area)
    except UnusableTagError:
        return None


def _foreign_data_end(chip: Chip, area: bytes) -> int:
    return min(chip.user_bytes, align(max(_FOREIGN_BYTES_SHOWN, len(area.rstrip(b"\0"))), chip.page_bytes))


def _fields(layout: Layout) -> list[_Field]:
    fields = [
        _Field("Link", "link", 0, layout.start),
        _Field("Label", "label", layout.start, layout.heads[0]),
    ]
    for name, kind, starts, span in (
        ("Counts", "head", layout.heads, layout.head_span),
        ("Ledger", "ledger", layout.ledgers, layout.ledger_span),
    ):
        if span:
            fields += [
                _Field(f"{name} {side}", kind, start, start + span)
                for side, start in zip("AB", starts, strict=True)
            ]
    return fields


def _torn_pages(layout: Layout, area: bytes) -> set[int]:
    """Where the copies disagree. If only one fails its checksum, the pages are that one's."""
    broken = [not is_sealed(layout, area[start : start + layout.head_span]) for start in layout.heads]
    return {
        pair[side]
        for pair in _twin_pages(layout)
        if len({area[offset : offset + layout.page_bytes] for offset in pair}) > 1
        for side in (0, 1)
        if broken[side] or not any(broken)
    }


def _twin_pages(layout: Layout) -> Iterator[tuple[int, int]]:
    for (first, second), span in ((layout.heads, layout.head_span), (layout.ledgers, layout.ledger_span)):
        for offset in range(0, span, layout.page_bytes):
            yield first + offset, second + offset


def _counts(counters: Counters, name: Callable[[int], str]) -> Json:
    entries = {entry.item: entry for entry in counters.head.entries()}
    for number, before in counters.before.items():
        entries[number] = entries.get(number, Entry(number))._replace(before=before)
    heaviest = sorted(entries.values(), key=lambda entry: -entry.before - entry.after)
    return {
        "item": name(counters.label.item),
        "visits": counters.head.visits,
        "exact": counters.exact,
        "counts": [
            {"name": name(entry.item), "before": entry.before, "after": entry.after}
            for entry in heaviest[:_COUNT_ROWS]
        ],
        "more_counts": len(heaviest[_COUNT_ROWS:]),
    }
