import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tagformat.text import counted, printable
from tools.command_line import options
from tools.setup.command_line import (
    MOST_LISTED,
    echo_notes,
    preview_as_json,
    progress_bar,
    request_of,
    setup_options,
)

if TYPE_CHECKING:
    from tools.setup.changes import Preview, Request


def _places(_: click.Context, __: click.Parameter, given: tuple[tuple[str, str], ...]) -> list[Any]:
    places = []
    for item, text in given:
        try:
            x, y = map(float, text.split(",")) if text else (0, 0)
        except ValueError:
            raise click.BadParameter(f"{text!r} is not X,Y, as in 0.25,0.6.") from None
        places.append((item, (x, y) if text else ()))
    return places


@click.command()
@options.venue_argument
@click.option("--items", type=options.input_file, help="The whole new catalogue. Items left out are retired.")
@click.option("--close", multiple=True, metavar="ITEM", help="Stop recommending an item for now.")
@click.option("--reopen", multiple=True, metavar="ITEM", help="Recommend a closed item again.")
@click.option("--promote", multiple=True, metavar="ITEM", help="Recommend an item as the staff's choice.")
@click.option("--unpromote", multiple=True, metavar="ITEM", help="End that.")
@click.option("--floor", multiple=True, nargs=2, metavar="ITEM FLOOR", help="Move an item to a floor.")
@click.option("--place", multiple=True, nargs=2, metavar="ITEM X,Y", callback=_places,
              help="Put an item on its floor's plan, from 0,0 at the top left to 1,1.")  # fmt: skip
@click.option("--rename", multiple=True, nargs=2, metavar="ID NEW", help="Change an id, and keep the tag.")
@click.option("--undo", is_flag=True, help="Take back the last change.")
@click.option("--dry-run", is_flag=True, help="Only list what would change.")
@click.option("--yes", is_flag=True, help="Make a sweeping change without being asked.")
@setup_options
def command(
    folder: Path, dry_run: bool, yes: bool, save_key: Path | None, as_json: bool, **given: Any
) -> None:
    """Change a venue's catalogue, single items or settings."""
    from reader.folder import save_key_copy
    from tools.setup.changes import StalePreviewError, apply_update, preview_update

    request = _request(given)
    if save_key and not dry_run:
        save_key_copy(folder, save_key)
        click.echo(f"Saved a copy of the key as {save_key}. Keep it away from this computer.", err=as_json)
    while True:
        with progress_bar() as progress:
            preview = preview_update(folder, request, progress)
        echo_notes(preview)
        must_ask = bool(preview.sweeps) and not yes and not dry_run
        if must_ask or not as_json:
            for line in _listing(preview):
                click.echo(printable(line), err=as_json)
        if dry_run:
            break
        if must_ask:
            _ask(preview)
        try:
            apply_update(folder, preview)
            break
        except StalePreviewError:
            click.echo("The venue was changed meanwhile. Starting again from how it is now.", err=True)
    if as_json:
        options.echo_json(_as_json(preview) | {"saved": not dry_run})
    elif dry_run:
        click.echo(f"{_sweeping(preview)} Nothing was saved.".strip())
    else:
        click.echo("\n".join(_outcome(preview)))


def _request(given: dict[str, Any]) -> "Request":
    from tools.setup.changes import Request
    from tools.setup.edits import Edit

    if given.pop("undo"):
        others = (value for name, value in given.items() if name != "table")
        if any(value not in (None, (), [], {}) for value in others):
            raise click.UsageError("--undo takes back the last change, and can't be combined with another.")
        return Request(undo=True)
    edits = (
        *(Edit(item, closed=True) for item in given.pop("close")),
        *(Edit(item, closed=False) for item in given.pop("reopen")),
        *(Edit(item, promoted=True) for item in given.pop("promote")),
        *(Edit(item, promoted=False) for item in given.pop("unpromote")),
        *(Edit(item, floor=floor) for item, floor in given.pop("floor")),
        *(Edit(item, place=place) for item, place in given.pop("place")),
    )
    new_ids = dict(given.pop("rename"))
    return request_of(given, edits=edits, new_ids=new_ids)


