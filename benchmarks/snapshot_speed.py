"""How fast a device with a full snapshot starts, ranks and saves.

    python benchmarks/snapshot_speed.py [--items 60000]

The counts are invented: every tag has a full head, which is the most that a snapshot can hold.
"""

import argparse
import resource
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from emulator.field import touch
from emulator.store import Tags
from reader import History, Reader, Snapshot, Venue
from reader.core.catalogue import Item
from reader.folder import create_folder
from reader.storage.place import SNAPSHOT_FILE, Place
from reader.storage.snapshot import SavedSnapshot, StoredRow
from tagformat.chips import CHIPS
from tagformat.head import Entry

_START = """
import sys
from reader import Reader, Snapshot, Venue
venue = Venue.load(sys.argv[1])
Reader(venue, snapshot=Snapshot(venue, sys.argv[1]))
"""
_VISITS, _STOPS = 60, 8


def full_row(venue: Venue, number: int, rng: Random) -> StoredRow:
    counters = venue.blank_tag(number)[1]
    head, items = counters.head, len(venue.catalogue)
    head.visits = 150
    for bucket in range(head.shape.buckets):
        choices = range(bucket, items, head.shape.buckets)
        others = rng.sample(choices, min(head.shape.ways, len(choices)))
        head.set_bucket(bucket, [Entry(item, rng.randint(1, 9), 1) for item in others if item != number])
    return StoredRow.of(head)


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(items: int, folder: Path) -> None:
    rng = Random(0)
    venue = Venue.create(
        [Item(str(n), f"Item {n}", f"Shelf {n // 200}") for n in range(items)], CHIPS["ntag216"]
    )
    create_folder(folder, venue)
    SavedSnapshot(Place(folder)).give({n: full_row(venue, n, rng) for n in range(items)})
    starts = []
    for _ in range(3):
        wall, cpu = time.perf_counter(), children_cpu_s()
        subprocess.run([sys.executable, "-c", _START, folder], check=True)
        starts.append((time.perf_counter() - wall, children_cpu_s() - cpu))
    reader, tags, lists_ms = Reader(venue, snapshot=Snapshot(venue, folder)), Tags(venue), []
    for _ in range(_VISITS):
        history = History()
        for number in rng.sample(range(items), _STOPS):
            tag, began = touch(tags[number]), time.perf_counter()
            reader.tap(
                tag, history, on_ready=lambda *_, at=began: lists_ms.append(1000 * (time.perf_counter() - at))
            )
    print(
        f"{items:,} items: start {min(starts)[0]:.2f} s ({min(starts)[1]:.2f} CPU s); "
        "from the tag to its list, "
        "with saves under way: "
        f"median {median(lists_ms):.1f} ms, 99% {quantiles(lists_ms, n=100)[-1]:.1f} ms; "
        f"file {(folder / SNAPSHOT_FILE).stat().st_size / 1e6:.1f} MB"
    )
    reader.snapshot.wait_until_saved()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, action="append")
    for count in parser.parse_args().items or (150, 60_000):
        with TemporaryDirectory() as scratch:
            measure(count, Path(scratch, "venue"))
