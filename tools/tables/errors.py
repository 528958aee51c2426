"""The error of every table that cannot be read."""

from collections.abc import Sequence

from tagformat.errors import TagtrailError


class TableError(TagtrailError):
    """Says where, what is wrong and what settles it, and lists the columns that were found."""

    def __init__(
        self,
        source: str,
        cause: str,
        row: int | None = None,
        *,
        role: str | None = None,
        headings: Sequence[str] = (),
        sample: Sequence[Sequence[str]] = (),
    ) -> None:
        place = source if row is None else f"{source}, row {row}"
        found = [heading.strip() for heading in headings if heading.strip()]
        super().__init__(f"{place}: {cause}" + (f" Columns found: {listed(found, 20)}." if found else ""))
        self.role = role
        """The role for which choosing another column may settle it."""
        self.headings, self.sample = headings, sample


def quoted(cell: str) -> str:
    """A cell for a message: short, and with nothing in it that a terminal would act on."""
    return repr(cell if len(cell) <= 60 else cell[:57] + "...")


def listed(cells: Sequence[str], most: int) -> str:
    more = f" and {len(cells) - most:,} more" if len(cells) > most else ""
    return ", ".join(map(quoted, cells[:most])) + more
