"""What the app needs from a ratings repository."""

from collections.abc import Mapping, Sequence
from typing import Protocol


class Ratings(Protocol):
    """`rate` and `forget` are on disk when they return, and never wait for the network."""

    @property
    def problem(self) -> str | None:
        """For staff: why nothing gets through at present."""

    def rate(self, user: str, item: str, stars: int) -> None: ...

    def forget(self, user: str) -> None: ...

    def is_erased(self, user: str, wait_s: float = 0.0) -> bool:
        """False while the erasure that `forget` asked for has not reached the repository."""

    def predict(self, stars: Mapping[str, int], items: Sequence[str]) -> dict[str, float] | None:
        """Predicted ratings of those items that enough people have rated. None if there is no answer."""
