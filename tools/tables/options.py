"""The options that settle what a table leaves open. Commands import this, so it stays light."""

import functools
import re
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

import click

from tools.command_line.options import combined

TRANSLATED_ROLES = (
    "name", "description", "maker", "date", "picture", "credit", "alt", "audio", "transcript", "keywords",
    "kind", "period", "cluster", "floor",
)  # fmt: skip
"""These can have a column for each language, as in `name:de`."""
CATALOGUE_ROLES = (
    "item", *TRANSLATED_ROLES, "url", "lat", "lon", "x", "y", "route", "closed", "on-view", "stock",
    "tracked", "hidden", "published", "status", "location", "promoted", "work", "parent", "former-id",
)  # fmt: skip
NAMED_ROLES = ("detail", "tour", "tour-text", "tour-audio", "tour-transcript", "tour-name")
"""These carry a name that staff choose, and then perhaps a language: `tour:Families`, `detail:Maße:de`."""
ROLES = (*CATALOGUE_ROLES, "visitor", "person", "time", "user", "rating")
ROLE = (
    rf"{'|'.join(ROLES)}|({'|'.join(TRANSLATED_ROLES)}):[a-z]{{2,3}}|"
    rf"tour:[^:\x00-\x1f]+|(detail|{'|'.join(NAMED_ROLES[2:])}):[^:\x00-\x1f]+(:[a-z]{{2,3}})?"
)
"""The pattern of every role that a column can be given."""

DateOrder = Literal["day-first", "month-first", "year-first"]
DecimalMark = Literal["point", "comma"]
Command = Callable[..., Any]

_UNIT_S = {"s": 1, "m": 60, "h": 3_600, "d": 86_400}


class EarlierFile(NamedTuple):
    """How the last file of this kind was read. Each part is followed where it fits the present file."""

    columns: Mapping[str, tuple[str, int]] = {}
    """The heading and position of each role's column."""
    header: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None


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
    baskets: bool | None = None
    """True if a visit's lines have no order, and False if they have one even though it looks like sorting."""
    split_after_s: float | None = None
    """A pause of this length starts a new visit."""
    visit_per_row: bool = False
    skip_incomplete: bool = False
    """Skip rows with no visitor, no item or an unknown item, however many there are."""
    earlier: EarlierFile = EarlierFile()
    language: str = ""
    """The venue's own. Where every column of names has a language, this one's gives the main name."""


def _columns(_: click.Context, __: click.Parameter, given: tuple[str]) -> tuple[tuple[str, str], ...]:
    pairs = []
    for text in given:
        role, equals, heading = text.partition("=")
        base, *more = (part.strip() for part in role.split(":"))
        name = [more.pop(0)] if more and base.lower() in NAMED_ROLES else []
        role = ":".join([base.lower(), *name, *map(str.lower, more)])
        if not equals or not (re.fullmatch(ROLE, role) or (role in ("detail", "tour") and not heading)):
            roles = ", ".join([*ROLES, *(f"{role}:NAME" for role in NAMED_ROLES)])
            raise click.BadParameter(f"{text!r} is not ROLE=HEADING. The roles are: {roles}.")
        pairs.append((role, heading))
    return tuple(pairs)


def _seconds(_: click.Context, __: click.Parameter, given: str | None) -> float | None:
    if given is None:
        return None
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?(s|m|min|h|hours?|d|days?)", given.lower())
    if not match or not float(match[1]):
        raise click.BadParameter(f"{given!r} is not a length of time such as 30m, 12h or 7d.")
    return float(match[1]) * _UNIT_S[match[2][0]]


# Each parameter is named after its field of TableOptions, behind "table_".
_TABLE_OPTIONS = (
    click.option(
        "--column", "table_columns", multiple=True, metavar="ROLE=HEADING", callback=_columns,
        help="Name a table's column, as in item=Code. 'time=' reads no such column. Repeatable.",
    ),
    click.option(
        "--header", "table_header", metavar="A,B,C",
        callback=lambda _, __, given: tuple(given.split(",")) if given else (),
        help="Headings for a table that has none, as in visitor,item,time.",
    ),
    click.option("--sheet", "table_sheets", multiple=True, metavar="NAME", help="The sheet of a workbook."),
    click.option(
        "--dates", "table_dates", type=click.Choice(["day-first", "month-first", "year-first"]),
        help="How to read a date such as 01/02/03.",
    ),
    click.option(
        "--decimal", "table_decimal", type=click.Choice(["point", "comma"]),
        help="The decimal mark, for a number such as 1,234.",
    ),
    click.option(
        "--encoding", "table_encoding", metavar="NAME",
        help="A text file's encoding, if not UTF-8, UTF-16 or Windows-1252.",
    ),
)  # fmt: skip
_SKIP_INCOMPLETE = click.option(
    "--skip-incomplete", "table_skip_incomplete", is_flag=True,
    help="Skip rows with no person, no item or an unknown item, even if they are over a twentieth.",
)  # fmt: skip
_LOG_OPTIONS = (
    click.option(
        "--baskets/--in-order", "table_baskets", default=None,
        help="A visit's lines have no order, as on a till receipt, or have one although they look sorted.",
    ),
    click.option(
        "--split-visits", "table_split_after_s", metavar="PAUSE", callback=_seconds,
        help="Start a new visit when a borrower or customer returns after this long, as in 12h or 7d.",
    ),
    click.option(
        "--visit-per-row", "table_visit_per_row", is_flag=True, help="Each row lists the stops of one visit."
    ),
)  # fmt: skip


def table_options(command: Command, *more: Callable[[Command], Command]) -> Command:
    """Add the options to a click command, which receives them as one argument, `table`."""

    @functools.wraps(command)
    def with_table(*args: Any, **kwargs: Any) -> Any:
        given = {name: kwargs.pop(key) for name in TableOptions._fields if (key := f"table_{name}") in kwargs}
        table = TableOptions(**given, note=functools.partial(click.echo, err=True))
        return command(*args, table=table, **kwargs)

    return combined(*_TABLE_OPTIONS, *more)(with_table)


def ratings_options(command: Command) -> Command:
    """`table_options`, for a command that reads ratings."""
    return table_options(command, _SKIP_INCOMPLETE)


def log_options(command: Command) -> Command:
    """`table_options`, for a command that reads a visit log."""
    return table_options(command, *_LOG_OPTIONS, _SKIP_INCOMPLETE)
