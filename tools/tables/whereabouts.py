"""A museum's records may give each object a home, and a present place only while it is somewhere else."""

from collections.abc import Iterable, Iterator

from tools.tables import roles
from tools.tables.headers import AS_EARLIER, Header
from tools.tables.headings import key
from tools.tables.table import Chunk

_HOMES = frozenset(map(key, [*roles.HOME_LOCATIONS, *roles.STORAGE_LOCATIONS]))
_PRESENT = list(map(key, [*roles.TEMPORARY_LOCATIONS, *roles.WHEREABOUTS, "gallery", "room"]))


def overruled_homes(header: Header) -> dict[int, int]:
    """For a column of homes that staff did not ask for by name, the column of present places."""
    keys = list(map(key, header.headings))
    ranks = [*header.candidates.get("cluster", {}).items(), *header.candidates.get("location", {}).items()]
    homes = {at for at, _ in ranks if keys[at] in _HOMES} - {at for at, rank in ranks if rank < AS_EARLIER}
    present = next((keys.index(heading) for heading in _PRESENT if heading in keys), None)
    return {} if present is None else dict.fromkeys(homes, present)


def with_present_places(data: Iterable[Chunk], homes: dict[int, int]) -> Iterator[Chunk]:
    for numbers, cells in data:
        places = {
            home: [
                now if now.strip() else usual for now, usual in zip(cells[present], cells[home], strict=True)
            ]
            for home, present in homes.items()
        }
        yield numbers, {**cells, **places}
