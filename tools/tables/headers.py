"""Finds the header row of a table, and the columns that could play each role.

Which of them does play it depends on how full they are, so that is settled after reading: see `choosing`.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from tagformat.messages import Message, Remedy, Step
from tools.tables.errors import TableError, listed, quoted, role_words
from tools.tables.grids import Grid, Row
from tools.tables.headings import ALSO_WORDS, Meaning, key, meanings, numbered_series, without_number
from tools.tables.options import TRANSLATED_ROLES, TableOptions

MAX_COLUMNS = 16_384
SAMPLE_ROWS = 5
VISIT_PER_ROW = Remedy(Step.READ_VISIT_PER_ROW, "read each row as the stops of one visit")

# A column's rank for a role is the place of its heading in `Role.ranks`, or one of these. Lower is surer.
NAMED = -10
"""By `--column`. A heading that is only spelt like the one named has one more."""
AS_EARLIER = -1
_KNOWN_EXPORT = -0.5
LOOSE = 100
"""Added for a heading that matches only without its prefix or its number."""
LAST_RESORT = 1_000


class Role(NamedTuple):
    """What a column can be for."""

    name: str
    ranks: Sequence[Sequence[str]]
    """Its headings, from the surest to the loosest. Two columns of the best rank present are ambiguous."""
    required: bool = False
    is_time: bool = False
    extra: bool = False
    """A file is good without it, so a column that does not suit gives a note and never an error."""
    last_resort: Sequence[Sequence[str]] = ()
    """Ranks of headings that are taken only if the others are missing or wholly empty."""
    sparse: bool = False
    """Most items may rightly have none, so a fuller column is not a better one."""
    shares: bool = False
    """Its column can play another role too."""
    only_beside: Mapping[str, str] = {}
    """Headings that mean this role only in a table that has a second heading, by which its maker is known."""
    in_series: bool = False
    """It can have a column for each stop of a visit, as in `Item 1`, `Item 2`."""
    full_beside: str = ""
    """A role. Rows that leave it empty continue the row above, so they don't make this column patchy."""
    excused_by: str = ""
    """A role. Rows that fill it don't make this column patchy either."""
    values: Collection[str] | None = None
    """What its cells should hold, where that is known."""
    names: Mapping[str, str] = {}
    """What else its cells may hold, with the value that each stands for. See `by_name`."""


class Header(NamedTuple):
    grid: Grid
    row: int
    """Its number, and so the count of rows before the data. 0 if the headings were given."""
    headings: Row
    candidates: Mapping[str, Mapping[int, float]] = {}
    """For each role, the rank of every column that could play it. A translation's role is like `name:de`."""

    @property
    def sample(self) -> list[list[str]]:
        return [list(row[: len(self.headings)]) for row in self.grid.head[self.row :] if any(row)][
            :SAMPLE_ROWS
        ]

    def error(self, cause: str, row: int | None = None, role: str | None = None) -> TableError:
        return TableError(self.grid.source, cause, row, role=role, headings=self.headings, sample=self.sample)

    def column_name(self, at: int) -> str:
        heading = self.headings[at].strip()
        return f"the column {quoted(heading)}" if heading else f"column {at + 1}"


def base_role(role: str) -> str:
    """`name`, for `name:de`."""
    return role.partition(":")[0]


def find_header(grids: Sequence[Grid], roles: Sequence[Role], options: TableOptions) -> Header:
    """The row that names the most roles, in the grid where it does. It may still lack a required one."""
    matcher = _Matcher(roles, options)
    headers = [matcher.best_row(grid) for grid in grids]
    best = max(headers, key=matcher.merit)
    if options.earlier.header and not options.header and not matcher.is_surely_headings(best):
        return find_header(grids, roles, options._replace(header=options.earlier.header))
    fitting = [header for header in headers if matcher.merit(header).fit >= max(1, matcher.merit(best).fit)]
    if len(sheets := {header.grid.sheet: header for header in fitting if header.grid.sheet}) > 1:
        if options.earlier.sheet not in sheets:
            cause = f"the sheets {listed(list(sheets), 10)} could each be the table."
            raise TableError(grids[0].file, Message(cause, Step.CHOOSE_SHEET))
        best = sheets[options.earlier.sheet]
    if not any(cell.strip() for row in best.grid.head for cell in row):
        raise TableError(best.grid.source, "there is no table in it.")
    return best


