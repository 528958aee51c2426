"""A small fixed network, from named features to scores."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from reader.core.ranking.item_table import Bools, Floats

WEIGHTS_FILE = "weights.json"


class Network(NamedTuple):
    """Two hidden layers of rectified units. The second lets one feature say how much another counts."""

    weights: Mapping[str, Floats]
    """For each feature, by name: what it adds to each unit of the first layer."""
    bias: Floats
    second: Floats
    """By unit of the first layer and of the second."""
    second_bias: Floats
    outputs: Floats
    """By output and unit of the second layer."""

    @classmethod
    def from_json(cls, found: Mapping[str, Any]) -> "Network":
        weights = {name: np.array(row) for name, row in found["features"].items()}
        return cls(weights, *(np.array(found[name], float) for name in cls._fields[1:]))

    def scores(self, features: Mapping[str, Floats | Bools], shape: tuple[int, ...]) -> Floats:
        """By output, tap and item."""
        of_taps = [name for name in self.weights if features[name].shape != shape]
        of_items = [name for name in self.weights if features[name].shape == shape]
        units = self._added_by(of_items, features).reshape(*shape, -1)
        units += (self._added_by(of_taps, features) + self.bias)[:, None] if of_taps else self.bias
        units = np.maximum(units, 0, out=units).reshape(-1, len(self.bias)) @ self.second
        units += self.second_bias
        found: Floats = self.outputs @ np.maximum(units, 0, out=units).T
        return found.reshape(-1, *shape)

    def _added_by(self, names: list[str], features: Mapping[str, Floats | Bools]) -> Floats:
        values = np.array([features[name].ravel() for name in names], float)
        return np.asarray(values.T @ np.array([self.weights[name] for name in names]))


@cache
def shipped(name: str) -> Network:
    """`trail` or `guide`, as benchmarks/train_ranking.py fitted it."""
    return Network.from_json(json.loads(files(__package__).joinpath(WEIGHTS_FILE).read_bytes())[name])
