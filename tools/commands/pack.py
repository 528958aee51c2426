from pathlib import Path

import click

from tagformat.text import counted
from tools.command_line import options


@click.command()
@options.venue_argument
@click.option("--out", required=True, type=options.output_file, help="The pack, for `tagtrail join`.")
@options.json_option
def command(folder: Path, out: Path, as_json: bool) -> None:
    """Write one file with all that a lent reader needs."""
    from tools.staff.packs import make_pack

    venue, missing = make_pack(folder, out)
    count = len(venue.catalogue.active)
    if missing:
        lost = counted(len(missing), "picture or audio file")
        click.echo(f"The media folder lacks {lost}. `tagtrail update` brings them back.", err=True)
    if as_json:
        return options.echo_json({"file": str(out), "items": count, "generations": venue.generations})
    click.echo(f"Packed {count:,} items into {out}. Set up each reader with `tagtrail join`.")
    click.echo("Whoever has this file can write to the tags, until the next `tagtrail rekey`.")
