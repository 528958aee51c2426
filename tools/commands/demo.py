from dataclasses import replace
from pathlib import Path

import click

from tools.commands.app import no_browser_option, port_option, show_sandbox

_CHIP = "ntag215"
_FIRST_CROWD = 300
# The ordinary phone opens the demo's own copy of the guide in place of this.
_GUIDE = "https://example.org/guide/"


@click.command()
@port_option
@no_browser_option
@click.option("--export", type=click.Path(file_okay=False, path_type=Path), metavar="DIR",
              help="Only write the museum's items, visits and ratings here, as CSV.")  # fmt: skip
def command(port: int, no_browser: bool, export: Path | None) -> None:
    """Open the phone app on a built-in museum. Nothing is saved."""
    if export:
        from tools.setup.demo_export import export_demo

        return click.echo("\n".join(export_demo(export)))
    from emulator import demo_venue
    from emulator.sandbox.emulated_venue import EmulatedVenue
    from reader.app.context import AppContext
    from reader.app.server import listen
    from reader.core.ranking.evidence import Evidence
    from reader.snapshot import Snapshot
    from reader.tap import Reader
    from tagformat.chips import CHIPS
    from tools.evidence.likeness import likeness_of

    with listen(port) as listener:
        venue = demo_venue.create(CHIPS[_CHIP])
        venue = replace(venue, settings=venue.settings._replace(guide=_GUIDE))
        snapshot = Snapshot(venue)
        snapshot.evidence = Evidence(likeness_of(venue.catalogue))
        emulated = EmulatedVenue(AppContext(Reader(venue, snapshot=snapshot)), demo_venue.visits)
        emulated.send_crowd(_FIRST_CROWD)
        show_sandbox(emulated, demo_venue.MEDIA.parent, listener, no_browser)
