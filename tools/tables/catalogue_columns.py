"""Finds a catalogue's columns where no usual heading does: tours, and those that their cells decide."""

import re
from collections.abc import Iterator
from statistics import median

from tools.tables.cells import one_line
from tools.tables.headers import LAST_RESORT, LOOSE, Header, base_role
from tools.tables.headings import key, language_named, meanings
from tools.tables.item_cells import AUDIO_SUFFIX, PICTURE_SUFFIX, first_file
from tools.tables.options import TableOptions

_TOUR_PARTS = {
    "tour": "stop|order|no|number",
    "tour-text": "text|description|story",
    "tour-audio": "audio|recording|sound",
    "tour-transcript": "transcript",
    "tour-name": "name|title",
}
_PART = "|".join(_TOUR_PARTS.values())
_TOUR_WORD = "tour|trail|route|rundgang|führung|parcours|visite|recorrido|percorso"
# `tour: Families`, `Tour text: Families`, `tour - Families` and `Tour stop (Families)`.
_TOUR = re.compile(
    rf"(?:{_TOUR_WORD})(?:[ _-](?P<part>{_PART}))?\s*(?::|\s[-\u2013]\s)\s*(?P<name>\S.*)|"
    rf"tour(?:[ _-](?P<part2>{_PART}))?\s*\((?P<name2>[^\W\d][^()]*)\)(?P<after>.*)",
    re.IGNORECASE,
)
_LAST_WORD = re.compile(r"(?P<rest>.*?\S)(?:\s*[(\[](?P<inside>[^()\[\]]+)[)\]]|[\s_:@/-]+(?P<word>[^\W_]+))")
_ANY_FILE = frozenset(map(key, (
    "file", "filename", "files", "media", "media link", "media url", "media file", "file url", "attachment",
    "attachments", "object location",
)))  # fmt: skip
_LONGEST_NAME, _LONGEST_PHRASE = 80, 30

Candidates = dict[str, dict[int, float]]


def with_catalogue_columns(header: Header, options: TableOptions) -> Header:
    found: Candidates = {role: dict(ranks) for role, ranks in header.candidates.items()}
    if not found.get("parent"):
        found.pop("sku", None)
    keys = list(map(key, header.headings))
    if "productcategory" in keys and "type" in keys:
        # Many of Shopify's shops leave its categories empty, and sort their products by a type of their own.
        rooms = found.get("cluster", {})
        if (rank := rooms.get(keys.index("productcategory"), -1)) >= 0:
            rooms.setdefault(keys.index("type"), rank + 1)
    tours = _tour_columns(header)
    left_out = {role for role, heading in options.columns if not heading}
    for at, role in tours.items():
        # Such a heading can look like another with a prefix, as `tour: Highlights` does.
        _withdraw(found, at)
        is_chosen = any(base_role(other) in _TOUR_PARTS and at in ranks for other, ranks in found.items())
        if not is_chosen and not left_out & {"tour", f"tour:{role.split(':')[1]}"}:
            found.setdefault(role, {at: 0})
    for at in [at for at, rank in found.get("name", {}).items() if rank >= LAST_RESORT]:
        if _is_prose(_first_cells(header, at)):
            del found["name"][at]
    for at, heading in enumerate(header.headings):
        is_link = found.get("url", {}).get(at, -1) >= 0
        if is_link or any(meaning.key in _ANY_FILE for meaning in meanings(heading)):
            _give_to_files(found, at, _first_cells(header, at), left_out)
    return header._replace(candidates=found)


def _withdraw(found: Candidates, at: int) -> None:
    """From the roles that it had only by its heading."""
    for ranks in found.values():
        if ranks.get(at, -1) >= 0:
            del ranks[at]


def _give_to_files(found: Candidates, at: int, cells: list[str], left_out: set[str]) -> None:
    """A column of addresses or file names holds pictures, or recordings, if most of its cells say so."""
    for role, suffix in (("picture", PICTURE_SUFFIX), ("audio", AUDIO_SUFFIX)):
        named = sum(bool(re.search(rf"{suffix.pattern}($|[?#])", first_file(cell), re.I)) for cell in cells)
        if named > len(cells) / 2:
            if found.get("url", {}).get(at, -1) >= 0:
                del found["url"][at]
            if role not in left_out:
                found.setdefault(role, {}).setdefault(at, LOOSE - 1)


def _first_cells(header: Header, at: int) -> list[str]:
    return [cell for row in header.grid.head[header.row :] if (cell := "".join(row[at : at + 1]).strip())]


def _is_prose(cells: list[str]) -> bool:
    """A till's "description" is a name, and a trail's is not."""
    length = median(map(len, cells)) if cells else 0
    are_sentences = sum(cell.endswith((".", "!", "?", "。", ">")) for cell in cells) > len(cells) / 2
    return length > (_LONGEST_PHRASE if are_sentences else _LONGEST_NAME)


def _tour_columns(header: Header) -> dict[int, str]:
    """The role of each, such as `tour:Families` or `tour-text:Families:de`."""
    written = {}
    for at, heading in enumerate(header.headings):
        if match := _TOUR.fullmatch(one_line(heading[:200]).replace("\uff1a", ":").strip()):
            name = match["name"] or match["name2"] + match["after"]
            if match["name"] or not language_named(match["name2"]):
                written[at] = _tour_part(match["part"] or match["part2"] or "stop"), name.strip()
    names = {name.casefold(): name for part, name in reversed(written.values()) if part == "tour"}
    roles = {}
    for at, (part, name) in written.items():
        # A tour's name can end in any word. It is cut short only where that leaves the name of another.
        shorter = (way for way in _shortened(part, name) if way[0] != "tour" and way[1].casefold() in names)
        part, name, language = [(part, name, ""), *shorter][-1]
        tour = " ".join(names.get(name.casefold(), name).replace(":", " ").split())
        roles[at] = ":".join(filter(None, (part, tour, language)))
    return roles


def _shortened(part: str, name: str) -> Iterator[tuple[str, str, str]]:
    """The part, name and language, as each word such as "text" or "(de)" is taken off the name's end."""
    language = ""
    while last := _LAST_WORD.fullmatch(name):
        word, name = (last["inside"] or last["word"]).strip(), last["rest"]
        if _tour_part(word):
            part = _tour_part(word)
        elif not (language := language_named(word)):
            return
        yield part, name, language


def _tour_part(word: str) -> str:
    return next((part for part, words in _TOUR_PARTS.items() if re.fullmatch(words, word, re.I)), "")
