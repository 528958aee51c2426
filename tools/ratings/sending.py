"""The app's side of a ratings repository. No tap ever waits for it, and no fault in it stops an app.

Ratings and erasures go into the outbox, so they outlast a repository that is down and an app that is
restarted. A thread sends them on. Of several apps on one folder only one sends at a time, so that one app's
erasure can't overtake a rating that another is sending.
"""

import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from federation.errors import FederationError, InvalidError, StoreError
from federation.limits import DEFAULT_SCALE
from federation.store import Store
from tagformat.errors import TagtrailError, message_of
from tools.ratings.outbox import Outbox, Unsent

if TYPE_CHECKING:
    from federation.client import Client

_PREDICTION_DEADLINE_S = 1.0
_RETRY_S = 1.0
_log = logging.getLogger(__name__)


@contextmanager
def open_ratings(
    repository: str, certificates: Path | None, folder: Path, warn: Callable[[str], None]
) -> Iterator["RatingsSender | None"]:
    """Send the folder's outbox to a store's repository, or to HOST:PORT, for the length of a `with` block.

    Only a wrong choice of repository is refused. `warn` tells staff of anything else that keeps ratings from
    getting through, and when they do again. With an outbox that can't be used, this gives None.
    """
    with ExitStack() as stack:
        try:
            from federation.client import Client
            from federation.network import is_address

            is_store = False
            if not is_address(repository):
                is_store = _is_usable_store(repository)
                repository = str(Path(repository).resolve())
            client = stack.enter_context(Client(repository, certificates))
        except FederationError as error:
            raise TagtrailError(f"--repository can't be used: {error}") from error
        outbox = _open_outbox(folder, repository, warn)
        sender = RatingsSender(client, repository, outbox, warn, exists=is_store) if outbox else None
        if sender:
            sender.check_repository()
            stack.enter_context(sender.sending())
        yield sender


def _is_usable_store(path: str) -> bool:
    """False for a file that is damaged or busy, which the sender will report."""
    try:
        _require_stars(path, Store(Path(path)).scale)
    except StoreError:
        if not Path(path).is_file():
            raise
        return False
    return True


def _open_outbox(folder: Path, repository: str, warn: Callable[[str], None]) -> Outbox | None:
    outbox = Outbox(folder)
    try:
        if moved := outbox.set_aside_if_damaged():
            warn(f"A damaged file of ratings and erasures could not be sent. It is now {moved}.")
        others = {one.repository or repository for one in outbox.read()} - {repository}
    except (TagtrailError, OSError) as error:
        warn(f"Ratings are off on this device. {message_of(error)}")
        return None
    for other in sorted(others):
        warn(f"Some ratings or erasures wait for another repository. `--repository {other}` sends them.")
    return outbox


def _require_stars(repository: str, scale: tuple[float, float]) -> None:
    if scale != DEFAULT_SCALE:
        raise TagtrailError(
            f"The repository {repository} rates from {scale[0]:g} to {scale[1]:g}, and visitors give 1 to 5 "
            "stars. Name one with that scale."
        )


class RatingsSender:
    def __init__(
        self, client: "Client", repository: str, outbox: Outbox, warn: Callable[[str], None], *, exists: bool
    ) -> None:
        """`exists` says that `repository` is known not to be a typing mistake."""
        self._client, self._repository, self._outbox, self._warn = client, repository, outbox, warn
        self._exists, self._usable = exists, False
        self._sending_lock = FileLock(outbox.folder / ".ratings-sending.lock", timeout=0)
        self._wake, self._closing = Event(), Event()
        self.problem: str | None = None
        """For staff: why nothing gets through now."""

    def rate(self, user: str, item: str, stars: int) -> None:
        with self._outbox.changing() as entries:
            entries.append(Unsent(user, item, stars, self._repository if self._exists else None))
        self._wake.set()

    def forget(self, user: str) -> None:
        """Drop the user's unsent ratings, and have the repository erase the others."""
        with self._outbox.changing() as entries:
            # Erasures that wait for another repository must still reach it.
            entries[:] = [
                one for one in entries if one.user != user or (one.item is None and not self._is_ours(one))
            ]
            entries.append(Unsent(user, repository=self._repository if self._exists else None))
        self._wake.set()

    def is_erased(self, user: str, wait_s: float = 0.0) -> bool:
        """After `forget`: whether the repository has confirmed it, within `wait_s`."""
        deadline = time.monotonic() + wait_s
        while any(one.user == user and one.item is None for one in self._outbox.read()):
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
        while not self._closing.is_set() and (
            entry := next(filter(self._is_ours, self._outbox.read()), None)
        ):
            if entry.item is None:
                self._client.forget(entry.user)
            else:
                try:
                    self._client.rate(entry.user, entry.item, entry.stars)
                except InvalidError as error:
                    _log.warning("The repository refused a rating: %s", error)
            with (
                self._outbox.changing() as entries,
                suppress(ValueError),
            ):  # `forget` may have dropped it since.
                entries.remove(entry)

    def _is_ours(self, entry: Unsent) -> bool:
        return entry.repository in (None, self._repository)

    def _report(self, problem: str | None) -> None:
        if problem and problem != self.problem:
            self._warn(f"Ratings wait on this device: {problem}")
        elif self.problem and not problem:
            self._warn("Ratings reach the repository again.")
        self.problem = problem
