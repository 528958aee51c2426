from datetime import datetime
from pathlib import Path

import click

from tools.command_line import options

_DAY = click.DateTime(["%Y-%m-%d"])


@click.command()
@options.venue_argument
@click.argument("wrong", type=_DAY, metavar="WRONG")
@click.argument("right", type=_DAY, metavar="RIGHT")
@click.option("--emulated", is_flag=True, help="Correct the rehearsal's history.")
def command(folder: Path, wrong: datetime, right: datetime, emulated: bool) -> None:
    """Put right the date of what was recorded while the clock was wrong. Days are written 2027-01-31."""
    from reader.storage.place import Place
    from tools.history.dates import in_words
    from tools.staff.redating import correct_date

    correct_date(Place(folder, emulated), wrong.date(), right.date())
    click.echo(f"What was recorded on {in_words(wrong.date())} is now dated {in_words(right.date())}.")