def check_header(header: Header, roles: Sequence[Role], options: TableOptions) -> None:
    """Refuse a header that lacks a column which is required or was asked for, or that is really data."""
    required = [role.name for role in roles if role.required]
    # One `--column date=` serves a log and its catalogue, and the catalogue need not have that column.
    askable = [role.name for role in roles if not (role.extra and role.name == "date")]
    asked = [(role, heading) for role, heading in options.columns if heading and base_role(role) in askable]
    name_all = Remedy(Step.NAME_COLUMNS, "read a file that has no header row", ",".join(required))
    for role in [*dict(asked), *required]:
        if header.candidates.get(role):
            continue
        choose = Remedy(Step.CHOOSE_COLUMN, "choose the column", role)
        if named := [heading for name, heading in asked if name == role]:
            asked_for = f"{listed(named, 5)} was chosen as the {role_words(role)}"
            cause = Message(f"{asked_for}, and there is no such column.", choose)
        else:
            cause = Message(f"no column is headed {quoted(role)} or a usual word for it.", choose, name_all)
            if any(other.in_series for other in roles):
                cause = Message(cause, VISIT_PER_ROW)
        raise header.error(cause, header.row or None, role)
    # Columns named by position fit any row, so a file without a header would lose its first.
    for at in (int(heading) - 1 for _, heading in asked if heading.isdecimal() and header.row):
        heading = "".join(header.headings[at : at + 1]).strip()
        recurs = any(row[at : at + 1] == [heading] for row in header.grid.head[header.row :])
        if heading and (heading[0].isdigit() or recurs):
            raise header.error(Message("this row looks like data.", name_all), header.row)


class _Merit(NamedTuple):
    """Greater for a likelier header."""

    fit: int
    """2 if it has every required role, 1 if some of them match only loosely, and otherwise 0."""
    known: int
    width: int
    """Tells a header from a title, and the right separator from a wrong one."""


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


