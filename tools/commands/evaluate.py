from pathlib import Path
from typing import Any

import click

from reader.core.settings import ALGORITHMS
from tagformat.chips import CHIPS, DEFAULT_CHIP
from tools.command_line import options
from tools.studies import running
from tools.tables.options import TableOptions, log_options


def _percent(text: str | float) -> float:
    try:
        if 0 <= (percent := float(str(text).removesuffix("%"))) <= 100:
            return abs(percent)
    except ValueError:
        pass
    raise ValueError(f"{text} is not a number from 0 to 100.")


@click.command()
@click.argument("visits", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--items", type=options.input_file, help="The catalogue.  [default: the items in the log]")
@click.option(
    "--chip", "chips", multiple=True, type=click.Choice(list(CHIPS), case_sensitive=False), metavar="CHIP",
    help=f"Repeatable. The first meets the rivals.  [default: {DEFAULT_CHIP}, then all the others]",
)  # fmt: skip
@click.option("--out", type=running.out_folder, metavar="DIR", help="Write JSON, CSV and plots here.")
@options.top_option
@options.readers_option
@click.option(
    "--lent-share", "lent_percents", multiple=True, default=(0, 10), type=_percent, metavar="PERCENT",
    help="Repeatable. Score the guide where so many visitors carry a lent device.  [default: 0 and 10]",
)  # fmt: skip
@click.option(
    "--algorithm", metavar="NAME",
    help="trail, the paper's alg or prob, or module:Name for a ranking of your own, which is then run.",
)  # fmt: skip
@options.counting_options
@click.option(
    "--slow-rival", "slow_rivals", multiple=True, type=click.Choice(["ease", "stan"]),
    help="Repeatable. Run this rival even on a log so large that it is otherwise left out.",
)  # fmt: skip
@click.option("--url", metavar="TEMPLATE", help="The link on tags. It takes room from counts.")
@click.option("--seed", type=click.IntRange(0), default=0, help="For the synthetic log.")
@running.jobs_option
@log_options
@options.json_option
def command(
    visits: Path | None,
    items: Path | None,
    chips: tuple[str, ...],
    out: Path | None,
    top: int,
    readers: int,
    lent_percents: tuple[float, ...],
    algorithm: str | None,
    slow_rivals: tuple[str, ...],
    seed: int,
    jobs: int | None,
    table: TableOptions,
    as_json: bool,
    **given: Any,
) -> None:
    """See how well tags would recommend, against a central server.

    VISITS is a visit log, or a folder with visits.csv and items.csv. Without it, the log is synthetic.
    """
    from reader.core.settings import Settings
    from reader.venue import Venue
    from tools.evidence.own_ranking import load_ranking
    from tools.setup.settings import checked_settings
    from tools.studies.evaluation.comparison import ComparisonPlan, compare
    from tools.studies.evaluation.logs import read_log, synthetic_log
    from tools.studies.evaluation.summary import in_words

    own_ranking = None if algorithm is None or algorithm in ALGORITHMS else algorithm
    if own_ranking:
        load_ranking(own_ranking)
    chosen = options.chosen_settings(given | {"algorithm": None if own_ranking else algorithm})
    settings = checked_settings(Settings(), chosen)
    log = read_log(visits, items, table) if visits else synthetic_log(items, seed, table)
    if out:
        running.prepare(out)
    first, *others = (CHIPS[name] for name in chips or (DEFAULT_CHIP, *CHIPS))
    venue = Venue.create(log.items, first, settings)
    plan = ComparisonPlan(others, top, readers, own_ranking, slow_rivals, lent_percents)
    with running.progress("Evaluating") as advance:
        report, results = compare(venue, log.visits, plan, jobs, advance)
    report = {"log": log.name, "baskets": bool(table.baskets), **report}
    if as_json:
        options.echo_json(report)
    else:
        click.echo(f"{log.summary}.\n\n{in_words(report)}")
    if out:
        from tools.studies.evaluation.files import write

        names = ", ".join(path.name for path in write(report, results, log.visitors, out))
        click.echo(f"\nWrote {names} in {out}.", err=as_json)
