from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tagformat.text import counted, printable
from tools.command_line import options
from tools.tables.options import TableOptions, log_options

if TYPE_CHECKING:
    from tools.evidence.pairs import Kind
    from tools.staff.learning import Lesson, LogSummary


@click.command()
@options.venue_argument
@click.argument("log", required=False, type=options.input_file)
@click.option("--kind", type=click.Choice(["sales", "loans", "visits"]),
              help="What the log is of, which words the reasons.  [default: by its headings]")  # fmt: skip
@click.option("--forget", metavar="LOG", help="Take a learnt log out again, by its file's name or its id.")
@log_options
@options.confirm_date_option
@options.json_option
def command(
    folder: Path,
    log: Path | None,
    kind: "Kind | None",
    forget: str | None,
    table: TableOptions,
    confirm_date: bool,
    as_json: bool,
) -> None:
    """Take in past sales, loans or visits, for the guide and the devices' lists. With no LOG, list them.

    They are never reported as visitors. Exports that overlap count once, and no person's number is kept.
    """
    from tools.staff.learning import forget_log, learn, learnt_logs

    if log and forget is not None:
        raise click.UsageError("Give a LOG to learn, or one to --forget, but not both.")
    if log:
        lesson = learn(folder, log, table, kind, confirm_date=confirm_date)
        facts, lines = lesson_as_json(lesson), lesson_in_words(lesson)
    elif forget is not None:
        entry = forget_log(folder, forget, confirm_date=confirm_date)
        facts, lines = {"forgotten": _as_json(entry)}, [f"Took out {entry.name}: {_contents(entry)}."]
    else:
        entries = learnt_logs(folder)
        facts = {"logs": list(map(_as_json, entries))}
        lines = [f"{each.id}  {each.learnt_on}  {each.name}: {_contents(each)}" for each in entries]
    if as_json:
        return options.echo_json(facts)
    if log or forget is not None:
        lines.append(
            "Visitors see the change after the next `tagtrail guide`, and `tagtrail pack` for devices."
        )
    click.echo("\n".join(map(printable, lines or ["No log has been learnt."])))


def lesson_as_json(lesson: "Lesson") -> dict[str, Any]:
    facts = {name: getattr(lesson, name) for name in ("new_visits", "items", "skipped_rows", "people_column")}
    return _as_json(lesson.entry) | facts | {"replaced": [each.id for each in lesson.replaced]}


def lesson_in_words(lesson: "Lesson") -> list[str]:
    entry = lesson.entry
    lines = [f"Learnt {entry.name}: {_contents(entry)}, with {counted(lesson.items, 'item')}."]
    if known := (entry.visits or 0) - lesson.new_visits:
        lines.append(f"Of those, {known:,} had been learnt already, and count once.")
    if lesson.people_column:
        lines.append(f"The column {lesson.people_column!r} tells people apart. Its numbers are not kept.")
    lines += [f"It takes the place of {each.name!r}, learnt on {each.learnt_on}." for each in lesson.replaced]
    return lines


def _contents(entry: "LogSummary") -> str:
    if entry.visits is None:
        return "counts of pairs"
    visits = counted(entry.visits, "visit" if entry.ordered or entry.kind == "visits" else "basket")
    of = "" if entry.kind == "visits" else f" of {entry.kind}"
    days = f" from {entry.first_day} to {entry.last_day}" if entry.first_day else ""
    return f"{visits}{of}{days}"


def _as_json(entry: "LogSummary") -> dict[str, Any]:
    return {name: str(value) if isinstance(value, date) else value for name, value in entry._asdict().items()}
