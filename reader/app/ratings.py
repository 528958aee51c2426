"""What the app needs from a ratings repository, and what predicted ratings do to a list."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from reader.app.visit import Suggestion
from reader.core.ranking.reasons import Reason

_GOOD_STARS = 3.5


class RatingsService(Protocol):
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


def let_ratings_choose(
    suggestions: list[Suggestion], candidates: list[Suggestion], predicted: Mapping[int, float]
) -> list[Suggestion]:
    """Give the places that were filled from the catalogue, not from counts, to the best-rated candidates."""
    fillers = [one for one in suggestions if one.why.from_catalogue]
    counted = {one.number for one in suggestions if not one.why.from_catalogue}
    numbers = dict.fromkeys(one.number for one in (*fillers, *candidates) if one.number not in counted)
    well_rated = [number for number in numbers if predicted.get(number, 0) >= _GOOD_STARS]
    well_rated.sort(key=lambda number: -predicted[number])
    best = iter(
        [Suggestion(number, Reason.WELL_RATED) for number in well_rated]
        + [one for one in fillers if one.number not in well_rated]
    )
    return [next(best) if one in fillers else one for one in suggestions]
