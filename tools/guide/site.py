"""The guide's files, made in memory from a venue and its counts.

index.html     the page, with the names of the other files, and the ranking's rows if they are in one part
worker.js      lets a phone open the guide from its own copy
edition.json   what a returning phone compares with that copy
data/          scripts, styles and the screens' files, each named by a hash of its content
media/         the venue's pictures and sound, whose names are hashes too
"""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum, auto
from hashlib import sha256
from pathlib import Path
from typing import Any

import jinja2
import msgspec

from reader.core.ranking.guide_rows import GuideRows, guide_rows
from reader.core.ranking.totals import Totals
from reader.media import PICTURE_SUFFIX, media_names, thumbnail_name
from reader.screens.content import PART_SIZE, STATIC, ScreenContent
from reader.venue import Venue
from tools.guide.bundle import bundle_script, bundle_styles
from tools.guide.rows import describe_sum, encode_row

PAGE_FILE, WORKER_FILE, EDITION_FILE = "index.html", "worker.js", "edition.json"
MOST_KEPT_BYTES = 50_000_000
"""A visitor's phone downloads no more than this unasked."""
_MOST_FIRST_BYTES = 300_000
"""Rows and cards that a slow phone can fetch whole, and still show its first list within 2.5 s."""
_MOST_STORY_BYTES = 1_000_000
_ALWAYS_WHOLE_ITEMS, _MOST_WHOLE_ITEMS = 300, 5000
_THUMBNAILS_PER_FILE = 16
_OWN_STATIC = Path(__file__).with_name("static")


class Kept(StrEnum):
    """What phones download in the background. Sound never is."""

    EVERYTHING = auto()
    TEXT = auto()
    NOTHING = auto()


class GuideSite(Mapping[str, bytes]):
    """From each file's path in the site to its content, in an order in which it is safe to publish them."""

    def __init__(self, venue: Venue, folder: Path | None, rows: GuideRows, title: str = "") -> None:
        """`folder` holds `media` and `languages`. `title` is used if the venue has none."""
        self.venue = venue
        self._files: dict[str, bytes | Path] = {}
        self._hashes: dict[str, list[str]] = defaultdict(list)
        self._content, data = _split(venue, folder, rows, title)
        self.part_count = len(self._content.parts)
        """With more than one, a tap fetches its item's part until the phone has them all."""
        self.languages = [language.code for language in self._content.languages]
        description = msgspec.json.decode(data.pop("venue.json"))
        # Rows inside the page arrive while the request for its script is still on the way.
        self._rows_in_page = data.pop("rows/0.json").decode() if self.part_count == 1 else ""
        for name, text in data.items():
            self._add_data(name, text)
        media = {
            name: self._content.media_path(name)
            for name in sorted(media_names(venue.catalogue.items, venue.plans))
        }
        self.missing = [name for name, path in media.items() if not path]
        self.has_pictures = any(name.endswith(PICTURE_SUFFIX) for name in media)
        self.has_audio = any(not name.endswith(PICTURE_SUFFIX) for name in media)
        self._add_media({name: path for name, path in media.items() if path})
        self.kept, self.kept_bytes = self._add_download_list()
        self.edition = self._add_page({"venue": description, "ranking": describe_sum(rows)})
        """Changes whenever anything that a visitor could see does."""

    def __getitem__(self, path: str) -> bytes:
        file = self._files[path]
        return file.read_bytes() if isinstance(file, Path) else file

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def size(self, paths: Iterable[str]) -> int:
        files = [self._files[path] for path in paths]
        return sum(file.stat().st_size if isinstance(file, Path) else len(file) for file in files)

    def _add(self, content: bytes, suffix: str) -> str:
        path = f"data/{_hash(content)}{suffix}"
        self._files[path] = content
        return path

    def _add_data(self, name: str, content: bytes) -> None:
        """The page finds cards/en/2.json as the third hash under cards/en. So parts must come in order."""
        self._add(content, ".json")
        self._hashes[_group_of(name)].append(_hash(content))

    def _paths(self, *groups: str) -> list[str]:
        return [f"data/{digest}.json" for group in groups for digest in self._hashes[group]]

    def _add_media(self, media: dict[str, Path]) -> None:
        if self.part_count == 1:
            # Thumbnails travel in bundles, so that fetching them says nothing of a visitor's list.
            items = self.venue.catalogue.items
            small = {name: media.pop(name) for name in list(media) if ".small." in name}
            for start in range(0, len(items), _THUMBNAILS_PER_FILE):
                pictures = [
                    c.picture for item in items[start : start + _THUMBNAILS_PER_FILE] for c in item.content
                ]
                urls = {
                    name: _data_url(small[thumbnail_name(name)])
                    for name in pictures
                    if thumbnail_name(name) in small
                }
                self._add_data("thumbnails.json", msgspec.json.encode(urls))
        self._files |= {f"media/{name}": path for name, path in media.items()}

    def _add_download_list(self) -> tuple[Kept, int]:
        # What a list needs comes first, and the stories after it.
        data = list(dict.fromkeys(self._paths(*sorted(self._hashes, key=lambda group: "stories" in group))))
        pictures = [path for path in self._files if path.endswith(PICTURE_SUFFIX)]
        pictures.sort(key=lambda path: ".small." not in path)
        choices = {Kept.EVERYTHING: (data, pictures), Kept.TEXT: (data, []), Kept.NOTHING: ([], [])}
        sizes = {kept: self.size([*data, *pictures]) for kept, (data, pictures) in choices.items()}
        kept = next(kept for kept, size in sizes.items() if size <= MOST_KEPT_BYTES)
        self._add_data(
            "download.json", msgspec.json.encode(dict(zip(("data", "pictures"), choices[kept], strict=True)))
        )
        return kept, sizes[kept]

    def _add_page(self, guide: dict[str, Any]) -> str:
        early, script = (self._add(_script(name), ".js") for name in ("early.js", "guide.js"))
        styles = self._add(bundle_styles(STATIC / "screens.css").encode(), ".css")
        languages, is_whole = self._content.languages, self.part_count == 1
        # The files that a first list needs: under "" for everybody, and under each language for its readers.
        first = {"": [early, script, styles]} | {
            language.code: self._paths(f"words/{language.code}", *[f"cards/{language.content}"] * is_whole)
            for language in languages
        }
        guide |= {
            "id": self.venue.id,
            "files": self._hashes,
            "first": first,
            "kept": self.kept,
            "thumbnails_per_file": _THUMBNAILS_PER_FILE,
        }
        source = (_OWN_STATIC / PAGE_FILE).read_text(encoding="utf-8")
        edition = _hash(msgspec.json.encode([source, guide, self._rows_in_page]))
        environment = jinja2.Environment(autoescape=True)
        environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
        page = environment.from_string(source).render(
            guide=guide | {"edition": edition},
            language=languages[0],
            script=script,
            styles=styles,
            early=early,
            rows=self._rows_in_page,
        )
        self._files[WORKER_FILE] = (_OWN_STATIC / WORKER_FILE).read_bytes()
        self._files[PAGE_FILE] = page.encode()
        self._files[EDITION_FILE] = msgspec.json.encode({"edition": edition, "first": first})
        return edition


