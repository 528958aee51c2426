"""Fits the weights of the default ranking and of the guide.

    python benchmarks/train_ranking.py --data FOLDER [--write | --check] [--left-out DIR] [--cache DIR]

Each network is fitted to invented venues first, and then once more to those and the real logs
together. `--write` uses every log, and rewrites reader/core/ranking/weights.json. `--check` fits again, and
fails unless it gets that file's weights again. `--left-out` saves, for each log, weights that never saw it,
which is what benchmarks/quality.py measures. `--cache` keeps the examples: empty it when a feature changes.
"""

import gc
import json
import pickle
import tempfile
from functools import partial
from pathlib import Path

import click
import numpy as np

from invented_venues import FOR_THE_GUIDE, RECIPES, invented_venue
from ranking_examples import Played, for_guide, for_trail, variants
from ranking_fit import fit, learner_for
from reader.core.catalogue import Content, Item
from reader.core.ranking import network
from tools.studies.evaluation.logs import read_log
from tools.studies.parallel import run_all
from tools.studies.running import progress
from tools.tables.options import TableOptions
from tools.tables.ratings import read_ratings

KINDS = {"trail": for_trail, "guide": for_guide}
# Every log gets the same say, whatever its size.
TAPS_OF_A_LOG, TAPS_OF_A_VARIANT, TAPS_OF_AN_INVENTION = 8000, 1000, 1300
FILMS = "ml-1m-liked"
SHIPPED = Path(network.__file__).with_name(network.WEIGHTS_FILE)


def load(folder):
    """A log's items, and its visits without returns."""
    log = read_log(folder)
    return log.items, [list(dict.fromkeys(visit)) for visit in log.visits]


def load_films(folder, pause_s=600, longest=60):
    """A second large catalogue with real habits: what one person rated at one sitting is a visit."""
    ratings = read_ratings(folder, TableOptions())
    films = ((item, ratings.films[item]) for item in ratings.item_ids)
    items = [Item(item, film.title, content=(Content(keywords=film.genres),)) for item, film in films]
    order = np.lexsort((np.random.default_rng(0).random(len(ratings.users)), ratings.times, ratings.users))
    users, times = ratings.users[order], ratings.times[order]
    starts = np.flatnonzero((np.diff(users) != 0) | (np.diff(times) > pause_s)) + 1
    visits = [visit.tolist() for visit in np.split(ratings.items[order], starts)]
    in_time = (visits[place] for place in np.argsort(times[np.append(0, starts)], stable=True))
    return items, [visit for visit in in_time if len(visit) <= longest]


def save_examples(source, data, cache, advance):
    """`source` is the name of a log, or the number of an invented venue."""
    if all((cache / f"{source}.{kind}").exists() for kind in KINDS):
        return
    gc.set_threshold(200_000)
    if isinstance(source, int):
        venues, first_seed = [(invented_venue(source), TAPS_OF_AN_INVENTION)], source
    else:
        log = (load_films if source == FILMS else load)(data / source)
        made = [(each, TAPS_OF_A_VARIANT) for each in variants(*log, np.random.default_rng(0))]
        venues, first_seed = [(log, TAPS_OF_A_LOG), *made], 0
    found = {kind: [] for kind in KINDS}
    for seed, (venue, taps) in enumerate(venues, first_seed):
        played = Played(*venue)
        for kind, examples_of in KINDS.items():
            found[kind].append(examples_of(played, taps, np.random.default_rng(seed)))
    for kind, examples in found.items():
        (cache / f"{source}.{kind}").write_bytes(pickle.dumps(examples))
    advance(1)


def train(kind, cache, logs, folds, advance):
    """For each fold, weights that were fitted without the log of that name."""

    def examples(source):
        return pickle.loads((cache / f"{source}.{kind}").read_bytes())

    gc.disable()
    numbers = range(FOR_THE_GUIDE if kind == "guide" else len(RECIPES))
    invented = [venue for number in numbers for venue in examples(number)]
    learner = learner_for(kind, invented)
    invented, real = learner.lessons(invented), {log: learner.lessons(examples(log)) for log in logs}
    members = {fold: [] for fold in folds}
    for seed in range(learner.recipe.members):
        first = fit(learner, invented, None, learner.recipe.rounds_of_invented, 0.01, seed)
        for fold in folds:
            # Each member sees half of the invented venues' taps again, and all of the logs twice.
            lessons = [lesson for log, own in real.items() if log != fold for lesson in own]
            members[fold].append(fit(learner, invented[seed % 2 :: 2] + 2 * lessons, first, 1, 0.003, seed))
            advance(1 / learner.recipe.members / len(folds))
    return {fold: learner.as_json(own) for fold, own in members.items()}


def as_text(networks):
    """JSON with a line for each feature and each other row."""

    def lines(value, indent):
        inner = indent + " "
        if isinstance(value, dict):
            rows, brackets = (f"{json.dumps(key)}: {lines(each, inner)}" for key, each in value.items()), "{}"
        elif isinstance(value[0], list):
            rows, brackets = (lines(each, inner) for each in value), "[]"
        else:
            return json.dumps(value, separators=(",", ":"))
        return f"{brackets[0]}\n" + ",\n".join(inner + row for row in rows) + f"\n{indent}{brackets[1]}"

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
    tested = [path.parent.name for path in sorted(data.glob("*/visits.csv"))]
    logs, folds = [FILMS, *tested], [None] * (rewrite or check) + tested * bool(left_out)
    with tempfile.TemporaryDirectory() as scratch:
        cache = cache or Path(scratch)
        cache.mkdir(exist_ok=True)
        with progress("Playing") as advance:
            sources = [*logs, *range(len(RECIPES))]
            run_all([partial(save_examples, source, data, cache) for source in sources], None, advance)
        with progress("Fitting") as advance:
            found = run_all([partial(train, kind, cache, logs, folds) for kind in KINDS], None, advance)
    weights = {fold: {kind: own[fold] for kind, own in zip(KINDS, found, strict=True)} for fold in folds}
    for name in tested if left_out else ():
        left_out.mkdir(exist_ok=True)
        (left_out / f"{name}.json").write_text(as_text(weights[name]))
    if check and weights[None] != json.loads(SHIPPED.read_text()):
        raise click.ClickException("The weights differ. Another processor or BLAS can do that.")
    if rewrite:
        SHIPPED.write_text(as_text(weights[None]))


if __name__ == "__main__":
    main()
