"""Finds the header row of a table, and which column plays which role."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tools.tables.errors import TableError, listed, quoted
from tools.tables.grids import Grid, Row
from tools.tables.options import TableOptions


class Role(NamedTuple):
    """What a column can be for."""

    name: str
    ranks: Sequence[Sequence[str]]
    """Its headings, from the surest to the loosest. Two columns of the best rank present are ambiguous."""
    required: bool = False
    many_numbers: bool = False
    """Its cells are often whole numbers that seldom repeat."""


class Header(NamedTuple):
    grid: Grid
    row: int
    """Its number, and so the count of rows before the data. 0 if the headings were given."""
    headings: Row
    positions: dict[str, int]
    """The column of each role that has one."""

    def error(self, cause: str, row: int | None = None) -> TableError:
        return TableError(
            self.grid.source, cause, row, [cell.strip() for cell in self.headings if cell.strip()]
        )

    def unused(self) -> list[int]:
        return [position for position in range(len(self.headings)) if position not in self.positions.values()]


def find_header(grids: Sequence[Grid], roles: Sequence[Role], options: TableOptions) -> Header:
    """The row that names the most roles, in the grid where it does."""
    matcher = _Matcher(roles, options)
    candidates = [matcher.best_row(grid) for grid in grids]
    sheets = [header.grid.source for header in candidates if matcher.is_complete(header.headings)]
    if len(sheets) > 1 and grids[0].separator is None:
        names = ", ".join(source.rpartition(", sheet ")[2] for source in sheets)
        source = sheets[0].rpartition(", sheet ")[0]
        raise TableError(source, f"the sheets {names} could each be the table. Choose one with --sheet NAME.")
    return matcher.assign(max(candidates, key=matcher.merit))


def _key(heading: str) -> str:
    """A heading without letter case, accents, spacing, punctuation or a unit in brackets."""
    bare = re.sub(r"(?<=.)[(\[][^()\[\]]*[)\]]", "", heading[:200]).replace("#", "no").replace("№", "no")
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", bare.casefold())))


class _Matcher:
    def __init__(self, roles: Sequence[Role], options: TableOptions) -> None:
        self._options = options
        self._named: Mapping[str, list[str]] = {
            role.name: [heading.strip() for name, heading in options.columns if name == role.name]
            for role in roles
        }
        self._roles = [role for role in roles if role.required or self._named[role.name] != [""]]
        self._ranks = {
            role.name: {
                _key(heading): rank for rank, headings in enumerate(role.ranks) for heading in headings
            }
            for role in roles
        }

    def best_row(self, grid: Grid) -> Header:
        if self._options.header:
            return Header(grid, 0, self._options.header, {})
        rows = [Header(grid, number, row, {}) for number, row in enumerate(grid.head, 1)]
        return max(rows, key=self.merit, default=Header(grid, 0, (), {}))

    def merit(self, header: Header) -> tuple[bool, int, int]:
        """Greater for a likelier header. Of equals the first wins."""
        keys = [_key(cell) for cell in header.headings]
        known = {position for role in self._roles for position in self._matches(role, header.headings, keys)}
        # Width tells a header from a title, and the right separator from a wrong one.
        row = header.headings if header.row else next(filter(any, header.grid.head), ())
        return self.is_complete(header.headings), len(known), sum(bool(cell.strip()) for cell in row)

    def is_complete(self, headings: Row) -> bool:
        keys = [_key(cell) for cell in headings]
        return all(self._matches(role, headings, keys) for role in self._roles if role.required)

    def assign(self, header: Header) -> Header:
        if not any(cell.strip() for row in header.grid.head for cell in row):
            raise TableError(header.grid.source, "there is no table in it.")
        keys = [_key(cell) for cell in header.headings]
        positions: dict[str, int] = {}
        # A column named by an option is not open to the other roles, unless they are named too.
        for role in sorted(self._roles, key=lambda role: not self._named[role.name]):
            named = bool(self._named[role.name])
            matches = self._matches(role, header.headings, keys)
            free = {at: rank for at, rank in matches.items() if named or at not in positions.values()}
            best = [at for at, rank in free.items() if rank == min(free.values())]
            if len(best) > 1:
                rivals = listed([header.headings[at] for at in best], 5)
                raise header.error(
                    f"the columns {rivals} could each be the {role.name}. Choose one with "
                    f"--column {role.name}=HEADING, or by position, as in --column {role.name}={best[0] + 1}.",
                    header.row,
                )
            if best:
                positions[role.name] = best[0]
            elif role.required or named:
                raise header.error(self._missing(role), header.row or None)
        return header._replace(positions=positions)

    def _matches(self, role: Role, headings: Row, keys: list[str]) -> dict[int, int]:
        """The rank of each column that could play the role."""
        if not (named := self._named[role.name]):
            ranks = self._ranks[role.name]
            return {at: ranks[key] for at, key in enumerate(keys) if key in ranks}
        matches = {}
        for at, (heading, key) in enumerate(zip(headings, keys, strict=True)):
            if heading.strip() and heading.strip() in named:
                matches[at] = 0
            elif key and key in map(_key, named):
                matches[at] = 1
            elif str(at + 1) in named:
                matches[at] = 2
        return matches

    def _missing(self, role: Role) -> str:
        if named := self._named[role.name]:
            return f"--column asks for {listed(named, 5)} as the {role.name}, and there is no such column."
        wanted = [other.name for other in self._roles if other.required]
        optional = [other.name for other in self._roles if not other.required]
        return (
            f"no column is headed {quoted(role.name)} or a usual word for it. Name it with "
            f"--column {role.name}=HEADING or, if the file has no header row, name all its columns in order, "
            f"as in --header {','.join(wanted)}. Columns wanted: {', '.join(wanted)} "
            f"(optional: {', '.join(optional)})."
        )
