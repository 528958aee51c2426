from pathlib import Path
from typing import Any

import click

from tagformat.chips import CHIPS
from tools import options
from tools.tables.options import TableOptions, table_options


@click.command()
@options.venue_argument
@click.option("--items", required=True, type=options.input_file, help="The catalogue: CSV, TSV or xlsx.")
@click.option("--chip", required=True, type=click.Choice(list(CHIPS), case_sensitive=False), metavar="CHIP",
              help="The tags that you have. See `tagtrail chips`.")  # fmt: skip
@options.settings_options
@table_options
@options.json_option
def command(folder: Path, items: Path, chip: str, table: TableOptions, as_json: bool, **given: Any) -> None:
    """Make a venue from a spreadsheet of items."""
    from reader.core.settings import Settings, revised_settings
    from reader.storage.folder import create_folder
    from reader.venue import Venue
    from tools.tables.catalogue import read_catalogue
    from tools.venues import check_fit, url_template

    settings = revised_settings(Settings(), options.chosen_settings(given))
    settings = settings._replace(url=url_template(settings.url))
    venue = Venue.create(read_catalogue(items, table), CHIPS[chip], settings)
    check_fit(venue)
    create_folder(folder, venue)
    count, clusters = len(venue.catalogue), len(venue.catalogue.clusters)
    if as_json:
        options.echo_json(
            {"items": count, "clusters": clusters, "chip": chip, "settings": settings._asdict()}
        )
    else:
        size = f"{options.counted(count, 'item')} in {options.counted(clusters, 'cluster')}"
        click.echo(f"Made the venue {folder}: {size}, on {chip}.")
        click.echo("Try it with `tagtrail app` or `tagtrail tap`, and write real tags with `tagtrail flash`.")
