"""Fitting one network to packets of examples, by Adam on a softmax over each tap's candidates."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from reader.core.ranking.guide_rows import FADES

TAPS_IN_A_STEP = 128
_NOT_FOR_THE_GUIDE = ("_quick", "_slow", "earlier", "visits_beside", "pace_beside", "stops_before")
"""Its rows know of one stop, and touches tell it better what is popular."""
_LEAST_USUAL_POINTS = 0.2


class Recipe(NamedTuple):
    units: tuple[int, int]
    members: int
    """So many networks are fitted from different starts, and joined into one."""
    rounds_of_invented: int
    weight_decay: float
    next_stop_say: float
    """A candidate earns points for being visited later, and for being next. This is the second's share."""
    fades: np.ndarray
    """By lag and output: what a score is multiplied by."""


RECIPES = {
    "trail": Recipe((56, 24), 2, 6, 1e-4, 0.26, np.ones((1, 1), np.float32)),
    "guide": Recipe((32, 16), 3, 3, 4e-4, 0.24, np.divide(FADES, FADES[0], dtype=np.float32)),
}


class Lesson(NamedTuple):
    """A packet as the fitting needs it."""

    features: np.ndarray
    entry: np.ndarray
    lag: np.ndarray
    candidate: np.ndarray
    earned: np.ndarray
    """By candidate."""
    candidates: np.ndarray


class Learner(NamedTuple):
    """Its layers are the first weights and bias, the second weights and bias, and the outputs' weights."""

    recipe: Recipe
    names: list
    columns: list
    """Where those features are in the examples."""
    mean: np.ndarray
    spread: np.ndarray

    def lessons(self, venues):
        """A point is worth more where few are earned, since every venue's figures count by their ratios."""
        found, say = [], self.recipe.next_stop_say
        for _, packets in venues:
            packets = [packet for packet in packets if len(packet.ahead)]
            points = [np.stack([each.ahead > 0, each.ahead == 1], 1) for each in packets]
            usual = sum(each.sum(0) for each in points) / max(1, sum(len(p.candidates) for p in packets))
            worth = (np.array([1 - say, say]) / (usual + _LEAST_USUAL_POINTS)).astype(np.float32)
            for (features, *terms, _, candidates), own in zip(packets, points, strict=True):
                used = features.take(self.columns, 1)
                found.append(Lesson(used, *terms, own @ worth, candidates[candidates > 0]))
        return found

    def as_json(self, members):
        """For `Network.from_json`: one wide network, whose scores are the mean of the members'."""
        first, bias, second, second_bias, outputs = (
            [layer.astype(float) for layer in each] for each in zip(*members, strict=True)
        )
        first = (np.hstack(first) / self.spread[:, None]).round(4)
        return {
            "features": dict(zip(self.names, first.tolist(), strict=True)),
            "bias": (np.hstack(bias) - self.mean @ first).round(4).tolist(),
            "second": [[each or 0 for each in row] for row in block_diag(*second).round(4).tolist()],
            "second_bias": np.hstack(second_bias).round(4).tolist(),
            "outputs": (np.vstack(outputs).T / len(members)).round(4).tolist(),
        }


def learner_for(kind, venues):
    names = max(each.names for each in venues)
    unused = _NOT_FOR_THE_GUIDE * (kind == "guide")
    columns = [place for place, name in enumerate(names) if not any(part in name for part in unused)]
    sample = np.concatenate(
        [packet.features[::7, columns] for each in venues for packet in each.packets[::3]]
    )
    mean, spread = sample.mean(0, dtype=float), np.maximum(sample.std(0, dtype=float), 0.1)
    used = [names[place] for place in columns]
    return Learner(RECIPES[kind], used, columns, mean.astype(np.float32), spread.astype(np.float32))


def fit(learner, lessons, start, rounds, rate, seed):
    """The rate falls to zero along the way."""
    rng, inputs, (wide, narrow) = np.random.default_rng(seed), len(learner.names), learner.recipe.units
    start = start or [
        rng.normal(0, inputs**-0.5, (inputs, wide)),
        np.zeros(wide),
        rng.normal(0, (wide / 2) ** -0.5, (wide, narrow)),
        np.zeros(narrow),
        rng.normal(0, 0.1, (narrow, learner.recipe.fades.shape[1])),
    ]
    layers = [layer.astype(np.float32) for layer in start]
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    order = np.concatenate([rng.permutation(len(lessons)) for _ in range(rounds)])
    steps = rounds * sum(len(lesson.candidates) for lesson in lessons) // TAPS_IN_A_STEP
    for step, chosen in enumerate(np.array_split(order, steps), 1):
        pace = rate * (1 - step / (steps + 1)) * min(1, step / 50)
        found = gradients(learner, layers, joined([lessons[place] for place in chosen]))
        for layer, gradient, mean, square in zip(layers, found, means, squares, strict=True):
            if layer.ndim > 1:
                gradient += learner.recipe.weight_decay * layer
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            layer -= pace * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
            # Weights that decay for ever become numbers so small that the processor slows down.
            layer[np.abs(layer) < 1e-7] = 0
    return layers


def joined(lessons):
    whole = Lesson(*map(np.concatenate, zip(*lessons, strict=True)))
    terms, entries, candidates = np.array([(len(e.entry), len(e.features), len(e.earned)) for e in lessons]).T
    return whole._replace(
        entry=whole.entry + (entries.cumsum() - entries).repeat(terms),
        candidate=whole.candidate + (candidates.cumsum() - candidates).repeat(terms),
    )


def gradients(learner, layers, lesson):
    first, bias, second, second_bias, outputs = layers
    # Rescaling the weights is far quicker than rescaling the features.
    inputs, first = lesson.features.astype(np.float32), first / learner.spread[:, None]
    wide = np.maximum(inputs @ first + (bias - learner.mean @ first), 0)
    narrow = np.maximum(wide @ second + second_bias, 0)
    fades = learner.recipe.fades.T.take(lesson.lag, 1)
    terms = ((outputs.T @ narrow.T).take(lesson.entry, 1) * fades).sum(0)
    scores = np.bincount(lesson.candidate, terms, len(lesson.earned))

    def of_tap(operation, values):
        starts = lesson.candidates.cumsum() - lesson.candidates
        return operation.reduceat(values, starts).repeat(lesson.candidates)

    odds = np.exp(scores - of_tap(np.maximum, scores))
    error = (odds / of_tap(np.add, odds) * of_tap(np.add, lesson.earned) - lesson.earned) / TAPS_IN_A_STEP
    by_term = error.take(lesson.candidate) * fades
    output_error = np.array([np.bincount(lesson.entry, each, len(inputs)) for each in by_term], np.float32).T
    narrow_error = np.dot(output_error, outputs.T) * (narrow > 0)
    wide_error = (narrow_error @ second.T) * (wide > 0)
    ones = np.ones(len(inputs), np.float32)
    centred = inputs.T @ wide_error - np.outer(learner.mean, ones @ wide_error)
    return (
        centred / learner.spread[:, None],
        ones @ wide_error,
        wide.T @ narrow_error,
        ones @ narrow_error,
        narrow.T @ output_error,
    )
