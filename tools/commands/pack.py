from pathlib import Path

import click

from tools import options


@click.command()
@options.venue_argument
@click.option("--out", required=True, type=options.output_file, help="The pack, for `tagtrail join`.")
@options.json_option
def command(folder: Path, out: Path, as_json: bool) -> None:
    """Write one file with all that a lent reader needs."""
    from reader.storage.folder import load_master
    from tools.staff.packs import save_pack

    venue = load_master(folder, "make packs")
    save_pack(out, venue)
    count = len(venue.catalogue.active)
    if as_json:
        return options.echo_json({"file": str(out), "items": count, "generations": venue.generations})
    click.echo(f"Packed {count:,} items into {out}. Set up each reader with `tagtrail join`.")
    click.echo("Whoever has this file can write to the tags, until the next `tagtrail rekey`.")
