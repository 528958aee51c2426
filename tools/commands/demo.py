from pathlib import Path

import click

from tools.commands.app import page_options, show

_CHIP = "ntag215"
_FIRST_CROWD = 300


@click.command()
@page_options
@click.option("--export", type=click.Path(file_okay=False, path_type=Path), metavar="DIR",
              help="Only write the museum's items, visits and ratings here, as CSV.")  # fmt: skip
def command(port: int, no_browser: bool, export: Path | None) -> None:
    """Open the phone app on a built-in museum. Nothing is saved."""
    if export:
        from tools.demo_export import export_demo

        return click.echo("\n".join(export_demo(export)))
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
