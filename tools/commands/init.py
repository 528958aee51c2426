from pathlib import Path
from typing import Any

import click

from tagformat.chips import CHIPS
from tools import options
from tools.setup.command_line import echo_notes, file_problems, progress_bar, setup_options
from tools.tables.options import TableOptions


@click.command()
@options.venue_argument
@click.option("--items", required=True, type=options.input_file, help="The catalogue: CSV, TSV or xlsx.")
@click.option("--chip", required=True, type=click.Choice(list(CHIPS), case_sensitive=False), metavar="CHIP",
              help="The tags that you have. See `tagtrail chips`.")  # fmt: skip
@setup_options
def command(
    folder: Path, items: Path, chip: str, table: TableOptions, plans: dict[str, Path | None],
    save_key: Path | None, as_json: bool, **given: Any,
) -> None:  # fmt: skip
    """Make a venue from a spreadsheet of items."""
    from reader.storage.folder import save_key_copy
    from tools.setup.changes import Request, apply_new, preview_new

    request = Request(items, table, options.chosen_settings(given), plans)
    with progress_bar() as progress:
        preview = preview_new(folder, CHIPS[chip], request, progress)
    echo_notes(preview)
    apply_new(folder, preview)
    venue = preview.venue
    count, clusters = len(venue.catalogue), len(venue.catalogue.clusters)
    if as_json:
        options.echo_json(
            {"items": count, "clusters": clusters, "chip": chip, "settings": venue.settings._asdict()}
            | {"cautions": venue.chip.cautions, "file_problems": file_problems(preview)}
        )
    else:
        size = f"{options.counted(count, 'item')} in {options.counted(clusters, 'cluster')}"
        click.echo(f"Made the venue {folder}: {size}, on {chip}.")
        if venue.chip.cautions:
            click.echo(" ".join(["Before you buy or flash tags:", *venue.chip.cautions]))
        click.echo("Try it with `tagtrail app` or `tagtrail tap`, and write real tags with `tagtrail flash`.")
    if save_key:
        save_key_copy(folder, save_key)
        click.echo(f"Saved a copy of the key as {save_key}. Keep it away from this computer.", err=as_json)
