"""A pack: all that a lent reader needs. It holds tap keys, and never the key.

The file is an envelope and, from version 2, a ZIP archive after it with the media and language files. Those
can be large, so they are copied through one at a time.
"""

import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple
from zipfile import ZIP_STORED, BadZipFile, ZipFile

import msgspec

from reader.keys import KEY_BYTES
from reader.media import is_media_name, media_names
from reader.screens.languages import LANGUAGES_FOLDER
from reader.storage import envelope
from reader.storage.backup import new_backup
from reader.storage.files import drafting
from reader.storage.folder import MEDIA_FOLDER, create_folder, load_master, reserve_numbers
from reader.storage.record import Record
from reader.storage.recorded_tags import RecordedTag, save_recorded_tags
from reader.storage.snapshot import SavedSnapshot
from reader.venue import VENUE_FILE, Venue, VenueError
from tools.staff.emulated import change_emulated_passwords, with_own_emulated_tags
from tools.staff.knowledge import read_register, record_tags, with_what_rounds_know

VERSION = 2
KIND = "pack"
_LANGUAGE_FILE = re.compile(r"[A-Za-z0-9_-]+\.json")
_TapKey = Annotated[bytes, msgspec.Meta(min_length=KEY_BYTES, max_length=KEY_BYTES)]


class _Pack(msgspec.Struct):
    venue: dict[str, Any]
    tap_keys: Annotated[tuple[_TapKey, ...], msgspec.Meta(min_length=1)]
    recorded_tags: dict[int, tuple[RecordedTag, ...]] = {}
    real_snapshot: dict[int, Record] = {}
    emulated_snapshot: dict[int, Record] = {}
    files: list[str] | None = None
    """The archive's members. None in version 1, which has no archive."""


class Packed(NamedTuple):
    venue: Venue
    missing: list[str]
    """Media files that the catalogue names and the folder lacks."""


def make_pack(folder: Path, out: Path) -> Packed:
    load_master(folder, "make packs")
    envelope.holds_one(out, KIND)
    venue = reserve_numbers(folder)
    for emulated in (False, True):
        with read_register(folder, venue, emulated=emulated) as register:
            recorded = record_tags(folder, venue, register, emulated=emulated)
    venue = replace(venue, recorded_tags=recorded)
    real, emulated_tags = (_snapshot(folder, venue, emulated=kind) for kind in (False, True))
    wanted = [*(f"{MEDIA_FOLDER}/{name}" for name in sorted(_media(venue))), *_language_files(folder)]
    files = [name for name in wanted if (folder / name).is_file()]
    pack = _Pack(venue.describe(), venue.tap_keys, dict(recorded), real, emulated_tags, files)
    with drafting(out) as draft, draft.open("wb") as file:
        file.write(envelope.wrap(KIND, VERSION, pack))
        with ZipFile(file, "w", strict_timestamps=False) as archive:
            for name in files:
                archive.write(folder / name, name)
    return Packed(venue, sorted({*wanted} - {*files}))


def _snapshot(folder: Path, venue: Venue, *, emulated: bool) -> dict[int, Record]:
    seen = SavedSnapshot(folder, venue, emulated=emulated).backup()
    known = with_what_rounds_know(folder, venue, seen).known
    return {number: record for number, record in known.items() if record.has_visitors}


def _media(venue: Venue) -> set[str]:
    return media_names(venue.catalogue.items, venue.plans)


def _language_files(folder: Path) -> list[str]:
    names = sorted(path.name for path in (folder / LANGUAGES_FOLDER).glob("*.json"))
    return [f"{LANGUAGES_FOLDER}/{name}" for name in names if _LANGUAGE_FILE.fullmatch(name)]


def _decode(version: int, values: Any) -> tuple[_Pack, Venue]:
    pack = msgspec.convert(values, _Pack)
    for place, _, name in (each.partition("/") for each in pack.files or ()):
        is_language = place == LANGUAGES_FOLDER and _LANGUAGE_FILE.fullmatch(name)
        if not is_language and not (place == MEDIA_FOLDER and is_media_name(name)):
            raise ValueError("it lists a file that has no place in a venue")
    return pack, Venue.from_description(pack.venue, lent_keys=pack.tap_keys)


def join(folder: Path, path: Path, *, force: bool = False) -> tuple[Venue, bool]:
    """Set up a device's folder from the pack at `path`, or refresh it. Also says whether it is new."""
    pack, venue = envelope.read(path, KIND, VERSION, _decode)
    if not (folder / VENUE_FILE).exists():
        create_folder(folder, venue, lambda draft: _unpack(path, pack, venue, draft))
        return venue, True
    old = Venue.load(folder)
    if old.key:
        raise VenueError(f"{folder} is a master folder, which a pack must not replace. Choose a new name.")
    if old.id != venue.id:
        raise VenueError(f"{folder} belongs to another venue. Choose a new name.")
    if not force and (len(venue.catalogue) < len(old.catalogue) or venue.generations[0] < old.generations[0]):
        raise VenueError(f"The pack is older than what {folder} has. Make a new pack, or give --force.")
    _unpack(path, pack, venue, folder)
    if venue.tap_keys[0] != old.tap_keys[0]:
        change_emulated_passwords(folder, old, venue)
    venue.save(folder)
    # An app that is running shows the old catalogue until it restarts, so those pictures stay for now.
    in_use = _media(old) | _media(venue)
    for file in (folder / MEDIA_FOLDER).glob("*"):
        if is_media_name(file.name) and file.name not in in_use:
            file.unlink()
    return venue, False


def _unpack(path: Path, pack: _Pack, venue: Venue, folder: Path) -> None:
    """All but the venue's description, which goes last."""
    if pack.files is None:
        return
    with _checked_archive(path, pack.files) as archive:
        for name in pack.files:
            # A media file is named by its hash, so one that is here already is the same.
            if not (name.startswith(MEDIA_FOLDER) and (folder / name).exists()):
                (folder / name).parent.mkdir(exist_ok=True)
                with drafting(folder / name) as draft, draft.open("wb") as copy, archive.open(name) as member:
                    shutil.copyfileobj(member, copy)
    for name in {*_language_files(folder)} - {*pack.files}:
        (folder / name).unlink()
    save_recorded_tags(folder, with_own_emulated_tags(venue, pack.recorded_tags))
    for emulated, records in ((False, pack.real_snapshot), (True, pack.emulated_snapshot)):
        if records:
            SavedSnapshot(folder, venue, emulated=emulated).merge(
                new_backup(venue, records, emulated=emulated)
            )


@contextmanager
def _checked_archive(path: Path, names: list[str]) -> Iterator[ZipFile]:
    """A damaged pack is refused before anything is copied from it."""
    with ExitStack() as stack:
        try:
            archive = stack.enter_context(ZipFile(path))
            is_plain = all(member.compress_type == ZIP_STORED for member in archive.infolist())
            if archive.namelist() != names or not is_plain or archive.testzip():
                raise BadZipFile
        except (BadZipFile, EOFError, OSError, RuntimeError, ValueError) as error:
            raise envelope.damaged_file(path, KIND) from error
        yield archive
