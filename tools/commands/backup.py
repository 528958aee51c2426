from pathlib import Path

import click

from tools import options
from tools.staff.options import count_option


@click.command()
@options.venue_argument
@click.option("--out", required=True, type=options.output_file, help="The backup. It holds no secret.")
@options.reader_option
@click.option("--restart", is_flag=True, help="Read every tag, even those that today's unfinished round has.")
@count_option
@options.json_option
def command(
    folder: Path, out: Path, reader_path: str, restart: bool, count: int | None, as_json: bool
) -> None:
    """Read every tag into one file, and list those missed, damaged or worn.

    At a real reader, Ctrl-C saves what has been read, and repeating the command goes on from there.
    """
    from reader.storage.backup import save_backup
    from reader.venue import Venue
    from tools.staff.backing_up import BackupRound
    from tools.staff.bench import open_bench
    from tools.staff.rounds import Round

    round_ = Round(as_json, count)
    with open_bench(folder, Venue.load(folder), reader_path, round_.say) as bench:
        job = BackupRound(bench, out, restart=restart)
        if job.left < job.total:
            round_.say(
                f"Resuming: {job.total - job.left:,} tags are read already. --restart reads them again."
            )
        round_.run(job)
        backup = job.backup()
        save_backup(out, backup)
        if not job.left:
            bench.register.end_round()
    altered = [number for number, record in backup.records.items() if record.counters and record.note]
    lists = {"missed": backup.missed, "damaged": backup.damaged, "worn": backup.worn, "altered": altered}
    round_.report(lists, file=str(out), saved=len(backup.counters), earlier=len(backup.earlier))
    earlier = f", and earlier counts of {len(backup.earlier):,} items" if backup.earlier else ""
    round_.say(f"Saved {len(backup.counters):,} tags to {out}{earlier}.")
