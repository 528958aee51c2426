from pathlib import Path

import click

from tagformat.chips import Chip
from tools import options
from tools.staff.options import chip_option, count_option, open_option
from tools.tables.options import TableOptions, table_options


@click.command()
@options.venue_argument
@click.argument("file", required=False)
@click.argument("item", required=False)
@options.reader_option
@click.option("--warm-up", is_flag=True, help="Take no FILE, but the emulated tags as `replay` left them.")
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
@options.json_option
def command(
    folder: Path,
    file: str | None,
    item: str | None,
    reader_path: str,
    warm_up: bool,
    forward: bool,
    replace: bool,
    chip: Chip | None,
    force: bool,
    open_: bool,
    key: Path | None,
    items: Path | None,
    finish: bool,
    count: int | None,
    table: TableOptions,
    as_json: bool,
) -> None:
    """Put the counts in a backup FILE onto tags that have lost theirs. Newer tags keep their own.

    With an ITEM, a blank tag of any chip becomes that item's tag.
    """
    from reader.storage.backup import load_backup
    from reader.storage.folder import load_master
    from tools.staff.assigning import Choices
    from tools.staff.bench import EMULATOR, open_bench
    from tools.staff.emulated import emulated_backup
    from tools.staff.recovery import Recover, end_recovery, is_recovering, recover_folder
    from tools.staff.restoring import Restore
    from tools.staff.rounds import Round
    from tools.tables.catalogue import read_catalogue
    from tools.venues import active_number

    if warm_up and item is None:
        file, item = None, file
    if warm_up == bool(file) or (warm_up and key):
        raise click.UsageError("Give either a backup FILE or --warm-up.")
    if replace and item is None:
        raise click.UsageError("Name the ITEM whose tag to --replace.")
    if chip and not replace and reader_path == EMULATOR:
        raise click.UsageError("An emulated tag changes its chip with ITEM --replace --chip CHIP.")
    round_, backup = Round(as_json, count), load_backup(Path(file)) if file else None
    listed = read_catalogue(items, table) if items else []
    if key and backup and recover_folder(folder, backup, key):
        round_.say(f"Made the master folder {folder} again, as it was on {backup.made:%Y-%m-%d}.")
    venue = load_master(folder, "restore tags", while_recovering=True)
    if finish and not is_recovering(folder):
        raise click.UsageError("--finish ends the round that follows --key, and none is under way.")
    backup = backup or emulated_backup(folder, venue)
    choices = Choices(active_number(venue, item), chip, force=force, open=open_)
    recovering = reader_path != EMULATOR and item is None and (is_recovering(folder) or bool(listed))
    if listed and not recovering:
        raise click.UsageError("--items is for a whole round of real tags. `update` changes the catalogue.")
    with open_bench(folder, venue, reader_path, round_.say) as bench:
        if recovering:
            job: Restore = Recover(bench, backup, choices, listed, forward=forward)
        else:
            job = Restore(bench, backup, choices, forward=forward)
        if replace and choices.item is not None:
            bench.bring_new_tag(choices.item, chip or venue.chip)
        if finish:
            round_.skip(job)
        else:
            round_.run(job, chip)
    if finish or (recovering and not job.left):
        end_recovery(folder)
    unheard = [row.id for row in job.unnumbered] if isinstance(job, Recover) else []
    round_.report({"left": list(job.todo)}, recovering=is_recovering(folder), new_and_unheard=unheard)
    if unheard:
        round_.say(f"Newer than the backup, with no tag seen: {', '.join(unheard)}.")
    if is_recovering(folder):
        round_.say(
            "The folder has yet to hear from every real tag, in case of a later rekey or new items. "
            "Run this with --reader, and with --finish if the tags that are left don't exist."
        )
    round_.exit_if_unfinished()
