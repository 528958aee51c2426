"""The default against the central rivals on six real logs, through real tag bytes.

    python benchmarks/quality.py [--data FOLDER] [--cache FILE] [--logs NAME ...] [--jobs N]

The rivals never change, so --cache keeps their figures. The exit status is 1 if a target is missed.
"""

import argparse
import json
import os
import sys
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np

from emulator.replay import Tally, replay
from emulator.store import Tags
from reader.venue import Venue
from tagformat.chips import CHIPS
from tools.studies.evaluation.comparison import paper_run
from tools.studies.evaluation.contenders import tuned
from tools.studies.evaluation.rival import RowSums
from tools.studies.evaluation.rivals import RIVALS
from tools.studies.evaluation.trial import Trial
from tools.studies.parallel import run_all
from tools.studies.running import progress
from tools.tables.catalogue import read_catalogue
from tools.tables.visits import read_visits

MUSEUM, SHOP = "museum-hecht", "shop-online-retail"
LOGS = (SHOP, MUSEUM, "city-edinburgh", "city-melbourne", "park-epcot", "park-magic-kingdom")
MEASURES = ("hit", "precision", "next_stop")
OURS = ("ntag216", "ntag213")
CENTRAL = ("popularity", "deshp", "ease", "markov")
CONTENDERS = (*OURS, "alg", "alg-tags", *CENTRAL)


class Ridge(NamedTuple):
    ridge: int


class Ease(RowSums):
    """Steck's EASE, refitted 25 times along the log. It is dense, which keeps it out of `evaluate`."""

    SETTINGS = (Ridge(50), Ridge(500))
    REFITS = 25

    def __init__(self, trial):
        super().__init__(trial)
        self.gram, self.seen = np.zeros((trial.items, trial.items), np.float32), 0
        self.model = np.zeros((trial.items, len(self.SETTINGS), trial.items), np.float32)

    def learn(self, visit):
        super().learn(visit)
        self.gram[np.ix_(visit, visit)] += 1
        self.seen += 1
        if self.seen % max(1, len(self.trial) // self.REFITS) == 0:
            identity = np.eye(len(self.gram), dtype=np.float32)
            for index, (ridge,) in enumerate(self.SETTINGS):
                inverse = np.linalg.inv(self.gram + ridge * identity)
                self.model[:, index] = identity - inverse / inverse.diagonal()

    def candidates(self, visit):
        return None

    def scores(self, stops, columns):
        yield self.model[stops].take(columns, 2).cumsum(0)


def measure(folder, contender, advance):
    venue = Venue.create(read_catalogue(folder / "items.csv"), CHIPS.get(contender, CHIPS[OURS[0]]))
    numbers = venue.catalogue.numbers
    visits = [[numbers[item] for item in visit.items] for visit in read_visits(folder / "visits.csv").visits]
    if contender in OURS:
        tally = Tally(venue.catalogue, len(visits), 3)
        for taps in replay(Tags(venue), visits):
            tally.add(taps)
            advance(1 / len(visits))
        return list(map(tally.summary().get, MEASURES))
    trial, kinds = Trial(venue.catalogue, visits), RIVALS | {"ease": Ease}
    results = (
        paper_run(trial)(advance) if contender == "alg-tags" else tuned(trial, kinds[contender], advance)
    )
    return [results[0].card.estimate(name).value for name in MEASURES]


def ratios(figures, logs, name, rivals, ours=OURS[0]):
    """By log: ours over the best of the rivals."""
    at = MEASURES.index(name)
    return {
        log: figures[f"{log} {ours}"][at] / max(figures[f"{log} {r}"][at] for r in rivals) for log in logs
    }


def targets(figures, logs):
    over = partial(ratios, figures, logs)
    for name in MEASURES[:2]:
        yield f"{name} over deshp, geometric mean", geometric_mean(over(name, ["deshp"]).values()), 1.05
        yield f"{name} over deshp, worst log", min(over(name, ["deshp"]).values()), 0.98
    next_stop = over("next_stop", ["deshp"])
    yield "next_stop over deshp, geometric mean", geometric_mean(next_stop.values()), 1.35
    yield from ((f"next_stop over deshp, {log}", next_stop[log], 2) for log in (MUSEUM, SHOP) if log in logs)
    for name in MEASURES:
        yield f"{name} over alg, worst log", min(over(name, ["alg", "alg-tags"]).values()), 1
    if small := [log for log in logs if log != SHOP]:
        kept = ratios(figures, small, "precision", OURS[:1], OURS[1])
        yield "precision that ntag213 keeps on the small logs", geometric_mean(kept.values()), 0.9


def table(*rows):
    print()
    for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]):
        print(f"| {' | '.join(row)} |")


def report(figures, logs):
    """Print the tables, and say whether every target is met."""
    cells = {key: " / ".join(f"{value:.3f}" for value in values) for key, values in figures.items()}
    rows = [[log, *(cells[f"{log} {contender}"] for contender in CONTENDERS)] for log in logs]
    table(["Hit / precision / next stop", *CONTENDERS], *rows)
    judged = list(targets(figures, logs))
    rows = [
        [name, f"{got:.3f}", f"{least}", "met" if got >= least else "MISSED"] for name, got, least in judged
    ]
    table(["Target", "Measured", "At least", ""], *rows)

    def against_best(log, name):
        ratio, rival = min((ratios(figures, [log], name, [rival])[log], rival) for rival in CENTRAL)
        return f"{ratio:.3f} ({rival})"

    means = [f"{geometric_mean(ratios(figures, logs, name, CENTRAL).values()):.3f}" for name in MEASURES]
    rows = [[log, *(against_best(log, name) for name in MEASURES)] for log in logs]
    table(["Over the best central rival", *MEASURES], *rows, ["geometric mean", *means])
    return all(got >= least for _, got, least in judged)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    data = os.environ.get("TAGTRAIL_DATA")
    parser.add_argument("--data", type=Path, default=data, required=not data, help="default: TAGTRAIL_DATA")
    parser.add_argument("--cache", type=Path, help="a JSON file for the rivals' figures")
    parser.add_argument("--logs", nargs="+", choices=LOGS, default=LOGS)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    cache = options.cache
    figures = json.loads(cache.read_text()) if cache and cache.exists() else {}
    runs = {
        f"{log} {contender}": partial(measure, options.data / log, contender)
        for log in options.logs
        for contender in CONTENDERS
        if f"{log} {contender}" not in figures
    }
    with progress("Measuring") as advance:
        figures |= zip(runs, run_all(list(runs.values()), options.jobs, advance), strict=True)
    if cache:
        cache.write_text(json.dumps({key: row for key, row in figures.items() if not key.endswith(OURS)}))
    sys.exit(not report(figures, options.logs))


if __name__ == "__main__":
    main()
