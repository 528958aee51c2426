from pathlib import Path

import click

from tools import options
from tools.staff.options import count_option


@click.command()
@options.venue_argument
@click.option("--out", type=options.output_file, help="A copy of the backup, besides the dated one in VENUE.")
@options.reader_option
@click.option("--restart", is_flag=True, help="Read every tag, even those that today's unfinished round has.")
@count_option
@options.json_option
def command(
    folder: Path, out: Path | None, reader_path: str, restart: bool, count: int | None, as_json: bool
) -> None:
    """Read and test every tag, save the counts, and list the tags that need attention.

    At a real reader, Ctrl-C saves what has been read, and repeating the command goes on from there.
    """
    from tools.staff.backing_up import LIST_ADVICE, back_up, lists_of
    from tools.staff.terminal import Terminal

    terminal = Terminal(as_json)
    with terminal.control(reader_path, count) as control:
        summary, backup, kept = back_up(folder, control, out, restart=restart)
    saved = sum(record.is_trusted for record in backup.records.values())
    earlier = len(backup.unrestored) + sum(bool(record.lifetime_visits) for record in backup.earlier.values())
    facts = {"file": str(out or kept), "kept": str(kept), "saved": saved, "earlier": earlier}
    terminal.report(summary, lists_of(backup), LIST_ADVICE, **facts)
    also = f", and earlier counts of {options.counted(earlier, 'item')}" if earlier else ""
    terminal.say(f"Saved {options.counted(saved, 'tag')} to {out or kept}{also}.")
    if out:
        terminal.say(f"The venue keeps this backup and all earlier ones in {kept.parent}.")
