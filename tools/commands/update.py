from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tools import options
from tools.tables.options import TableOptions, table_options

if TYPE_CHECKING:
    from reader.venue import Venue


@click.command()
@options.venue_argument
@click.option("--items", type=options.input_file, help="The whole new catalogue. Items left out are retired.")
@options.settings_options
@table_options
@options.json_option
def command(folder: Path, items: Path | None, table: TableOptions, as_json: bool, **given: Any) -> None:
    """Give a venue a new catalogue or new settings."""
    from reader.core.settings import revised_settings
    from reader.storage.folder import change_venue, load_master
    from tools.tables.catalogue import read_catalogue
    from tools.venues import check_fit, url_template

    listed = read_catalogue(items, table) if items else None
    old = load_master(folder, "change the venue")

    def revise(current: "Venue") -> "Venue":
        nonlocal old
        old = current
        settings = revised_settings(old.settings, options.chosen_settings(given))
        settings = settings._replace(url=url_template(settings.url))
        venue = replace(
            old, settings=settings, catalogue=old.catalogue.revised(listed) if listed else old.catalogue
        )
        check_fit(venue)
        return venue

    venue = change_venue(folder, revise)
    settings = venue.settings
    changes = _changes(old, venue)
    if as_json:
        return options.echo_json(changes | {"settings": settings._asdict()})
    click.echo(", ".join(f"{len(changes[kind]):,} {kind}" for kind in ("added", "changed", "retired")) + ".")
    if changes["added"]:
        click.echo("Give the new items their tags with `tagtrail flash`.")
    if changes["reflash"]:
        click.echo(
            f"{len(changes['reflash']):,} tags go on working, but need flashing again to take a new link, "
            "password or layout. They keep what they have learnt."
        )
    click.echo("Refresh lent readers with `tagtrail pack` and `tagtrail join`.")


def _changes(old: "Venue", new: "Venue") -> dict[str, Any]:
    from tools.staff.outdated import needs_reflashing

    was, now = set(old.catalogue.active), set(new.catalogue.active)
    kept = sorted(was & now)

    numbers = {
        "added": sorted(now - was),
        "changed": [number for number in kept if old.catalogue.items[number] != new.catalogue.items[number]],
        "retired": sorted(was - now),
        "reflash": needs_reflashing(old, new, kept),
    }
    return {kind: [new.catalogue.items[number].id for number in found] for kind, found in numbers.items()}
