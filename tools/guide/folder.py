"""Writing a guide into its folder: only what changed, and never over anything else.

A record in the folder says whose guide it is, and which files the builder put there. Other files, such as
a host's own settings, are left alone.
"""

from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from reader.storage.files import write_atomically
from reader.storage.versions import require_known_version
from tagformat.errors import TagtrailError
from tagformat.messages import Remedy, Step
from tools.guide.site import GuideSite

RECORD_FILE = "tagtrail-guide.json"
_VERSION = 1
_NEW_FOLDER = Remedy(Step.CHOOSE_OUTPUT, "build into a new or empty folder")
_SUBFOLDERS = ("data", "media")
# Files in the record are deleted when they are no longer needed, so it must not be able to name any other.
_OwnPath = Annotated[str, msgspec.Meta(pattern=rf"\A({'|'.join(_SUBFOLDERS)})/[a-z0-9][a-z0-9.-]*\Z")]


class GuideFolderError(TagtrailError):
    """The folder holds something other than this venue's guide."""


class ChangedFiles(NamedTuple):
    written: int
    removed: int


class _Version(msgspec.Struct):
    version: int


class Record(_Version):
    venue: int
    files: list[_OwnPath]


def check_folder(out: Path, venue_id: int) -> list[str]:
    """The files of the guide that is there. Raises GuideFolderError if the folder is not free for it."""
    path = out / RECORD_FILE
    if not path.is_file():
        # Hidden files, such as .git, come with a folder that is otherwise new. We never write one.
        if out.exists() and (not out.is_dir() or any(out.glob("[!.]*"))):
            raise GuideFolderError(f"{out} is not a guide that tagtrail built.", _NEW_FOLDER)
        return []
    try:
        require_known_version(msgspec.json.decode(path.read_bytes(), type=_Version).version, _VERSION, path)
        record = msgspec.json.decode(path.read_bytes(), type=Record)
    except msgspec.DecodeError:
        raise GuideFolderError(f"{path} is damaged.", _NEW_FOLDER) from None
    if record.venue != venue_id:
        raise GuideFolderError(f"{out} holds the guide of another venue.", _NEW_FOLDER)
    if link := next((out / name for name in _SUBFOLDERS if (out / name).is_symlink()), None):
        raise GuideFolderError(f"{link} is a link to another folder. Remove it, and build again.")
    return record.files


def differing_files(site: GuideSite, out: Path) -> list[str]:
    return [name for name in site if not _holds(out / name, site[name])]


def write_site(site: GuideSite, out: Path) -> ChangedFiles:
    """A build that is cut short leaves a guide that works, since the page goes after all that it names."""
    before = check_folder(out, site.venue.id)
    files = [name for name in site if "/" in name]
    leftovers = set(before).difference(files)

    def record(names: list[str]) -> None:
        text = msgspec.json.encode(Record(_VERSION, site.venue.id, sorted(names)))
        if not _holds(out / RECORD_FILE, text):
            write_atomically(out / RECORD_FILE, text, public=True)

    out.mkdir(parents=True, exist_ok=True)
    record([*files, *leftovers])
    differing = differing_files(site, out)
    for name in differing:
        (out / name).parent.mkdir(exist_ok=True)
        # A power cut could leave a file empty, but the next build compares every file, and so mends it.
        write_atomically(out / name, site[name], public=True, durable=False)
    for name in leftovers:
        (out / name).unlink(missing_ok=True)
    # A build that was killed can leave the draft of a file, whose name is a dot and then the file's.
    drafted = {*before, *site}
    for draft in (path for place in (".", *_SUBFOLDERS) for path in (out / place).glob(".*.*.*")):
        name = draft.with_name(draft.name[1:].rsplit(".", 2)[0]).relative_to(out).as_posix()
        if name in drafted:
            draft.unlink()
    record(files)
    return ChangedFiles(len(differing), len(leftovers))


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content
