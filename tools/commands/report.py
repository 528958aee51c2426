from pathlib import Path

import click

from tagformat.messages import TERMINAL
from tagformat.text import printable
from tools.command_line import options


@click.command()
@click.argument("source", metavar="BACKUP|VENUE", type=click.Path(exists=True, path_type=Path))
@click.argument("backup", required=False, type=options.input_file)
@click.option("--out", type=options.output_file, default="report.html", show_default=True, help="The page.")
@click.option("--month", metavar="YYYY-MM|latest", help="Report on a month of the venue's history.")
@click.option(
    "--since", type=options.input_file, metavar="BACKUP", help="Report on the time since this backup."
)
@click.option("--emulated/--real", default=None, help="Which tags.  [default: real ones, if any has visits]")
@click.option("--csv", "csv_folder", type=click.Path(file_okay=False, path_type=Path),
              help="Where the tables go.  [default: beside the page]")  # fmt: skip
@click.option("--title", help="The page's heading.  [default: the venue's title]")
@options.json_option
def command(
    source: Path,
    backup: Path | None,
    out: Path,
    month: str | None,
    since: Path | None,
    emulated: bool | None,
    csv_folder: Path | None,
    title: str | None,
    as_json: bool,
) -> None:
    """Write a page on visitors, paths, recommendations and the state of the tags, with CSV tables.

    Takes a backup, or a venue's folder for the latest counts that its rounds and merges have found. With
    both, the backup's counts go by the venue's present names and links.
    """
    from tools.report.files import save_report
    from tools.report.sources import open_sources
    from tools.report.summary import summarise
    from tools.report.tables import in_seconds, totals

    if month and (backup or since):
        raise click.UsageError("--month goes by the history in the venue's folder, so give no backup.")
    with open_sources(source, backup, since, month=month, rehearsal=emulated) as sources:
        if sources.swapped:
            click.echo(f"{since} is the later of the two, so the report is on that one.", err=True)
        inputs = filter(None, (source, backup, since))
        report, tables, paths = save_report(sources, out, csv_folder=csv_folder, title=title, inputs=inputs)
        lifetime, period, summary = report.lifetime, report.period, summarise(report, TERMINAL)
        if as_json:
            facts = {
                "page": str(out),
                "csv": {name: str(path) for name, path in paths.items()},
                "made": in_seconds(report.end.at),
                "since": report.start and in_seconds(report.start.at),
                "month": report.month and report.month.id,
                "emulated": report.is_rehearsal,
                **totals(lifetime.total, lifetime.visitors),
                "period": period and {"name": report.period_name, **totals(period.total, period.visitors)},
                "summary": summary,
            }
            return options.echo_json(facts | {name: table.as_json() for name, table in tables.items()})
    click.echo(f"{report.period_name}, from {'emulated' if report.is_rehearsal else 'real'} tags.")
    click.echo("\n".join(map(printable, summary)))
    click.echo(f"Wrote {out}, and {len(tables)} tables as {paths['items'].with_name(f'{out.stem}-*.csv')}.")
