"""Options that the staff commands share. Commands import this, so it stays light."""

import click

from tagformat.chips import CHIPS

count_option = click.option("--count", type=click.IntRange(1), help="Stop after this many items.")
chip_option = click.option(
    "--chip", type=click.Choice(list(CHIPS), case_sensitive=False), metavar="CHIP",
    callback=lambda context, parameter, name: CHIPS.get(name),
    help="The chip of the new tags, if it is not the venue's.",
)  # fmt: skip
open_option = click.option("--open", is_flag=True, help="Give these tags no password, or remove it.")
