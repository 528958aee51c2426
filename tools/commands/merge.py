from pathlib import Path

import click

from tools import options


@click.command()
@options.venue_argument
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=options.input_file)
@options.json_option
def command(folder: Path, files: tuple[Path, ...], as_json: bool) -> None:
    """Take in other devices' snapshots, or backups. Any order will do, and repeating it does no harm."""
    from tools.merging import merge_snapshots

    emulated, newer, known, kept = merge_snapshots(folder, files)
    if as_json:
        ids = [known.venue.catalogue.items[number].id for number in newer]
        found = {"emulated": emulated, "newer": ids, "tags": len(known.known), "backup": kept and str(kept)}
        return options.echo_json({"files": len(files), **found})
    if not kept:
        return click.echo("Nothing was newer than what this folder knows.")
    tags = options.counted(len(newer), "emulated tag" if emulated else "tag")
    click.echo(f"Took newer totals of {tags}. The result is kept as the backup {kept}.")
    click.echo("`tagtrail report`, `tagtrail guide` and `tagtrail pack` now go by it.")
