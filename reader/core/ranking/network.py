"""A small fixed network, from named features to the chances of going there later, and of going next."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from reader.core.ranking.item_table import Bools, Floats


class Network(NamedTuple):
    """One hidden layer of rectified units."""

    names: Sequence[str]
    """The features, in the order of the rows of `hidden`."""
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    @classmethod
    def from_text(cls, text: str) -> "Network":
        """Each feature's name and weights, then `bias`, then `later` and `next` with their own bias last."""
        rows = {name: np.array(numbers, float) / 1000 for name, *numbers in map(str.split, text.split(";"))}
        bias, outputs = rows.pop("bias"), np.array([rows.pop("later"), rows.pop("next")]).T
        return cls(list(rows), np.array(list(rows.values())), bias, outputs[:-1], outputs[-1])

    def chances(self, features: Mapping[str, Floats | Bools], shape: tuple[int, ...]) -> Floats:
        """The chance of later and that of next, each of this shape."""
        inputs = np.empty((len(self.names), *shape))
        for row, name in zip(inputs, self.names, strict=True):
            row[:] = features[name]
        inner = self.hidden.T @ inputs.reshape(len(inputs), -1)
        inner += self.hidden_bias[:, None]
        logits = self.output.T @ np.maximum(inner, 0, out=inner) + self.output_bias[:, None]
        found: Floats = 1 / (1 + np.exp(-logits.clip(-30, 30)))
        return found.reshape(2, *shape)
