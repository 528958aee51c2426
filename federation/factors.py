"""The default model: Bayesian matrix factorisation, fitted from sums over users. No I/O.

A standardised rating is `bias[item] + taste[user] . (1, factors[item])` plus noise, so the first entry of a
taste is the user's own bias. The fit is variational EM, and it splits along the line between venues:

- Given the items, each user's taste has a Gaussian posterior that depends on that user's ratings alone.
  A repository works these out, and they never leave it. It returns `Evidence`: for each item the gradient
  summed over its raters, and a few moments summed over all its users.
- `Fit` adds up the evidence and moves the items. It also learns the noise and both priors, so nothing needs
  tuning to a venue. The items' prior mean follows their popularity, which is all that is known of an item
  below the floor.

An exact step would need each item's own curvature matrix, whose low rank gives away the tastes of a few
raters. The step uses the average curvature instead, and an item that overshoots takes shorter steps.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from federation.messages import Array
from federation.ratings import Question, Ratings, positions

WIDTH = 17
"""A bias and 16 factors."""
ROUNDS = 24
_WARM_UP_ROUNDS = 3  # The priors stay put until the factors have grown out of their random start.
_STEP, _MOMENTUM = 0.8, 0.5
_LEAST_NOISE = 0.02
_USERS_AT_ONCE = 2048

# A symmetric matrix is summed as its upper triangle, and `packed[..., _SQUARE]` unpacks it.
_UPPER = np.triu_indices(WIDTH)
_SQUARE = np.zeros((WIDTH, WIDTH), np.intp)
_SQUARE[_UPPER] = _SQUARE.T[_UPPER] = np.arange(len(_UPPER[0]))


@dataclass(frozen=True)
class Counts:
    """A repository's opening sums."""

    items: list[str]
    raters: Array
    sums: Array
    sum_of_squares: float

    @classmethod
    def of(cls, shared: Ratings) -> "Counts":
        order = sorted(range(len(shared.items)), key=shared.items.__getitem__)  # Not in any user's order.
        return cls(
            [shared.items[column] for column in order],
            np.bincount(shared.columns)[order],
            np.bincount(shared.columns, shared.values)[order].astype(np.float64),
            float(shared.values @ shared.values),
        )


@dataclass(frozen=True)
class Evidence:
    """A repository's sums for one round. `gradients[n]` belongs to the model's item `columns[n]`."""

    columns: Array
    gradients: Array
    users: float
    tastes: Array
    taste_products: Array
    curvature: Array
    squared_error: float


