"""How the report's time grows, and how good its estimate of the number of visitors is.

    python benchmarks/report_figures.py speed
    python benchmarks/report_figures.py visitors --data FOLDER

Counts come from UPDATE alone, with no emulated chip, which gives the same heads in far less time.
"""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from reader.core.catalogue import Item
from reader.core.stop import Stop
from reader.core.update import update
from reader.storage.backup import Backup, Survey, new_backup, save_backup
from reader.storage.record import Record
from reader.venue import Venue
from tagformat.chips import CHIPS
from tools.report.counts import period_counts
from tools.report.usage import Usage
from tools.tables.visits import read_visits

LOGS = "museum-hecht city-edinburgh city-melbourne park-epcot park-magic-kingdom shop-online-retail"


class Tags:
    def __init__(self, items: list[Item], chip: str) -> None:
        self.venue = Venue.create(items, CHIPS[chip])
        self.counters = [self.venue.blank_tag(number)[1] for number in range(len(items))]

    def after(self, visits: Iterable[Sequence[int]]) -> Backup:
        for visit in visits:
            stops: list[Stop] = []
            for number in dict.fromkeys(visit):
                found = self.counters[number]
                head = update(found.head, number, stops, self.venue.settings)
                self.counters[number] = found._replace(head=head)
                stops.append(Stop(number, found.head))
        records = {n: Record.of(f"{n:014X}", self.venue.chip, each) for n, each in enumerate(self.counters)}
        return new_backup(self.venue, records, emulated=False)._replace(survey=Survey.TESTED)


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("sizes", nargs=-1, type=int)
def speed(sizes: tuple[int, ...]) -> None:
    """CPU seconds of the whole command, on rounds that are two taps an item apart."""
    rng = random.Random(1)
    for size in sizes or (6_000, 24_000, 60_000):
        tags = Tags([Item(str(n), f"Item {n}", f"Shelf {n // 300}") for n in range(size)], "ntag216")
        with tempfile.TemporaryDirectory() as folder:
            for name in ("old", "new"):
                starts = (rng.randrange(size - 40) for _ in range(size // 2))
                save_backup(Path(folder, name), tags.after(rng.sample(range(n, n + 40), 4) for n in starts))
            for words in (["new"], ["new", "--since", "old"]):
                before = sum(os.times()[2:4])
                command = [sys.executable, "-m", "tools", "report", *words]
                subprocess.run(command, cwd=folder, check=True, capture_output=True)
                click.echo(f"{size:>7,} items, {' '.join(words):16} {sum(os.times()[2:4]) - before:5.1f} s")


@main.command()
@click.option("--data", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--most-visits", default=10_000, show_default=True)
def visitors(data: Path, most_visits: int) -> None:
    """The true number and the report's, for each whole log and for its last fifth as a period."""
    for name in LOGS.split():
        log = read_visits(data / name / "visits.csv").visits[:most_visits]
        ids = sorted({item for visit in log for item in visit.items})
        numbers = {item: number for number, item in enumerate(ids)}
        visits, cut = [[numbers[item] for item in visit.items] for visit in log], len(log) * 4 // 5
        for chip in ("ntag216", "ntag213"):
            tags, cells = Tags([Item(item, item) for item in ids], chip), []
            earlier, latest = tags.after(visits[:cut]), tags.after(visits[cut:])
            for start, true in ((None, len(visits)), (earlier, len(visits) - cut)):
                found = Usage(period_counts(start, latest), latest, start).visitors
                figure = found.estimate and f"{found.estimate:,} ({found.estimate / true - 1:+.1%})"
                cells.append(f"{true:>6,}: {figure or f'{found.least:,} to {found.most:,}':18}")
            click.echo(f"{name:20} {chip}  {' '.join(cells)}")


if __name__ == "__main__":
    main()
