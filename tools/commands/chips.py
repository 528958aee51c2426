import click

from tagformat.chips import CHIPS
from tools.command_line import options

_HEADINGS = (
    "chip", "type", "bytes", "entries", "exact items", "password", "counts phones",
    "list ms", "done ms", "life",
)  # fmt: skip
_LEGEND = """
Entries are the counts that a tap reads and recommends from. No chip has more than an ntag216, so with default
settings a larger one gives no better lists. Its other bytes are used with --half-life off, for exact counts,
which staff rounds collect. Exact items is the catalogue that fits so, when counts fall from 5,000 by Zipf's
law. Times are modelled medians, in the built-in museum with default settings and a short link, and leave out
the reader's own cable: no physical tag has been timed. Life is in taps. A tag that has used half of its rated
writes counts a sample of its visitors, and so lasts that long.
No NTAG has 8 KB, and iso15693-32k is a generic profile, not a part on sale."""


@click.command()
@options.json_option
def command(as_json: bool) -> None:
    """List the chips: what each holds, and how fast it is."""
    from emulator.chip_survey import survey

    rows = [survey(chip) for chip in CHIPS.values()]
    if as_json:
        return options.echo_json([row._asdict() for row in rows])
    line = "{:<13}{:>5}{:>8}{:>9}{:>13}{:>10}{:>15}{:>9}{:>9}{:>11}".format
    click.echo(line(*_HEADINGS))
    for row in rows:
        sizes = (f"{size:,}" for size in (row.tag_type, row.user_bytes, row.entries, row.exact_items))
        features = ("yes" if has else "no" for has in (row.password, row.counts_phones))
        figures = (f"{figure:,.0f}" for figure in (row.first_ms, row.total_ms, row.life_taps))
        click.echo(line(row.chip, *sizes, *features, *figures))
    click.echo(_LEGEND)
    click.echo("Without a password, anyone with a phone can rewrite a tag, or lock it for good.")
    click.echo(f"iPhones can't read {', '.join(row.chip for row in rows if not row.iphones_read)} tags.")