@dataclass(frozen=True)
class Model:
    """Holds nothing about any one user. The last row of `vectors` stands for any item that is not listed."""

    items: list[str]
    vectors: Array
    variances: Array
    mean: float
    spread: float
    noise: float
    taste_mean: Array
    taste_precision: Array

    def predict(self, question: Question) -> tuple[Array, Array]:
        """The predicted ratings, unclipped, and what each is based on."""
        known = question.profiles.on(self.items)
        tastes = np.concatenate([block.means for block in self._posteriors(self._standardised(known))])
        columns = positions(question.items, self.items)
        vectors = self.vectors[columns]
        standard = vectors[:, 0] + np.einsum("nk,nk->n", tastes[question.rows], _with_one(vectors))
        personal = known.user_counts[question.rows] > 0
        basis = np.where(columns < 0, "unknown-item", np.where(personal, "personal", "item-average"))
        return self.mean + self.spread * standard.astype(np.float64), basis

    def evidence(self, shared: Ratings) -> Evidence:
        """Every rater of an item is in that item's sum, so the sums are as large as the cohorts are."""
        matrix = self._standardised(shared.on(self.items))
        matrix = matrix[np.diff(matrix.indptr) > 0]
        size = len(self.items)
        pulls, rater_tastes = np.zeros((2, size, WIDTH), np.float32)
        rater_products = np.zeros((size, len(_UPPER[0])), np.float32)
        tastes, products = np.zeros(WIDTH), np.zeros((WIDTH, WIDTH))
        curvature, squared_error = np.zeros((WIDTH, WIDTH)), 0.0
        for block in self._posteriors(matrix):
            seconds = block.covariances + block.means[:, :, None] * block.means[:, None, :]
            pulls += block.residuals.T @ _with_one(block.means)
            rater_tastes += block.mask.T @ block.means
            rater_products += block.mask.T @ seconds[:, *_UPPER]
            tastes += block.means.sum(0, dtype=np.float64)
            products += seconds.sum(0, dtype=np.float64)
            squared_error += (
                np.sum(block.residuals.data**2 + self.variances[block.residuals.indices, 0], dtype=np.float64)
                - 2 * np.sum(block.means * block.pulls, dtype=np.float64)
                + np.sum(block.grams * seconds, dtype=np.float64)
            )
        columns = np.flatnonzero(np.bincount(matrix.indices))
        loadings, rater_products = _with_one(self.vectors[columns]), rater_products[columns]
        explained = np.einsum("njk,nk->nj", rater_products[:, _SQUARE], loadings)
        explained[:, 0] = np.einsum("nk,nk->n", rater_tastes[columns], loadings)
        # An item's bias multiplies 1, where its factors multiply the taste.
        curvature += rater_products.sum(0, dtype=np.float64)[_SQUARE]
        curvature[0] = curvature[:, 0] = rater_tastes.sum(0, dtype=np.float64)
        curvature[0, 0] = matrix.nnz
        gradients = pulls[columns] - explained
        return Evidence(columns, gradients, matrix.shape[0], tastes, products, curvature, squared_error)

    def _standardised(self, ratings: Ratings) -> Any:
        """Each rating's distance from its item's bias."""
        standard = (ratings.values - self.mean) / self.spread - self.vectors[ratings.columns, 0]
        return ratings.matrix(standard.astype(np.float32))

    def _posteriors(self, matrix: Any) -> Iterator["_Posteriors"]:
        loadings = _with_one(self.vectors[:-1])
        # A question about one visitor touches a few items, and should not pay for all of them.
        used = np.flatnonzero(np.bincount(matrix.indices, minlength=len(loadings)))
        products = np.zeros((len(loadings), len(_UPPER[0])), np.float32)
        products[used] = loadings[used][:, _UPPER[0]] * loadings[used][:, _UPPER[1]]
        products[np.ix_(used, _SQUARE.diagonal()[1:])] += self.variances[used, 1:]
        prior_pull = self.taste_precision @ self.taste_mean
        for start in range(0, matrix.shape[0], _USERS_AT_ONCE):
            residuals = matrix[start : start + _USERS_AT_ONCE]
            mask = residuals.copy()
            mask.data[:] = 1
            grams, pulls = (mask @ products)[:, _SQUARE], residuals @ loadings
            covariances = np.linalg.inv(grams / self.noise + self.taste_precision)
            means = np.einsum("njk,nk->nj", covariances, pulls / self.noise + prior_pull)
            yield _Posteriors(
                residuals, mask, grams, pulls, means.astype(np.float32), covariances.astype(np.float32)
            )


@dataclass(frozen=True)
class _Posteriors:
    residuals: Any
    mask: Any
    grams: Array
    pulls: Array
    means: Array
    covariances: Array


