"""Fits the weights of the default ranking and of the guide.

    python benchmarks/train_ranking.py --data FOLDER [--write] [--left-out DIR]

Each network is fitted to invented venues first, and then to the real logs with some invented taps among
them. `--write` uses every log, and rewrites reader/core/ranking/weights.py. `--left-out` saves, for each log,
networks that never saw it, which is what benchmarks/quality.py measures.
"""

import textwrap
from functools import partial
from pathlib import Path

import click
import numpy as np

from invented_venues import invented_venues
from ranking_examples import for_guide, for_trail, joined, variants
from reader.core.ranking import weights
from reader.core.ranking.network import Network
from tools.studies.evaluation.logs import read_log
from tools.studies.parallel import run_all
from tools.studies.running import progress

KINDS = {"trail": for_trail, "guide": for_guide}
HIDDEN_UNITS = 32
MEMBERS = {"trail": 4, "guide": 1}
"""So many networks are fitted from different starts, and joined into one."""
# Every log gets the same say, whatever its size.
TAPS_OF_A_LOG, TAPS_OF_A_VARIANT, TAPS_OF_AN_INVENTION = 6000, 600, 800
INVENTED_SHARE_BESIDE_REAL = 0.2
WEIGHT_DECAY, BATCH_TAPS = 3e-5, 128


def load(folder):
    """A log's items, and its visits without returns."""
    log = read_log(folder)
    return log.items, [list(dict.fromkeys(visit)) for visit in log.visits]


def fit(examples, start, rounds, rate, seed):
    """Adam on the log loss of both chances, with a rate that falls to zero."""
    rng, names = np.random.default_rng(seed), examples.names
    centre = examples.features[::7].mean((0, 1), dtype=np.float64).astype(np.float32)
    if start is None:
        layers = [rng.normal(0, len(names) ** -0.5, (len(names), HIDDEN_UNITS)), np.zeros(HIDDEN_UNITS)]
        layers += [rng.normal(0, 0.1, (HIDDEN_UNITS, 2)), np.array([-2.0, -3.0])]
    else:
        layers = [start.hidden, start.hidden_bias + centre @ start.hidden, start.output, start.output_bias]
    layers = [layer.astype(np.float32) for layer in layers]
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    order = np.concatenate([rng.permutation(len(examples.ahead)) for _ in range(rounds)])
    steps = len(order) // BATCH_TAPS
    for step, chosen in enumerate(order[: steps * BATCH_TAPS].reshape(steps, -1), 1):
        inputs = examples.features[chosen].reshape(-1, len(names)).astype(np.float32) - centre
        pace = rate * (1 - step / (steps + 1)) * min(1, step / 50)
        found = gradients(layers, inputs, examples.ahead[chosen].reshape(-1, 1))
        for layer, gradient, mean, square in zip(layers, found, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            layer -= pace * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
            # Weights that decay for ever become numbers so small that the processor slows down.
            layer[np.abs(layer) < 1e-7] = 0
    layers[1] -= centre @ layers[0]
    return Network(names, *layers)


def gradients(layers, inputs, ahead):
    hidden, hidden_bias, output, output_bias = layers
    inner = np.maximum(inputs @ hidden + hidden_bias, 0)
    chances = 1 / (1 + np.exp(-(inner @ output + output_bias)))
    error = (chances - np.hstack([ahead > 0, ahead == 1])) * (ahead >= 0) / np.float32(len(ahead))
    inner_error = (error @ output.T) * (inner > 0)
    return (
        inputs.T @ inner_error + WEIGHT_DECAY * hidden,
        inner_error.sum(0),
        inner.T @ error + WEIGHT_DECAY * output,
        error.sum(0),
    )


def averaged(members):
    """One wide network, whose log odds are the mean of the members'."""
    names, hidden, hidden_bias, output, output_bias = zip(*members, strict=True)
    layers = (
        np.hstack(hidden),
        np.hstack(hidden_bias),
        np.vstack(output) / len(members),
        np.mean(output_bias, 0),
    )
    return Network(names[0], *layers)


def train(kind, logs, folds, advance):
    """For each fold, a network fitted without the log of that name."""
    examples_of, invented, real = KINDS[kind], [], {}
    venues = list(invented_venues().values())
    for venue in venues:
        invented.append(examples_of(*venue, TAPS_OF_AN_INVENTION))
        advance(0.5 / len(venues))
    for name, log in logs.items():
        made = [examples_of(*each, TAPS_OF_A_VARIANT) for each in variants(*log, np.random.default_rng(0))]
        real[name] = joined([examples_of(*log, TAPS_OF_A_LOG), *made])
        advance(0.2 / len(logs))
    invented, found = joined(invented), {}
    firsts = [fit(invented, None, 5, 0.01, seed) for seed in range(MEMBERS[kind])]
    for fold in folds:
        members = []
        for seed, first in enumerate(firsts):
            some = invented.sample(INVENTED_SHARE_BESIDE_REAL * len(invented.ahead), seed)
            examples = joined([some, *(each for name, each in real.items() if name != fold)])
            members.append(fit(examples, first, 2, 0.006, seed))
        found[fold] = averaged(members)
        advance(0.3 / len(folds))
    return found


def write(networks):
    lines = ['"""The networks\' weights in thousandths, as benchmarks/train_ranking.py wrote them."""', ""]
    lines += [f'{name.upper()} = """\n{as_text(network)}\n"""' for name, network in networks.items()]
    Path(weights.__file__).write_text("\n".join(lines) + "\n")


def as_text(network):
    """What `Network.from_text` reads."""
    later, next_ = np.vstack([network.output, network.output_bias]).T
    rows = {**dict(zip(network.names, network.hidden, strict=True))}
    rows |= {"bias": network.hidden_bias, "later": later, "next": next_}
    lines = (" ".join([name, *(str(round(1000 * weight)) for weight in row)]) for name, row in rows.items())
    return ";\n".join(
        textwrap.fill(line, 108, subsequent_indent="    ", break_on_hyphens=False) for line in lines
    )


@click.command(help=__doc__)
@click.option("--data", envvar="TAGTRAIL_DATA", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--write", "rewrite", is_flag=True)
@click.option("--left-out", type=click.Path(file_okay=False, path_type=Path))
def main(data, rewrite, left_out):
    if not rewrite and not left_out:
        raise click.UsageError("Give --write, --left-out or both.")
    logs = {path.parent.name: load(path.parent) for path in sorted(data.glob("*/visits.csv"))}
    folds = [None] * rewrite + [name for name in logs if left_out]
    with progress("Fitting") as advance:
        runs = [partial(train, kind, logs, folds) for kind in KINDS]
        found = dict(zip(KINDS, run_all(runs, None, advance), strict=True))
    if rewrite:
        write({kind: networks.pop(None) for kind, networks in found.items()})
    for kind, networks in found.items():
        for name, network in networks.items():
            left_out.mkdir(exist_ok=True)
            (left_out / f"{name}.{kind}.txt").write_text(as_text(network))


if __name__ == "__main__":
    main()
