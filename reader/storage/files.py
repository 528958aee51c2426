"""Files that survive a kill or a full disk."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

UNFINISHED = ".tagtrail-unfinished"
# On Windows a virus scanner or an indexer holds a new file for a moment, and it can't be replaced till then.
_PAUSES_BETWEEN_TRIES_S = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)


def write_atomically(
    path: Path, data: bytes, *, replace: bool = True, public: bool = False, durable: bool = True
) -> None:
    """Leave the old file or the new one, on disk.

    Only its owner can read it, unless it is `public`. Without `replace`, a file that is there stays.
    Without `durable` it does not wait for the disk, so the file outlasts a kill but not a power cut.
    """
    with drafting(path, replace=replace, public=public, durable=durable) as draft:
        draft.write_bytes(data)


@contextmanager
def drafting(
    path: Path,
    *,
    replace: bool = True,
    public: bool = False,
    durable: bool = True,
    holds_secret: bool = False,
) -> Iterator[Path]:
    """`write_atomically` for a library that wants a path. The draft becomes the file as the block ends.

    A kill leaves the draft behind. So one that `holds_secret` is not hidden, and the next try replaces it.
    """
    try:
        if holds_secret:
            name = f"{path}{UNFINISHED}"
            Path(name).unlink(missing_ok=True)
            handle = os.open(name, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600)
        else:
            handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=path.suffix)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    draft = Path(name)
    try:
        os.close(handle)
        yield draft
        if durable:
            with draft.open("ab") as file:
                os.fsync(file.fileno())
        if public:
            draft.chmod(0o644)
        if replace:
            _replace(draft, path)
        else:
            _put_if_absent(draft, path)
    except OSError as error:
        if error.filename not in (None, name):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)
    if durable:
        _sync_folder(path.parent)


def _replace(draft: Path, path: Path) -> None:
    for pause_s in _PAUSES_BETWEEN_TRIES_S:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause_s)
    draft.replace(path)


def _put_if_absent(draft: Path, path: Path) -> None:
    from filelock import FileLock

    with FileLock(path.with_name(".creating.lock")):
        if not path.exists():
            _replace(draft, path)


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