def _sweeping(preview: "Preview") -> str:
    return f"This would {', and '.join(map(str, preview.sweeps))}." if preview.sweeps else ""


def _ask(preview: "Preview") -> None:
    if not (sys.stdin and sys.stdin.isatty()):
        raise click.ClickException(
            f"{_sweeping(preview)} Nothing was saved. The spreadsheet must hold the whole catalogue, "
            "with all its columns. If you do mean this, repeat the command with --yes."
        )
    click.confirm(f"{_sweeping(preview)} Go ahead?", abort=True, err=True)


def _listing(preview: "Preview") -> Iterator[str]:
    old, new, found = preview.old, preview.venue, preview.differences

    def named(item_id: str, retired: bool = False) -> str:
        catalogue = (old if retired else new).catalogue
        return f"{item_id} ({catalogue.items[catalogue.number(item_id)].name[:60]})"

    groups = {
        "Add": [named(item) for item in found.added],
        "Bring back": [named(item) for item in found.returned],
        "Rename": [f"{former} to {named(item)}" for item, former in found.renamed.items()],
        "Change": [f"{named(item)}: {', '.join(map(str, what))}" for item, what in found.changed.items()],
        "Overrule": [
            f"{named(item)}: {', '.join(map(str, what))}, as set by hand"
            for item, what in preview.undone_edits.items()
        ],
        "Retire": [named(item, retired=True) for item in found.retired],
    }
    for verb, lines in groups.items():
        yield from (f"{verb} {line}" for line in lines[:MOST_LISTED])
        if len(lines) > MOST_LISTED:
            yield f"{verb} {len(lines) - MOST_LISTED:,} more, which --dry-run --json lists"
    for name, was, now in zip(new.settings._fields, old.settings, new.settings, strict=True):
        if was != now and name in ("logo", "welcome"):
            yield f"{'Set' if now else 'Remove'} the {name}"
        elif was != now:
            yield f"Set {name.replace('_', '-')} to {now!r}, from {was!r}"
    for floor in sorted({*old.plans, *new.plans}):
        if old.plans.get(floor) != new.plans.get(floor):
            yield f"{'Set' if floor in new.plans else 'Remove'} the plan{floor and f' of floor {floor}'}"


def _outcome(preview: "Preview") -> Iterator[str]:
    found = preview.differences
    counts = {kind: len(getattr(found, kind)) for kind in ("added", "changed", "retired")}
    counts |= {kind: len(items) for kind in ("returned", "renamed") if (items := getattr(found, kind))}
    yield ", ".join(f"{count:,} {kind}" for kind, count in counts.items()) + "."
    if preview.venue.describe() == preview.old.describe():
        return
    if found.added or found.returned:
        yield "Give the new items their tags with `tagtrail flash`."
    if preview.reflash:
        yield (
            f"{len(preview.reflash):,} tags go on working, but need flashing again to take a new link, "
            "password or layout. They keep what they have learnt."
        )
    if relinked := preview.relinked:
        yield f"If you print labels, {counted(relinked, 'label')} must be printed again."
    if preview.venue.settings.guide:
        yield "Build the guide again with `tagtrail guide`, and publish it."
    yield "Refresh lent readers with `tagtrail pack` and `tagtrail join`."


def _as_json(preview: "Preview") -> dict[str, Any]:
    return (
        preview.differences._asdict()
        | {
            "changed": list(preview.differences.changed),
            "reflash": preview.reflash,
            "sweeping": list(map(str, preview.sweeps)),
            "undone_edits": {
                item: [detail.role for detail in what] for item, what in preview.undone_edits.items()
            },
        }
        | preview_as_json(preview)
    )
