"""The built-in museum as files, which the manual's examples use."""

import shutil
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from emulator import demo_venue
from reader.core.catalogue import Content, Item, TourStop
from tagformat.errors import TagtrailError
from tools.tables.writing import write_csv

_PICTURES = "pictures"
_EXPORTED_VISITS = 1000
_BRANCHES, _RATERS_A_BRANCH = ("north", "south"), 100
_OPENING = datetime(2026, 5, 4, 10)
_VISITS_A_DAY = 100
_BETWEEN_VISITS, _BETWEEN_STOPS = timedelta(minutes=4), timedelta(minutes=5)


def export_demo(folder: Path) -> list[str]:
    """Write the files, and give a sentence about each kind. Nothing else is overwritten."""
    items = demo_venue.illustrated_items()
    log = [
        (f"{visitor + 1:04}", items[number].id, (_arrival(visitor) + place * _BETWEEN_STOPS).isoformat())
        for visitor, visit in enumerate(demo_venue.visits(_EXPORTED_VISITS, seed=0))
        for place, number in enumerate(visit)
    ]
    catalogue = [_row(item) for item in items]
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as drafts:
        write_csv(Path(drafts, "items.csv"), [*catalogue[0]], (row.values() for row in catalogue))
        Path(drafts, _PICTURES).mkdir()
        for picture in (item.content[0].picture for item in items):
            shutil.copyfile(demo_venue.MEDIA / picture, Path(drafts, _PICTURES, picture))
        for picture in (demo_venue.PLAN, demo_venue.LOGO):
            shutil.copyfile(demo_venue.MEDIA / picture, Path(drafts, picture))
        write_csv(Path(drafts, "visits.csv"), ("visitor", "item", "time"), log)
        for seed, branch in enumerate(_BRANCHES):
            raters = enumerate(demo_venue.ratings(_RATERS_A_BRANCH, seed), 1)
            rows = [(str(user), items[at].id, stars) for user, given in raters for at, stars in given.items()]
            write_csv(Path(drafts, f"{branch}.csv"), ("user", "item", "rating"), rows)
        moves = {draft: folder / draft.relative_to(drafts) for draft in sorted(Path(drafts).rglob("*.*"))}
        for draft, path in moves.items():
            if path.exists() and path.read_bytes() != draft.read_bytes():
                raise TagtrailError(f"{path} exists, and holds something else. Choose another folder.")
        (folder / _PICTURES).mkdir(exist_ok=True)
        for draft, path in moves.items():
            draft.replace(path)
    return [
        f"Wrote {len(items)} items, with their credits and a tour, to {folder / 'items.csv'}.",
        f"Wrote their pictures to {folder / _PICTURES}, a floor plan to {folder / demo_venue.PLAN}, "
        f"and a logo to {folder / demo_venue.LOGO}. A model drew them, and wrote the texts.",
        f"Wrote {_EXPORTED_VISITS:,} simulated visits to {folder / 'visits.csv'}.",
        "Wrote two branches' simulated ratings to north.csv and south.csv beside them.",
    ]


def _row(item: Item) -> dict[str, object]:
    english, german = item.content
    tour = demo_venue.TOUR
    [stop] = item.tours or [TourStop(tour, 0, (Content(), Content()))]
    told, told_in_german = stop.content
    return {
        "item": item.id, "name": item.name, "cluster": item.cluster, "lat": item.lat, "lon": item.lon,
        "plan x": item.x, "plan y": item.y, "picture": f"{_PICTURES}/{english.picture}",
        "maker": english.maker, "date": english.date, "description": english.description,
        "name (de)": german.name, "maker (de)": german.maker, "description (de)": german.description,
        "room (de)": german.room, "credit": english.credit, "credit (de)": german.credit,
        "alt": english.alt, "alt (de)": german.alt,
        **dict(english.details), **{f"{heading} (de)": value for heading, value in german.details},
        f"tour: {tour}": stop.order or "", f"tour name: {tour} (de)": told_in_german.name,
        f"tour text: {tour}": told.description, f"tour text: {tour} (de)": told_in_german.description,
    }  # fmt: skip


def _arrival(visitor: int) -> datetime:
    day, place = divmod(visitor, _VISITS_A_DAY)
    return _OPENING + timedelta(days=day) + place * _BETWEEN_VISITS
