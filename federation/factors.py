"""The default model: Bayesian matrix factorisation, fitted from sums over users. No I/O.

A standardised rating is `bias[item] + taste[user] . (1, factors[item])` plus noise, so the first entry of a
taste is the user's own bias. The fit is variational EM, and it splits along the line between venues:

- Given the items, each user's taste has a Gaussian posterior that depends on that user's ratings alone.
  A repository works these out, and they never leave it. It returns `RoundSums`: for each item the gradient
  summed over its raters, and a few moments summed over all its users.
- `Fit` adds them up and moves the items. It also learns the noise and both priors, so nothing needs
  tuning to a venue. The items' prior mean follows their popularity, which is all that is known of an item
  below the floor.

An exact step would need each item's own curvature matrix, whose low rank gives away the tastes of a few
raters. The step uses the average curvature instead, and an item that overshoots takes shorter steps.
"""

import zlib
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from federation.blurring import Shared
from federation.ratings import Array, Question, UserBlocks, positions

WIDTH = 17
"""A bias and 16 factors."""
ROUNDS = 16
_WARM_UP_ROUNDS = 3  # The priors stay put until the factors have grown out of their random start.
_STEP, _MOMENTUM = 0.8, 0.5
_LEAST_NOISE = 0.02
_NOISE_MARGIN = 1.1  # The error on the very ratings that were fitted understates the noise.

# A symmetric matrix is summed as its upper triangle, and `packed[..., _SQUARE]` unpacks it.
_UPPER = np.triu_indices(WIDTH)
_SQUARE = np.zeros((WIDTH, WIDTH), np.intp)
_SQUARE[_UPPER] = _SQUARE.T[_UPPER] = np.arange(len(_UPPER[0]))
_TIMES_IN_SQUARE = np.bincount(_SQUARE.ravel())


@dataclass(frozen=True)
class Counts:
    """What a repository sends before the first round: each item's rough number of raters, and total."""

    items: list[str]
    raters: Array
    sums: Array

    @classmethod
    def of(cls, shared: Shared) -> "Counts":
        raters, means = shared.counts_and_means()
        return cls(shared.ratings.items, raters, raters * means)


@dataclass(frozen=True)
class RoundSums:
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
        known = UserBlocks(question.profiles, self.items)
        tastes = np.concatenate([block.means for block in self._posteriors(known)])
        columns = positions(question.items, self.items)
        vectors = self.vectors[columns]
        standard = vectors[:, 0] + np.einsum("nk,nk->n", tastes[question.rows], _with_one(vectors))
        personal = known.user_counts[question.rows] > 0
        basis = np.where(columns < 0, "unknown-item", np.where(personal, "personal", "item-average"))
        return self.mean + self.spread * standard.astype(np.float64), basis

    def round_sums(self, shared: Shared) -> RoundSums:
        """Every user enters every sum with their own weight."""
        rated = shared.blocks(self.items)
        user_weights = np.where(rated.user_counts > 0, shared.weights, 0).astype(np.float32)
        # For each item, summed over its raters: residual times taste, taste, and taste times taste.
        pulls, rater_tastes = np.zeros((2, len(rated.columns), WIDTH), np.float32)
        rater_products = np.zeros((len(rated.columns), len(_UPPER[0])), np.float32)
        tastes, products, squared_error = np.zeros(WIDTH), np.zeros(len(_UPPER[0])), 0.0
        bias_variances = self.variances[rated.columns, 0]
        for block in self._posteriors(rated):
            weights, residuals, raters = user_weights[block.users, None], block.residuals, block.mask.T
            means = weights * block.means
            second_moments = weights * block.covariances + means[:, _UPPER[0]] * block.means[:, _UPPER[1]]
            pulls += residuals.T @ (weights * _with_one(block.means))
            rater_tastes += raters @ means
            rater_products += raters @ second_moments
            tastes += means.sum(0)
            products += second_moments.sum(0)
            # The expected value of (residual - taste . loading) squared, multiplied out.
            rating_weights = np.repeat(weights, rated.user_counts[block.users])
            squared_error += (
                np.sum(rating_weights * (residuals.data**2 + bias_variances[residuals.indices]), dtype=float)
                - 2 * np.sum(means * block.pulls, dtype=float)
                + np.sum(block.grams * second_moments, axis=0, dtype=float) @ _TIMES_IN_SQUARE
            )
        loadings = _with_one(self.vectors[rated.columns])
        explained = np.einsum("njk,nk->nj", rater_products.take(_SQUARE, axis=1), loadings)
        explained[:, 0] = np.einsum("nk,nk->n", rater_tastes, loadings)
        # An item's bias multiplies 1, where its factors multiply the taste.
        curvature = rater_products.sum(0).astype(np.float64)[_SQUARE]
        curvature[0] = curvature[:, 0] = rater_tastes.sum(0)
        curvature[0, 0] = rated.user_counts @ user_weights
        users = float(user_weights.sum())
        return RoundSums(
            rated.columns, pulls - explained, users, tastes, products[_SQUARE], curvature, squared_error
        )

    def _posteriors(self, rated: UserBlocks) -> Iterator["_Posteriors"]:
        biases, loadings = self.vectors[rated.columns, 0], _with_one(self.vectors[rated.columns])
        products = loadings.take(_UPPER[0], axis=1) * loadings.take(_UPPER[1], axis=1)
        products[:, _SQUARE.diagonal()[1:]] += self.variances[rated.columns, 1:]
        prior_pull = self.taste_precision @ self.taste_mean
        for users, mask, values in rated.blocks:
            residuals = copy(mask)  # Shallow: the same places, with other values.
            residuals.data = ((values - self.mean) / self.spread).astype(np.float32) - biases[mask.indices]
            grams, pulls = mask @ products, residuals @ loadings
            covariances = np.linalg.inv((grams / self.noise).take(_SQUARE, axis=1) + self.taste_precision)
            means = np.einsum("njk,nk->nj", covariances, pulls / self.noise + prior_pull).astype(np.float32)
            yield _Posteriors(
                users, residuals, mask, grams, pulls, means, covariances[:, *_UPPER].astype(np.float32)
            )


