"""What `init` and `update` share: their options, and how they tell what a preview holds."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reader.core.settings import ALGORITHMS
from tools import options
from tools.tables.options import table_options

if TYPE_CHECKING:
    from tools.setup.changes import Preview

MOST_LISTED = 20


def _plans(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, Path | None]:
    plans: dict[str, Path | None] = {}
    for text in given:
        floor, file = text.split("=", 1) if "=" in text and not Path(text).is_file() else ("", text)
        plans[floor.strip()] = Path(file).expanduser() if file else None
    return plans


setup_options = options.combined(
    click.option("--title", metavar="TEXT", help="The venue's name, as visitors see it."),
    click.option("--guide", metavar="URL", help="Where you will publish the guide. Tags then link to it."),
    click.option("--language", metavar="CODE", help="The language of columns that name none.  [default: en]"),
    click.option("--plan", "plans", multiple=True, metavar="[FLOOR=]FILE", callback=_plans,
                 help="A picture of a floor's plan. 'FLOOR=' removes it. Repeatable."),
    click.option("--algorithm", type=click.Choice(ALGORITHMS), help="trail, or the paper's alg or prob."),
    options.counting_options,
    click.option("--url", metavar="TEMPLATE", help="Links, such as https://example.org/{item}."),
    click.option("--open/--protected", default=None, help="Flash tags without a write password."),
    table_options,
    click.option("--save-key", type=options.output_file, metavar="FILE", help="Save a copy of the key."),
    options.json_option,
)  # fmt: skip


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    from tqdm import tqdm

    with tqdm(desc="Pictures and audio", unit=" files", disable=None, delay=1, leave=False) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show


def echo_notes(preview: "Preview") -> None:
    """Name each file that can't be used. Past the first few, they are counted by cause."""
    problems = preview.problems
    for problem in problems[:MOST_LISTED]:
        click.echo(problem, err=True)
    for cause, count in Counter(problem.cause for problem in problems[MOST_LISTED:]).items():
        click.echo(f"And {count:,} more, which --json lists. Each {cause}.", err=True)
    if problems:
        click.echo("The rest is used. Mend those, and give them again with `tagtrail update`.", err=True)
    guide = preview.venue.settings.guide
    if guide != preview.old.settings.guide and guide.lower().startswith("http://"):
        click.echo("Phones can keep a published guide offline only if its address is https://.", err=True)
    for floor in preview.plans_without_items:
        cause = (
            f"the floor {floor!r}, but no item is on it"
            if floor
            else "no floor. Give it as --plan FLOOR=FILE"
        )
        click.echo(f"There is a plan for {cause}.", err=True)


def file_problems(preview: "Preview") -> list[dict[str, Any]]:
    return [problem._asdict() for problem in preview.problems]
