"""How a dropped table is read: what staff have chosen, and what they are shown to choose by."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import msgspec

from reader.app.server import Json
from tools.console.tasks import Task
from tools.tables.errors import TableError
from tools.tables.grids import Limits
from tools.tables.headers import MAX_COLUMNS
from tools.tables.opening import open_grids
from tools.tables.options import ROLE, DateOrder, DecimalMark, TableOptions

_LONGEST_CELL = 80
# A bare `detail` stands for an empty list of details.
_Role = Annotated[str, msgspec.Meta(pattern=rf"\A({ROLE}|detail)\Z")]


class TableChoices(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What is left out is worked out from the file."""

    file: str = ""
    sheet: str = ""
    encoding: str = ""
    decimal: DecimalMark | None = None
    dates: DateOrder | None = None
    visit_per_row: bool = False
    headless_columns: Annotated[int, msgspec.Meta(ge=0, le=MAX_COLUMNS)] = 0
    """How many columns a file with no row of headings has."""
    columns: dict[_Role, str] = {}

    def options(self, note: Callable[[str], None]) -> TableOptions:
        return TableOptions(
            columns=tuple(self.columns.items()),
            header=tuple(f"Column {at + 1}" for at in range(self.headless_columns)),
            sheets=(self.sheet,) if self.sheet else (),
            dates=self.dates,
            decimal=self.decimal,
            encoding=self.encoding or None,
            visit_per_row=self.visit_per_row,
            note=note,
        )


@contextmanager
def showing_table_errors(task: Task, path: Path | None, limits: Limits) -> Iterator[None]:
    """If the table can't be read, the page gets its sheets and columns, so that staff can choose others."""
    # A file that can't be opened has no sheets. Reading it will then say why.
    with suppress(TableError):
        if path:
            task.show(sheets=[grid.sheet for grid in open_grids(path, limits, TableOptions()) if grid.sheet])
    try:
        yield
    except TableError as error:
        task.show(table=table_json(error.headings, error.sample, {}), unreadable=True, role=error.role)
        raise


def table_json(headings: Sequence[str], sample: Sequence[Sequence[str]], columns: Mapping[str, int]) -> Json:
    return {
        "headings": [heading.strip() for heading in headings],
        "sample": [[cell[:_LONGEST_CELL] for cell in row] for row in sample],
        "columns": dict(columns),
    }
