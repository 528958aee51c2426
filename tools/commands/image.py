from pathlib import Path

import click

from tagformat.chips import Chip
from tagformat.text import counted
from tools.command_line import options
from tools.staff.options import chip_option


@click.command()
@options.venue_argument
@click.argument("item", required=False)
@click.option("--out", required=True, type=click.Path(path_type=Path),
              help="A .bin, .nfc (Flipper) or .json (Proxmark3). With --all, a new folder.")  # fmt: skip
@click.option("--all", "everything", is_flag=True, help="Every item's new tag, and a list, for a supplier.")
@click.option(
    "--format", "kind", type=click.Choice(["bin", "nfc", "json"]), help="With --all. [default: bin]"
)
@chip_option
@options.json_option
def command(
    folder: Path,
    item: str | None,
    out: Path,
    everything: bool,
    kind: str | None,
    chip: Chip | None,
    as_json: bool,
) -> None:
    """Save ITEM's emulated tag to a file, as it is now. Or save every item's new tag, for a supplier."""
    from tools.staff.images import LIST_FILE, write_all_images, write_image

    if item is not None:
        if everything or kind or chip:
            raise click.UsageError("--all, --format and --chip go without an ITEM.")
        chip, uid, memory = write_image(folder, item, out)
        if as_json:
            return options.echo_json({"item": item, "chip": chip.name, "uid": uid, "bytes": len(memory)})
        click.echo(f"Wrote the {len(memory):,} bytes of {chip.name} {uid} to {out}.")
        return click.echo("If that emulated tag has a password, the file may hold it.")
    if not everything and out.suffix.lower() in (".bin", ".nfc", ".json"):
        raise click.UsageError("Name the ITEM whose tag to save, or give --all and a folder.")
    chip, count = write_all_images(folder, out, f".{kind or 'bin'}", chip)
    for caution in chip.cautions:
        click.echo(caution, err=True)
    if as_json:
        return options.echo_json({"items": count, "chip": chip.name, "list": str(out / LIST_FILE)})
    click.echo(f"Wrote {counted(count, 'image')} of {chip.name} to {out}, listed in {LIST_FILE}.")
    click.echo(
        "When the tags arrive, present each to `tagtrail flash`, which records it and sets its password."
    )
