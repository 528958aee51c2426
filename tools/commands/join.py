from pathlib import Path

import click

from tools import options


@click.command()
@click.argument("file", type=options.input_file)
@options.venue_argument
@click.option("--force", is_flag=True, help="Take a pack that is older than what the folder has.")
@options.json_option
def command(file: Path, folder: Path, force: bool, as_json: bool) -> None:
    """Set up a lent reader from a pack FILE, or refresh it."""
    from tools.staff.packs import join, load_pack

    venue = load_pack(file)
    created, count = join(folder, venue, force=force), len(venue.catalogue.active)
    if as_json:
        return options.echo_json({"created": created, "items": count, "generations": venue.generations})
    click.echo(f"{'Set up' if created else 'Refreshed'} {folder}: {count:,} items. `tagtrail tap` is ready.")
