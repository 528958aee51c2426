"""The files that hold something of each item. static/items.js reads them.

    rows, cards/<language>   what lists need, in a few large parts, which a phone downloads first
    stories/<language>       in many small parts, which a tap may fetch before the download reaches them
    taps/<language>          in the same small parts: all that a list needs until the download has brought it
    thumbnails               tiny pictures for lists, which a phone never fetches out of turn

A small venue has one part of each, and no `taps`. Cards and stories are tables, since a slow phone waits for
every byte: a row of the fields' names, and then a row for each item, with 0 where it has no such field.
A 0 in place of a row repeats the row before, as for the thousands of nameless items in a museum's stores.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import msgspec

from reader.core.catalogue import Catalogue
from reader.core.ranking.guide_rows import GuideRows, add_rows
from reader.core.ranking.reasons import Reason
from reader.screens.content import Json, ScreenContent
from tools.guide import pictures
from tools.guide.files import Files, short_hash
from tools.guide.parts import deal, part_count
from tools.guide.rows import encode_row
from tools.setup.copies import list_copies, screen_copies

_ALWAYS_WHOLE_ITEMS = 300
_MOST_WHOLE_LIST_BYTES, _MOST_WHOLE_STORY_BYTES = 300_000, 1_000_000
"""What a slow phone can fetch whole, and still show its first list within 2.5 s and its story within 8."""
_ITEMS_PER_LARGE_PART = 512
_LISTED_IN_TAPS = 4
"""One more than a list has, since the visitor may have come from one of them."""


class ItemFiles(NamedTuple):
    part_count: int
    bundles: list[str]
    """The paths of the screen-sized pictures' bundles."""
    pictures: Mapping[str, Path]
    """By each item picture's name, its screen-sized copy."""
    cards_hash: str
    """Unlike the names of the cards' files, this does not change with the lists."""


def add_item_files(files: Files, catalogue: Catalogue, content: ScreenContent, rows: GuideRows) -> ItemFiles:
    numbers = range(len(catalogue))
    codes = list(dict.fromkeys(language.content for language in content.languages))
    cards = {code: [content.card(number, code) for number in numbers] for code in codes}
    stories = {code: [content.story(number, code) for number in numbers] for code in codes}
    cards_hash = short_hash(msgspec.json.encode(cards))
    _drop_unnamed_keywords(cards, rows)
    row_texts = [encode_row(rows, n) if rows.rows[n] or rows.shown_as[n] != n else "" for n in numbers]
    names = [
        [card["picture"] for card in each if "picture" in card] for each in zip(*cards.values(), strict=True)
    ]
    large = {name: path for each in names for name in each if (path := content.media_path(name))}

    on_show = len(catalogue.on_show)
    # With pictures a first tap tells the host its bundle anyway, so parts then cost no privacy.
    is_whole = on_show <= _ALWAYS_WHOLE_ITEMS or (not large and _is_quick(row_texts, cards, stories))
    small_parts = deal(len(catalogue), 1 if is_whole else part_count(on_show))
    large_parts = deal(len(catalogue), 1 if is_whole else part_count(on_show, _ITEMS_PER_LARGE_PART))

    def pictures_by_room(part: list[int]) -> list[str]:
        places = {number: (catalogue.items[number].floor, catalogue.items[number].cluster) for number in part}
        return [name for number in sorted(part, key=places.__getitem__) for name in names[number]]

    in_parts = [*map(pictures_by_room, small_parts)]
    screen = _by_name(large, screen_copies(large.values()))
    bundles = pictures.add_bundles(files, in_parts, screen)
    for part, bundle_of in zip(small_parts, bundles, strict=True):
        for card in (cards[code][number] for code in codes for number in part):
            if card.get("picture") in bundle_of:
                card["bundle"] = bundle_of[card["picture"]]
    if tiny := _by_name(large, list_copies(large.values())):
        thumbnails = [pictures.bundle_pieces(each, tiny) for each in in_parts]
        files.add_group("thumbnails", thumbnails, pictures.SUFFIX)

    files.add_json("rows", ([row_texts[number] for number in part] for part in large_parts))
    for code in codes:
        files.add_json(f"cards/{code}", (_table(cards[code], part) for part in large_parts))
        files.add_json(f"stories/{code}", (_table(stories[code], part) for part in small_parts))
    if len(small_parts) > 1:
        needed = [_with_their_lists(part, rows) for part in small_parts]
        for code in codes:
            taps = (
                {
                    "rows": [row_texts[n] for n in part],
                    "numbers": wanted,
                    "cards": _table(cards[code], wanted),
                }
                for part, wanted in zip(small_parts, needed, strict=True)
            )
            files.add_json(f"taps/{code}", taps)
    digests = dict.fromkeys(digest for bundle_of in bundles for digest in bundle_of.values())
    return ItemFiles(len(small_parts), [*map(pictures.bundle_path, digests)], screen, cards_hash)


def _drop_unnamed_keywords(cards: dict[str, list[Json]], rows: GuideRows) -> None:
    """A card has keywords only so that a reason can name one, by its place in the list."""
    named = defaultdict(set)
    for score in chain.from_iterable(rows.rows):
        if score.why is Reason.SAME_KEYWORD:
            named[score.item].add(score.keyword)
    for number, card in chain.from_iterable(map(enumerate, cards.values())):
        if (keywords := card.pop("keywords", ())) and (places := named.get(number)):
            card["keywords"] = [
                word if at in places else "" for at, word in enumerate(keywords[: max(places) + 1])
            ]


def _is_quick(rows: list[str], cards: dict[str, list[Json]], stories: dict[str, list[Json]]) -> bool:
    def largest(by_language: dict[str, list[Json]]) -> int:
        return max(len(msgspec.json.encode(_table(each, range(len(each))))) for each in by_language.values())

    return (
        sum(map(len, rows)) + largest(cards) <= _MOST_WHOLE_LIST_BYTES
        and largest(stories) <= _MOST_WHOLE_STORY_BYTES
    )


def _by_name(large: Mapping[str, Path], copies: Mapping[Path, Path]) -> dict[str, Path]:
    return {name: copies[path] for name, path in large.items() if path in copies}


def _with_their_lists(part: list[int], rows: GuideRows) -> list[int]:
    lists = (add_rows(rows, [number], _LISTED_IN_TAPS) for number in part if rows.rows[number])
    return sorted({*part, *(entry.item for listed in lists for entry in listed)})


def _table(records: Sequence[Json], numbers: Sequence[int]) -> list[object]:
    chosen = [records[number] for number in numbers]
    fields = list(dict.fromkeys(field for record in chosen for field in record))
    rows = (
        0 if record == before else [record.get(field, 0) for field in fields]
        for before, record in zip([None, *chosen], chosen, strict=False)
    )
    return [fields, *rows]
