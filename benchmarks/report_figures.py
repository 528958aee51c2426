"""How the report's time grows, and how good its estimate of the number of visitors is.

    python benchmarks/report_figures.py speed
    python benchmarks/report_figures.py years
    python benchmarks/report_figures.py visitors --data FOLDER

Counts come from UPDATE alone, with no emulated chip, which gives the same heads in far less time.
"""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

import click

from reader.core.catalogue import Item
from reader.core.stop import Stop
from reader.core.update import update
from reader.folder import create_folder
from reader.storage.counts import encode_counts
from reader.storage.place import Place
from reader.venue import Venue
from tagformat.chips import CHIPS
from tools.history.backups import encode_backup
from tools.history.dates import midnight
from tools.history.facts import DAY, Occasion, Reading, RoundBegun, RoundEnded
from tools.history.history import VenueHistory
from tools.history.listings import listings_of
from tools.history.opening import open_store
from tools.history.store import FactStore, store_in_memory
from tools.report.moments import Moment, period_counts
from tools.report.usage import Usage
from tools.tables.visits import read_visits

LOGS = "museum-hecht city-edinburgh city-melbourne park-epcot park-magic-kingdom shop-online-retail"


class Tags:
    def __init__(self, items: list[Item], chip: str) -> None:
        self.venue = Venue.create(items, CHIPS[chip])
        self.counters = [self.venue.blank_tag(number)[1] for number in range(len(items))]
        self.rounds, self.kept = 0, dict[int, bytes]()

    def round_after(self, store: FactStore, visits: Iterable[Sequence[int]]) -> int:
        """Each call is the last evening of the next month from January 2021. Gives its date."""
        for visit in visits:
            stops: list[Stop] = []
            for number in dict.fromkeys(visit):
                found = self.counters[number]
                head = update(found.head, number, stops, self.venue.settings)
                self.counters[number] = found._replace(head=head)
                stops.append(Stop(number, found.head))
                self.kept.pop(number, None)
        self.rounds += 1
        at = midnight(date(2021 + self.rounds // 12, 1 + self.rounds % 12, 1)) - DAY // 4
        chip, facts = (
            self.venue.chip,
            [*listings_of(self.venue.catalogue)] * (self.rounds == 1) + [RoundBegun()],
        )
        with store.at_once():
            for n, each in enumerate(self.counters):
                counts = self.kept[n] = self.kept.get(n) or store.keep(encode_counts(chip, each))
                visits_now, touches = each.head.visits, each.head.visits + 9 * self.rounds
                facts.append(
                    Reading(n, f"{n:014X}", chip.name, visits_now, counts, touches, 1, Occasion.CHECK)
                )
            store.take((at + place, at, fact) for place, fact in enumerate([*facts, RoundEnded()]))
        return store.last_date


def shelves(size: int) -> Tags:
    return Tags([Item(str(n), f"Item {n}", f"Shelf {n // 300}") for n in range(size)], "ntag216")


def two_taps_an_item(size: int, rng: random.Random) -> Iterable[Sequence[int]]:
    starts = (rng.randrange(size - 40) for _ in range(size // 2))
    return (rng.sample(range(n, n + 40), 4) for n in starts)


def time_command(folder: Path | str, size: int, *words: str) -> None:
    process = subprocess.Popen([sys.executable, "-m", "tools", *words], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{words[0]} failed.")
    cpu_s, megabytes = used.ru_utime + used.ru_stime, used.ru_maxrss // 1024
    click.echo(f"{size:>7,} items, {' '.join(words):28} {cpu_s:5.1f} s {megabytes:5} MB")


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("sizes", nargs=-1, type=int)
def speed(sizes: tuple[int, ...]) -> None:
    """CPU seconds of the whole command, on rounds that are two taps an item apart."""
    rng = random.Random(1)
    for size in sizes or (6_000, 24_000, 60_000):
        tags = shelves(size)
        with tempfile.TemporaryDirectory() as folder, store_in_memory() as store:
            for name in ("old", "new"):
                tags.round_after(store, two_taps_an_item(size, rng))
                Path(folder, name).write_bytes(
                    encode_backup(Place(Path(folder)), VenueHistory(tags.venue, store))
                )
            time_command(folder, size, "report", "new")
            time_command(folder, size, "report", "new", "--since", "old")


@main.command()
@click.argument("size", default=60_000)
@click.option("--months", default=60, show_default=True)
@click.option("--keep", type=click.Path(path_type=Path), help="Make the venue here, and leave it.")
def years(size: int, months: int, keep: Path | None) -> None:
    """CPU seconds of commands after years of monthly rounds, with two taps an item between rounds."""
    rng, tags = random.Random(1), shelves(size)
    with tempfile.TemporaryDirectory() as scratch:
        create_folder(folder := (keep or Path(scratch, "v")).resolve(), tags.venue)
        with open_store(Place(folder), tags.venue, saves=True) as store:
            for _ in range(months):
                tags.round_after(store, two_taps_an_item(size, rng))
        click.echo(f"history.sqlite: {(folder / 'history.sqlite').stat().st_size / 1e6:,.0f} MB")
        time_command(scratch, size, "report", str(folder), "--month", "latest")
        time_command(scratch, size, "pack", str(folder), "--out", "pack")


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
            with store_in_memory() as store:
                dates = tags.round_after(store, visits[:cut]), tags.round_after(store, visits[cut:])
                history = VenueHistory(tags.venue, store)
                earlier, latest = (Moment.of_backup(history, at, tags.venue) for at in dates)
                for start, true in ((None, len(visits)), (earlier, len(visits) - cut)):
                    found = Usage(period_counts(start, latest), latest, start).visitors
                    figure = found.estimate and f"{found.estimate:,} ({found.estimate / true - 1:+.1%})"
                    cells.append(f"{true:>6,}: {figure or f'{found.least:,} to {found.most:,}':18}")
            click.echo(f"{name:20} {chip}  {' '.join(cells)}")


if __name__ == "__main__":
    main()
