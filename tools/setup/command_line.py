"""What `init` and `update` share: their options, and how they tell what a preview holds."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reader.core.settings import ALGORITHMS
from tagformat.messages import Message, Remedy, Step
from tagformat.text import printable
from tools.command_line import options
from tools.tables.errors import listed, quoted, role_words
from tools.tables.options import table_options

if TYPE_CHECKING:
    from tools.setup.changes import Preview, Request

MOST_LISTED = 20


def _plans(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, Path | None]:
    plans: dict[str, Path | None] = {}
    for text in given:
        floor, file = text.split("=", 1) if "=" in text and not Path(text).is_file() else ("", text)
        plans[floor.strip()] = Path(file).expanduser() if file else None
    return plans


def _by_language(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    matches = (re.fullmatch(r"(?:([a-zA-Z]{2,3}(?:[-_]\w{2,8})?)=)?(.*)", text, re.DOTALL) for text in given)
    return {match[1] or "": match[2] for match in matches if match}


def _details(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    """As pairs of a role and a heading, like those of `--column`."""
    pairs = []
    for text in given:
        label, equals, heading = text.partition("=")
        language = re.search(r":[a-z]{2,3}$", label) if equals else None
        label = label[: language.start()] if language else label
        # The namespace of `dcterms:medium` means nothing to visitors.
        label = label if equals else re.sub(r"^\w+:(?=\w)", "", label)
        name = " ".join(printable(label).replace(":", " ").split())
        pairs.append(
            (
                f"detail:{name}{language[0] if language else ''}" if name else "detail",
                heading if equals else text,
            )
        )
    return tuple(pairs)


setup_options = options.combined(
    click.option("--media", "media_folder", type=click.Path(exists=True, file_okay=False, path_type=Path),
                 help="The folder of the pictures and audio, if they are not beside the catalogue."),
    click.option("--detail", "details", multiple=True, metavar="[LABEL[:LANG]=]HEADING", callback=_details,
                 help="A column to show on each item's page. Repeat it for the whole list. '' shows none."),
    click.option("--title", metavar="TEXT", help="The venue's name, as visitors see it."),
    click.option("--logo", metavar="FILE", help="The venue's logo. '' removes it."),
    click.option("--colour", "--color", metavar="COLOUR", help="The venue's colour, as in '#1f6f78'."),
    click.option("--welcome", multiple=True, metavar="[LANG=]TEXT", callback=_by_language,
                 help="What greets visitors. Repeat it for each language."),
    click.option("--welcome-link", multiple=True, metavar="[LANG=]URL", callback=_by_language,
                 help="A link under the welcome. Repeat it for each language."),
    click.option("--guide", metavar="URL", help="Where you will publish the guide. Tags then link to it."),
    click.option("--language", metavar="CODE", help="The language of columns that name none.  [default: en]"),
    click.option("--plan", "plans", multiple=True, metavar="[FLOOR=]FILE", callback=_plans,
                 help="A floor's plan: a picture, SVG or PDF. 'FLOOR=' removes it. Repeatable."),
    click.option("--algorithm", type=click.Choice(ALGORITHMS), help="trail, or the paper's alg or prob."),
    options.counting_options,
    click.option("--url", metavar="TEMPLATE", help="Links, such as https://example.org/{item}."),
    click.option("--open/--protected", default=None, help="Flash tags without a write password."),
    table_options,
    click.option("--save-key", type=options.output_file, metavar="FILE", help="Save a copy of the key."),
    options.json_option,
)  # fmt: skip


def request_of(given: dict[str, Any], **more: Any) -> "Request":
    """From `--items` and `setup_options`, all but the key's copy and JSON."""
    from tools.setup.changes import Request

    settings = dict(given)
    items, table, details, logo = (settings.pop(name) for name in ("items", "table", "details", "logo"))
    if not items and (details or table.columns or given["media_folder"]):
        raise click.UsageError(
            "--detail, --column and --media say how to read a catalogue. Give it with --items."
        )
    return Request(
        items,
        table._replace(columns=table.columns + details),
        plans=settings.pop("plans"),
        media_folder=settings.pop("media_folder"),
        logo=logo and Path(logo).expanduser(),
        welcome=settings.pop("welcome"),
        welcome_links=settings.pop("welcome_link"),
        settings=options.chosen_settings(settings),
        **more,
    )


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    from tqdm import tqdm

    with tqdm(desc="Pictures and audio", unit=" files", disable=None, delay=1, leave=False) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show


def echo_notes(preview: "Preview") -> None:
    for note in (*_columns(preview), *_file_notes(preview), *preview.notes):
        click.echo(note, err=True)


def _columns(preview: "Preview") -> Iterator[str]:
    """Staff see the name of every column that visitors will, when it is first used."""
    known = preview.old.table.get("columns", {})
    published = preview.sheet.published if preview.sheet else []
    if new := [(role, heading) for role, heading in published if known.get(role, [""])[0] != heading]:
        columns = ", ".join(f"{quoted(heading)} as the {role_words(role)}" for role, heading in new)
        opening = "Visitors will also see" if known else "Visitors will see only"
        yield Message(f"{opening} these columns: {columns}.", Remedy(Step.CHOOSE_NO_COLUMN, "leave one out"))


def _file_notes(preview: "Preview") -> Iterator[str]:
    """Name each file that can't be used. Past the first few, they are counted by cause."""
    from tools.setup.attaching import GIVE_FILES

    problems = [problem for problem in preview.problems if not problem.kept]
    yield from map(str, problems[:MOST_LISTED])
    for cause, count in Counter(problem.cause for problem in problems[MOST_LISTED:]).most_common(MOST_LISTED):
        yield f"And {count:,} more, which --json lists. Each {cause}."
    if problems:
        remedies = [GIVE_FILES] * any(problem.missing for problem in problems)
        yield Message("The rest is used.", *remedies, Remedy(Step.UPDATE, "give them again"))
    if kept := [problem.file for problem in preview.problems if problem.kept]:
        yield Message(
            f"Not found, so their items keep the files that they have: {listed(kept, 3)}.",
            Remedy(Step.GIVE_MEDIA, "replace them"),
        )
    if preview.unused_files:
        yield f"Files that the catalogue does not name: {listed(preview.unused_files, 3)}."


def preview_as_json(preview: "Preview") -> dict[str, Any]:
    """The fields that both commands have."""
    return {
        "settings": preview.venue.settings._asdict(),
        "published_columns": dict(preview.sheet.published if preview.sheet else ()),
        "file_problems": [problem._asdict() for problem in preview.problems],
        "unused_files": preview.unused_files,
    }
