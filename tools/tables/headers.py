"""Finds the header row of a table, and which column plays which role."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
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
    is_time: bool = False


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
    complete = [header.grid for header in candidates if matcher.merit(header).complete]
    if len(sheets := [grid.sheet for grid in complete if grid.sheet]) > 1:
        cause = f"the sheets {listed(sheets, 10)} could each be the table. Choose one with --sheet NAME."
        raise TableError(grids[0].file, cause)
    return matcher.assign(max(candidates, key=matcher.merit))


class _Merit(NamedTuple):
    """Greater for a likelier header."""

    complete: bool
    known: int
    width: int
    """Tells a header from a title, and the right separator from a wrong one."""


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


@lru_cache(4096)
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
        rows, widest = [], 0
        for number, row in enumerate(grid.head, 1):
            if _filled(row) > widest or self._is_surely_headings(row):
                rows.append(Header(grid, number, row, {}))
            widest = max(widest, _filled(row))
        return max(rows, key=self.merit, default=Header(grid, 0, (), {}))

    def _is_surely_headings(self, row: Row) -> bool:
        """Under a row as wide as itself, one with a cell such as "Book" or "Gallery" is more likely data."""
        ranks = [(role, at, rank) for role in self._roles for at, rank in self._matches(role, row).items()]
        known = len({at for _, at, rank in ranks if rank >= 0})
        plainly_named = any(role.required and rank in (0, 1) for role, _, rank in ranks)
        return not any(map(str.isdigit, row)) and (plainly_named or known > max(1, _filled(row) / 2))

    def merit(self, header: Header) -> _Merit:
        matches = [(role, self._matches(role, header.headings)) for role in self._roles]
        return _Merit(
            complete=all(found for role, found in matches if role.required),
            known=len({at for _, found in matches for at, rank in found.items() if rank >= 0}),
            width=_filled(header.headings if header.row else next(filter(any, header.grid.head), ())),
        )

    def assign(self, header: Header) -> Header:
        if not any(cell.strip() for row in header.grid.head for cell in row):
            raise TableError(header.grid.source, "there is no table in it.")
        positions: dict[str, int] = {}
        # A column named by an option is not open to the other roles, unless they are named too.
        for role in sorted(self._roles, key=lambda role: not self._named[role.name]):
            named = bool(self._named[role.name])
            matches = self._matches(role, header.headings)
            free = {at: rank for at, rank in matches.items() if named or at not in positions.values()}
            best = [at for at, rank in free.items() if rank == min(free.values())]
            if len(best) > 1:
                rivals = listed([header.headings[at] for at in best], 5)
                raise header.error(
                    f"the columns {rivals} could each be the {role.name}. Choose one with "
                    f"--column {role.name}=HEADING, or by position: --column {role.name}={best[0] + 1}.",
                    header.row,
                )
            if best:
                positions[role.name] = best[0]
            elif role.required or named:
                raise header.error(self._missing(role), header.row or None)
        self._refuse_data_as_header(header, positions)
        return header._replace(positions=positions)

    def _refuse_data_as_header(self, header: Header, positions: dict[str, int]) -> None:
        """Columns named by position fit any row, so a file without a header would lose its first."""
        for role, at in positions.items():
            heading, below = header.headings[at].strip(), header.grid.head[header.row :]
            is_data = heading[:1].isdigit() or any(row[at : at + 1] == [heading] for row in below)
            if header.row and str(at + 1) in self._named[role] and heading and is_data:
                raise header.error(
                    "this row looks like data. If the file has no header row, name all its columns in order "
                    f"with --header, as in --header {','.join(positions)}.",
                    header.row,
                )

    def _matches(self, role: Role, headings: Row) -> dict[int, int]:
        """The rank of each column that could play the role. One named by its position has -1."""
        if not (named := self._named[role.name]):
            ranks = self._ranks[role.name]
            return {at: ranks[key] for at, key in enumerate(map(_key, headings)) if key in ranks}
        words = [name for name in named if name and not name.isdecimal()]
        matches = {}
        for at, heading in enumerate(headings):
            if str(at + 1) in named:
                matches[at] = -1
            elif heading.strip() in words:
                matches[at] = 0
            elif _key(heading) and _key(heading) in map(_key, words):
                matches[at] = 1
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
