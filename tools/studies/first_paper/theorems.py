"""The paper's two theorems, tried on visits from its own model."""

from collections.abc import Sequence
from itertools import pairwise, product
from math import log
from typing import NamedTuple

import numpy as np
from scipy.stats import binom

from emulator.user_model import Floats, UserModel
from reader.core.catalogue import Catalogue
from tools.studies.first_paper.estimator import Estimators
from tools.studies.first_paper.samples import ITEMS
from tools.studies.parallel import Advance, unwatched

EPSILON = 0.2
"""The largest that Theorem 1 allows."""
DELTA = 0.05
BAND = (1 - 3 * EPSILON, 1 + 4 * EPSILON)
THEOREM_2_RANKS = (2, 5, 10, 20, 50)
THEOREM_2_DELTAS = (0.1, 0.01, 0.001)


class TheoremCheck(NamedTuple):
    """Theorem 1, by checkpoint and estimator, over the pairs i, r of one cluster."""

    error: Floats
    """The mean of |R_i(r) / f(w_i) - 1|."""
    due: Floats
    """How many pairs have had the visitors that the theorem asks for."""
    within: Floats
    """How many of those are within BAND."""


def theorem_1(checkpoints: Sequence[int], seed: int, advance: Advance = unwatched) -> TheoremCheck:
    """On two clusters, with preferences that vary, so that the sum of p_kj squared is put to the test."""
    model = UserModel(20, 2, straying=1.0, seed=seed)
    estimators, clusters = Estimators(Catalogue(model.items)), model.cluster_of
    tags, items = np.nonzero((clusters[:, None] == clusters) & ~np.eye(len(clusters), dtype=bool))
    w_r, w_i = model.weights[tags], model.weights[items]
    needed = 3 * (w_i + w_r) / (EPSILON**2 * w_i**2 * w_r) * log(6 / DELTA)
    squares, rows = np.zeros(len(tags)), []
    for done, checkpoint in pairwise([0, *checkpoints]):
        preferences = model.preferences(checkpoint - done)
        estimators.learn(model.visits_of(preferences))
        squares += (preferences**2).sum(0)[clusters[tags]]
        ratios = estimators.both()[:, tags, items] / (w_i**2 * squares)
        due = np.broadcast_to(squares >= needed, ratios.shape)
        within = due & (BAND[0] <= ratios) & (ratios <= BAND[1])
        rows.append([abs(ratios - 1).mean(1), due.sum(1), within.sum(1)])
        advance((checkpoint - done) / checkpoints[-1])
    return TheoremCheck(*np.array(rows).swapaxes(0, 1))


class Need(NamedTuple):
    """Theorem 2, for one weight and one delta."""

    weight: float
    delta: float
    visits: int
    """From so many visits on, F_i misses its mean by more than EPSILON of it with probability <= delta."""
    necessary: float
    """The paper's lower bound."""
    sufficient: float
    """Its upper bound, from Lemma 2."""
    trials: int
    misses: int
    """In simulated crowds of `visits` visitors."""

    @property
    def constant(self) -> float:
        """The theorem says that this stays within fixed bounds."""
        return self.visits * self.weight / log(1 / self.delta)


def visits_needed(weight: float, delta: float, most: int) -> int:
    """Exactly, since F_i is binomial."""
    visits = np.arange(1, most + 1)
    low, high = np.ceil((1 - EPSILON) * weight * visits), np.floor((1 + EPSILON) * weight * visits)
    missing = binom.cdf(low - 1, visits, weight) + binom.sf(high, visits, weight)
    return int(visits[missing > delta].max(initial=0)) + 1


def theorem_2(visitors: int, advance: Advance = unwatched) -> list[Need]:
    """The need is worked out, then tried on one long stream of visitors, cut into crowds of that size."""
    model = UserModel(ITEMS)
    watched = np.argsort(-model.weights)[np.array(THEOREM_2_RANKS) - 1].tolist()
    came: dict[int, list[int]] = {item: [] for item in watched}
    for visitor, visit in enumerate(model.visits_of(model.preferences(visitors))):
        for item in came.keys() & visit:
            came[item].append(visitor)
    needs = []
    for item, delta in product(watched, THEOREM_2_DELTAS):
        weight = float(model.weights[item])
        sufficient = 3 / (EPSILON**2 * weight) * log(2 / delta)
        visits = visits_needed(weight, delta, 2 * int(sufficient))
        counts = np.diff(np.searchsorted(came[item], np.arange(0, visitors + 1, visits)))
        misses = int(np.count_nonzero(abs(counts - weight * visits) > EPSILON * weight * visits))
        necessary = (1 - weight) / weight * log(1 / delta)
        needs.append(Need(weight, delta, visits, necessary, sufficient, len(counts), misses))
    advance(1)
    return needs
