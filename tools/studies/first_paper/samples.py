"""The visitors of one run: drawn from the user model, or from the ratings of a sample of films."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from emulator.user_model import Floats, UserModel
from reader.core.catalogue import Catalogue, Item
from tagformat.errors import TagtrailError

ITEMS = 100
_LEAST_FILMS, _LEAST_VISITORS = 20, 200


class TooFewRatingsError(TagtrailError):
    """The data set is too small for the experiments."""


class Sample(NamedTuple):
    """One cluster of items."""

    weights: Floats
    """The true w_i. For real data, the share of all users who rated the film."""
    visits: list[list[int]]

    def catalogue(self) -> Catalogue:
        return Catalogue(Item(str(number), "") for number in range(len(self.weights)))


class Viewings(NamedTuple):
    """Who rated which film when, for the films that may be sampled."""

    users: NDArray[np.int32]
    films: NDArray[np.int32]
    times: Floats | None
    all_users: int
    description: str


def synthetic(visitors: int, seed: int) -> Sample:
    model = UserModel(ITEMS, seed=seed)
    return Sample(model.weights, model.visits(visitors, keep_empty=True))


def real(viewings: Viewings, visitors: int, seed: int) -> Sample:
    """A user's ratings of the sampled films are a visit. Users come in random order, and so do tied times."""
    rng = np.random.default_rng(seed)
    pool = np.flatnonzero(np.bincount(viewings.films))
    films = rng.choice(pool, min(ITEMS, len(pool)), replace=False)
    rows = rng.permutation(np.flatnonzero(np.isin(viewings.films, films)))
    by_id = np.argsort(films)
    items = by_id[np.searchsorted(films[by_id], viewings.films[rows])]
    users, user_of = np.unique(viewings.users[rows], return_inverse=True)
    if len(films) < _LEAST_FILMS or len(users) < _LEAST_VISITORS:
        raise TooFewRatingsError(
            f"A sample of {viewings.description} has {len(films):,} films and {len(users):,} users. "
            f"The experiments need at least {_LEAST_FILMS} and {_LEAST_VISITORS}."
        )
    turns = rng.permutation(len(users))[user_of]
    order = np.lexsort((turns,) if viewings.times is None else (viewings.times[rows], turns))
    order = order[turns[order] < visitors]
    visits = np.split(items[order], np.flatnonzero(np.diff(turns[order])) + 1)
    return Sample(np.bincount(items) / viewings.all_users, [visit.tolist() for visit in visits])
