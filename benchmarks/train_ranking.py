"""Fits the weights of the default ranking and of the guide.

    python benchmarks/train_ranking.py --data FOLDER [--write | --check] [--left-out DIR] [--cache DIR]

Each network is fitted to invented venues first, and then once more to those and the real logs
together. `--write` uses every log, and rewrites reader/core/ranking/weights.json. `--check` fits again, and
fails unless it gets that file's weights again. `--left-out` saves, for each log, weights that never saw it,
which is what benchmarks/quality.py measures. `--cache` keeps the examples: empty it when a feature changes.
"""

import json
import pickle
from pathlib import Path

import click
import numpy as np

from invented_venues import invented_venues
from ranking_examples import Played, for_guide, for_trail, variants
from ranking_fit import averaged, fit, learner_for
from reader.core.ranking import network
from tools.studies.evaluation.logs import read_log
from tools.studies.running import progress

KINDS = {"trail": for_trail, "guide": for_guide}
MEMBERS = 2
"""So many networks are fitted from different starts, and joined into one."""
# Every log gets the same say, whatever its size.
TAPS_OF_A_LOG, TAPS_OF_A_VARIANT, TAPS_OF_AN_INVENTION = 8000, 1000, 1300
ROUNDS_OF_INVENTED = 5
NEXT_STOP_SAY = {"trail": 0.16, "guide": 0.17}
"""A network learns what is visited later, and what next. Its scores are this mix of the two."""
INVENTED = "invented"
SHIPPED = Path(network.__file__).with_name(network.WEIGHTS_FILE)


def load(folder):
    """A log's items, and its visits without returns."""
    log = read_log(folder)
    return log.items, [list(dict.fromkeys(visit)) for visit in log.visits]


def gather(venues):
    """For each kind of network, the examples of these venues, which come with their numbers of taps."""
    found = {kind: [] for kind in KINDS}
    for seed, (venue, taps) in enumerate(venues):
        played = Played(*venue)
        for kind, examples_of in KINDS.items():
            found[kind].append(examples_of(played, taps, np.random.default_rng(seed)))
    return found


def examples_of(name, data, cache):
    saved = cache and cache / f"{name}.pickle"
    if saved and saved.exists():
        return pickle.loads(saved.read_bytes())
    if name == INVENTED:
        found = gather((venue, TAPS_OF_AN_INVENTION) for venue in invented_venues().values())
    else:
        log = load(data / name)
        made = [(each, TAPS_OF_A_VARIANT) for each in variants(*log, np.random.default_rng(0))]
        found = gather([(log, TAPS_OF_A_LOG), *made])
    if saved:
        cache.mkdir(exist_ok=True)
        saved.write_bytes(pickle.dumps(found))
    return found


def train(kind, examples, folds):
    """For each fold, layers that were fitted without the log of that name."""
    learner = learner_for(kind, examples[INVENTED][kind])
    real = {name: learner.lessons(each[kind]) for name, each in examples.items()}
    invented = real.pop(INVENTED)
    firsts = [fit(learner, invented, None, ROUNDS_OF_INVENTED, 0.01, seed) for seed in range(MEMBERS)]
    for fold in folds:
        logs = [lesson for name, own in real.items() if name != fold for lesson in own]
        # Each member sees its own part of the invented venues again, and all of the logs twice.
        members = [
            fit(learner, invented[seed::MEMBERS] + 2 * logs, first, 1, 0.003, seed)
            for seed, first in enumerate(firsts)
        ]
        yield fold, learner, averaged(members)


def as_text(networks):
    """JSON with a line for each feature."""

    def lines(value, indent):
        if not isinstance(value, dict):
            return json.dumps(value, separators=(",", ":"))
        inner = (f"{indent} {json.dumps(key)}: {lines(each, indent + ' ')}" for key, each in value.items())
        return "{\n" + ",\n".join(inner) + f"\n{indent}}}"

    return lines(networks, "") + "\n"


@click.command(help=__doc__)
@click.option("--data", envvar="TAGTRAIL_DATA", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--write", "rewrite", is_flag=True)
@click.option("--check", is_flag=True)
@click.option("--left-out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--cache", type=click.Path(file_okay=False, path_type=Path))
def main(data, rewrite, check, left_out, cache):
    if not (rewrite or check or left_out):
        raise click.UsageError("Give --write, --check or --left-out.")
    logs = [path.parent.name for path in sorted(data.glob("*/visits.csv"))]
    folds = {fold: {} for fold in [None] * (rewrite or check) + logs * bool(left_out)}
    with progress("Fitting") as advance:
        examples = {name: examples_of(name, data, cache) for name in (INVENTED, *logs)}
        advance(0.5)
        for kind in KINDS:
            for fold, learner, layers in train(kind, examples, folds):
                folds[fold][kind] = learner.as_json(layers, NEXT_STOP_SAY[kind])
                advance(0.5 / len(KINDS) / len(folds))
    for name in logs if left_out else ():
        left_out.mkdir(exist_ok=True)
        (left_out / f"{name}.json").write_text(as_text(folds[name]))
    if check and folds[None] != json.loads(SHIPPED.read_text()):
        raise click.ClickException(
            "The weights differ. Another processor, BLAS or number of threads can do that."
        )
    if rewrite:
        SHIPPED.write_text(as_text(folds[None]))


if __name__ == "__main__":
    main()
