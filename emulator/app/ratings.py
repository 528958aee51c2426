"""The app's side of a ratings repository. No tap ever waits for it.

Ratings and erasures go through an outbox on disk, in order, so they outlast a repository that is down
and an app that is restarted.
"""

import json
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from threading import Condition, Thread
from typing import TYPE_CHECKING, NamedTuple, Self

from federation.errors import FederationError, InvalidError
from reader.storage.files import write_atomically
from tagformat.errors import TagtrailError

if TYPE_CHECKING:
    from federation.client import Client

OUTBOX_FILE = "ratings-outbox.json"
_OUTBOX_VERSION = 1
STARS = range(1, 6)
_PREDICTION_DEADLINE_S = 1.0
_RETRY_S = 1.0

_log = logging.getLogger(__name__)


class _Letter(NamedTuple):
    user: str
    item: str | None = None
    """None erases all of the user's ratings."""
    stars: int = 0


def _read_outbox(path: Path) -> list[_Letter]:
    try:
        saved = json.loads(path.read_bytes())
        if saved["version"] > _OUTBOX_VERSION:
            raise TagtrailError(f"{path} was saved by a newer tagtrail. Upgrade to send its ratings.")
        return [_Letter(*row) for row in saved["letters"]]
    except (ValueError, TypeError, KeyError) as error:
        raise TagtrailError(f"{path} is damaged. Delete it to drop the unsent ratings.") from error


class RatingService:
    """Delivers the outbox for the length of a `with` block."""

    def __init__(self, client: "Client", folder: Path) -> None:
        self._client, self._path = client, folder / OUTBOX_FILE
        self._changed = Condition()
        self._closing = False
        self._courier = Thread(target=self._deliver)
        self._outbox = _read_outbox(self._path) if self._path.exists() else []

    def __enter__(self) -> Self:
        self._courier.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._courier.join()

    def rate(self, user: str, item: str, stars: int) -> None:
        with self._changed:
            self._keep([*self._outbox, _Letter(user, item, stars)])

    def forget(self, user: str) -> None:
        with self._changed:
            self._keep([*(letter for letter in self._outbox if letter.user != user), _Letter(user)])

    def predict(self, stars: Mapping[str, int], items: Sequence[str]) -> dict[str, float] | None:
        """Predicted ratings of those items that enough people have rated. None if there is no answer."""
        try:
            answer = self._client.predict(stars, items, deadline_s=_PREDICTION_DEADLINE_S)
        except FederationError:
            return None
        return {one.item: one.rating for one in answer.predictions if one.basis != "unknown-item"}

    def _keep(self, outbox: list[_Letter]) -> None:
        if outbox:
            write_atomically(self._path, json.dumps({"version": _OUTBOX_VERSION, "letters": outbox}).encode())
        else:
            self._path.unlink(missing_ok=True)
        self._outbox = outbox
        self._changed.notify()

    def _deliver(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._outbox or self._closing)
                if self._closing:
                    return
                letter = self._outbox[0]
            try:
                self._send(letter)
                with self._changed:
                    self._keep([other for other in self._outbox if other is not letter])
            except (FederationError, OSError):
                with self._changed:
                    self._changed.wait_for(lambda: self._closing, _RETRY_S)

    def _send(self, letter: _Letter) -> None:
        if letter.item is None:
            self._client.forget(letter.user)
            return
        try:
            self._client.rate(letter.user, letter.item, letter.stars)
        except InvalidError as error:
            _log.warning("The repository refused a rating: %s", error)
