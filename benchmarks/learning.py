"""CPU seconds of `learn` and `replay` on a real log, and of adding up many exports of it.

    python benchmarks/learning.py --data FOLDER [--log shop-online-retail] [--no-replay]

Each command runs as a whole process, in a new venue of NTAG216 tags.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import click

EXPORTS = 12


def cpu_seconds(*words: object) -> float:
    before = os.times()
    subprocess.run([sys.executable, "-m", "tools", *map(str, words)], check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


@click.command(help=__doc__)
@click.option("--data", required=True, type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--log", default="shop-online-retail")
@click.option("--replay/--no-replay", default=True)
def main(data: Path, log: str, replay: bool) -> None:
    visits = data / log / "visits.csv"
    heading, *rows = visits.read_text(encoding="utf-8").splitlines()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for venue in ("whole", "parts", "replayed"):
            cpu_seconds("init", venue, "--items", data / log / "items.csv", "--chip", "ntag216")
        print(f"learn, {len(rows):,} rows: {cpu_seconds('learn', 'whole', visits):.1f}")
        step = len(rows) // (EXPORTS + 1) + 1
        for number in range(EXPORTS):
            export = Path(f"{number}.csv")
            export.write_text("\n".join([heading, *rows[number * step :][: 2 * step]]), encoding="utf-8")
            last = cpu_seconds("learn", "parts", export)
        print(f"learn, the last of {EXPORTS} exports that each repeat half of the one before: {last:.1f}")
        if replay:
            print(f"replay: {cpu_seconds('replay', 'replayed', visits):.1f}")


if __name__ == "__main__":
    main()
