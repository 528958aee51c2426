"""The default ranking, tags alone and the guide, against the best central rival.

    python benchmarks/train_ranking.py --data FOLDER --left-out WEIGHTS
    python benchmarks/quality.py --data FOLDER --left-out WEIGHTS [--cases FOLDER] [--cache FILE]

With --left-out, each log is ranked by weights that never saw it. No weights ever saw the cases. The rivals
never change, so --cache keeps their figures. The exit status is 1 if a target is missed.
"""

import json
import sys
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import click
import numpy as np

from emulator.bare_heads import BareHeads
from emulator.readers import in_turn, new_snapshots, rank_turns
from reader.core.ranking.network import Network
from reader.core.ranking.ranker import Ranker
from reader.core.ranking.trail import Trail
from reader.venue import Venue
from tagformat.chips import CHIPS
from tools.studies.evaluation.contenders import Lent, OwnPhones, on_tags, the_papers, tuned
from tools.studies.evaluation.logs import read_log
from tools.studies.evaluation.rivals import CENTRAL, RIVALS
from tools.studies.evaluation.trial import Trial
from tools.studies.parallel import run_all
from tools.studies.running import progress

MEASURES = ("hit", "precision", "next_stop")
OURS = ("10 readers", "tags alone", "guide", "ntag213, 10 readers")
CASES = ("15-timetable", "16-one-way-wing", "17-thin-library")
# A recurrent network of width 48, trained 16 times along each log by a separate program.
GRU = {
    "museum-hecht": (0.881, 0.606, 0.543),
    "city-edinburgh": (0.614, 0.268, 0.486),
    "city-melbourne": (0.380, 0.161, 0.262),
    "park-epcot": (0.719, 0.361, 0.505),
    "park-magic-kingdom": (0.585, 0.269, 0.310),
}
# Release 0.1.0, whose readers had no snapshot, with weights that never saw the log.
RELEASED = {
    "museum-hecht": (0.872, 0.588, 0.631),
    "city-edinburgh": (0.643, 0.277, 0.526),
    "city-melbourne": (0.441, 0.179, 0.341),
    "park-epcot": (0.721, 0.358, 0.496),
    "park-magic-kingdom": (0.612, 0.284, 0.352),
    "shop-online-retail": (0.402, 0.189, 0.229),
}
_folder = click.Path(exists=True, file_okay=False, path_type=Path)


def figures_of(results):
    return {name: [card.estimate(each).value for each in MEASURES] for name, (card, _) in results.items()}


def load(folder, chip="ntag216", settings=None):
    log = read_log(folder)
    venue = Venue.create(log.items, CHIPS[chip], settings)
    return venue, Trial(venue.catalogue, log.visits)


def networks(left_out, log):
    """The ranking's and the guide's. None stands for those that are shipped."""
    if not left_out or log in CASES:
        return None, None
    return tuple(
        Network.from_text((left_out / f"{log}.{kind}.txt").read_text()) for kind in ("trail", "guide")
    )


def ours(folder, left_out, advance):
    (venue, trial), (trail, guide) = load(folder), networks(left_out, folder.name)
    contenders = dict(
        zip(OURS, (Lent(10, Trail(trail)), Lent(0, Trail(trail)), OwnPhones(guide)), strict=False)
    )
    found = on_tags(trial, BareHeads.of(venue), contenders, advance)
    small = BareHeads.of(Venue.create(venue.catalogue.items, CHIPS["ntag213"]))
    return figures_of(found | on_tags(trial, small, {OURS[3]: contenders[OURS[0]]}))


def rivals(folder, advance):
    _, trial = load(folder)
    found = the_papers(trial, advance)
    for name, kind in RIVALS.items():
        if not kind.is_slow_on(trial):
            found |= tuned(trial, name, kind)
    return figures_of(found)


