"""The app's side of a ratings repository. No tap ever waits for it.

Ratings and erasures wait in a file, in order, so they outlast a repository that is down and an app that is
restarted. Several apps may share that file. Each change reads and replaces it under one lock, and sending
takes a second lock, so that one app's erasure can't overtake a rating that another app is sending.
"""

import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from typing import TYPE_CHECKING

import msgspec
from filelock import FileLock, Timeout

from federation.errors import FederationError, InvalidError
from federation.limits import DEFAULT_SCALE
from federation.store import Store
from reader.storage.files import write_atomically
from reader.storage.versions import require_known_version
from tagformat.errors import TagtrailError

if TYPE_CHECKING:
    from federation.client import Client

OUTBOX_FILE = "ratings-outbox.json"
_VERSION = 2
_PREDICTION_DEADLINE_S = 1.0
_RETRY_S = 1.0
_log = logging.getLogger(__name__)


class Entry(msgspec.Struct, array_like=True, frozen=True):
    user: str
    item: str | None = None
    """None erases all of the user's ratings."""
    stars: int = 0
    repository: str | None = None
    """Where it goes. None lets any app send it: version 1 named none, and an address that has never answered
    may have been mistyped."""


class _Saved(msgspec.Struct):
    version: int
    entries: list[Entry] = msgspec.field(name="letters")


class _Header(msgspec.Struct):
    version: int


def read_outbox(folder: Path) -> list[Entry]:
    path = folder / OUTBOX_FILE
    try:
        data = path.read_bytes()
        require_known_version(msgspec.json.decode(data, type=_Header).version, _VERSION, path)
        return msgspec.json.decode(data, type=_Saved).entries
    except FileNotFoundError:
        return []
    except (msgspec.DecodeError, UnicodeError) as error:
        raise TagtrailError(f"{path} is damaged. Delete it to drop the unsent ratings.") from error


@contextmanager
def open_ratings(
    repository: str, certificates: Path | None, folder: Path, warn: Callable[[str], None]
) -> Iterator["RatingsOutbox"]:
    """Send the folder's outbox to a store's repository, or to HOST:PORT, for the length of a `with` block.

    `warn` tells staff when ratings stop getting through, and when they do again.
    """
    with ExitStack() as stack:
        try:
            from federation.client import Client
            from federation.network import is_address

            is_store = not is_address(repository)
            if is_store:
                _require_stars(repository, Store(Path(repository)).scale)
                repository = str(Path(repository).resolve())
            client = stack.enter_context(Client(repository, certificates))
        except FederationError as error:
            raise TagtrailError(f"--repository can't be used: {error}") from error
        outbox = RatingsOutbox(client, repository, folder, warn, exists=is_store)
        outbox.check_repository()
        for other in sorted({one.repository or repository for one in read_outbox(folder)} - {repository}):
            warn(f"Some ratings or erasures wait for another repository. `--repository {other}` sends them.")
        stack.enter_context(outbox.sending())
        yield outbox


def _require_stars(repository: str, scale: tuple[float, float]) -> None:
    if scale != DEFAULT_SCALE:
        raise TagtrailError(
            f"The repository {repository} rates from {scale[0]:g} to {scale[1]:g}, and visitors give 1 to 5 "
            "stars. Name one with that scale."
        )


class RatingsOutbox:
    def __init__(
        self, client: "Client", repository: str, folder: Path, warn: Callable[[str], None], *, exists: bool
    ) -> None:
        """`exists` says that `repository` is known not to be a typing mistake."""
        self._client, self._repository, self._folder, self._warn = client, repository, folder, warn
        self._exists, self._usable = exists, False
        self._file_lock = FileLock(folder / ".ratings-outbox.lock")
        self._sending_lock = FileLock(folder / ".ratings-sending.lock", timeout=0)
        self._wake, self._closing = Event(), Event()
        self.problem: str | None = None
        """For staff: why nothing gets through now."""

    def rate(self, user: str, item: str, stars: int) -> None:
        with self._changing() as entries:
            entries.append(Entry(user, item, stars, self._repository if self._exists else None))
        self._wake.set()

    def forget(self, user: str) -> None:
        """Drop the user's unsent ratings, and have the repository erase the others."""
        with self._changing() as entries:
            # Erasures that wait for another repository must still reach it.
            entries[:] = [
                one for one in entries if one.user != user or (one.item is None and not self._is_ours(one))
            ]
            entries.append(Entry(user, repository=self._repository if self._exists else None))
        self._wake.set()

    def is_erased(self, user: str, wait_s: float = 0.0) -> bool:
        """After `forget`: whether the repository has confirmed it, within `wait_s`."""
        deadline = time.monotonic() + wait_s
        while any(one.user == user and one.item is None for one in self._waiting()):
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.02)
        return True

    def predict(self, stars: Mapping[str, int], items: Sequence[str]) -> dict[str, float] | None:
        """Predicted ratings of those items that enough people have rated. None if there is no answer."""
        if self._usable:
            with suppress(FederationError):
                answer = self._client.predict(stars, items, deadline_s=_PREDICTION_DEADLINE_S)
                return {one.item: one.rating for one in answer.predictions if one.basis != "unknown-item"}
        return None

    def check_repository(self) -> bool:
        """Whether the repository answers. One with another scale raises `TagtrailError`."""
        try:
            scale = self._client.scale()
        except FederationError as error:
            self._report(str(error))
            return False
        self._exists, self._usable = True, scale == DEFAULT_SCALE
        _require_stars(self._repository, scale)
        return True

    @contextmanager
    def sending(self) -> Iterator[None]:
        sender = Thread(target=self._keep_sending)
        sender.start()
        try:
            yield
        finally:
            self._closing.set()
            self._wake.set()
            sender.join()

    def _keep_sending(self) -> None:
        while not self._closing.is_set():
            self._wake.clear()
            try:
                if self.check_repository():
                    with suppress(Timeout), self._sending_lock:  # On Timeout, another app is sending.
                        self._send_all()
                    self._report(None)
            except (FederationError, TagtrailError, OSError) as error:
                self._report(str(error))
            self._wake.wait(_RETRY_S)

    def _send_all(self) -> None:
        while not self._closing.is_set() and (entry := next(filter(self._is_ours, self._waiting()), None)):
            if entry.item is None:
                self._client.forget(entry.user)
            else:
                try:
                    self._client.rate(entry.user, entry.item, entry.stars)
                except InvalidError as error:
                    _log.warning("The repository refused a rating: %s", error)
            with self._changing() as entries, suppress(ValueError):  # `forget` may have dropped it since.
                entries.remove(entry)

    def _is_ours(self, entry: Entry) -> bool:
        return entry.repository in (None, self._repository)

    def _report(self, problem: str | None) -> None:
        if problem and problem != self.problem:
            self._warn(f"Ratings wait on this device: {problem}")
        elif self.problem and not problem:
            self._warn("Ratings reach the repository again.")
        self.problem = problem

    def _waiting(self) -> list[Entry]:
        with self._file_lock:  # Windows can't replace a file while it is being read.
            return read_outbox(self._folder)

    @contextmanager
    def _changing(self) -> Iterator[list[Entry]]:
        with self._file_lock:
            entries = read_outbox(self._folder)
            yield entries
            if entries:
                write_atomically(self._folder / OUTBOX_FILE, msgspec.json.encode(_Saved(_VERSION, entries)))
            else:
                (self._folder / OUTBOX_FILE).unlink(missing_ok=True)
