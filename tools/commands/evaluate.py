from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tagformat.chips import CHIPS
from tools import options
from tools.studies import running
from tools.tables.options import TableOptions, table_options

if TYPE_CHECKING:
    from reader.core.catalogue import Item

DEFAULT_CHIP = "ntag216"
_SYNTHETIC_VISITORS = 5_000


@click.command()
@click.argument("visits", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--items", type=options.input_file, help="The catalogue.  [default: the items in the log]")
@click.option(
    "--chip", "chips", multiple=True, type=click.Choice(list(CHIPS), case_sensitive=False), metavar="CHIP",
    help=f"Repeatable. The first meets the rivals.  [default: {DEFAULT_CHIP}, then all the others]",
)  # fmt: skip
@click.option("--out", type=running.out_folder, metavar="DIR", help="Write JSON, CSV and plots here.")
@options.top_option
@options.ranking_options
@click.option("--url", metavar="TEMPLATE", help="The link on tags. It takes room from counts.")
@click.option("--seed", type=click.IntRange(0), default=0, help="For the synthetic log.")
@running.jobs_option
@table_options
@options.json_option
def command(
    visits: Path | None,
    items: Path | None,
    chips: tuple[str, ...],
    out: Path | None,
    top: int,
    seed: int,
    jobs: int | None,
    table: TableOptions,
    as_json: bool,
    **given: Any,
) -> None:
    """See how well tags would recommend, against a central server.

    VISITS is a visit log, or a folder with visits.csv and items.csv. Without it, the log is synthetic.
    """
    from reader.core.settings import Settings, revised_settings
    from reader.venue import Venue
    from tools.studies.evaluation.comparison import compare
    from tools.studies.evaluation.words import in_words
    from tools.venues import url_template

    settings = revised_settings(Settings(), options.chosen_settings(given))
    settings = settings._replace(url=url_template(settings.url))
    catalogue, log, summary = _read(visits, items, table) if visits else _synthetic(items, seed, table)
    if out:
        running.prepare(out)
    first, *others = (CHIPS[name] for name in chips or (DEFAULT_CHIP, *CHIPS))
    with running.progress("Evaluating") as advance:
        report = compare(Venue.create(catalogue, first, settings), log, others, top, jobs, advance)
    report = {"log": visits.resolve().name if visits else "synthetic", **report}
    if as_json:
        options.echo_json(report)
    else:
        click.echo(f"{summary}.\n\n{in_words(report)}")
    if out:
        from tools.studies.evaluation.files import write

        names = ", ".join(path.name for path in write(report, out))
        click.echo(f"\nWrote {names} in {out}.", err=as_json)


def _read(visits: Path, items: Path | None, table: TableOptions) -> tuple[list["Item"], list[list[int]], str]:
    from reader.core.catalogue import Item
    from tools.tables.catalogue import read_catalogue
    from tools.tables.visits import read_visits

    if visits.is_dir():
        folder, visits = visits, visits / "visits.csv"
        if not visits.is_file():
            raise click.UsageError(f"{folder} has no visits.csv. Name the log itself.")
        if not items and (folder / "items.csv").is_file():
            items = folder / "items.csv"
    log = read_visits(visits, table)
    catalogue = read_catalogue(items, table) if items else [Item(id_, id_) for id_ in _in_order(log.items)]
    numbers = {item.id: number for number, item in enumerate(catalogue)}
    log.require_known(numbers)
    return catalogue, [[numbers[item] for item in visit.items] for visit in log.visits], log.summary()


def _in_order(ids: list[str]) -> list[str]:
    """Not in order of first appearance: a reader falls back on the catalogue's order, and would see ahead."""
    return sorted(ids, key=lambda id_: (len(id_), id_))


def _synthetic(
    items: Path | None, seed: int, table: TableOptions
) -> tuple[list["Item"], list[list[int]], str]:
    from emulator.user_model import UserModel
    from reader.core.catalogue import Catalogue
    from tools.tables.catalogue import read_catalogue

    model = (
        UserModel.of(Catalogue(read_catalogue(items, table)), seed) if items else UserModel(100, 4, seed=seed)
    )
    summary = f"A synthetic log: {_SYNTHETIC_VISITORS:,} visitors, {len(model.items):,} items"
    return model.items, model.visits(_SYNTHETIC_VISITORS), summary
