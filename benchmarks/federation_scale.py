"""A repository's memory and speed as its users multiply. Linux only, because it reads /proc.

    python benchmarks/federation_scale.py DATA [--times 1 10] [--scheme factors]

Each user of DATA is copied under new ids, and all are spread over 4 repository processes.
"""

import argparse
import statistics
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from federation import limits
from federation.store import Store
from tools.studies.second_paper.trial import started
from tools.tables.ratings import read_ratings


def multiplied(data, times):
    users = len(data.user_ids)
    return replace(
        data,
        users=np.concatenate([data.users + copy * users for copy in range(times)]),
        items=np.tile(data.items, times),
        values=np.tile(data.values, times),
        user_ids=[f"{copy}-{user}" for copy in range(times) for user in data.user_ids],
    )


def peak_mb(process):
    status = Path(f"/proc/{process.child.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def median_ms(call, repeats):
    seconds = []
    for repeat in range(repeats):
        start = time.perf_counter()
        call(repeat)
        seconds.append(time.perf_counter() - start)
    return round(1000 * statistics.median(seconds), 1)


def measure(data, scheme):
    start = time.perf_counter()
    with started(data, 4, 0, [scheme], limits.FLOOR) as trial:
        ready = time.perf_counter()
        first = trial.processes[0]
        visitor, items = dict.fromkeys(data.item_ids[:5], 5) | {data.item_ids[5]: 1}, data.item_ids[6:9]
        how = {"scheme": scheme, "deadline_s": 600, "fresh": True}
        if scheme == limits.DEFAULT_SCHEME:
            trial.run(scheme)
        stored = Store(first.store).read().users
        command = [sys.executable, "-m", "tools", "federation", "predict", first.store, "--scheme", scheme]
        return {
            "users": len(data.user_ids),
            "ratings": len(data),
            "load and start, s": round(ready - start, 1),
            "fit and test set, s": round(time.perf_counter() - ready, 1),
            "predict, ms": median_ms(lambda _: first.client.predict(visitor, items, **how), 21),
            "top, ms": median_ms(lambda _: first.client.top(visitor, **how), 5),
            "predict command, ms": median_ms(lambda _: subprocess.check_output(command), 5),
            "peak of a repository, MB": round(max(map(peak_mb, trial.processes))),
            "rate, ms": median_ms(lambda n: first.client.rate("newcomer", data.item_ids[n], 4), 21),
            "forget, ms": median_ms(lambda n: first.client.forget(stored[n]), 5),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--scheme", choices=[limits.DEFAULT_SCHEME, "geographical"], default="factors")
    options = parser.parse_args()
    data = read_ratings(options.data)
    columns = [measure(multiplied(data, times), options.scheme) for times in options.times]
    for figure in columns[0]:
        print(f"| {figure} | {' | '.join(f'{column[figure]:,}' for column in columns)} |")


if __name__ == "__main__":
    main()
