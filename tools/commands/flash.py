from pathlib import Path
from typing import Any

import click

from tools.command_line import options
from tools.staff.options import chip_option, count_option, open_option


@click.command()
@options.venue_argument
@click.argument("item", required=False)
@options.reader_option
@chip_option
@click.option(
    "--all", "everything", is_flag=True, help="Wait for every item's tag, also those that are done."
)
@click.option("--replace", is_flag=True, help="Move ITEM to a new tag. `restore` does so with its counts.")
@click.option("--image", type=options.input_file, help="Flash one tag from this .bin, .nfc or .json file.")
@click.option("--erase", is_flag=True, help="Make one tag blank, and remove its password.")
@click.option("--staff-tag", is_flag=True, help="Make one tag that ends the visit on a lent device.")
@click.option("--force", is_flag=True, help="Overwrite data that is foreign, or would otherwise be kept.")
@click.option(
    "--overwrite-loan-tag",
    "loan_tag",
    metavar="UID",
    help="Overwrite the library loan tag with this UID or barcode. --force never does.",
)
@open_option
@click.option("--multi-block-read/--no-multi-block-read", "multi_block_reads", default=None,
              help="Type 5: let phones read faster. Some iPhones ignore such tags.")  # fmt: skip
@count_option
@options.confirm_date_option
@options.json_option
def command(
    folder: Path, reader_path: str, count: int | None, confirm_date: bool, as_json: bool, **asked: Any
) -> None:
    """Give items their tags, one at a time. Repeat it to resume.

    A tag that is in service keeps its item and its counts, and takes the venue's present link and settings.
    """
    from tools.staff.flashing import FlashRequest, flash
    from tools.staff.terminal import Terminal

    terminal = Terminal(as_json)
    with terminal.control(reader_path, count, confirm_date) as control:
        summary = flash(folder, FlashRequest(**asked), control)
    terminal.report(summary, {"left": summary.left})
    terminal.advise_new_packs(summary)
    terminal.exit_if_unfinished(summary)
