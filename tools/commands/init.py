from pathlib import Path
from typing import Any

import click

from tagformat.chips import CHIPS
from tagformat.text import counted
from tools.command_line import options
from tools.setup.command_line import echo_notes, preview_as_json, progress_bar, request_of, setup_options


@click.command()
@options.venue_argument
@click.option("--items", required=True, type=options.input_file, help="The catalogue: CSV, TSV or xlsx.")
@click.option("--chip", required=True, type=click.Choice(list(CHIPS), case_sensitive=False), metavar="CHIP",
              help="The tags that you have. See `tagtrail chips`.")  # fmt: skip
@setup_options
def command(folder: Path, chip: str, save_key: Path | None, as_json: bool, **given: Any) -> None:
    """Make a venue from a spreadsheet of items."""
    from reader.folder import save_key_copy
    from tools.setup.changes import apply_new, preview_new

    request = request_of(given)
    with progress_bar() as progress:
        preview = preview_new(folder, CHIPS[chip], request, progress)
    echo_notes(preview)
    apply_new(folder, preview)
    venue = preview.venue
    count, clusters = len(venue.catalogue), len({item.cluster for item in venue.catalogue.items} - {""}) or 1
    if as_json:
        options.echo_json(
            {"items": count, "clusters": clusters, "chip": chip, "cautions": venue.chip.cautions}
            | preview_as_json(preview)
        )
    else:
        size = f"{counted(count, 'item')} in {counted(clusters, 'room')}"
        click.echo(f"Made the venue {folder}: {size}, on {chip}.")
        if venue.chip.cautions:
            click.echo(" ".join(["Before you buy or flash tags:", *venue.chip.cautions]))
        click.echo("Try it with `tagtrail app` or `tagtrail tap`, and write real tags with `tagtrail flash`.")
    if save_key:
        save_key_copy(folder, save_key)
        click.echo(f"Saved a copy of the key as {save_key}. Keep it away from this computer.", err=as_json)
