"""The items of a venue."""

from typing import NamedTuple


class Item(NamedTuple):
    id: str
    name: str
    cluster: str = ""
    url: str = ""
    lat: float | None = None
    lon: float | None = None
