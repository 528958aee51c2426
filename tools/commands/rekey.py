from pathlib import Path

import click

from tools.command_line import options
from tools.staff.options import count_option


@click.command()
@options.venue_argument
@options.reader_option
@click.option("--again", is_flag=True, help="Start over with yet another password, in an unfinished rekey.")
@click.option("--finish", is_flag=True, help="End an unfinished rekey, although tags are left.")
@count_option
@options.confirm_date_option
@options.json_option
def command(
    folder: Path,
    reader_path: str,
    again: bool,
    finish: bool,
    count: int | None,
    confirm_date: bool,
    as_json: bool,
) -> None:
    """Change every tag's password, so that packs made until now stop working. Repeat it to resume."""
    from tools.staff.rekeying import rekey
    from tools.staff.terminal import Terminal

    terminal = Terminal(as_json)
    with terminal.control(reader_path, count, confirm_date) as control:
        summary, finished = rekey(folder, control, again=again, finish=finish)
    terminal.report(
        summary, {"left": summary.left}, finished=finished, generation=summary.venue.generations[0]
    )
    terminal.say("Refresh the readers that you still have with `tagtrail pack` and `tagtrail join`.")
    terminal.exit_if_unfinished(summary)
