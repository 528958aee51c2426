"""A preview of changes, as the page “Set up” shows it."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from reader.app.server import Json
from reader.core.catalogue import Catalogue
from reader.core.settings import Welcome
from reader.core.texts import without_emphasis
from reader.folder import MEDIA_FOLDER
from reader.venue import Venue
from tools.console.table_choices import table_json
from tools.console.workspace import floors_of, item_card
from tools.setup.changes import Preview
from tools.setup.differences import Detail, DetailChange

MOST_LISTED = 200
_LONGEST_VALUE, _LEAD_IN = 160, 30
_SETTINGS = {
    "title": "the name",
    "guide": "the guide's address",
    "language": "the main language",
    "url": "the address of items' pages",
    "logo": "the logo",
    "colour": "the colour",
}
_SWITCHES = {"closed": ("open", "closed"), "promoted": ("not promoted", "promoted")}


def described(preview: Preview, folder: Path) -> Json:
    venue, sheet = preview.venue, preview.sheet
    undone = [
        f"{venue.catalogue.items[venue.catalogue.number(item)].name}: {', '.join(map(str, details))}"
        for item, details in preview.undone_edits.items()
    ]
    return {
        "changes": changes_of(preview, folder),
        "table": sheet and table_json(sheet.headings, sheet.sample, sheet.columns),
        "sheet": sheet and sheet.reading["sheet"],
        "folder": str(folder),
        "sweeps": [*map(str, preview.sweeps)],
        "cautions": preview.notes,
        "undone": _lines(undone),
        "files": {
            "problems": _lines([problem.message for problem in preview.problems if not problem.kept]),
            "kept": sum(problem.kept for problem in preview.problems),
            "unused": _lines(preview.unused_files),
        },
        "floors": floors_of(venue.catalogue),
        "plans": dict(venue.plans),
        "title": venue.settings.title,
        "logo": venue.settings.logo,
    }


def changes_of(preview: Preview, folder: Path) -> Json:
    old, new, found = preview.old, preview.venue, preview.differences
    # Files that the venue had lost, as after a recovery, and that have been given again.
    lost = (name for name in old.media() & new.media() if not (folder / MEDIA_FOLDER / name).exists())
    restored = sum(bool(preview.media.path(name)) for name in lost if ".small." not in name)

    def values(item: str) -> Iterator[Json]:
        if item in found.renamed:
            yield _value("id", found.renamed[item], item)
        for change in found.changed.get(item, ()):
            yield _item_value(change) | {"undoes": change.detail in preview.undone_edits.get(item, ())}

    def listed(ids: Sequence[str], catalogue: Catalogue = new.catalogue) -> Json:
        cards = [
            item_card(catalogue.items[catalogue.number(item)]) | {"values": [*values(item)]}
            for item in ids[:MOST_LISTED]
        ]
        return {"count": len(ids), "items": cards}

    return {
        "added": listed(found.added),
        "returned": listed(found.returned),
        "changed": listed([*(found.renamed | found.changed)]),
        "retired": listed(found.retired, old.catalogue),
        "settings": [value for value in _settings(old, new) if value["before"] != value["after"]],
        "reflash": len(preview.reflash),
        "relinked": preview.relinked,
        "restored": restored,
        "any": bool(restored) or old.describe() != new.describe(),
    }


def _lines(lines: Sequence[str]) -> Json:
    return {"count": len(lines), "lines": lines[:MOST_LISTED]}


def _settings(old: Venue, new: Venue) -> Iterator[Json]:
    for name, before, after in zip(old.settings._fields, old.settings, new.settings, strict=True):
        if name != "welcome":
            words = _SETTINGS.get(name) or f"the setting “{name.replace('_', ' ')}”"
            yield _value(words, str(before), str(after), is_picture=name == "logo")
    was, now = ({one.language: one for one in venue.settings.welcome} for venue in (old, new))
    for language in was | now:
        first, second, code = was.get(language, Welcome()), now.get(language, Welcome()), f" ({language})"
        yield _value(f"the welcome{language and code}", first.text, second.text)
        yield _value(f"the welcome's link{language and code}", first.link, second.link)
    for floor in sorted({*old.plans, *new.plans}):
        words = f"the plan of floor {floor}" if floor else "the floor plan"
        yield _value(words, old.plans.get(floor, ""), new.plans.get(floor, ""), is_picture=True)


def _item_value(change: DetailChange) -> Json:
    detail = change.detail
    before, after = _in_words(detail, change.before), _in_words(detail, change.after)
    if detail.field.endswith("audio"):
        before, after = before and "the old recording", after and "a new recording"
    return _value(str(detail), before, after, is_picture=detail.field == "picture")


def _in_words(detail: Detail, value: object) -> str:
    if detail.field in _SWITCHES:
        return _SWITCHES[detail.field][bool(value)]
    if isinstance(value, tuple):
        return ("{:.1%} across, {:.1%} down" if detail.field == "x" else "{}, {}").format(*value)
    return "" if value is None else str(value).removesuffix(".0" if isinstance(value, float) else "")


def _value(what: str, before: str, after: str, *, is_picture: bool = False) -> Json:
    """Long texts are shown from shortly before the place where they first differ."""
    is_long = max(len(before), len(after)) > _LONGEST_VALUE
    alike = next((at for at, (one, other) in enumerate(zip_longest(before, after)) if one != other), 0)
    start = max(0, alike - _LEAD_IN) if is_long else 0

    def excerpt(text: str) -> str:
        end = start + _LONGEST_VALUE
        return "…" * bool(start) + without_emphasis(text[start:end]) + "…" * (len(text) > end)

    return {"what": what, "before": excerpt(before), "after": excerpt(after), "is_picture": is_picture}
