"""How fast `evaluate` scores taps beside `implicit`, and how its time and memory grow. Linux only.

    python benchmarks/evaluate_speed.py [--data FOLDER] [--only scoring|growth] [--visitors N] [--times 1 10]

Both sides give the top 3 for the same histories, on one thread, and the best CPU time of a few turns counts.
`implicit` is fitted once, with its default of 20 neighbours, and building its input is not timed.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import product
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix

from emulator.bare_heads import BareHeads
from reader.core.ranking.ranker import Ranker
from reader.core.ranking.tap_batch import Walk
from reader.venue import Venue
from tagformat.chips import CHIPS
from tools.tables.catalogue import read_catalogue
from tools.tables.visits import read_visits
from tools.tables.writing import write_csv

SMALL, LARGE = "park-magic-kingdom", "shop-online-retail"
TOP, TURNS, MOST_TAPS = 3, 3, 30_000


def timed(call):
    started = time.process_time()
    return call(), time.process_time() - started


def as_matrix(rows, items):
    bounds = np.cumsum([0, *map(len, rows)])
    return csr_matrix((np.ones(bounds[-1]), np.concatenate(rows), bounds), shape=(len(rows), items))


def scoring(folder, visitors):
    from implicit.nearest_neighbours import CosineRecommender

    venue = Venue.create(read_catalogue(folder / "items.csv"), CHIPS["ntag216"])
    numbers, log = venue.catalogue.numbers, read_visits(folder / "visits.csv").visits[:visitors]
    visits = [[numbers[item] for item in dict.fromkeys(visit.items)] for visit in log]
    walks, update_s = timed(lambda: list(map(BareHeads.of(venue).walk, visits)))
    model, matrix = CosineRecommender(num_threads=1), as_matrix(visits, len(numbers))
    _, fit_s = timed(lambda: model.fit(matrix, show_progress=False))

    # The last visits, when the tags are fullest.
    last = int(np.searchsorted(np.cumsum([len(visit) - 1 for visit in reversed(visits)]), MOST_TAPS))
    walks, ranker = walks[-last:], Ranker(venue.catalogue, venue.settings)
    histories = as_matrix([v[:stops] for v in visits[-last:] for stops in range(1, len(v))], len(numbers))
    taps, rows = histories.shape[0], list(histories)
    calls = {
        "tagtrail": lambda: ranker.rank(map(Walk.before_end, walks), TOP).items,
        "implicit, one call for all": lambda: model.recommend(np.arange(taps), histories, N=TOP)[0],
        "implicit, rows sliced beforehand": lambda: [model.recommend(0, row, N=TOP) for row in rows],
    }
    best = dict.fromkeys(calls, np.inf)
    for _, (name, call) in product(range(TURNS), calls.items()):
        lists, seconds = timed(call)
        assert len(lists) == taps
        best[name] = min(best[name], seconds)
    return {
        "taps scored": f"{taps:,}",
        **{f"{name}, us a tap": f"{1e6 * seconds / taps:.1f}" for name, seconds in best.items()},
        **{f"times as fast as {name}": f"{best[name] / best['tagtrail']:.2f}" for name in list(calls)[1:]},
        "UPDATE at every tap of the log, s": f"{update_s:.2f}",
        "implicit's one fit, s": f"{fit_s:.2f}",
    }


def resident_mb(pid):
    """Of a process and its children. Pages that they share count once for each."""
    with suppress(OSError):
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6 + sum(map(resident_mb, children))
    return 0


def growth(folder, visitors, times):
    """The whole command, with every chip and rival, on a log that is played several times over."""
    visits = read_visits(folder / "visits.csv").visits[:visitors] * times
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "report").open("w+") as report:
        log = Path(scratch, "visits.csv")
        stops = ((number, item) for number, visit in enumerate(visits) for item in visit.items)
        write_csv(log, ("visitor", "item", "time"), ((*stop, second) for second, stop in enumerate(stops)))
        command = [sys.executable, "-m", "tools", "evaluate", log, "--items", folder / "items.csv", "--json"]
        before, peak = os.times(), 0
        with subprocess.Popen(command, stdout=report) as process:
            while process.poll() is None:
                peak = max(peak, resident_mb(process.pid))
                time.sleep(0.05)
        after = os.times()
        report.seek(0)
        algorithms = json.load(report)["algorithms"]
    return {
        "visitors": f"{len(visits):,}",
        "CPU, s": f"{sum(after[2:4]) - sum(before[2:4]):.0f}",
        "wall, s": f"{after.elapsed - before.elapsed:.0f}",
        "peak of all processes, MB": f"{peak:.0f}",
        **{
            name: " / ".join(f"{row[measure]['value']:.3f}" for measure in ("hit", "precision", "next_stop"))
            for name, row in algorithms.items()
            if times == 1  # A repeated log is learnt by heart.
        },
    }


def show(columns):
    print(f"\n| | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for figure in next(iter(columns.values())):
        print(
            f"| {figure} | {' | '.join(column.get(figure, '') for column in columns.values())} |", flush=True
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    data = os.environ.get("TAGTRAIL_DATA")
    parser.add_argument("--data", type=Path, default=data, required=not data, help="default: TAGTRAIL_DATA")
    parser.add_argument("--only", choices=["scoring", "growth"])
    parser.add_argument("--visitors", type=int, help="use only the first so many of each log")
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10])
    options = parser.parse_args()
    if options.only != "growth":
        show({name: scoring(options.data / name, options.visitors) for name in (SMALL, LARGE)})
    if options.only != "scoring":
        show({f"{LARGE} x {n}": growth(options.data / LARGE, options.visitors, n) for n in options.times})


if __name__ == "__main__":
    main()