class Fit:
    """The coordinator's side: start from everyone's `Counts`, then `step` for `ROUNDS` rounds."""

    def __init__(self, counts: Sequence[Counts], scale: tuple[float, float]) -> None:
        items = sorted({item for part in counts for item in part.items})
        self._raters, sums = np.zeros((2, len(items)))
        for part in counts:
            columns = positions(part.items, items)
            self._raters[columns] += part.raters
            sums[columns] += part.sums
        self._ratings = float(self._raters.sum())
        width = scale[1] - scale[0]
        mean, spread = scale[0] + width / 2, width / 4
        if items:
            mean = float(sums.sum()) / self._ratings
            variance = sum(part.sum_of_squares for part in counts) / self._ratings - mean**2
            spread = float(np.sqrt(max(variance, (width / 100) ** 2)))
        vectors = np.zeros((len(items) + 1, WIDTH), np.float32)
        vectors[:-1, 0] = (sums - mean * self._raters) / spread / (self._raters + 5)
        self.averages = Model(
            items, vectors, np.zeros_like(vectors), mean, spread, 0.6, np.zeros(WIDTH), _prior(6, 1)
        )
        """Item averages and a user's bias: what can be said before any round."""
        start = np.random.default_rng(0).normal(0, 0.03, vectors.shape).astype(np.float32)
        start[:, 0] = vectors[:, 0]
        self.model = replace(self.averages, vectors=start) if items else self.averages
        popularity = np.log(np.append(self._raters, 0) + 3)
        self._features = np.stack([np.ones_like(popularity), popularity - popularity.mean()], axis=1)
        self._item_precision = _prior(6, 100).diagonal()
        self._velocity: Array = np.zeros((len(items), WIDTH))
        self._strides = np.full((len(items), 1), _STEP)
        self._rounds = 0

    @property
    def done(self) -> bool:
        return self._rounds >= ROUNDS or not self.model.items

    def step(self, evidence: Sequence[Evidence]) -> None:
        model, vectors = self.model, self.model.vectors.astype(np.float64)
        gradients = np.zeros_like(self._velocity)
        for part in evidence:
            gradients[part.columns] += part.gradients
        curvature = np.sum([part.curvature for part in evidence], axis=0) / self._ratings / model.noise

        listed = self._features[:-1]
        expected = self._features @ np.linalg.solve(listed.T @ listed + np.eye(2), listed.T @ vectors[:-1])
        slopes = gradients / model.noise - self._item_precision * (vectors - expected)[:-1]
        vectors[:-1] += self._move(slopes, curvature)
        vectors[-1] = expected[-1]
        variances = 1 / (np.append(self._raters, 0)[:, None] * curvature.diagonal() + self._item_precision)

        self._rounds += 1
        if self._rounds <= _WARM_UP_ROUNDS:
            variances *= 0.3
        else:
            self._item_precision = 1 / np.mean((vectors - expected) ** 2 + variances, axis=0)
            model = self._with_learnt_priors(evidence)
        self.model = replace(
            model, vectors=vectors.astype(np.float32), variances=variances.astype(np.float32)
        )

    def _move(self, slopes: Array, curvature: Array) -> Array:
        """Solve `(raters * curvature + prior) move = slope` for all items with one eigendecomposition."""
        root = 1 / np.sqrt(self._item_precision)
        values, axes = np.linalg.eigh(curvature * np.outer(root, root))
        axes = axes * root[:, None]
        newton = (slopes @ axes / (self._raters[:, None] * np.maximum(values, 0) + 1)) @ axes.T
        overshot = np.sum(slopes * self._velocity, axis=1, keepdims=True) < 0
        self._strides = np.where(overshot, self._strides / 2, np.minimum(self._strides * 1.5, _STEP))
        self._velocity *= np.where(overshot, 0, _MOMENTUM)
        self._velocity += self._strides * newton
        return self._velocity

    def _with_learnt_priors(self, evidence: Sequence[Evidence]) -> Model:
        # One imagined user with the starting prior keeps a tiny federation's estimate well-posed.
        users = 1 + sum(part.users for part in evidence)
        mean = np.sum([part.tastes for part in evidence], axis=0) / users
        products = _prior(1 / 6, 1) + np.sum([part.taste_products for part in evidence], axis=0)
        return replace(
            self.model,
            noise=max(_LEAST_NOISE, float(sum(part.squared_error for part in evidence)) / self._ratings),
            taste_mean=mean,
            taste_precision=np.linalg.inv(products / users - np.outer(mean, mean)),
        )


def _prior(bias: float, factor: float) -> Array:
    return np.diag(np.array([bias, *[factor] * (WIDTH - 1)], np.float64))


def _with_one(vectors: Array) -> Array:
    """A bias multiplies 1 on the other side."""
    copy = vectors.copy()
    copy[:, 0] = 1
    return copy