class _Matcher:
    def __init__(self, roles: Sequence[Role], options: TableOptions) -> None:
        self._roles, self._options = {role.name: role for role in roles}, options
        self._ranks: dict[str, dict[str, float]] = {}
        for role in roles:
            for rank, headings in reversed(
                [*enumerate(role.ranks), *enumerate(role.last_resort, LAST_RESORT)]
            ):
                for heading in headings:
                    self._ranks.setdefault(key(heading), {})[role.name] = rank
        self._meaning = cache(self._known_meaning)

    def best_row(self, grid: Grid) -> Header:
        if given := self._options.header:
            return Header(grid, 0, given, self._candidates(given))
        headers, widest = [], 0
        for number, row in enumerate(grid.head, 1):
            header = Header(grid, number, row[:MAX_COLUMNS], self._candidates(row[:MAX_COLUMNS]))
            if _filled(row) > widest or self.is_surely_headings(header):
                headers.append(header)
            widest = max(widest, _filled(row))
        return max(headers, key=self.merit, default=Header(grid, 0, ()))

    def is_surely_headings(self, header: Header) -> bool:
        """Under a row as wide as itself, one with a cell such as "Book" or "Gallery" is more likely data."""
        matches = self._matches_by_heading(header)
        plainly_named = any(role.required and rank <= 1 for role, _, rank in matches)
        # Several cells that say "no" are not several headings.
        known = min(len({at for _, at, _ in matches}), len({role.name for role, _, _ in matches}))
        mostly_known = known > max(1, _filled(header.headings) / 2)
        return not any(map(str.isdigit, header.headings)) and (plainly_named or mostly_known)

    def merit(self, header: Header) -> _Merit:
        required = [header.candidates.get(role.name) for role in self._roles.values() if role.required]
        return _Merit(
            fit=min((1 + (min(ranks.values()) < LOOSE) if ranks else 0 for ranks in required), default=0),
            known=len({at for _, at, _ in self._matches_by_heading(header)}),
            width=_filled(header.headings if header.row else next(filter(any, header.grid.head), ())),
        )

    def _matches_by_heading(self, header: Header) -> list[tuple[Role, int, float]]:
        """The evidence that a row is the header. A column named by its position is none."""
        return [
            (role, at, rank)
            for role in self._roles.values()
            for at, rank in header.candidates.get(role.name, {}).items()
            if not role.extra and (role.name, str(at + 1)) not in self._options.columns
        ]

    def _known_meaning(self, heading: str) -> Meaning | None:
        return next((meaning for meaning in meanings(heading) if meaning.key in self._ranks), None)

    def _candidates(self, headings: Row) -> dict[str, dict[int, float]]:
        found = self._by_usual_headings(headings)
        for role, (heading, position) in self._options.earlier.columns.items():
            if same := [at for at, cell in enumerate(headings) if cell.strip() == heading]:
                found[role] = {position if position in same else same[0]: AS_EARLIER}
        named: dict[str, dict[int, float]] = {}
        for role, name in self._options.columns:
            if base_role(role) not in self._roles or (
                not name.strip() and self._roles[base_role(role)].required
            ):
                continue
            ranks, name = named.setdefault(role, {}), name.strip()
            for at, heading in enumerate(headings if name else ()):
                if name == (str(at + 1) if name.isdecimal() else heading.strip()):
                    ranks[at] = NAMED
                elif not name.isdecimal() and key(name) and key(name) == key(heading):
                    ranks.setdefault(at, NAMED + 1)
        # `--column picture=` leaves out the pictures of every language.
        return {role: ranks for role, ranks in found.items() if named.get(base_role(role)) != {}} | named

    def _by_usual_headings(self, headings: Row) -> dict[str, dict[int, float]]:
        found: dict[str, dict[int, float]] = {}
        in_series = {at for series in numbered_series(headings) for at in series.values()}
        whole = [self._meaning(heading) if heading else None for heading in headings]
        translated = {
            meaning.key for meaning in whole if meaning and meaning.language not in {"", *ALSO_WORDS}
        }
        for at, heading in enumerate(headings):
            meaning = whole[at] or (self._meaning(without_number(heading)) if heading else None)
            if not meaning or (meaning.language in ALSO_WORDS and meaning.key not in translated):
                continue
            for name, rank in self._ranks[meaning.key].items():
                role = self._roles[name]
                if not (whole[at] or role.extra or (role.in_series and at in in_series)):
                    continue
                rank += LOOSE * (meaning.prefixed or not whole[at])
                if meaning.language and name in TRANSLATED_ROLES and not role.is_time and rank < LAST_RESORT:
                    found.setdefault(f"{name}:{meaning.language}", {})[at] = rank
                if not meaning.language:
                    found.setdefault(name, {})[at] = rank
                elif name in ("name", "cluster", "url", "floor"):
                    # Items have one of these for all languages: a column that names none, or else the one in
                    # the venue's own language, or else the first.
                    is_own = meaning.language == self._options.language.partition("-")[0]
                    found.setdefault(name, {})[at] = rank + (1 if is_own else at + 2) / (MAX_COLUMNS + 2)
        for role in self._roles.values():
            for heading, other in role.only_beside.items():
                if key(other) in (keys := [key(cell) for cell in headings]) and key(heading) in keys:
                    found.setdefault(role.name, {})[keys.index(key(heading))] = _KNOWN_EXPORT
        return found
