"""The guide's files, made in memory from a venue and the ranking's rows.

index.html     the page, with the names of the other files
worker.js      lets a phone open the guide from its own copy
edition.json   what a returning phone compares with that copy
data/          scripts, styles, texts and bundles of pictures, and for each language what a phone is to keep
media/         large pictures, plans, the logo and sound, whose names are hashes too
"""

from collections.abc import Callable
from pathlib import Path

import msgspec

from reader.core.ranking.evidence import NO_EVIDENCE, Evidence
from reader.core.ranking.guide_rows import GuideRows, guide_rows
from reader.core.ranking.totals import Totals
from reader.media import PICTURE_SUFFIX, thumbnail_name
from reader.public import public_venue
from reader.screens.content import Json, ScreenContent
from reader.screens.languages import Language
from reader.venue import Venue
from tools.evidence.likeness import likeness_of
from tools.evidence.own_ranking import load_ranking
from tools.guide import pictures
from tools.guide.download import Downloads, Kept
from tools.guide.files import Files, short_hash
from tools.guide.items import add_item_files
from tools.guide.page import OWN_STATIC, Page
from tools.guide.rows import describe_sum

PAGE_FILE, WORKER_FILE, EDITION_FILE = "index.html", "worker.js", "edition.json"


class Edition(msgspec.Struct, kw_only=True):
    """What edition.json holds."""

    version: int = 1
    edition: str
    """Changes whenever anything that a visitor could see does."""
    without_lists: str = ""
    """The same, but for the recommendations."""
    algorithm: str = ""
    """The name of the user's own ranking, if the lists come from one. It is never loaded from here."""
    first: dict[str, list[str]]
    """What a phone that keeps a guide of release 0.2.0 fetches before it changes to this edition.

    Files for everybody are under "", and others under their language.
    """


class GuideSite(Files):
    """Its paths come in an order in which it is safe to publish them."""

    def __init__(self, venue: Venue, content: ScreenContent, rows: GuideRows, algorithm: str = "") -> None:
        super().__init__()
        self.venue = venue
        self.languages = [language.code for language in content.languages]
        items = add_item_files(self, venue.catalogue, content, rows)
        self.part_count = items.part_count
        """With more than one, a tap fetches its item's part until the download has brought what it needs."""
        for name in content:
            if not name.startswith(("venue.", "cards/", "stories/")):
                self.add_group(name.removesuffix(".json"), [[content.read(name) or b""]])
        for_lent_devices = set(map(thumbnail_name, content.media))
        media = {name: content.media_path(name) for name in sorted(content.media - for_lent_devices)}
        found = {name: self.put(f"media/{name}", path) for name, path in media.items() if path}
        self.missing = [name for name in media if name not in found]
        self.has_pictures = bool(items.bundles)
        self.has_audio = any(not name.endswith(PICTURE_SUFFIX) for name in found)

        page, description, bundles = Page(self), content.describe(), items.bundles
        guide: Json = {
            "id": venue.id,
            "venue": description,
            "ranking": describe_sum(rows),
            "files": self.groups,
        }
        if showcase := [card["picture"] for card in description["showcase"]]:
            guide["showcase"] = digest = pictures.add_bundle(self, showcase, items.pictures)
            bundles = [pictures.bundle_path(digest), *bundles]
        # Every name so far is a hash, so the names stand for the files.
        of_lists = set(
            self.paths(*(name for name in self.groups if name.startswith(("rows", "cards", "taps"))))
        )
        others = [path for path in self if path not in of_lists]
        self.without_lists = short_hash(
            msgspec.json.encode([page.source, description, items.cards_hash, others])
        )
        self.edition = guide["edition"] = short_hash(msgspec.json.encode([self.without_lists, guide]))
        edition = Edition(
            edition=self.edition,
            without_lists=self.without_lists,
            algorithm=algorithm,
            first={"": page.first_files} | {each.code: self._first_texts(each) for each in content.languages},
        )

        # Rows inside the page arrive while the request for its script is still on the way.
        inside = self.paths("rows") if self.part_count == 1 else []
        last = {
            WORKER_FILE: (OWN_STATIC / WORKER_FILE).read_bytes(),
            PAGE_FILE: page.served(guide, content.languages[0], inside).encode(),
            EDITION_FILE: msgspec.json.encode(edition),
        }
        spent = sum(map(len, last.values())) + self.size(page.first_files)
        plans_and_logo = [
            found[name] for name in (venue.settings.logo, *venue.plans.values()) if name in found
        ]
        downloads = Downloads(self, content.languages, plans_and_logo, bundles)
        sizes = [
            downloads.add(self.edition, each, page.kept(guide, each), spent) for each in content.languages
        ]
        self.kept = max((kept for kept, _ in sizes), key=list(Kept).index)
        self.kept_bytes = max(size for _, size in sizes)
        """The most that a phone fetches unasked, in any language."""
        for path, text in last.items():
            self.put(path, text)

    def _first_texts(self, language: Language) -> list[str]:
        whole = [f"cards/{language.content}", f"stories/{language.content}"] if self.part_count == 1 else []
        return self.paths(f"words/{language.code}", *whole)


def site_files(
    venue: Venue,
    folder: Path | None,
    totals: Totals | None,
    evidence: Evidence = NO_EVIDENCE,
    algorithm: str = "",
) -> GuideSite:
    """`folder` holds `media` and `languages`. `algorithm` names the user's own ranking, as module:Name."""
    venue = public_venue(venue)
    totals = Totals(len(venue.catalogue)) if totals is None else totals
    ranking = load_ranking(algorithm) if algorithm else None
    rows = guide_rows(venue.catalogue, venue.settings, totals, evidence, ranking)
    return GuideSite(venue, ScreenContent(venue, folder), rows, algorithm)


def draft_site(venue: Venue, folder: Path | None, media: Callable[[str], Path | None]) -> GuideSite:
    """The first day's guide to a venue that has not been saved. `media` finds a file by its name."""
    venue = public_venue(venue)
    evidence = Evidence(likeness_of(venue.catalogue, folder))
    rows = guide_rows(venue.catalogue, venue.settings, Totals(len(venue.catalogue)), evidence)
    return GuideSite(venue, ScreenContent(venue, None, media=media), rows)
