"""The error of every table that cannot be read."""

from collections.abc import Sequence

from tagformat.errors import TagtrailError
from tagformat.messages import Message

_WORDS = {"cluster": "room", "url": "link", "alt": "picture's description", "tour": "place on the tour"}
_NAMED = ("detail", "tour")


class TableError(TagtrailError):
    """Says where and what is wrong, and lists the columns that were found. The cause may have remedies."""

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
        message, columns = Message(cause), f" Columns found: {listed(found, 20)}." if found else ""
        super().__init__(f"{place}: {message.found}{columns}", *message.remedies)
        self.role = role
        """The role for which choosing another column may settle it."""
        self.headings, self.sample = headings, sample


def role_words(role: str) -> str:
    """A column's role as staff call it: "room (de)" for `cluster:de`."""
    base, *more = role.split(":")
    name = f" {quoted(more.pop(0))}" if more and base.startswith(_NAMED) else ""
    return _WORDS.get(base, base.replace("tour-", "tour's ")) + name + "".join(f" ({code})" for code in more)


def quoted(cell: str) -> str:
    """A cell for a message: short, and with nothing in it that a terminal would act on."""
    short = cell if len(cell) <= 60 else cell[:57] + "..."
    shown = "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in short)
    return f'"{shown}"' if "'" in shown else f"'{shown}'"


def listed(cells: Sequence[str], most: int) -> str:
    more = f" and {len(cells) - most:,} more" if len(cells) > most else ""
    return ", ".join(map(quoted, cells[:most])) + more
