"""The files of the MovieLens editions: 100K (`u.data`), 1M and 10M (`ratings.dat`) and the CSV ones."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tools.tables import roles
from tools.tables.errors import TableError
from tools.tables.grids import Limits, read_text, text_grid
from tools.tables.headers import Header, Role
from tools.tables.options import TableOptions
from tools.tables.table import Table, chunks, read_columns, read_table

SIDE_LIMITS = Limits(rows=2_000_000, megabytes=200)

_RATINGS_NAMES = ("u.data", "ratings.dat", "ratings.csv")
_RATING_COLUMNS = ("user", "item", "rating", "time")
_HEADLESS_ROW = re.compile(rb"(?:\xef\xbb\xbf)?\d+(::|\t)\d+\1[\d.]+\1-?\d+\s")
_100K_NAME = re.compile(r"u\.data|u\w\.(base|test)")
# From the README files of the two editions.
_100K_GENRES = (
    "unknown", "Action", "Adventure", "Animation", "Children's", "Comedy", "Crime", "Documentary", "Drama",
    "Fantasy", "Film-Noir", "Horror", "Musical", "Mystery", "Romance", "Sci-Fi", "Thriller", "War", "Western",
)  # fmt: skip
_NO_GENRE = ("", "unknown", "(no genres listed)")


class Person(NamedTuple):
    age: int
    """In years. MovieLens 1M gives the lowest age of a band, and 1 for under 18."""
    gender: str
    occupation: str
    """A word in MovieLens 100K, and a number in 1M."""


class Film(NamedTuple):
    title: str
    genres: tuple[str, ...]


def ratings_file(path: Path) -> Path:
    if not path.is_dir():
        return path
    for name in _RATINGS_NAMES:
        if (path / name).is_file():
            return path / name
    raise TableError(
        path.name,
        f"this folder has none of {', '.join(_RATINGS_NAMES)}, and no Netflix Prize files. "
        "Name the file itself.",
    )


def read_headless(file: Path, limits: Limits, options: TableOptions) -> Table | None:
    """The ratings of an edition whose file has no header. None for any other file."""
    limits.check_file(file)
    with file.open("rb") as stream:
        first = _HEADLESS_ROW.match(stream.read(200) + b"\n")
    # Four numbers between tabs could be anybody's columns in any order, so those need MovieLens's name too.
    if options.header or not first or not (first[1] == b"::" or _100K_NAME.fullmatch(file.name)):
        return None
    return _read_plain(file, first[1].decode(), _RATING_COLUMNS, roles.RATINGS, limits, options)


def people(file: Path, options: TableOptions) -> dict[str, Person]:
    """The users that a file beside the ratings describes."""
    if side := _beside(file, "u.user"):
        table = _read_side(side, "|", ("user", "age", "gender", "occupation", "zip"), options)
    elif side := _beside(file, "users.dat"):
        table = _read_side(side, "::", ("user", "gender", "age", "occupation", "zip"), options)
    else:
        return {}
    table.convert("age", _age)
    rows = _rows(table, "user", "age", "gender", "occupation")
    return {user: Person(_age(age), gender, occupation) for user, age, gender, occupation in rows}


def films(file: Path, options: TableOptions) -> dict[str, Film]:
    """The items that a file beside the ratings describes."""
    if side := _beside(file, "u.item"):
        table = _read_side(side, "|", ("item", "title", "released", "video", "url", *_100K_GENRES), options)
        return {
            item: _film(
                title, [genre for genre, flag in zip(_100K_GENRES, flags, strict=True) if flag == "1"]
            )
            for item, title, *flags in _rows(table, "item", "title", *_100K_GENRES)
        }
    if side := _beside(file, "movies.dat"):
        table = _read_side(side, "::", ("item", "title", "genres"), options)
    elif side := _beside(file, "movies.csv"):
        table = read_table(side, roles.FILMS, SIDE_LIMITS, TableOptions(encoding=options.encoding))
    else:
        return {}
    return {
        item: _film(title, genres.split("|"))
        for item, title, genres in _rows(table, "item", "title", "genres")
    }


def _beside(file: Path, name: str) -> Path | None:
    """The file of that name, if it is there and of the same edition as the ratings."""
    side = file.with_name(name)
    same_edition = _100K_NAME.fullmatch(file.name) if name.startswith("u.") else side.suffix == file.suffix
    return side if same_edition and side.is_file() else None


def _read_side(file: Path, separator: str, names: tuple[str, ...], options: TableOptions) -> Table:
    # These files are known to be in Latin-1, so there is nothing to tell the user about that.
    options = TableOptions(encoding=options.encoding)
    return _read_plain(file, separator, names, tuple(Role(name, []) for name in names), SIDE_LIMITS, options)


def _read_plain(
    file: Path,
    separator: str,
    names: tuple[str, ...],
    wanted: tuple[Role, ...],
    limits: Limits,
    options: TableOptions,
) -> Table:
    grid = text_grid(str(file), read_text(file, limits, options).encode(), separator, quotes=False)
    header = Header(grid, 0, names, {name: {at: 0} for at, name in enumerate(names)})
    return read_columns(header, chunks(header), wanted, limits, options)


def _rows(table: Table, *names: str) -> Iterator[tuple[str, ...]]:
    return zip(*map(table.cells, names), strict=True)


def _film(title: str, genres: list[str]) -> Film:
    return Film(title, tuple(genre for genre in genres if genre not in _NO_GENRE))


def _age(text: str) -> int:
    if not text.isdecimal():
        raise ValueError("is not a whole number.")
    return int(text)
