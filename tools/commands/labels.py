from pathlib import Path
from typing import TYPE_CHECKING

import click

from tagformat.messages import Message, Remedy, Step
from tagformat.text import counted
from tools.command_line import options

if TYPE_CHECKING:
    from tools.labels.sheets import Paper


@click.command()
@options.venue_argument
@click.argument("items", metavar="[ITEM]...", nargs=-1)
@click.option(
    "--out", required=True, type=options.output_file, help="The page to write, such as labels.html."
)
@click.option("--paper", type=click.Choice(["a4", "letter"], case_sensitive=False), default="a4",
              show_default=True)  # fmt: skip
@click.option("--words", default="", metavar="TEXT", help='Your own words for "Touch here with your phone".')
@options.json_option
def command(
    folder: Path, items: tuple[str, ...], out: Path, paper: "Paper", words: str, as_json: bool
) -> None:
    """Make sheets of labels to print, with a QR code of each tag's link.

    Without ITEMs, every item gets one, except those that are retired or have never been open.
    """
    from reader.folder import require_not_a_venues_file
    from reader.storage.files import write_atomically
    from tools.labels.sheets import make_labels

    require_not_a_venues_file(out)
    if out.suffix.lower() not in (".html", ".htm"):
        raise click.UsageError(
            "Labels are a web page, so --out must end in .html. A browser prints it as PDF."
        )
    made = make_labels(folder, items, paper, words)
    write_atomically(out, made.html.encode(), public=True)
    if as_json:
        return options.echo_json(
            {"labels": made.labels, "sheets": made.sheets, "without_link": made.without_link}
        )
    size = f"{counted(made.labels, 'label')} on {counted(made.sheets, 'sheet')}"
    click.echo(f"Wrote {size} to {out}. Open it in a browser, and print it at 100%.")
    if made.without_link:
        found = f"Labels with no QR code, because the item has no link: {len(made.without_link):,}."
        click.echo(Message(found, Remedy(Step.SET_GUIDE, "give every item one")))