@dataclass(frozen=True)
class _Posteriors:
    """What is known of the tastes of a block of users. A loading is an item's vector with 1 for its bias."""

    users: slice
    residuals: Any
    """Each standardised rating's distance from its item's bias."""
    mask: Any
    grams: Array
    """For each user, loading times loading, summed over the items that they rated. An upper triangle."""
    pulls: Array
    """Likewise, residual times loading."""
    means: Array
    covariances: Array
    """Upper triangles."""


class Fit:
    """The coordinator's side: start from everyone's `Counts`, then `step` for `ROUNDS` rounds."""

    def __init__(self, counts: Sequence[Counts], scale: tuple[float, float]) -> None:
        items = sorted({item for part in counts for item in part.items})
        self._raters, sums = np.zeros((2, len(items)))
        for part in counts:
            columns = positions(part.items, items)
            self._raters[columns] += part.raters
            sums[columns] += part.sums
        # The scale sets the unit. The true spread would take a sum of squares, which gives ratings away.
        spread = (scale[1] - scale[0]) / 4
        mean = float(sums.sum() / self._raters.sum()) if items else sum(scale) / 2
        vectors = np.zeros((len(items) + 1, WIDTH), np.float32)
        # Each item's average, drawn towards the overall mean as if by 5 more raters.
        vectors[:-1, 0] = (sums - mean * self._raters) / spread / (self._raters + 5)
        self.averages = Model(
            items, vectors, np.zeros_like(vectors), mean, spread, 0.6, np.zeros(WIDTH), _prior(6, 1)
        )
        """Item averages and a user's bias: what can be said before any round."""
        # The random start follows from the sums. With one fixed start, a partner could subtract the first
        # rounds of two fits, and see which items' ratings had changed.
        start = (
            np.random.default_rng(zlib.crc32(sums.tobytes()))
            .normal(0, 0.03, vectors.shape)
            .astype(np.float32)
        )
        start[:, 0] = vectors[:, 0]
        self.model = replace(self.averages, vectors=start) if items else self.averages
        # An item's prior mean is a straight line in the logarithm of its raters, fitted in each round.
        popularity = np.log(np.append(self._raters, 0) + 10)
        self._features = np.stack([np.ones_like(popularity), popularity - popularity.mean()], axis=1)
        self._item_precision = _prior(6, 100).diagonal()
        self._velocity: Array = np.zeros((len(items), WIDTH))
        self._strides = np.full((len(items), 1), _STEP)
        self._rounds = 0

    @property
    def done(self) -> bool:
        return self._rounds >= ROUNDS or not self.model.items

    def step(self, parts: Sequence[RoundSums]) -> None:
        model, vectors = self.model, self.model.vectors.astype(np.float64)
        gradients = np.zeros_like(self._velocity)
        for part in parts:
            gradients[part.columns] += part.gradients
        curvature = np.sum([part.curvature for part in parts], axis=0)
        ratings = max(float(curvature[0, 0]), 1)
        curvature /= ratings * model.noise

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
            model = self._with_learnt_priors(parts, ratings)
        self.model = replace(
            model, vectors=vectors.astype(np.float32), variances=variances.astype(np.float32)
        )

    def _move(self, slopes: Array, curvature: Array) -> Array:
        """Solve `(raters * curvature + prior) move = slope` for all items with one eigendecomposition."""
        root = 1 / np.sqrt(self._item_precision)
        values, axes = np.linalg.eigh(curvature * np.outer(root, root))
        axes = axes * root[:, None]
        newton = (slopes @ axes / (self._raters[:, None] * np.maximum(values, 0) + 1)) @ axes.T
        # An item whose slope now points against its last move has overshot: it stops, and halves its stride.
        overshot = np.sum(slopes * self._velocity, axis=1, keepdims=True) < 0
        self._strides = np.where(overshot, self._strides / 2, np.minimum(self._strides * 1.5, _STEP))
        self._velocity *= np.where(overshot, 0, _MOMENTUM)
        self._velocity += self._strides * newton
        return self._velocity

    def _with_learnt_priors(self, parts: Sequence[RoundSums], ratings: float) -> Model:
        # One imagined user with the starting prior keeps a tiny federation's estimate well-posed.
        users = 1 + sum(part.users for part in parts)
        mean = np.sum([part.tastes for part in parts], axis=0) / users
        products = _prior(1 / 6, 1) + np.sum([part.taste_products for part in parts], axis=0)
        squared_error = float(sum(part.squared_error for part in parts)) / ratings
        return replace(
            self.model,
            noise=max(_LEAST_NOISE, _NOISE_MARGIN * squared_error),
            taste_mean=mean,
            taste_precision=np.linalg.inv(products / users - np.outer(mean, mean)),
        )


def _prior(bias: float, factor: float) -> Array:
    return np.diag(np.array([bias, *[factor] * (WIDTH - 1)], np.float64))


def _with_one(vectors: Array) -> Array:
    """A bias multiplies 1 on the other side."""
    changed = vectors.copy()
    changed[:, 0] = 1
    return changed
