import json
import time
from collections import Counter
from contextlib import nullcontext, suppress
from itertools import compress
from pathlib import Path
from typing import Any

import click

from tagformat.errors import TagtrailError
from tagformat.text import counted, printable
from tools.command_line import options
from tools.commands.learn import lesson_as_json, lesson_in_words
from tools.tables.options import TableOptions, log_options


@click.command()
@options.venue_argument
@click.argument("visits", type=options.input_file)
@options.top_option
@options.readers_option
@click.option("--taps", type=options.output_file, metavar="FILE.jsonl", help="Write every tap here, as JSON.")
@click.option("--again", is_flag=True, help="Also count the visits that an earlier replay has counted.")
@click.option("--lent-share", type=click.FloatRange(0, 100), default=100, metavar="PERCENT",
              help="The share who borrow a device. The others touch with their own phones.")  # fmt: skip
@log_options
@options.confirm_date_option
@options.json_option
def command(
    folder: Path,
    visits: Path,
    top: int,
    readers: int,
    taps: Path | None,
    again: bool,
    lent_share: float,
    table: TableOptions,
    confirm_date: bool,
    as_json: bool,
) -> None:
    """Play a visit log on the emulated tags, and learn it. If interrupted, it keeps nothing.

    Visits that the tags have counted already, from this log or one that overlaps it, are left out.
    """
    import numpy as np
    from tqdm import tqdm

    from emulator import played_logs
    from emulator.measures import warm_up
    from emulator.replay import ReplayFigures, replay, seen_by_readers, with_phones
    from emulator.store import open_tags
    from reader.folder import require_not_a_venues_file
    from reader.snapshot import saved_evidence, totals_of
    from reader.storage.place import Place
    from reader.storage.snapshot import SavedSnapshot
    from reader.venue import Venue
    from tools.command_line.signals import finish_regardless
    from tools.learning.reading import read_log_file, walks_of
    from tools.staff.learning import learning_replay

    venue = Venue.load(folder)
    found = read_log_file(visits, table, venue, exact_times=False)
    log = found.visit_log()
    if taps:
        require_not_a_venues_file(taps)
        if taps.exists() and taps.samefile(visits):
            raise click.UsageError("--taps would overwrite the visit log.")
    walks = walks_of(log, venue)
    with (
        learning_replay(folder, venue, visits, found, confirm_date=confirm_date) as lessons,
        open_tags(folder, venue) as tags,
    ):
        saved = SavedSnapshot(Place(folder, is_rehearsal=True))
        # Learnt logs may hold the very visits that are about to be scored.
        evidence = saved_evidence(folder)._replace(learnt=None)
        known, started = saved.rows(), time.process_time()
        fingerprints = played_logs.fingerprints(venue, walks)
        is_new = ~played_logs.played_before(tags, fingerprints) | again
        is_lent = (100 * np.random.default_rng(0).random(len(walks)) < lent_share)[is_new].tolist()
        everybody = [stops for _, stops in compress(walks, is_new)]
        walks, visits_to = list(compress(compress(walks, is_new), is_lent)), Counter[int]()
        tally, total = ReplayFigures(venue.catalogue, len(walks), top), sum(len(stops) for _, stops in walks)
        snapshots = [totals_of(venue, known) for _ in range(readers)]
        with (
            taps.open("w", encoding="utf-8") if taps and walks else nullcontext() as lines,
            tqdm(total=total, unit=" taps", disable=None, leave=False) as progress,
        ):
            borrowers, unscored = with_phones(tags, everybody, is_lent), 0 if taps else warm_up(len(walks))
            played = replay(tags, borrowers, top, snapshots, evidence=evidence, without_lists=unscored)
            for (visitor, stops), its_taps in zip(walks, played, strict=True):
                tally.add(its_taps)
                progress.update(len(its_taps))
                visits_to.update(set(stops))
                if lines:
                    lines.writelines(json.dumps(tap.as_json(visitor)) + "\n" for tap in its_taps)
        processor_ms = round(1000 * (time.process_time() - started) / max(1, total), 3)
        played_logs.note_played(tags, fingerprints[is_new])
        finish_regardless()
        tags.save()
        # From here on the taps count, and the next ones bring the snapshot up to date.
        with suppress(TagtrailError, OSError):
            saved.add(seen_by_readers(tags, visits_to), len(walks))
    skipped = len(log.visits) - len(everybody)
    phones, touches = len(everybody) - len(walks), sum(map(len, everybody)) - total
    summary = tally.summary() | {"processor_ms": processor_ms, "readers": readers, "played_before": skipped}
    summary |= {"phone_visitors": phones, "phone_touches": touches}
    summary["learnt"] = lesson_as_json(lessons[0]) if lessons else None
    if as_json:
        return options.echo_json(summary)
    click.echo(f"{log.summary()}, which are not counted again.")
    if skipped:
        left_out = counted(skipped, "visit")
        click.echo(f"Left out {left_out} that an earlier replay counted. --again counts them too.")
    if phones:
        click.echo(f"Borrowed a device: {len(walks):,}. Own phones: {phones:,}, with {touches:,} touches.")
    if walks:
        click.echo(_in_words(summary, top, venue.chip.name, baskets=bool(table.baskets)))
    for lesson in lessons:
        click.echo("\n".join(map(printable, lesson_in_words(lesson))))


def _in_words(summary: dict[str, Any], top: int, chip: str, *, baskets: bool) -> str:
    quality = "No tap could be scored: that takes a visit with two stops, after the first fifth."
    if summary["scored"]:
        readers = summary["readers"]
        setting = f"{counted(readers, 'reader')} taking turns" if readers else "tags alone"
        next_stop = "" if baskets else f"next stop {summary['next_stop']:.3f}, "
        quality = (
            f"The top {top} at {summary['scored']:,} taps, after the first fifth of the visitors, "
            f"with {setting}:\n"
            f"  hit {summary['hit']:.3f}, precision {summary['precision']:.3f}, "
            f"{next_stop}recall {summary['recall']:.3f}"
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
