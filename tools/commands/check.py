from pathlib import Path

import click

from tools.command_line import options


@click.command()
@options.venue_argument
@options.json_option
def command(folder: Path, as_json: bool) -> None:
    """Fetch the published guide, and say whether it is up to date and whole.

    It names what the web host gets wrong, with the cure, and then ends with status 1.
    """
    from tqdm import tqdm

    from tools.guide.check import check_guide

    with tqdm(unit=" files", disable=None, leave=False) as bar:

        def progress(_done: int, total: int) -> None:
            bar.total = total
            bar.update()

        check = check_guide(folder, progress)
    if as_json:
        options.echo_json(
            {
                "address": check.address,
                "ok": check.is_ok,
                "published": check.published,
                "whole": check.is_whole,
                "files": check.files,
                "faults": check.faults,
                "notes": check.notes,
            }
        )
    else:
        click.echo("\n".join([check.verdict, *(f"- {text}" for text in (*check.faults, *check.notes))]))
    if not check.is_ok:
        raise click.exceptions.Exit(1)
