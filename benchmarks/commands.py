"""Wall time of each command as a whole process, and of a tap in the library, in a small and a large venue.

    python benchmarks/commands.py --data FOLDER

Run it from an installed wheel, on an idle machine. The venues are the built-in museum and the shop.
"""

import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from itertools import islice
from pathlib import Path
from statistics import median

import click

from emulator.field import touch
from emulator.store import open_tags
from reader import History, Reader, Venue

LOG_ROWS = 10_000
# Those that change nothing that matters are repeated.
COMMANDS = {
    "init v --items items.csv --chip ntag216 --guide https://example.org/guide/": 1,
    "replay v visits.csv": 1,
    "tap v {item} --visitor me --new-visit": 21,
    "inspect v {item}": 5,
    "image v {item} --out tag.bin": 5,
    "inspect tag.bin": 5,
    "update v --items items.csv": 3,
    "pack v --out v.pack": 3,
    "join v.pack lent": 3,
    "snapshot v --out v.snapshot": 3,
    "merge v v.snapshot": 1,
    "guide v --out site": 1,
    "labels v --out labels.html": 1,
    "flash v": 1,
    "backup v --out v.backup": 1,
    "restore v v.backup --forward": 1,
    "report v.backup": 1,
    "rekey v": 1,
    "evaluate visits.csv --items items.csv --chip ntag216": 1,
    "chips": 1,
    "doctor": 1,
}


def wall_ms(words, repeats):
    def once():
        started = time.perf_counter()
        subprocess.run(words, check=words[-1] != "doctor", capture_output=True)
        return 1000 * (time.perf_counter() - started)

    return median(once() for _ in range(repeats))


def library_tap_ms(venue):
    """The emulator's share is included, so a real reader's processor has less to do."""
    reader, history, times = Reader(venue), History(), []
    with open_tags("v", venue, write=False) as tags:
        for firmware in [tags[number] for number in tags.in_use()[:30]]:
            started = time.perf_counter()
            reader.tap(touch(firmware), history)
            times.append(1000 * (time.perf_counter() - started))
    return median(times)


def measure(source):
    tagtrail = str(Path(sys.executable).with_name("tagtrail"))
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        if source is None:
            subprocess.run([tagtrail, "demo", "--export", "."], check=True, capture_output=True)
        else:
            for name in ("items.csv", "visits.csv"):
                with (source / name).open("rb") as lines:
                    Path(name).write_bytes(b"".join(islice(lines, LOG_ROWS + 1)))
        item = Path("visits.csv").read_text().splitlines()[1].split(",")[1]
        found = {'python -c "import numpy, nfc"': wall_ms([sys.executable, "-c", "import numpy, nfc"], 21)}
        for words, repeats in COMMANDS.items():
            found[words.format(item="ITEM")] = wall_ms(
                [tagtrail, *shlex.split(words.format(item=item))], repeats
            )
        return found | {"Reader.tap": library_tap_ms(Venue.load("v"))}


@click.command(help=__doc__)
@click.option("--data", envvar="TAGTRAIL_DATA", required=True, type=click.Path(exists=True, path_type=Path))
def main(data):
    small, large = measure(None), measure(data.resolve() / "shop-online-retail")
    print("| Wall time, ms | 30 items | 3,659 items |\n|---|---|---|")
    for name in small:
        print(
            f"| `{name}` | " + " | ".join(f"{ms:,.{ms < 10:d}f}" for ms in (small[name], large[name])) + " |"
        )


if __name__ == "__main__":
    main()
