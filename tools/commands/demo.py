from datetime import datetime, timedelta
from pathlib import Path

import click

from tools.commands.app import page_options, show

_CHIP = "ntag215"
_FIRST_CROWD = 300
_EXPORTED_VISITS = 1000
_BRANCHES, _RATERS_A_BRANCH = ("north", "south"), 100
_OPENING = datetime(2026, 5, 4, 10)
_VISITS_A_DAY = 100
_BETWEEN_VISITS, _BETWEEN_STOPS = timedelta(minutes=4), timedelta(minutes=5)


@click.command()
@page_options
@click.option("--export", type=click.Path(file_okay=False, path_type=Path), metavar="DIR",
              help="Only write the museum's items, visits and ratings here, as CSV.")  # fmt: skip
def command(port: int, no_browser: bool, export: Path | None) -> None:
    """Open the phone app on a built-in museum. Nothing is saved."""
    if export:
        return _export(export)
    from emulator import demo_venue
    from emulator.app.floor import Floor
    from emulator.app.guide import Guide
    from emulator.app.server import listen
    from reader.venue import Venue
    from tagformat.chips import CHIPS

    with listen(port) as listener:
        venue = Venue.create(demo_venue.items(), CHIPS[_CHIP])
        floor = Floor(Guide(venue, demo_venue.NAME), None, demo_venue.visits)
        floor.send_crowd(_FIRST_CROWD)
        show(floor, listener, no_browser)


def _export(folder: Path) -> None:
    from tempfile import TemporaryDirectory

    from emulator import demo_venue
    from tools.tables.writing import write_csv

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
                raise click.ClickException(f"{path} exists, and holds something else. Choose another folder.")
        for draft, path in moves.items():
            draft.replace(path)
    click.echo(f"Wrote {len(items)} items to {folder / 'items.csv'}.")
    click.echo(f"Wrote {_EXPORTED_VISITS:,} simulated visits to {folder / 'visits.csv'}.")
    click.echo("Wrote two branches' simulated ratings to north.csv and south.csv beside them.")


def _arrival(visitor: int) -> datetime:
    day, place = divmod(visitor, _VISITS_A_DAY)
    return _OPENING + timedelta(days=day) + place * _BETWEEN_VISITS
