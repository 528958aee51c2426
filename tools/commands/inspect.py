from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tools.command_line import options

if TYPE_CHECKING:
    from reader.links.tag import Tag
    from reader.venue import Venue


@click.command()
@click.argument("source", metavar="VENUE|DUMP_FILE", type=click.Path(exists=True, path_type=Path))
@click.argument("item", required=False)
@click.option(
    "--venue", "venue_folder", type=click.Path(path_type=Path), help="Name a dump's items from here."
)
@options.reader_option
@options.json_option
def command(
    source: Path, item: str | None, venue_folder: Path | None, reader_path: str, as_json: bool
) -> None:
    """Show what a tag holds, without changing it.

    Takes an item's emulated tag (every one, with no ITEM), the next tag on a real reader, or a dump file.
    """
    from reader.venue import Venue
    from tools.dumps.inspection import in_words

    if source.is_file() and (item is not None or reader_path != "emulator"):
        raise click.UsageError("A dump holds one tag, so it takes no ITEM and no --reader.")
    if venue_folder and not source.is_file():
        raise click.UsageError("--venue is for a dump file.")
    found: Any
    if source.is_file():
        found = _dump(source, Venue.load(venue_folder) if venue_folder else None)
    elif reader_path == "emulator":
        found = _emulated(source, Venue.load(source), item)
    else:
        found = _real(source, Venue.load(source), item, reader_path)
    if as_json:
        options.echo_json(found)
    else:
        click.echo("\n\n".join(map(in_words, found if isinstance(found, list) else [found])))


def _dump(path: Path, venue: "Venue | None") -> dict[str, Any]:
    from tools.dumps import read_dump
    from tools.dumps.inspection import inspect_area

    dump = read_dump(path)
    for note in dump.notes:
        click.echo(note, err=True)
    return {"chip": dump.chip_name, "uid": dump.uid} | inspect_area(
        dump.tag_type, dump.candidates, dump.user_area, venue, locked=dump.locked, password=dump.password
    )


def _read(tag: "Tag", venue: "Venue") -> dict[str, Any]:
    from tools.dumps.inspection import inspect_area

    chip = tag.chip
    area = tag.read(0, chip.user_bytes)
    found = inspect_area(
        chip.tag_type, [chip], area, venue, locked=tag.is_locked(), password=tag.is_protected()
    )
    return {"chip": chip.name, "uid": tag.uid} | found


def _emulated(folder: Path, venue: "Venue", item: str | None) -> Any:
    from emulator.field import touch
    from emulator.store import open_tags

    with open_tags(folder, venue, write=False) as tags:
        if item is not None:
            return _read(touch(tags[venue.catalogue.number(item)]), venue)
        return [_read(touch(tags.peek(number)), venue) for number in venue.catalogue.active]


def _real(folder: Path, venue: "Venue", item: str | None, reader_path: str) -> dict[str, Any]:
    from reader.links.devices import open_device
    from reader.links.tag import TagLostError
    from tools.staff.inspecting import note_staff_touch

    wanted = None if item is None else venue.catalogue.items[venue.catalogue.number(item)].id
    with open_device(reader_path) as device:
        click.echo(f"Hold a tag near {device.name}.", err=True)
        for tag in device.arrivals(hint=venue.chip, notify=lambda notice: click.echo(notice, err=True)):
            try:
                found = _read(tag, venue)
            except TagLostError as error:
                click.echo(error, err=True)
                continue
            finally:
                note_staff_touch(folder, venue, tag)
            # A tag that names no item may be the very one that is asked about.
            if wanted is None or found.get("item", wanted) == wanted:
                return found
            click.echo(f"That is the tag of {found['item']}. Waiting for that of {wanted}.", err=True)
    raise click.Abort
