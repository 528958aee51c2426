"""A visit log and its catalogue, from files or from the paper's user model."""

from pathlib import Path
from typing import NamedTuple

from emulator.user_model import UserModel
from reader.core.catalogue import Catalogue, Item
from tagformat.errors import TagtrailError
from tools.tables.by_name import ids_by_name
from tools.tables.catalogue import read_catalogue
from tools.tables.options import TableOptions
from tools.tables.visits import read_stops

_SYNTHETIC_VISITORS = 5_000


class NamedLog(NamedTuple):
    name: str
    items: list[Item]
    visits: list[list[int]]
    """Item numbers, in order of play."""
    visitors: list[str]
    summary: str


def read_log(path: Path, items: Path | None = None, table: TableOptions | None = None) -> NamedLog:
    """`path` is a log, or a folder with visits.csv and perhaps items.csv."""
    visits = path / "visits.csv" if path.is_dir() else path
    if path.is_dir() and not visits.is_file():
        raise TagtrailError(f"{path} has no visits.csv. Name the log itself.")
    if not items and (path / "items.csv").is_file():
        items = path / "items.csv"
    catalogue = read_catalogue(items, table) if items else []
    known = {item.id for item in catalogue} or None
    log = read_stops(visits, table or TableOptions(), known, names=ids_by_name(catalogue)).visit_log()
    # Not in order of first appearance: a reader falls back on the catalogue's order, and would see ahead.
    catalogue = catalogue or [Item(id_, id_) for id_ in sorted(log.items, key=lambda id_: (len(id_), id_))]
    numbers = {item.id: number for number, item in enumerate(catalogue)}
    numbered = [[numbers[item] for item in visit.items] for visit in log.visits]
    return NamedLog(
        path.resolve().name, catalogue, numbered, [visit.visitor for visit in log.visits], log.summary()
    )


def synthetic_log(items: Path | None, seed: int, table: TableOptions) -> NamedLog:
    model = (
        UserModel.of(Catalogue(read_catalogue(items, table)), seed) if items else UserModel(100, 4, seed=seed)
    )
    summary = f"A synthetic log: {_SYNTHETIC_VISITORS:,} visitors, {len(model.items):,} items"
    visitors = [str(number + 1) for number in range(_SYNTHETIC_VISITORS)]
    return NamedLog("synthetic", model.items, model.visits(_SYNTHETIC_VISITORS), visitors, summary)
