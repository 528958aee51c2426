"""Building a venue's guide, in memory or in a folder."""

from pathlib import Path
from typing import NamedTuple

from reader.public import record_publication
from reader.venue import Venue
from tools.guide.folder import ChangedFiles, check_folder, write_site
from tools.guide.published_files import record_files
from tools.guide.site import GuideSite, site_files
from tools.history.lists import Basis, basis_of_lists


class Guide(NamedTuple):
    site: GuideSite
    counts: Basis | None
    """What its lists rest on, besides the catalogue."""


def make_guide(folder: Path) -> Guide:
    """In memory, as for a preview, from the best counts that the folder knows."""
    return _guide_of(Venue.load(folder), folder, None)


def build_guide(
    folder: Path, out: Path, backup: Path | None = None, algorithm: str = ""
) -> tuple[Guide, ChangedFiles]:
    earlier = check_folder(out, Venue.load(folder).id)
    guide = _guide_of(record_publication(folder), folder, backup, algorithm)
    record_files(folder, [*guide.site, *earlier])
    return guide, write_site(guide.site, out)


def _guide_of(venue: Venue, folder: Path, backup: Path | None, algorithm: str = "") -> Guide:
    totals, evidence, basis = basis_of_lists(folder, venue, backup)
    return Guide(site_files(venue, folder, totals, evidence=evidence, algorithm=algorithm), basis)
