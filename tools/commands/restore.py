from pathlib import Path
from typing import Any

import click

from tools.command_line import options
from tools.staff.options import chip_option, count_option, open_option
from tools.tables.options import TableOptions, table_options


@click.command()
@options.venue_argument
@click.argument("file", required=False)
@click.argument("item", required=False)
@options.reader_option
@click.option(
    "--latest", is_flag=True, help="Take no FILE, but the latest that rounds and readers have seen."
)
@click.option(
    "--forward", is_flag=True, help="Also tell each tag where its visitors went, from all the others."
)
@click.option("--replace", is_flag=True, help="Swap ITEM's emulated tag for a new one first.")
@chip_option
@click.option("--force", is_flag=True, help="Roll back tags that are newer, and overwrite foreign data.")
@open_option
@click.option(
    "--key", type=options.input_file, help="Make a lost VENUE folder again, with this copy of its key."
)
@click.option(
    "--items", type=options.input_file, help="With --key: the catalogue, if it has grown since FILE."
)
@click.option("--finish", is_flag=True, help="End the round that follows --key, although tags are left.")
@count_option
@table_options
@options.confirm_date_option
@options.json_option
def command(
    folder: Path,
    file: str | None,
    item: str | None,
    reader_path: str,
    latest: bool,
    items: Path | None,
    count: int | None,
    table: TableOptions,
    confirm_date: bool,
    as_json: bool,
    **asked: Any,
) -> None:
    """Give tags the counts in a backup FILE that they lack, and mend impossible ones. No visit is dropped.

    With no FILE, it is as --latest. With an ITEM, a blank tag of any chip becomes that item's tag.
    """
    from tools.history.backups import load_backup
    from tools.staff.restoring import RestoreRequest, restore
    from tools.staff.terminal import Terminal
    from tools.tables.catalogue import read_catalogue
    from tools.tables.remembering import options_after

    if latest and item is None:
        file, item = None, file
    if latest and file:
        raise click.UsageError("Give either a backup FILE or --latest.")
    if asked["key"] and not file:
        raise click.UsageError("--key needs the backup FILE to make the folder from.")
    terminal, backup = Terminal(as_json), load_backup(Path(file)) if file else None
    listed = (
        read_catalogue(items, options_after(backup.venue.table if backup else None, table)) if items else []
    )
    request = RestoreRequest(backup, item, listed=listed, **asked)
    with terminal.control(reader_path, count, confirm_date) as control:
        summary, recovering, rows = restore(folder, request, control)
    unheard = [row.id for row in rows]
    terminal.report(summary, {"left": summary.left}, recovering=recovering, new_and_unheard=unheard)
    if unheard:
        terminal.say(f"Newer than the backup, with no tag seen: {', '.join(unheard)}.")
    if recovering:
        terminal.say(
            "The folder has yet to hear from every real tag, in case of a later rekey or new items. "
            "Run this with --reader, and with --finish if the tags that are left don't exist."
        )
    terminal.advise_new_packs(summary)
    terminal.exit_if_unfinished(summary)
