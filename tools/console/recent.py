"""Where venues are, for staff who never type a path: those opened before, and those in the usual places."""

import re
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Literal

import click
import msgspec

from reader.storage.files import write_atomically
from reader.venue import VENUE_FILE

_MOST_REMEMBERED = 12
_LONGEST_NAME = 40


class _Recent(msgspec.Struct):
    version: Literal[1]
    folders: list[str]


def _usual_place() -> Path:
    """Not in Documents, which is often synchronised with a cloud that would then hold the key."""
    return Path.home() / "tagtrail-venues"


def folder_for(title: str) -> Path:
    """A free name in the usual place."""
    name = re.sub(r"\W+", "-", title.lower())[:_LONGEST_NAME].strip("-") or "venue"
    folders = (_usual_place() / (f"{name}-{number}" if number > 1 else name) for number in count(1))
    return next(folder for folder in folders if not folder.exists())


def known_venues() -> list[Path]:
    """The one opened last comes first."""
    near = [
        folder for place in (_usual_place(), Path.cwd()) for folder in (place, *sorted(place.glob("[!.]*")))
    ]
    found = []
    for folder in dict.fromkeys([*_remembered(), *near]):
        with suppress(OSError):
            found += [folder] * (folder / VENUE_FILE).is_file()
    return found


def remember_venue(folder: Path) -> None:
    """The list is a convenience, so a failure to keep it stops nothing."""
    folders = [*map(str, dict.fromkeys([folder, *_remembered()]))][:_MOST_REMEMBERED]
    with suppress(OSError, UnicodeError):
        _list_file().parent.mkdir(parents=True, exist_ok=True)
        write_atomically(_list_file(), msgspec.json.encode(_Recent(1, folders)))


def _remembered() -> list[Path]:
    try:
        return [*map(Path, msgspec.json.decode(_list_file().read_bytes(), type=_Recent).folders)]
    except (OSError, msgspec.DecodeError):
        return []


def _list_file() -> Path:
    return Path(click.get_app_dir("tagtrail"), "recent-venues.json")
