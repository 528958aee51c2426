"""The factor model's values on the wire. These three are all that the default scheme sends."""

import numpy as np

from federation.errors import InvalidError
from federation.factors import WIDTH, Counts, Model, RoundSums
from federation.limits import MAX_ITEMS, MAX_RATINGS
from federation.messages import Fields

_LARGEST = 1e4  # Far beyond any standardised value, and small enough that products stay finite.


def read_counts(body: Fields) -> Counts:
    items = body.ids("items", MAX_ITEMS)
    return Counts(
        items,
        body.array("raters", len(items), low=1, high=MAX_RATINGS),
        body.array("sums", len(items)),
    )


def read_round_sums(body: Fields, items: int) -> RoundSums:
    columns = body.indices("columns", None, below=items)
    return RoundSums(
        columns,
        body.array("gradients", len(columns), WIDTH),
        body.number("users", 0, MAX_RATINGS),
        body.array("tastes", WIDTH),
        body.array("taste_products", WIDTH, WIDTH),
        body.array("curvature", WIDTH, WIDTH),
        body.number("squared_error"),
    )


def read_model(body: Fields) -> Model:
    items = body.ids("items", MAX_ITEMS)
    precision = body.array("taste_precision", WIDTH, WIDTH)
    if np.linalg.eigvalsh(precision).min() <= 0:
        raise InvalidError("malformed message: 'taste_precision' must be positive definite")
    return Model(
        items,
        body.array("vectors", len(items) + 1, WIDTH, low=-_LARGEST, high=_LARGEST).astype(np.float32),
        body.array("variances", len(items) + 1, WIDTH, low=0, high=_LARGEST).astype(np.float32),
        body.number("mean"),
        body.number("spread", low=1e-12),
        body.number("noise", low=1e-6),
        body.array("taste_mean", WIDTH, low=-_LARGEST, high=_LARGEST),
        precision,
    )
