from pathlib import Path

import click

from tools import options


@click.command()
@options.venue_argument
@click.option("--out", required=True, type=options.output_file, help="A backup file, for `tagtrail merge`.")
@click.option("--emulated/--real", default=None, help="Which tags.  [default: real ones, if any has visits]")
@options.json_option
def command(folder: Path, out: Path, emulated: bool | None, as_json: bool) -> None:
    """Save what this device has learnt from the tags, as a backup.

    The latest few visits are left out, so that two copies never differ by one person's route.
    """
    from tools.merging import export_snapshot

    backup = export_snapshot(folder, out, emulated=emulated)
    tags, visits = len(backup.known), sum(record.lifetime_visits for record in backup.known.values())
    if as_json:
        return options.echo_json(
            {"file": str(out), "emulated": backup.emulated, "tags": tags, "visits": visits}
        )
    kind = "emulated tag" if backup.emulated else "tag"
    click.echo(f"Saved the totals of {options.counted(tags, kind)} to {out}.")
    if not tags:
        click.echo(
            "This folder has learnt nothing yet. A reader saves what it has read after every few visits."
        )
