from pathlib import Path
from typing import Any

import click

from tagformat.text import counted
from tools.command_line import options
from tools.staff.options import count_option


@click.command()
@options.venue_argument
@click.argument("items", metavar="[ITEM]...", nargs=-1)
@click.option("--out", type=options.output_file, help="A copy of the backup, besides the dated one in VENUE.")
@options.reader_option
@click.option("--restart", is_flag=True, help="Read every tag, even those that an unfinished round has.")
@click.option("--go-on", is_flag=True, help="Go on with an unfinished round, even one begun over 3 days ago.")
@click.option(
    "--finish", is_flag=True, help="End an unfinished round, and call the tags that are left missing."
)
@count_option
@options.confirm_date_option
@options.json_option
def command(
    folder: Path, reader_path: str, count: int | None, confirm_date: bool, as_json: bool, **asked: Any
) -> None:
    """Read and test every tag, save the counts, and list the tags that need attention.

    At a real reader, Ctrl-C saves what has been read, and repeating the command goes on from there. With an
    ITEM or several, only their tags are checked.
    """
    from tools.history.conditions import LIST_ADVICE
    from tools.staff.backing_up import BackupRequest, back_up
    from tools.staff.terminal import Terminal

    terminal, request = Terminal(as_json), BackupRequest(**asked)
    with terminal.control(reader_path, count, confirm_date) as control:
        summary, lists, saved, earlier, kept = back_up(folder, request, control)
    is_unfinished = bool(summary.left) and not (request.finish or request.items)
    facts = {"file": str(request.out or kept), "kept": str(kept), "saved": saved, "earlier": earlier}
    terminal.report(summary, lists, LIST_ADVICE, **facts, unfinished=is_unfinished)
    also = f", and earlier counts of {counted(earlier, 'item')}" if earlier else ""
    terminal.say(f"Saved {counted(saved, 'tag')} to {request.out or kept}{also}.")
    if is_unfinished:
        terminal.say("The round is unfinished. Repeat the command to go on, or end it with --finish.")
