import json
import time
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from tools import options
from tools.tables.options import TableOptions, table_options


@click.command()
@options.venue_argument
@click.argument("visits", type=options.input_file)
@options.top_option
@click.option("--taps", type=options.output_file, metavar="FILE.jsonl", help="Write every tap here, as JSON.")
@table_options
@options.json_option
def command(
    folder: Path, visits: Path, top: int, taps: Path | None, table: TableOptions, as_json: bool
) -> None:
    """Play a visit log on the emulated tags. They keep all of it or, if interrupted, none."""
    from tqdm import tqdm

    from emulator.replay import Tally, replay
    from emulator.store import open_tags
    from reader.storage.folder import require_not_a_venues_file
    from reader.venue import Venue
    from tools.tables.visits import read_visits

    venue, log = Venue.load(folder), read_visits(visits, table)
    numbers = venue.catalogue.numbers
    log.require_known(numbers)
    if taps:
        require_not_a_venues_file(taps)
        if taps.exists() and taps.samefile(visits):
            raise click.UsageError("--taps would overwrite the visit log.")
    tally, started = Tally(venue.catalogue, len(log.visits), top), time.process_time()
    with (
        open_tags(folder, venue) as tags,
        taps.open("w", encoding="utf-8") if taps else nullcontext() as lines,
        tqdm(total=log.rows, unit=" taps", disable=None, leave=False) as progress,
    ):
        played = replay(tags, ([numbers[item] for item in visit.items] for visit in log.visits), top)
        for visit, its_taps in zip(log.visits, played, strict=True):
            tally.add(its_taps)
            progress.update(len(its_taps))
            if lines:
                lines.writelines(json.dumps(tap.as_json(visit.visitor)) + "\n" for tap in its_taps)
    summary = tally.summary() | {"processor_ms": round(1000 * (time.process_time() - started) / log.rows, 3)}
    if as_json:
        options.echo_json(summary)
    else:
        click.echo(f"{log.summary()}, which are not counted again.")
        click.echo(_in_words(summary, top, venue.chip.name))


def _in_words(summary: dict[str, Any], top: int, chip: str) -> str:
    quality = "No tap could be scored: that takes a visit with two stops, after the first fifth."
    if summary["scored"]:
        quality = (
            f"The top {top} at {summary['scored']:,} taps, after the first fifth of the visitors:\n"
            f"  hit {summary['hit']:.3f}, precision {summary['precision']:.3f}, "
            f"next stop {summary['next_stop']:.3f}, recall {summary['recall']:.3f}"
        )
    rows = [
        f"  {name:<22}{summary[key]['median']:>8.0f}{summary[key]['p99']:>8.0f}"
        for name, key in (
            ("list ready, ms", "first_ms"),
            ("update safe, ms", "total_ms"),
            ("writes", "writes"),
        )
    ]
    return "\n".join([quality, f"Counted taps on {chip}, modelled:", f"{'median':>32}{'99%':>8}", *rows])
