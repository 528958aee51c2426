from pathlib import Path

import click

from tagformat.text import counted
from tools.command_line import options


@click.command()
@options.venue_argument
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=options.input_file)
@options.confirm_date_option
@options.json_option
def command(folder: Path, files: tuple[Path, ...], confirm_date: bool, as_json: bool) -> None:
    """Take in other devices' snapshots, or backups. Any order will do, and repeating it does no harm."""
    from tools.history.merging import merge_snapshots

    place, newer, known, kept = merge_snapshots(folder, files, confirm_date=confirm_date)
    if as_json:
        found = {"emulated": place.is_rehearsal, "newer": newer, "tags": known, "backup": kept and str(kept)}
        return options.echo_json({"files": len(files), **found})
    if not kept:
        return click.echo("Nothing was new to this folder.")
    tags = counted(len(newer), "emulated tag" if place.is_rehearsal else "tag")
    took = f"Took newer totals of {tags}." if newer else "No total was newer, but some details were."
    click.echo(f"{took} The result is kept as the backup {kept}.")
