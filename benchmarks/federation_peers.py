"""The federation against centralised peers, on the same split: error and time. Linux only.

    python -m venv PEERS && PEERS/bin/pip install scikit-surprise lenskit
    python benchmarks/federation_peers.py DATA --peers-python PEERS/bin/python [--cache FOLDER]

DATA is a MovieLens folder. Our time runs from ratings in memory to the last prediction, and includes filling
the stores and starting the processes. A peer's includes neither a store nor its imports. Runs take turns, so
that they meet the same machine. Exits with 1 if our MAE is more than 0.005 above `surprise:user-knn`.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from federation import limits
from tools.studies.second_paper import splits
from tools.studies.second_paper.trial import started
from tools.tables.ratings import read_ratings

RIVALS = ("surprise:user-knn", "lenskit:user-knn")
"""Surprise's KNNBaseline with pearson_baseline, and LensKit's UserKNNScorer."""
PEERS = (*RIVALS, "surprise:item-knn", "surprise:means", "surprise:svd", "surprise:svd++", "lenskit:als")


def cpu_seconds():
    """Of this process and all that it started. The fork server still runs, so it is read from /proc."""
    children = [
        pid for file in Path("/proc/self/task").glob("*/children") for pid in file.read_text().split()
    ]
    ticks = sum(int(n) for pid in children for n in Path(f"/proc/{pid}/stat").read_text().split()[13:17])
    return sum(os.times()[:4]) + ticks / os.sysconf("SC_CLK_TCK")


def print_trial(path, repositories, seed):
    data = read_ratings(Path(path))
    wall, cpu = time.perf_counter(), cpu_seconds()
    with started(data, repositories, seed, [limits.DEFAULT_SCHEME], limits.FLOOR) as trial:
        outcome = trial.run(limits.DEFAULT_SCHEME)
    wall, cpu = time.perf_counter() - wall, cpu_seconds() - cpu
    print(json.dumps({"mae": outcome.mae, "rmse": outcome.rmse, "seconds": wall, "cpu_seconds": cpu}))


def ours(path, repositories, seed):
    """In a new process, so that every run pays for starting the fork server."""
    call = f"from federation_peers import *; print_trial({str(path.resolve())!r}, {repositories}, {seed})"
    return json.loads(subprocess.check_output([sys.executable, "-c", call], cwd=Path(__file__).parent))


def theirs(data, peer, seed, python, cached):
    if not cached.exists():
        columns = {"user_id": data.users, "item_id": data.items, "rating": data.values.astype(float)}
        parts = dict(zip(("train", "test"), splits.hold_out(len(data), seed), strict=True))
        split = cached.with_suffix(".npz")
        np.savez(split, **{f"{p}_{c}": columns[c][rows] for p, rows in parts.items() for c in columns})
        script = Path(__file__).with_name("federation_one_peer.py")
        output = subprocess.check_output([python, script, peer, split], text=True)
        cached.write_text(output.splitlines()[-1])
        split.unlink()
    return json.loads(cached.read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers-python", required=True)
    parser.add_argument(
        "--peers", nargs="*", choices=PEERS[2:], default=PEERS[2:], help="beside the two rivals"
    )
    parser.add_argument("--repositories", type=int, default=4)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--cache", type=Path, help="reuse the peers' results from this folder")
    options = parser.parse_args()
    data, runs = read_ratings(options.data), {}
    with tempfile.TemporaryDirectory() as scratch:
        cache = options.cache or Path(scratch)
        cache.mkdir(parents=True, exist_ok=True)
        for seed in range(options.seeds):
            runs.setdefault("tagtrail", []).append(ours(options.data, options.repositories, seed))
            for peer in (*RIVALS, *options.peers):
                cached = cache / f"{options.data.name}-{seed}-{peer.replace(':', '-')}.json"
                runs.setdefault(peer, []).append(theirs(data, peer, seed, options.peers_python, cached))

    def mean(model, figure):
        return np.mean([run[figure] for run in runs[model]])

    print("| Model | MAE | RMSE | Wall s | CPU s | Seeds on which ours is lower |\n|---|---|---|---|---|---|")
    for model, found in runs.items():
        wins = sum(mine["mae"] < run["mae"] for mine, run in zip(runs["tagtrail"], found, strict=True))
        print(
            f"| {model} {found[0].get('release', '')} | {mean(model, 'mae'):.4f} | {mean(model, 'rmse'):.4f} "
            f"| {mean(model, 'seconds'):.1f} | {mean(model, 'cpu_seconds'):.1f} | {wins} of {len(found)} |"
        )
    for figure in ("seconds", "cpu_seconds"):
        ratio = min(mean(rival, figure) for rival in RIVALS) / mean("tagtrail", figure)
        print(f"The faster rival takes {ratio:.1f} times our {figure}.")
    sys.exit(int(mean("tagtrail", "mae") > mean(RIVALS[0], "mae") + 0.005))


if __name__ == "__main__":
    main()
