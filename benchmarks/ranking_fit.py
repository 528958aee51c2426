"""Fitting one network to packets of examples, by Adam on a softmax over each tap's candidates."""

from typing import NamedTuple

import numpy as np

from reader.core.ranking.guide_rows import FADES

HIDDEN_UNITS = 36
WEIGHT_DECAY, TAPS_IN_A_STEP = 3e-5, 128
_OF_EARLIER_STOPS = ("_quick", "_slow", "earlier", "stops_so_far")
# By the number of rows that are summed less one, by lag, and by output: what a score is multiplied by.
_GUIDE_FADES = np.array([[(step, taste) for step, _ in FADES] for _, taste in FADES]) / np.array(FADES[0])


class Lesson(NamedTuple):
    """A packet as the fitting needs it."""

    features: np.ndarray
    entry: np.ndarray
    fade: np.ndarray
    """By term: its row in the learner's `fades`."""
    candidate: np.ndarray
    earned: np.ndarray
    """By candidate: for being visited later, and for being visited next."""
    candidates: np.ndarray


class Learner(NamedTuple):
    names: list
    columns: list
    """Where those features are in the examples."""
    mean: np.ndarray
    spread: np.ndarray
    fades: np.ndarray
    """Rows of a factor for each output."""

    def lessons(self, venues):
        """A point is worth more where few are earned, since every venue's figures count by their ratios."""
        found = []
        for _, packets in venues:
            packets = [packet for packet in packets if len(packet.ahead)]
            earned = [np.stack([each.ahead > 0, each.ahead == 1], 1) for each in packets]
            usual = sum(each.sum(0) for each in earned) / max(
                1, sum(len(each.candidates) for each in packets)
            )
            for (features, entry, lag, candidate, _, candidates), points in zip(packets, earned, strict=True):
                tap, longest = (
                    np.arange(len(candidates)).repeat(candidates)[candidate],
                    np.zeros(len(candidates), lag.dtype),
                )
                np.maximum.at(longest, tap, lag)
                fade, points = longest[tap] * len(FADES) + lag, (points / (usual + 0.2)).astype(np.float32)
                found.append(Lesson(features, entry, fade, candidate, points, candidates[candidates > 0]))
        return found

    def as_json(self, layers, next_stop_say):
        """For `Network.from_json`, with the rescaling of the features worked in."""
        hidden, bias, outputs = (layer.astype(float) for layer in layers)
        hidden, (later, next_) = hidden / self.spread[:, None], np.split(outputs, 2, 1)
        return {
            "features": dict(zip(self.names, hidden.round(4).tolist(), strict=True)),
            "bias": (bias - self.mean @ hidden.round(4)).round(4).tolist(),
            "outputs": ((1 - next_stop_say) * later + next_stop_say * next_).T.round(4).tolist(),
        }


def learner_for(kind, venues, without=()):
    names = max(each.names for each in venues)
    unused = (*without, *_OF_EARLIER_STOPS * (kind == "guide"))
    columns = [place for place, name in enumerate(names) if not any(part in name for part in unused)]
    sample = np.concatenate(
        [packet.features[::7, columns] for each in venues for packet in each.packets[::3]]
    )
    mean, spread = sample.mean(0, dtype=float), sample.std(0, dtype=float)
    fades = (_GUIDE_FADES.reshape(-1, 2) if kind == "guide" else np.ones((1, 1))).astype(np.float32)
    return Learner([names[place] for place in columns], columns, mean, np.maximum(spread, 0.1), fades)


def fit(learner, lessons, start, rounds, rate, seed):
    """The rate falls to zero along the way."""
    rng, inputs = np.random.default_rng(seed), len(learner.names)
    start = start or [
        rng.normal(0, inputs**-0.5, (inputs, HIDDEN_UNITS)),
        np.zeros(HIDDEN_UNITS),
        rng.normal(0, 0.1, (HIDDEN_UNITS, 2 * learner.fades.shape[1])),
    ]
    layers = [layer.astype(np.float32) for layer in start]
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    order = np.concatenate([rng.permutation(len(lessons)) for _ in range(rounds)])
    steps = rounds * sum(len(lesson.candidates) for lesson in lessons) // TAPS_IN_A_STEP
    for step, chosen in enumerate(np.array_split(order, steps), 1):
        pace = rate * (1 - step / (steps + 1)) * min(1, step / 50)
        found = gradients(learner, layers, joined([lessons[place] for place in chosen]))
        for layer, gradient, mean, square in zip(layers, found, means, squares, strict=True):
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


def forward(learner, layers, lesson):
    """The features, the hidden units, and the candidates' scores for later and for next."""
    hidden, bias, outputs = layers
    # Rescaling the weights is far quicker than rescaling the features.
    inputs, weights = (
        lesson.features.astype(np.float32),
        np.zeros((lesson.features.shape[1], len(bias)), np.float32),
    )
    weights[learner.columns] = hidden / learner.spread[:, None]
    units = inputs @ weights
    units += (bias - learner.mean @ weights[learner.columns]).astype(np.float32)
    np.maximum(units, 0, out=units)
    fades = learner.fades.T.take(lesson.fade, 1)
    by_goal = (outputs.T @ units.T).take(lesson.entry, 1).reshape(2, *fades.shape)
    scores = [np.bincount(lesson.candidate, (each * fades).sum(0), len(lesson.earned)) for each in by_goal]
    return inputs, units, np.array(scores)


def gradients(learner, layers, lesson):
    hidden, _, outputs = layers
    inputs, units, scores = forward(learner, layers, lesson)
    firsts, earned = lesson.candidates.cumsum() - lesson.candidates, lesson.earned.T

    def of_tap(operation, values):
        return operation.reduceat(values, firsts, 1).repeat(lesson.candidates, 1)

    odds = np.exp(scores - of_tap(np.maximum, scores))
    error = (odds / of_tap(np.add, odds) * of_tap(np.add, earned) - earned) / TAPS_IN_A_STEP
    by_entry = [
        np.bincount(lesson.entry, by_term * fades, len(units))
        for by_term in error.take(lesson.candidate, 1)
        for fades in learner.fades.T.take(lesson.fade, 1)
    ]
    output_error = np.array(by_entry, np.float32).T
    unit_error = np.dot(output_error, outputs.T)
    unit_error *= units > 0
    bias_gradient = np.ones(len(units), np.float32) @ unit_error
    centred = (inputs.T @ unit_error)[learner.columns] - np.outer(learner.mean, bias_gradient)
    return (
        centred / learner.spread[:, None] + WEIGHT_DECAY * hidden,
        bias_gradient,
        units.T @ output_error + WEIGHT_DECAY * outputs,
    )


def averaged(members):
    """One wide network, whose scores are the mean of the members'."""
    hidden, bias, outputs = zip(*members, strict=True)
    return [np.hstack(hidden), np.hstack(bias), np.vstack(outputs) / len(members)]
