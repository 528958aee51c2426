import shutil
import textwrap
from itertools import zip_longest
from pathlib import Path

import click

from tagformat.text import printable
from tools.command_line import options
from tools.studies import running
from tools.tables.options import TableOptions

_existing = click.Path(exists=True, path_type=Path)


@click.command()
@click.option("--out", required=True, type=running.out_folder, metavar="DIR", help="Where the figures go.")
@click.option("--data", type=_existing, metavar="FOLDER", help="MovieLens or Netflix Prize ratings.")
@click.option(
    "--genres", type=_existing, metavar="FOLDER", help="MovieLens, to find Netflix's comedies by title."
)
@click.option("--runs", type=click.IntRange(1, 100), default=10, show_default=True, help="Runs to average.")
@click.option(
    "--quick", is_flag=True, help="Use fewer visitors: a look at the output, not a test of the paper."
)
@running.jobs_option
@options.json_option
def command(
    out: Path, data: Path | None, genres: Path | None, runs: int, quick: bool, jobs: int | None, as_json: bool
) -> None:
    """Redraw the figures of Becchetti et al., and check the paper's claims."""
    from tools.studies.first_paper.files import summary, write
    from tools.studies.first_paper.films import read_viewings
    from tools.studies.first_paper.study import QUICK, Plan, study

    if genres and not data:
        raise click.UsageError("--genres goes with --data.")
    running.prepare(out)
    notes = TableOptions(note=lambda message: click.echo(message, err=True))
    viewings = read_viewings(data, genres, notes) if data else None
    with running.progress("Reproducing") as advance:
        found = study((QUICK if quick else Plan())._replace(runs=runs), viewings, jobs, advance)
    written, results = write(found, out), summary(found)
    if as_json:
        return options.echo_json(results | {"files": list(map(str, written))})
    click.echo(f"Wrote {', '.join(path.name for path in written)} in {out}.")
    real = f"Real visits are samples of {found.data}." if found.data else "Figure 7 needs --data."
    click.echo(f"{printable(real)} Runs: {runs}.\n")
    click.echo(_table(results["claims"]))


def _table(claims: list[dict[str, str]]) -> str:
    room = min(130, max(70, shutil.get_terminal_size((110, 24)).columns)) - 31
    widths = (11, room * 2 // 5, room * 3 // 5, 13)
    lines = []
    for row in [("Where", "Published", "Ours", "Verdict"), *(claim.values() for claim in claims)]:
        for cells in zip_longest(*map(textwrap.wrap, row, widths), fillvalue=""):
            lines.append("  ".join(map(str.ljust, cells, widths)).rstrip())
        lines.append("")
    return "\n".join(lines[:-1])
