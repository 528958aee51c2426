"""Something read from a store, and read again only when the store has changed."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from federation.store import Store

_T = TypeVar("_T")


class RatingsCache(Generic[_T]):
    def __init__(self, store: Store, revision_setting: str, read: Callable[[], _T]) -> None:
        self._store, self._revision_setting, self._read = store, revision_setting, read
        self._lock = threading.Lock()
        self._held: tuple[str, _T] | None = None

    def current(self) -> tuple[str, _T]:
        """A revision, and ratings that are at least as new as it."""
        with self._lock:
            revision = self._store.setting(self._revision_setting)
            if self._held is None or self._held[0] != revision:
                self._held = revision, self._read()
            return self._held
