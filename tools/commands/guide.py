from pathlib import Path

import click

from tagformat.text import counted
from tools.command_line import options


@click.command()
@options.venue_argument
@click.argument("backup", required=False, type=options.input_file)
@click.option("--out", required=True, metavar="DIR", type=click.Path(file_okay=False, path_type=Path),
              help="A new folder, or the one that holds this venue's guide.")  # fmt: skip
@click.option(
    "--algorithm", default="", metavar="MODULE:NAME", help="Make the lists with a ranking of your own."
)
@options.json_option
def command(folder: Path, backup: Path | None, out: Path, algorithm: str, as_json: bool) -> None:
    """Write the web site that gives recommendations on visitors' own phones.

    Its lists rest on BACKUP's counts, or else on the venue's history.
    """
    from tools.guide import notes
    from tools.guide.build import build_guide

    (site, counts), changes = build_guide(folder, out, backup, algorithm)
    warnings, host_log = notes.warnings(site), notes.host_log(site)
    for warning in warnings:
        click.echo(warning, err=True)
    if as_json:
        options.echo_json(
            {
                "out": str(out),
                "edition": site.edition,
                "items": len(site.venue.catalogue.on_show),
                "languages": site.languages,
                "counts": counts,
                **changes._asdict(),
                "parts": site.part_count,
                "kept": site.kept,
                "kept_bytes": site.kept_bytes,
                "missing": site.missing,
                "host_log": host_log,
            }
        )
        return
    items = counted(len(site.venue.catalogue.on_show), "item")
    if any(changes):
        click.echo(
            f"Built the guide to {items} in {out}: {counted(changes.written, 'file')} written, "
            f"{changes.removed:,} removed."
        )
    else:
        click.echo(f"The guide to {items} in {out} is up to date.")
    click.echo(notes.source_of_lists(counts))
    if site.venue.settings.guide:
        click.echo(f"Publish that folder's contents at {site.venue.settings.guide}")
    click.echo("\n".join(host_log))
