"""The options that settle what a table leaves open. Commands import this, so it stays light."""

import functools
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import click

ROLES = ("item", "name", "cluster", "url", "lat", "lon", "visitor", "time", "date", "user", "rating")

DateOrder = Literal["day-first", "month-first", "year-first"]
DecimalMark = Literal["point", "comma"]


class TableOptions(NamedTuple):
    """One set serves every table of a command: each table takes what applies to it."""

    columns: tuple[tuple[str, str], ...] = ()
    """Pairs of a role and the heading of its column. An empty heading leaves the role unfilled."""
    header: tuple[str, ...] = ()
    """The headings, for a file that has no header row."""
    sheets: tuple[str, ...] = ()
    dates: DateOrder | None = None
    decimal: DecimalMark | None = None
    encoding: str | None = None
    note: Callable[[str], None] = lambda message: None
    """Is told what a user should know although the table was read, such as a column left unused."""


def table_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options to a click command, which receives them as one argument, `table`."""

    @click.option(
        "--column", "table_columns", multiple=True, metavar="ROLE=HEADING", callback=_split_columns,
        help="Name a table's column, as in item=Code. 'time=' reads no such column. Repeatable.",
    )  # fmt: skip
    @click.option(
        "--header", "table_header", metavar="A,B,C", default="",
        help="Headings for a table that has none, as in visitor,item,time.",
    )  # fmt: skip
    @click.option("--sheet", "table_sheets", multiple=True, metavar="NAME", help="The sheet of a workbook.")
    @click.option(
        "--dates", "table_dates", type=click.Choice(["day-first", "month-first", "year-first"]),
        help="How to read a date such as 01/02/03.",
    )  # fmt: skip
    @click.option(
        "--decimal", "table_decimal", type=click.Choice(["point", "comma"]),
        help="The decimal mark, for a number such as 1,234.",
    )  # fmt: skip
    @click.option(
        "--encoding", "table_encoding", metavar="NAME",
        help="A text file's encoding, if not UTF-8, UTF-16 or Windows-1252.",
    )  # fmt: skip
    @functools.wraps(command)
    def with_table(*args: Any, **kwargs: Any) -> Any:
        given = {name: kwargs.pop(f"table_{name}") for name in TableOptions._fields if name != "note"}
        given["header"] = tuple(given["header"].split(",")) if given["header"] else ()
        table = TableOptions(**given, note=functools.partial(click.echo, err=True))
        return command(*args, table=table, **kwargs)

    return with_table


def _split_columns(_: click.Context, __: click.Parameter, given: tuple[str]) -> tuple[tuple[str, str], ...]:
    pairs = []
    for text in given:
        role, equals, heading = text.partition("=")
        role = role.strip().lower()
        if not equals or role not in ROLES:
            raise click.BadParameter(f"{text!r} is not ROLE=HEADING. The roles are: {', '.join(ROLES)}.")
        pairs.append((role, heading))
    return tuple(pairs)
