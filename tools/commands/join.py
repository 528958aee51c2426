from pathlib import Path

import click

from tools.command_line import options


@click.command()
@click.argument("file", type=options.input_file)
@options.venue_argument
@click.option("--force", is_flag=True, help="Take a pack that is older than what the folder has.")
@options.json_option
def command(file: Path, folder: Path, force: bool, as_json: bool) -> None:
    """Set up a lent reader from a pack FILE, or refresh it."""
    from tools.staff.packs import join

    venue, created = join(folder, file, force=force)
    count = len(venue.catalogue.active)
    if as_json:
        return options.echo_json({"created": created, "items": count, "generations": venue.generations})
    if created:
        click.echo(f"Set up {folder}: {count:,} items. `tagtrail tap` is ready.")
    else:
        click.echo(f"Refreshed {folder}: {count:,} items. Start a running `tagtrail app` or `tap` again.")
