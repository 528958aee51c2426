"""Is the guide at the venue's address this edition, and is it whole?"""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import accumulate
from pathlib import Path
from typing import TypeVar
from urllib.parse import urljoin, urlsplit

import msgspec

from reader.folder import MEDIA_FOLDER
from reader.venue import Venue
from tagformat.errors import TagtrailError
from tagformat.messages import Message, Remedy, Step
from tools.guide.build import make_guide
from tools.guide.faults import Fault, explained, fault_of, faults_of_page, is_recording
from tools.guide.folder import RECORD_FILE, Record
from tools.guide.host import HostAnswer, HostClient, NoAnswerError, in_ascii
from tools.guide.notes import a_few
from tools.guide.published_files import is_worth_finding, published_files
from tools.guide.site import EDITION_FILE, PAGE_FILE, WORKER_FILE, Edition, GuideSite

_AT_ONCE = 6
_MOST_COMPARED_BYTES = 100_000_000
"""Files beyond this, and recordings, are known by their length and their first bytes."""
_FIRST_BYTES = 512
_MOST_PAGE_BYTES = 20_000_000
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_PUBLISH_AGAIN = Remedy(Step.BUILD_GUIDE, "make the present edition for upload")
_MOST_WITHDRAWN = 500
_Struct = TypeVar("_Struct", bound=msgspec.Struct)

Progress = Callable[[int, int], None]
"""Is told how many files are done, and of how many."""


class NoAddressError(TagtrailError):
    """The venue has no address for its guide."""


class Published(StrEnum):
    """Which edition the host has."""

    CURRENT = "current"
    OTHER_LISTS = "other-lists"
    OUTDATED = "outdated"
    NONE = "none"


@dataclass
class GuideCheck:
    address: str
    published: Published = Published.NONE
    files: int = 0
    """How many were asked for."""
    is_whole: bool | None = None
    """None if that could not be found out."""
    faults: list[Message] = field(default_factory=list)
    """Each with its cure."""
    notes: list[Message] = field(default_factory=list)
    """What could be better, although the guide works."""

    @property
    def is_ok(self) -> bool:
        return not self.faults

    @property
    def verdict(self) -> str:
        if self.published == Published.NONE:
            return f"No guide of this venue was found at {self.address}"
        edition = "This edition" if self.published == Published.CURRENT else "Another edition"
        states = {True: "and is whole", False: "but is not whole", None: "but could not all be checked"}
        return f"{edition} of the guide is at {self.address}, {states[self.is_whole]}."

    def add(self, found: str, *remedies: Remedy) -> None:
        self.faults.append(Message(found, *remedies))


def check_guide(folder: Path, progress: Progress = lambda done, total: None) -> GuideCheck:
    """Fetches the guide from the venue's address, and compares it with what a build would give now."""
    if not (address := Venue.load(folder).settings.guide):
        raise NoAddressError("The venue has no address for its guide.", Remedy(Step.SET_GUIDE, "set one"))
    check, client = GuideCheck(address), HostClient()
    try:
        page = client.fetch(address, _MOST_PAGE_BYTES)
        if not page.is_ok:
            check.add(
                f"The host answers with status {page.status}. Upload the guide's files, so that "
                f"{PAGE_FILE} is at this address and needs no login."
            )
        else:
            _check_address(check, page)
            _check_files(check, client, page, folder, progress)
    except NoAnswerError as error:
        check.add(error.message)
    return check


def _check_address(check: GuideCheck, page: HostAnswer) -> None:
    if page.url != in_ascii(check.address):
        found = f"The host sends phones on to {page.url}, so every tap needs a connection."
        check.notes.append(Message(found, Remedy(Step.SET_GUIDE, "use that address")))
    if not page.url.startswith("https:") and urlsplit(page.url).hostname not in _LOOPBACK:
        found = (
            "The address is not https, so phones can't keep the guide, and others can see what they fetch."
        )
        check.notes.append(Message(found, Remedy(Step.SET_GUIDE, "change it")))