def site_files(venue: Venue, folder: Path | None, totals: Totals | None, title: str = "") -> GuideSite:
    """The guide for these counts. Without any, it goes by nearness and routes."""
    totals = Totals(len(venue.catalogue)) if totals is None else totals
    return GuideSite(venue, folder, guide_rows(venue.catalogue, venue.settings, totals), title)


def _split(
    venue: Venue, folder: Path | None, rows: GuideRows, title: str
) -> tuple[ScreenContent, dict[str, bytes]]:
    """All items in one part if a phone can fetch that in time, since then no request depends on the item."""

    def in_parts_of(size: int) -> tuple[ScreenContent, dict[str, bytes]]:
        content = ScreenContent(venue, folder, title, part_size=size)
        data = {
            f"rows/{place}.json": msgspec.json.encode([encode_row(rows, number) for number in part])
            for place, part in enumerate(content.parts)
        }
        return content, data | {name: content.read(name) or b"" for name in content}

    if (count := len(venue.catalogue)) <= _MOST_WHOLE_ITEMS:
        content, data = in_parts_of(count)

        def largest(kind: str) -> int:
            return max(len(text) for name, text in data.items() if name.startswith(kind))

        is_quick = (
            largest("rows") + largest("cards") <= _MOST_FIRST_BYTES
            and largest("stories") <= _MOST_STORY_BYTES
        )
        if is_quick or count <= _ALWAYS_WHOLE_ITEMS:
            return content, data
    return in_parts_of(PART_SIZE)


def _script(name: str) -> bytes:
    return bundle_script(_OWN_STATIC / name).encode()


def _group_of(name: str) -> str:
    stem = name.removesuffix(".json")
    folder, _, last = stem.rpartition("/")
    return folder if last.isdigit() else stem


def _hash(content: bytes) -> str:
    return sha256(content).hexdigest()[:12]


def _data_url(picture: Path) -> str:
    return f"data:image/webp;base64,{b64encode(picture.read_bytes()).decode()}"
