from pathlib import Path

import click

from tagformat.text import counted
from tools.command_line import options


@click.command()
@options.venue_argument
@click.option("--out", required=True, type=options.output_file, help="A backup file, for `tagtrail merge`.")
@click.option("--emulated/--real", default=None, help="Which tags.  [default: real ones, if any has visits]")
@options.json_option
def command(folder: Path, out: Path, emulated: bool | None, as_json: bool) -> None:
    """Save what this device has learnt from the tags, as a backup.

    It changes only once twenty more visits have been counted, so two copies always differ by at least that
    many people's routes, mixed.
    """
    from reader.storage.snapshot import VISITS_BETWEEN_EXPORTS
    from tools.history.merging import export_snapshot

    place, visits = export_snapshot(folder, out, rehearsal=emulated)
    if as_json:
        found = {"emulated": place.is_rehearsal, "tags": len(visits), "visits": sum(visits.values())}
        return options.echo_json({"file": str(out), **found})
    kind = "emulated tag" if place.is_rehearsal else "tag"
    click.echo(f"Saved the totals of {counted(len(visits), kind)} to {out}.")
    if not visits:
        click.echo(f"A device passes on what it has seen only after {VISITS_BETWEEN_EXPORTS} visits.")
