"""The files of visits that are under way, in a venue's `visits` folder.

A file's name says after how long a pause its visit ends, so any command can clear out ended visits without
opening them.
"""

import time
from contextlib import suppress
from math import ceil
from pathlib import Path

IDLE_S = 3 * 3600.0
"""The pause that ends a visit, unless another is chosen."""
_FOLDER = "visits"


def visit_path(folder: Path, name: str, idle_s: float, suffix: str = ".cbor") -> Path:
    """Where to save a visit. `name` is letters and digits."""
    (folder / _FOLDER).mkdir(mode=0o700, exist_ok=True)
    return folder / _FOLDER / f"{name}-{ceil(min(idle_s, 1e9))}{suffix}"


def find_visit(folder: Path, name: str, idle_s: float) -> Path | None:
    """The file of this visit, unless it has been idle for longer than `idle_s` or than it was saved for."""
    for path in drop_ended_visits(folder):
        if _name_and_idle_s(path)[0] == name and not _drop_if_idle(path, idle_s):
            return path
    return None


def erase_visit(folder: Path, name: str) -> None:
    for path in drop_ended_visits(folder):
        if _name_and_idle_s(path)[0] == name:
            path.unlink(missing_ok=True)


def drop_ended_visits(folder: Path) -> list[Path]:
    """Delete the files of visits that have ended, and give the others."""
    paths = (folder / _FOLDER).glob("*")
    return [path for path in paths if not _drop_if_idle(path, _name_and_idle_s(path)[1])]


def _name_and_idle_s(path: Path) -> tuple[str, float]:
    name, _, idle_s = path.stem.partition("-")
    return name, int(idle_s) if idle_s.isdecimal() else IDLE_S


def _drop_if_idle(path: Path, idle_s: float) -> bool:
    with suppress(FileNotFoundError):  # Another process got there first.
        if path.stat().st_mtime >= time.time() - idle_s:
            return False
        path.unlink()
    return True