def _check_files(
    check: GuideCheck, client: HostClient, page: HostAnswer, folder: Path, progress: Progress
) -> None:
    base, site = urljoin(page.url, "."), make_guide(folder).site
    if not re.search(rb'"id": ?%d\b' % site.venue.id, page.body):
        check.add(f"The page there is not this venue's guide. Put the guide's {PAGE_FILE} in its place.")
        return
    for found in faults_of_page(page):
        check.add(found)
    edition = _fetch_json(client, base + EDITION_FILE, Edition)
    check.published = _which_edition(check, site, page, edition)
    is_known = site.edition.encode() in page.body
    if is_known:
        paths = [path for path in site if path not in (PAGE_FILE, EDITION_FILE)]
    else:
        record = _fetch_json(client, base + RECORD_FILE, Record)
        paths = [*record.files, WORKER_FILE] if record else []
    sizes = {path: site.size([path]) for path in paths if path in site and (is_known or "/" in path)}
    faults = _fetch_all(client, base, site, paths, sizes, progress)
    for found in explained(faults, sizes):
        check.add(found)
    is_page_whole = b"</html>" in page.body and bool(edition and edition.edition.encode() in page.body)
    if not is_page_whole:
        check.add(
            f"{PAGE_FILE} and {EDITION_FILE} are not both whole and of one edition. Upload them again, and "
            "empty any cache at the host. IIS may need to be told of the type application/json."
        )
    if not paths:
        check.add(f"The host lacks {RECORD_FILE}, which lists that edition's files. Upload the whole folder.")
    check.files = len(paths) + 2
    if not is_page_whole or {Fault.MISSING, Fault.DAMAGED} & {*faults.values()}:
        check.is_whole = False
    elif paths and Fault.HOST_FAILED not in faults.values():
        check.is_whole = True
    # An edition with a ranking of one's own has its lists in files that `site` lacks.
    in_use = {*site, *paths}
    if check.published == Published.CURRENT and (left := _withdrawn_but_there(client, base, in_use, folder)):
        check.add(
            "The host still has texts, pictures or recordings that are no longer in the guide: "
            f"{a_few(left)}. Delete its folders data and media, and upload them again."
        )


def _which_edition(
    check: GuideCheck, site: GuideSite, page: HostAnswer, edition: Edition | None
) -> Published:
    if site.edition.encode() in page.body:
        return Published.CURRENT
    if (
        not edition
        or edition.without_lists != site.without_lists
        or edition.edition.encode() not in page.body
    ):
        check.add(
            "The host's guide is out of date. If you have uploaded it, empty the host's cache.",
            _PUBLISH_AGAIN,
        )
        return Published.OUTDATED
    if edition.algorithm:
        # Its lists can't be made again without running what the host names.
        return Published.CURRENT
    check.add("Its texts and pictures are up to date, but its lists rest on other counts.", _PUBLISH_AGAIN)
    return Published.OTHER_LISTS


def _fetch_all(
    client: HostClient,
    base: str,
    site: GuideSite,
    paths: list[str],
    sizes: dict[str, int],
    progress: Progress,
) -> dict[str, Fault | None]:
    """Files without a size are of another edition, so only their presence can be checked."""
    comparable = [path for path in sizes if not is_recording(path)]
    totals = accumulate(sizes[path] for path in comparable)
    compared = {path for path, total in zip(comparable, totals, strict=True) if total <= _MOST_COMPARED_BYTES}

    def ask(path: str) -> Fault | None:
        most = sizes[path] + 1 if path in compared else _FIRST_BYTES
        answer = client.fetch(base + path, most, as_range=path not in compared)
        return fault_of(path, answer, base, site[path][:most] if path in sizes else None, sizes.get(path))

    faults = {}
    # If one request gets no answer, `map` cancels those that have not started.
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for path, fault in zip(paths, pool.map(ask, paths), strict=True):
            faults[path] = fault
            progress(len(faults), len(paths))
    return faults


def _withdrawn_but_there(client: HostClient, base: str, in_use: set[str], folder: Path) -> list[str]:
    """An upload that only adds files leaves these behind."""

    def is_there(path: str) -> bool:
        answer = client.fetch(base + path, 1, as_range=True)
        return answer.is_ok and answer.headers.get_content_type() != "text/html"

    # A picture's smaller copies have a second dot, and were never published under their own names.
    names = sorted(path.name for path in (folder / MEDIA_FOLDER).glob("*") if len(path.suffixes) == 1)
    known = dict.fromkeys([*published_files(folder), *(f"{MEDIA_FOLDER}/{name}" for name in names)])
    paths = [path for path in known if is_worth_finding(path) and path not in in_use]
    del paths[_MOST_WITHDRAWN:]
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return [path for path, found in zip(paths, pool.map(is_there, paths), strict=True) if found]


def _fetch_json(client: HostClient, url: str, kind: type[_Struct]) -> _Struct | None:
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(client.fetch(url, _MOST_PAGE_BYTES).body, type=kind)
    return None
