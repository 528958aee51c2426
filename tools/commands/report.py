from pathlib import Path

import click

from tagformat.text import printable
from tools import options


@click.command()
@click.argument("source", metavar="BACKUP|VENUE", type=click.Path(exists=True, path_type=Path))
@click.argument("backup", required=False, type=options.input_file)
@click.option("--out", type=options.output_file, default="report.html", show_default=True, help="The page.")
@click.option(
    "--since", type=options.input_file, metavar="BACKUP", help="Show what changed since this backup."
)
@click.option("--csv", "csv_folder", type=click.Path(file_okay=False, path_type=Path),
              help="Where the tables go.  [default: beside the page]")  # fmt: skip
@click.option("--title", help="The page's heading.  [default: the name of the folder or backup]")
@options.json_option
def command(
    source: Path,
    backup: Path | None,
    out: Path,
    since: Path | None,
    csv_folder: Path | None,
    title: str | None,
    as_json: bool,
) -> None:
    """Write a page on visits, paths, recommendations and the state of the tags, with CSV tables.

    Takes a backup, or a venue's folder for its emulated tags. With both, the backup's counts go by the
    venue's present names and links.
    """
    from tools.report import files, sources
    from tools.report.changes import Changes
    from tools.report.findings import Findings
    from tools.report.page import render_page
    from tools.report.summary import summarise
    from tools.report.tables import make_tables

    latest = sources.read_source(source, backup)
    earlier, named = since and sources.read_earlier(since, latest), source
    if since and earlier and sources.is_later(earlier, latest):
        click.echo(f"{since} is the later of the two, so the report is on that one.", err=True)
        earlier, latest = latest, sources.read_source(source, since) if source.is_dir() else earlier
        named = source if source.is_dir() else since
    findings = Findings(latest)
    changes = Changes(Findings(earlier), findings) if earlier else None
    tables = make_tables(findings, changes)
    paths = files.table_paths(out, csv_folder, tables)
    files.check_outputs(out, paths.values(), filter(None, (source, backup, since)))
    title = title or (named.resolve().name if named.is_dir() else named.stem)
    html = render_page(title, findings, changes, [path.name for path in paths.values()])
    files.write_report(out, html, {paths[name]: table for name, table in tables.items()})

    sentences = summarise(findings, changes)
    if as_json:
        facts = {
            "page": str(out),
            "csv": {name: str(path) for name, path in paths.items()},
            "made": latest.made.isoformat(),
            "since": changes and changes.since.isoformat(),
            "emulated": latest.emulated,
            "visits": findings.total,
            "summary": sentences,
        }
        options.echo_json(facts | {name: table.as_json() for name, table in tables.items()})
        return
    if latest.emulated:
        click.echo("These figures come from emulated tags. For real ones, give a backup of them.")
    click.echo("\n".join(map(printable, sentences)))
    click.echo(f"Wrote {out}, and {len(tables)} tables as {paths['items'].with_name(f'{out.stem}-*.csv')}.")
