"""The built-in museum as files, which the manual's examples use."""

from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from emulator import demo_venue
from tagformat.errors import TagtrailError
from tools.tables.writing import write_csv

_EXPORTED_VISITS = 1000
_BRANCHES, _RATERS_A_BRANCH = ("north", "south"), 100
_OPENING = datetime(2026, 5, 4, 10)
_VISITS_A_DAY = 100
_BETWEEN_VISITS, _BETWEEN_STOPS = timedelta(minutes=4), timedelta(minutes=5)


def export_demo(folder: Path) -> list[str]:
    """Write the files, and give a sentence about each kind. Nothing else is overwritten."""
    items = demo_venue.items()
    log = [
        (f"{visitor + 1:04}", items[number].id, (_arrival(visitor) + place * _BETWEEN_STOPS).isoformat())
        for visitor, visit in enumerate(demo_venue.visits(_EXPORTED_VISITS, seed=0))
        for place, number in enumerate(visit)
    ]
    catalogue = [(item.id, item.name, item.cluster, item.lat, item.lon) for item in items]
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as drafts:
        write_csv(Path(drafts, "items.csv"), ("item", "name", "cluster", "lat", "lon"), catalogue)
        write_csv(Path(drafts, "visits.csv"), ("visitor", "item", "time"), log)
        for seed, branch in enumerate(_BRANCHES):
            raters = enumerate(demo_venue.ratings(_RATERS_A_BRANCH, seed), 1)
            rows = [(str(user), items[at].id, stars) for user, given in raters for at, stars in given.items()]
            write_csv(Path(drafts, f"{branch}.csv"), ("user", "item", "rating"), rows)
        moves = {draft: folder / draft.name for draft in sorted(Path(drafts).iterdir())}
        for draft, path in moves.items():
            if path.exists() and path.read_bytes() != draft.read_bytes():
                raise TagtrailError(f"{path} exists, and holds something else. Choose another folder.")
        for draft, path in moves.items():
            draft.replace(path)
    return [
        f"Wrote {len(items)} items to {folder / 'items.csv'}.",
        f"Wrote {_EXPORTED_VISITS:,} simulated visits to {folder / 'visits.csv'}.",
        "Wrote two branches' simulated ratings to north.csv and south.csv beside them.",
    ]


def _arrival(visitor: int) -> datetime:
    day, place = divmod(visitor, _VISITS_A_DAY)
    return _OPENING + timedelta(days=day) + place * _BETWEEN_VISITS
