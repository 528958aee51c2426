import click

from tagformat.chips import CHIPS
from tools import options

_LEGEND = """
Entries are what a recommendation is made from. Exact items is the catalogue that fits with --half-life off,
when counts fall from 5,000 by Zipf's law. Times are modelled medians, in the built-in museum with default
settings and a short link: no physical tag has been timed. Life is the rated taps of the busiest page.
No NTAG has 8 KB, and iso15693-32k is a generic profile, not a part on sale."""


@click.command()
@options.json_option
def command(as_json: bool) -> None:
    """List the chips: what each holds, and how fast it is."""
    from emulator.chip_survey import survey

    rows = [survey(chip) for chip in CHIPS.values()]
    if as_json:
        return options.echo_json([row._asdict() for row in rows])
    line = "{:<13}{:>5}{:>8}{:>9}{:>13}{:>10}{:>9}{:>9}{:>11}".format
    click.echo(
        line("chip", "type", "bytes", "entries", "exact items", "password", "list ms", "done ms", "life")
    )
    for row in rows:
        sizes = (f"{number:,}" for number in row[1:5])
        times = (f"{number:,.0f}" for number in row[6:9])
        click.echo(line(row.chip, *sizes, "yes" if row.password else "no", *times))
    click.echo(_LEGEND)
