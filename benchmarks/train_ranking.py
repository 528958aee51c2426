"""Fits the default ranking's weights, and measures them by leaving each log out in turn.

    python benchmarks/train_ranking.py --data FOLDER [--write]

Each row of the table comes from weights that never saw that log. `--write` then fits all the logs and
rewrites reader/core/ranking/weights.py.
"""

from pathlib import Path

import click
import numpy as np
from scipy.optimize import minimize

from emulator.measures import steps_ahead, warm_up
from emulator.playback import Playback
from reader.core.ranking import trail, weights
from reader.core.ranking.ranker import Ranker
from reader.venue import Venue
from tagformat.chips import CHIPS
from tools.tables.catalogue import read_catalogue
from tools.tables.visits import read_visits

HIDDEN_UNITS = 12
WEIGHT_DECAY = 6e-5
# Every log gets the same say, whatever its size. Small tags get a smaller one.
TAPS_TO_FIT = {"ntag216": 4000, "ntag213": 400}
TAPS_TO_KEEP = 30_000


def load(folder):
    items = read_catalogue(folder / "items.csv")
    numbers = {item.id: number for number, item in enumerate(items)}
    log = read_visits(folder / "visits.csv")
    return items, [list(dict.fromkeys(numbers[item] for item in visit.items)) for visit in log.visits]


def examples(items, visits, chip, settings=None):
    """For scored taps: each candidate's features, and how many stops later it was visited (-1: no item)."""
    venue = Venue.create(items, CHIPS[chip], settings)
    ranker, first = Ranker(venue.catalogue, venue.settings), warm_up(len(visits))
    stride = 1 + sum(map(len, visits)) // TAPS_TO_KEEP
    walks = Playback.of(venue).walks(visits)
    kept = (walk for index, walk in enumerate(walks) if index >= first and (index - first) % stride == 0)
    found = [
        trail.gather(taps, venue.settings.half_life, trail.SHORTLIST)
        for taps in ranker.batches(kept, "all but last")
    ]
    candidates = np.concatenate([part.items for part in found])
    ahead = np.where(candidates == ranker.site.nothing, -1, steps_ahead(visits[first::stride], candidates))
    return np.concatenate([part.features for part in found], 1, dtype=np.float32), ahead


def sample(features, ahead, taps):
    chosen = np.random.default_rng(0).permutation(len(ahead))[:taps]
    real = ahead[chosen] >= 0
    return features[:, chosen][:, real].T, ahead[chosen][real]


def fit(samples, steps=250):
    features, ahead = map(np.concatenate, zip(*samples, strict=True))
    truth = np.stack([ahead > 0, ahead == 1], 1).astype(np.float32)
    shapes = [(features.shape[1], HIDDEN_UNITS), (HIDDEN_UNITS,), (HIDDEN_UNITS, 2), (2,)]
    ends = np.cumsum([np.prod(shape) for shape in shapes])

    def layers(flat):
        parts = np.split(flat.astype(np.float32), ends[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]

    def loss(flat):
        hidden, hidden_bias, output, output_bias = layers(flat)
        inner = np.tanh(features @ hidden + hidden_bias)
        logits = inner @ output + output_bias
        odds = np.exp(logits)
        value = (np.log1p(odds) - truth * logits).sum(dtype=float) / len(truth)
        error = (odds / (1 + odds) - truth) / len(truth)
        inner_error = (error @ output.T) * (1 - inner * inner)
        gradient = [
            features.T @ inner_error + 2 * WEIGHT_DECAY * hidden,
            inner_error.sum(0),
            inner.T @ error + 2 * WEIGHT_DECAY * output,
            error.sum(0),
        ]
        penalty = WEIGHT_DECAY * ((hidden**2).sum() + (output**2).sum())
        return value + penalty, np.concatenate([part.ravel() for part in gradient], dtype=float)

    start = np.random.default_rng(0).normal(0, 0.2, ends[-1])
    return layers(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": steps}).x)


def measure(layers, features, ahead):
    scores = np.where(ahead < 0, -1, trail.blend(trail.chances(features, layers)))
    best = np.take_along_axis(ahead, np.argsort(-scores, kind="stable")[:, :3], 1)
    return (best > 0).any(1).mean(), (best > 0).mean(), (best == 1).any(1).mean()


def write(layers):
    lines = [
        '"""The default ranking\'s weights, as benchmarks/train_ranking.py wrote them."""',
        "",
        "# fmt: off",
    ]
    for name, layer in zip(("HIDDEN", "HIDDEN_BIAS", "OUTPUT", "OUTPUT_BIAS"), layers, strict=True):
        rows = [", ".join(f"{value:6.3f}" for value in row) for row in np.atleast_2d(layer)]
        lines += [
            f"{name} = [",
            *(f"    [{row}]," if layer.ndim == 2 else f"    {row}," for row in rows),
            "]",
        ]
    Path(weights.__file__).write_text("\n".join(lines) + "\n")


@click.command(help=__doc__)
@click.option("--data", envvar="TAGTRAIL_DATA", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--write", "rewrite", is_flag=True)
def main(data, rewrite):
    logs = {path.parent.name: load(path.parent) for path in sorted(data.glob("*/visits.csv"))}
    sets = {(name, chip): examples(*log, chip) for name, log in logs.items() for chip in TAPS_TO_FIT}
    samples = {key: sample(*found, TAPS_TO_FIT[key[1]]) for key, found in sets.items()}
    print(f"{'Left out':<22}" + "".join(f"{chip + ' hit / precision / next':>34}" for chip in TAPS_TO_FIT))
    for name in logs:
        layers = fit([found for key, found in samples.items() if key[0] != name])
        cells = (
            "{:.3f} / {:.3f} / {:.3f}".format(*measure(layers, *sets[name, chip])) for chip in TAPS_TO_FIT
        )
        print(f"{name:<22}" + "".join(f"{cell:>34}" for cell in cells), flush=True)
    if rewrite:
        write(fit(samples.values()))


if __name__ == "__main__":
    main()
