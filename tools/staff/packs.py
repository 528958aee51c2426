"""A pack: all that a lent reader needs. It holds tap keys, and never the key.

The file is an envelope and, from version 2, a ZIP archive after it with the media and language files. Those
can be large, so they are copied through one at a time.
"""

import glob
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple
from zipfile import ZIP_STORED, BadZipFile, ZipFile

import msgspec

from emulator.field import touch
from emulator.store import open_tags, share_tags_of, tags_file
from reader.contact import unlock
from reader.core.ranking.evidence import decode_evidence, encode_evidence
from reader.folder import MEDIA_FOLDER, STORE_FILE, create_folder, load_master
from reader.keys import KEY_BYTES
from reader.media import is_media_name
from reader.public import public_venue, record_publication
from reader.screens.languages import LANGUAGES_FOLDER
from reader.storage import envelope
from reader.storage.files import drafting, write_atomically
from reader.storage.place import EVIDENCE_FILE, both_places
from reader.storage.recorded_tags import RecordedTag, save_recorded_tags
from reader.storage.released import OldRecord
from reader.storage.snapshot import SavedSnapshot, StoredRow
from reader.venue import VENUE_FILE, Venue, VenueError
from tagformat.messages import Remedy, Step
from tools.history.lists import evidence_of, rows_of
from tools.history.opening import reading
from tools.history.recorded_tags import record_tags

VERSION = 3
KIND = "pack"
_LANGUAGE_FILE = re.compile(r"[A-Za-z0-9_-]+\.json")
_TapKey = Annotated[bytes, msgspec.Meta(min_length=KEY_BYTES, max_length=KEY_BYTES)]


class _Pack(msgspec.Struct):
    venue: dict[str, Any]
    tap_keys: Annotated[tuple[_TapKey, ...], msgspec.Meta(min_length=1)]
    recorded_tags: dict[int, tuple[RecordedTag, ...]] = {}
    files: list[str] | None = None
    """The archive's members. None in version 1, which has no archive."""
    rows: dict[int, StoredRow] = {}
    rehearsal_rows: dict[int, StoredRow] = {}
    evidence: bytes = b""
    master_folder: str = ""
    """A device on the same computer rehearses with that folder's emulated tags."""
    # Version 2 has these in place of the rows.
    real_snapshot: dict[int, OldRecord] = {}
    emulated_snapshot: dict[int, OldRecord] = {}


class Packed(NamedTuple):
    venue: Venue
    missing: list[str]
    """Media files that the catalogue names and the folder lacks."""


def make_pack(folder: Path, out: Path, *, for_rehearsals: bool = True) -> Packed:
    """A pack `for_rehearsals` holds the folder's path, in which there is often a user's name."""
    load_master(folder, "make packs")
    envelope.holds_one(out, KIND)
    venue, (real, rehearsal) = record_publication(folder), both_places(folder)
    with reading(real, venue) as history:
        record_tags(real, venue, history.register)
        rows, evidence = rows_of(history), encode_evidence(evidence_of(history, folder))
    with reading(rehearsal, venue) as history:
        recorded, rehearsal_rows = record_tags(rehearsal, venue, history.register), rows_of(history)
    public = public_venue(venue, for_pack=True)
    wanted = [*(f"{MEDIA_FOLDER}/{name}" for name in sorted(public.media())), *_language_files(folder)]
    files = [name for name in wanted if (folder / name).is_file()]
    lists, master = (rows, rehearsal_rows, evidence), str(folder.resolve()) if for_rehearsals else ""
    pack = _Pack(public.describe(), venue.tap_keys, dict(recorded), files, *lists, master)
    opening = envelope.wrap(KIND, VERSION, pack)
    _remove_hidden_drafts(out)
    with drafting(out, holds_secret=True) as draft, draft.open("wb") as file:
        # The keys go in last, so that a draft that a kill leaves behind opens no tag.
        file.seek(len(opening))
        with ZipFile(file, "w", strict_timestamps=False) as archive:
            for name in files:
                archive.write(folder / name, name)
        file.flush()
        os.fsync(file.fileno())
        file.seek(0)
        file.write(opening)
    return Packed(replace(venue, recorded_tags=recorded), sorted({*wanted} - {*files}))


def _remove_hidden_drafts(out: Path) -> None:
    """Release 0.2.0 left a hidden, working pack behind when it was killed."""
    for path in out.parent.glob(f".{glob.escape(out.name)}.*"):
        if path.is_file() and envelope.is_kind(path, KIND):
            path.unlink()


def _language_files(folder: Path) -> list[str]:
    names = sorted(path.name for path in (folder / LANGUAGES_FOLDER).glob("*.json"))
    return [f"{LANGUAGES_FOLDER}/{name}" for name in names if _LANGUAGE_FILE.fullmatch(name)]


def _decode(version: int, values: Any) -> tuple[_Pack, Venue]:
    pack = msgspec.convert(values, _Pack)
    for place, _, name in (each.partition("/") for each in pack.files or ()):
        is_language = place == LANGUAGES_FOLDER and _LANGUAGE_FILE.fullmatch(name)
        if not is_language and not (place == MEDIA_FOLDER and is_media_name(name)):
            raise ValueError("it lists a file that has no place in a venue")
    if pack.evidence:
        decode_evidence(pack.evidence)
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
        raise VenueError(
            f"The pack is older than what {folder} has.", Step.MAKE_PACK, Remedy(Step.FORCE, "take it anyway")
        )
    _unpack(path, pack, venue, folder)
    if venue.tap_keys[0] != old.tap_keys[0] and (folder / STORE_FILE) == tags_file(folder):
        _change_emulated_passwords(folder, old, venue)
    venue.save(folder)
    # An app that is running shows the old catalogue until it restarts, so those pictures stay for now.
    in_use = old.media() | venue.media()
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
    is_shared = share_tags_of(Path(pack.master_folder), folder, venue)
    # A device with emulated tags of its own knows nothing of the master's.
    recorded = {
        n: tuple(tag for tag in tags if is_shared or not tag.emulated)
        for n, tags in pack.recorded_tags.items()
    }
    save_recorded_tags(folder, recorded)
    for place, rows, old in zip(
        both_places(folder),
        (pack.rows, pack.rehearsal_rows),
        (pack.real_snapshot, pack.emulated_snapshot),
        strict=True,
    ):
        SavedSnapshot(place).give(
            rows or {number: StoredRow.of_old(record) for number, record in old.items()}
        )
    if pack.evidence:
        write_atomically(folder / EVIDENCE_FILE, pack.evidence)


def _change_emulated_passwords(folder: Path, old: Venue, new: Venue) -> None:
    """For a device with emulated tags of its own, which no round of the master's reaches."""
    if not (folder / STORE_FILE).exists():
        return
    with open_tags(folder, old) as tags:
        for number in tags.in_use():
            tag = touch(tags[number])
            if tag.is_protected() and unlock(tag, old.tag_secrets(tag.uid)):
                tag.protect(new.tag_secrets(tag.uid)[0])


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
