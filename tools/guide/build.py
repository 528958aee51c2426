"""Building a venue's guide, in memory or in a folder."""

from pathlib import Path
from typing import NamedTuple

from reader.public import record_publication
from reader.storage.backup import Backup
from reader.venue import Venue
from tools.guide.folder import Changes, check_folder, write_site
from tools.guide.site import GuideSite, site_files
from tools.latest_counts import has_visits, latest_counts


class Guide(NamedTuple):
    site: GuideSite
    counts: Backup | None
    """What its lists rest on. None if no tag has a visit yet."""


def make_guide(folder: Path) -> Guide:
    """In memory, as for a preview, from the best counts that the folder knows."""
    return _guide_of(Venue.load(folder), folder, None)


def build_guide(
    folder: Path, out: Path, backup: Path | None = None, algorithm: str = ""
) -> tuple[Guide, Changes]:
    check_folder(out, Venue.load(folder).id)
    guide = _guide_of(record_publication(folder), folder, backup, algorithm)
    return guide, write_site(guide.site, out)


def _guide_of(venue: Venue, folder: Path, backup: Path | None, algorithm: str = "") -> Guide:
    counts = latest_counts(folder, venue, backup)
    site = site_files(venue, folder, counts.totals, algorithm=algorithm)
    return Guide(site, counts.backup if has_visits(counts.backup) else None)
