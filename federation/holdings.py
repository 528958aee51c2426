"""A store's ratings in memory, read again only when they have changed."""

import threading

from federation.ratings import Ratings
from federation.store import Store


class Holdings:
    def __init__(self, store: Store, *, shared_only: bool) -> None:
        self._store, self._shared_only = store, shared_only
        self._lock = threading.Lock()
        self._revision, self._ratings = "", Ratings.of([])

    def current(self) -> tuple[str, Ratings]:
        """A revision, and ratings that are at least as new as it."""
        with self._lock:
            revision = self._store.setting("shared_revision" if self._shared_only else "revision")
            if revision != self._revision:
                self._ratings = Ratings.of(self._store.ratings(shared_only=self._shared_only))
                self._revision = revision
            return self._revision, self._ratings
