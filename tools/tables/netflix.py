"""The Netflix Prize files: a line with a film's id and a colon, then `customer,rating,date` lines.

The original has a file for each film, `mv_0000001.txt`. Later copies join them as `combined_data_1.txt`.
"""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tools.tables.columns import Coder, Column, Times
from tools.tables.errors import TableError, quoted
from tools.tables.grids import Limits, read_text
from tools.tables.movielens import SIDE_LIMITS, Film
from tools.tables.options import TableOptions

LIMITS = Limits(rows=110_000_000, megabytes=3_000)

_FILM = re.compile(r"^(\d+):[ \t\r]*$", re.MULTILINE)
_RATINGS = re.compile(r"(?:\s++|\d++,[1-5],\d{4}-\d\d-\d\d(?!\S))*+", re.ASCII)


def rating_files(path: Path) -> list[Path]:
    """The Netflix Prize files at this path, if that is what it holds."""
    if path.is_dir():
        patterns = ("mv_*.txt", "training_set/mv_*.txt", "combined_data_*.txt")
        return next((files for pattern in patterns if (files := sorted(path.glob(pattern)))), [])
    if not path.is_file():
        return []
    with path.open("rb") as file:
        return [path] if re.match(rb"(?:\xef\xbb\xbf)?\s*\d+:[ \t]*[\r\n]", file.read(40)) else []


def read(files: list[Path], options: TableOptions) -> tuple[Column, Column, NDArray[np.float32], Times]:
    """The users, items, ratings and times."""
    LIMITS.check_size(files[0].parent, sum(file.stat().st_size for file in files), "the data set")
    users, films_rated, counts, values, times = Coder(), Coder(), [], [], []
    for file in files:
        text = read_text(file, LIMITS, options)
        heads = list(_FILM.finditer(text))
        if not heads or text[: heads[0].start()].strip():
            raise TableError(str(file), "a Netflix Prize file opens with a film's id and a colon.", 1)
        for head, stop in zip(heads, [*(head.start() for head in heads[1:]), len(text)], strict=True):
            cells, days = _ratings_of_film(file, text, head.end(), stop)
            if cells:
                users.add(cells[::3])
                films_rated.add([head[1]])
                counts.append(len(days))
                values.append(np.frombuffer("".join(cells[1::3]).encode(), np.uint8) - ord("0"))
                times.append(days)
    if not counts:
        raise TableError(str(files[0]), "there are no ratings in it.")
    items = films_rated.column()
    items = items._replace(codes=np.repeat(items.codes, counts))
    return users.column(), items, np.concatenate(values, dtype=np.float32), np.concatenate(times)


def films(path: Path, options: TableOptions) -> dict[str, Film]:
    """The titles, from beside the ratings or from the folder above `training_set`."""
    folder = path if path.is_dir() else path.parent
    folders = [folder, folder.resolve().parent] if folder.resolve().name == "training_set" else [folder]
    for file in (place / name for place in folders for name in ("movie_titles.txt", "movie_titles.csv")):
        if file.is_file():
            text = read_text(file, SIDE_LIMITS, TableOptions(encoding=options.encoding))
            # Id, year and title. Commas in a title are not quoted, so this is not CSV.
            lines = (line.split(",", 2) for line in text.splitlines())
            return {cells[0]: Film(cells[2].strip(), ()) for cells in lines if len(cells) == 3}
    return {}


def _ratings_of_film(file: Path, text: str, start: int, stop: int) -> tuple[list[str], Times]:
    """The cells of the lines between two offsets, and their dates as Unix seconds."""
    good = _RATINGS.match(text, start, stop)
    fault = good.end() if good else start
    if fault == stop:
        cells = text[start:stop].replace(",", " ").split()
        try:
            return cells, np.array(cells[2::3], "datetime64[s]").astype(np.float64)
        except ValueError as error:
            bad_date = re.search(r"\d{4}-\d\d-\d\d", str(error))
            fault = text.index(bad_date[0], start) if bad_date else start
    line = text[text.rfind("\n", 0, fault) + 1 : fault + 100].splitlines()[0]
    cause = f"{quoted(line)} is not a customer, a rating from 1 to 5 and a date, as in 822109,5,2005-05-13."
    raise TableError(str(file), cause, text.count("\n", 0, fault) + 1)
