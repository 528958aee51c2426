"""Lent readers and the guide, with each mix of evidence, against their targets.

    python benchmarks/train_ranking.py --data FOLDER --left-out WEIGHTS
    python benchmarks/quality.py --data FOLDER --left-out WEIGHTS [--cases FOLDER] [--cache FILE]

With --left-out, each log is ranked by weights that never saw it. None ever saw the cases or the built-in
museum. The rivals never change, so --cache keeps their figures. The exit status is 1 if a target is missed.
"""

import json
import sys
from functools import partial
from itertools import pairwise
from pathlib import Path

import click
import numpy as np

from emulator import demo_venue
from emulator.bare_heads import BareHeads
from reader.core.ranking.network import Network
from reader.core.ranking.trail import Trail
from reader.venue import Venue
from tagformat.chips import CHIPS
from tools.studies.evaluation.contenders import Lent, OwnPhones, on_phones, on_tags, the_papers, tuned
from tools.studies.evaluation.guides import DAY_ONE, Mix
from tools.studies.evaluation.logs import read_log
from tools.studies.evaluation.rivals import CENTRAL, RIVALS
from tools.studies.evaluation.trial import Trial
from tools.studies.parallel import run_all
from tools.studies.running import progress

MEASURES = ("hit", "precision", "next_stop")
MIXES = {"day one": DAY_ONE, "0%": Mix(0), "2%": Mix(0.02), "10%": Mix(0.1)}
GUIDES = (*MIXES, "100%")
LEARNT, READERS, ALONE = "learnt logs only", "10 readers", "tags alone"
SHOP, LIBRARY, MUSEUM = "shop-online-retail", "library-classics", "built-in museum"
CASES = ("15-timetable", "16-one-way-wing", "17-thin-library")
# Release 0.2.0, with weights that never saw the log: precision and next stop for each of GUIDES.
RELEASED = {
    SHOP: ((0.082, 0.112), (0.103, 0.083), (0.114, 0.101), (0.143, 0.157), (0.177, 0.220)),
    LIBRARY: ((0.004, 0.003), (0.121, 0.124), (0.119, 0.119), (0.123, 0.126), (0.129, 0.132)),
    "museum-hecht": ((0.417, 0.384), (0.563, 0.391), (0.553, 0.393), (0.558, 0.459), (0.596, 0.643)),
    "city-edinburgh": ((0.242, 0.516), (0.263, 0.463), (0.268, 0.474), (0.272, 0.502), (0.284, 0.530)),
    "city-melbourne": ((0.160, 0.337), (0.194, 0.341), (0.187, 0.335), (0.185, 0.331), (0.193, 0.355)),
    "park-epcot": ((0.217, 0.403), (0.332, 0.500), (0.329, 0.470), (0.347, 0.493), (0.356, 0.522)),
    "park-magic-kingdom": ((0.195, 0.300), (0.265, 0.314), (0.253, 0.289), (0.262, 0.320), (0.274, 0.338)),
}
# The same release's precision, on the cases: with 10 readers, from tags alone, and in the guide at 100%.
RELEASED_CASES = dict(
    zip(CASES, ((0.264, 0.281, 0.217), (0.689, 0.591, 0.713), (0.089, 0.060, 0.095)), strict=True)
)
# And its hit, precision and next stop from tags alone.
RELEASED_ALONE = {
    SHOP: (0.408, 0.191, 0.240),
    "museum-hecht": (0.871, 0.587, 0.672),
    "city-edinburgh": (0.654, 0.283, 0.536),
    "city-melbourne": (0.456, 0.188, 0.368),
    "park-epcot": (0.729, 0.356, 0.532),
    "park-magic-kingdom": (0.603, 0.277, 0.353),
}
_folder = click.Path(exists=True, file_okay=False, path_type=Path)


def figures_of(results):
    return {name: [card.estimate(each).value for each in MEASURES] for name, (card, _) in results.items()}


def load(folder, chip="ntag216", settings=None):
    """With no folder, the built-in museum."""
    if folder:
        _, items, visits, *_ = read_log(folder)
    else:
        items, visits = demo_venue.illustrated_items(), demo_venue.visits(2000, 0)
    venue = Venue.create(items, CHIPS[chip], settings)
    return venue, Trial(venue.catalogue, visits)


def networks(left_out, log):
    """The ranking's and the guide's. None stands for those that are shipped."""
    if not left_out or log not in RELEASED:
        return None, None
    weights = json.loads((left_out / f"{log}.json").read_text())
    return Network.from_json(weights["trail"]), Network.from_json(weights["guide"])


def ours(log, folder, left_out, advance):
    (venue, trial), (trail, guide) = load(folder), networks(left_out, log)
    contenders = {
        READERS: Lent(10, Trail(trail)),
        ALONE: Lent(0, Trail(trail)),
        "100%": OwnPhones(network=guide),
    }
    found = on_tags(trial, BareHeads.of(venue), contenders, advance)
    for name, mix in (MIXES | {LEARNT: Mix(rounds=False, learnt=True)}).items():
        found |= on_phones(trial, BareHeads.of(venue), name, OwnPhones(mix, network=guide))
    return figures_of(found)