def onward_share(folder):
    """In a wing walked in the catalogue's order, of all that is listed while three items lie ahead."""
    (venue, trial), listed = load(folder), []
    tags, snapshots = BareHeads.of(venue), in_turn(new_snapshots(10, trial.items))
    for index, visit in enumerate(trial):
        turn = tags.turn(visit.tolist(), next(snapshots))
        lists = rank_turns(Ranker(venue.catalogue, venue.settings), [turn], 3).items
        if index >= trial.warm:
            listed.append((lists > visit[:-1, None])[visit[:-1] < trial.items - 3])
    return np.concatenate(listed).mean()


def best(figures, log):
    return np.max([figures[log].get(name, (0, 0, 0)) for name in CENTRAL] + [GRU.get(log, (0, 0, 0))], 0)


def targets(figures, logs, cases):
    over_best = np.array([figures[log][OURS[0]] / best(figures, log) for log in logs])
    alone = np.array([np.divide(figures[log]["tags alone"], RELEASED[log]) for log in logs])
    guide = np.array([np.divide(figures[log]["guide"], figures[log][OURS[0]]) for log in logs])
    for column, (measure, least) in enumerate(zip(MEASURES, (1.02, 1.02, 1), strict=True)):
        yield f"{measure} over the best rival, geometric mean", geometric_mean(over_best[:, column]), least
        yield f"{measure} over the best rival, worst log", over_best[:, column].min(), 0.96
        yield f"{measure} of tags alone over 0.1.0, geometric mean", geometric_mean(alone[:, column]), 0.99
        yield f"{measure} of tags alone over 0.1.0, worst log", alone[:, column].min(), 0.99
        yield (
            f"{measure} of the guide over 10 readers, geometric mean",
            geometric_mean(guide[:, column]),
            0.95,
        )
    for case in cases:
        yield (
            f"precision over the best rival, {case}",
            figures[case][OURS[0]][1] / best(figures, case)[1],
            0.9,
        )
    over_random = (np.divide(each["tags alone"], each["rnd"]).min() for each in figures.values())
    yield "tags alone over rnd, worst measure and log", min(over_random), 1


def table(*rows):
    print()
    for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]):
        print(f"| {' | '.join(row)} |")


def cell(values):
    return "not run" if values is None else " / ".join(f"{value:.3f}".removeprefix("0") for value in values)


@click.command(help=__doc__)
@click.option("--data", envvar="TAGTRAIL_DATA", required=True, type=_folder)
@click.option("--cases", envvar="TAGTRAIL_CASES", type=_folder)
@click.option("--left-out", type=_folder)
@click.option("--cache", type=click.Path(path_type=Path))
@click.option("--jobs", type=int)
def main(data, cases, left_out, cache, jobs):
    logs, cases = [*reversed(RELEASED)], {name: cases / name for name in CASES if cases}
    folders = {log: data / log for log in logs} | cases
    known = json.loads(cache.read_text()) if cache and cache.exists() else {}
    missing = [log for log in folders if log not in known]
    runs = [partial(ours, folder, left_out) for folder in folders.values()]
    with progress("Measuring") as advance:
        found = run_all([*(partial(rivals, folders[log]) for log in missing), *runs], jobs, advance)
    known |= zip(missing, found, strict=False)
    if cache:
        cache.write_text(json.dumps(known))
    figures = {log: known[log] | own for log, own in zip(folders, found[len(missing) :], strict=True)}
    for names in (OURS, ("rnd", "alg", *CENTRAL)):
        rows = [[log, *(cell(each.get(name)) for name in names)] for log, each in figures.items()]
        table(["Hit / precision / next stop", *names], *rows)
    rows = [[log, *(cell(each[name] / best(figures, log)) for name in OURS)] for log, each in figures.items()]
    table(["Over the best central rival", *OURS], *rows)
    judged = list(targets(figures, logs, cases))
    if cases:
        judged.append(("recommendations that point onward in the wing", onward_share(cases[CASES[1]]), 0.95))
    rows = [
        [name, f"{got:.3f}", f"{least}", "met" if got >= least else "MISSED"] for name, got, least in judged
    ]
    table(["Target", "Measured", "At least", ""], *rows)
    sys.exit(any(got < least for _, got, least in judged))


if __name__ == "__main__":
    main()
