from pathlib import Path

import click

from tools import options


@click.command()
@options.venue_argument
@click.argument("item")
@click.option(
    "--out", required=True, type=options.output_file, help="A .bin, .nfc (Flipper) or .json (Proxmark3)."
)
@options.json_option
def command(folder: Path, item: str, out: Path, as_json: bool) -> None:
    """Save an emulated tag's memory, as it is now, to a file."""
    from emulator.store import open_tags
    from reader.storage.folder import require_not_a_venues_file
    from reader.venue import Venue
    from tools.dumps import write_dump

    require_not_a_venues_file(out)
    venue = Venue.load(folder)
    with open_tags(folder, venue, write=False) as tags:
        firmware = tags[venue.catalogue.number(item)]
    image = firmware.image()
    write_dump(out, firmware.chip, firmware.uid, image)
    if as_json:
        options.echo_json(
            {"item": item, "chip": firmware.chip.name, "uid": firmware.uid, "bytes": len(image)}
        )
    else:
        click.echo(f"Wrote the {len(image):,} bytes of {firmware.chip.name} {firmware.uid} to {out}.")