def rivals(folder, advance):
    _, trial = load(folder)
    found = the_papers(trial, advance)
    for name, kind in RIVALS.items():
        if not kind.is_slow_on(trial):
            found |= tuned(trial, name, kind)
    return figures_of(found)


def best(figures, log):
    return np.max([figures[log].get(name, (0, 0, 0)) for name in CENTRAL], 0)


def mean(ratios):
    """Geometric, over the logs."""
    return np.exp(np.log(ratios).mean(0))


def targets(figures):
    """Each as its name, the figure measured, and the least that it should be."""
    # By log, guide and measure.
    guides = np.array([[figures[log][name][1:] for name in GUIDES] for log in RELEASED])
    gains = guides / np.array(list(RELEASED.values()))
    yield "Day one: precision in the shop", figures[SHOP]["day one"][1], 0.125
    yield "Day one: precision in the library", figures[LIBRARY]["day one"][1], 0.045
    for place, measure in enumerate(MEASURES[1:]):
        yield f"Day one: {measure} over 0.2.0, worst log", gains[:, 0, place].min(), 0.97
        for name, least in (("0%", (1.07, 1.15)), ("10%", (1.04, 1.07))):
            yield f"{name} lent: {measure} over 0.2.0", mean(gains)[GUIDES.index(name), place], least[place]
        rises = (more / less for less, more in pairwise(mean(guides)[:, place]))
        yield f"More evidence: the smallest rise in {measure}", min(rises), 1
    for log in (SHOP, LIBRARY):
        yield (
            f"Learnt logs only: precision over the best rival, {log}",
            (figures[log][LEARNT] / best(figures, log))[1],
            0.97,
        )
    over_best = np.array([figures[log][READERS] / best(figures, log) for log in RELEASED])
    alone = mean([np.divide(figures[log][ALONE], released) for log, released in RELEASED_ALONE.items()])
    for place, (measure, least) in enumerate(zip(MEASURES, (1.04, 1.04, 1.03), strict=True)):
        yield f"10 readers: {measure} over the best rival", mean(over_best)[place], least
        yield f"10 readers: {measure} over the best rival, worst log", over_best[:, place].min(), 0.98
        yield f"Tags alone: {measure} over 0.2.0", alone[place], 1
    yield (
        "10 readers: precision over deshp, built-in museum",
        figures[MUSEUM][READERS][1] / figures[MUSEUM]["deshp"][1],
        0.95,
    )
    for case in figures.keys() & CASES:
        for name, released in zip((READERS, ALONE, "100%"), RELEASED_CASES[case], strict=True):
            yield f"{case}, {name}: precision", round(figures[case][name][1], 3), released


def table(*rows):
    print()
    for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]):
        print(f"| {' | '.join(row)} |")


def cell(values):
    return "not run" if values is None else " / ".join(f"{value:.3f}".removeprefix("0") for value in values)


def report(figures):
    """Prints the tables, and tells whether every target is met."""
    guides = (*GUIDES, LEARNT)
    table(
        ["Precision / next stop", *guides],
        *([log, *(cell(each[name][1:]) for name in guides)] for log, each in figures.items()),
    )
    for names in ((READERS, ALONE), ("rnd", "alg", *CENTRAL)):
        rows = [[log, *(cell(each.get(name)) for name in names)] for log, each in figures.items()]
        table(["Hit / precision / next stop", *names], *rows)
    table(
        ["Over the best central rival", READERS],
        *([log, cell(each[READERS] / best(figures, log))] for log, each in figures.items()),
    )
    judged = list(targets(figures))
    rows = [
        [name, f"{got:.3f}", f"{least}", "met" if got >= least else "MISSED"] for name, got, least in judged
    ]
    table(["Target", "Measured", "At least", ""], *rows)
    return all(got >= least for _, got, least in judged)


@click.command(help=__doc__)
@click.option("--data", envvar="TAGTRAIL_DATA", required=True, type=_folder)
@click.option("--cases", envvar="TAGTRAIL_CASES", type=_folder)
@click.option("--left-out", type=_folder)
@click.option("--cache", type=click.Path(path_type=Path))
@click.option("--jobs", type=int)
def main(data, cases, left_out, cache, jobs):
    folders = {log: data / log for log in RELEASED} | {name: cases / name for name in CASES if cases}
    folders[MUSEUM] = None
    known = json.loads(cache.read_text()) if cache and cache.exists() else {}
    missing = [log for log in folders if log not in known]
    runs = [partial(ours, log, folder, left_out) for log, folder in folders.items()]
    with progress("Measuring") as advance:
        found = run_all([*(partial(rivals, folders[log]) for log in missing), *runs], jobs, advance)
    known |= zip(missing, found, strict=False)
    if cache:
        cache.write_text(json.dumps(known))
    sys.exit(
        not report({log: known[log] | own for log, own in zip(folders, found[len(missing) :], strict=True)})
    )


if __name__ == "__main__":
    main()
