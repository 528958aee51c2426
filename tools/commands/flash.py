from pathlib import Path

import click

from tagformat.chips import Chip
from tools import options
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
@click.option("--force", is_flag=True, help="Overwrite data that is foreign, or would otherwise be kept.")
@open_option
@click.option("--multi-block-read/--no-multi-block-read", "multi_block_reads", default=None,
              help="Type 5: let phones read faster. Some iPhones ignore such tags.")  # fmt: skip
@count_option
@options.json_option
def command(
    folder: Path,
    item: str | None,
    reader_path: str,
    chip: Chip | None,
    everything: bool,
    replace: bool,
    image: Path | None,
    erase: bool,
    force: bool,
    open_: bool,
    multi_block_reads: bool | None,
    count: int | None,
    as_json: bool,
) -> None:
    """Give items their tags, one at a time. Repeat it to resume.

    A tag that is in service keeps its item and its counts, and takes the venue's present link and settings.
    """
    from reader.storage.folder import load_master
    from reader.venue import KEY_FILE
    from tools.dumps import read_dump
    from tools.staff.assigning import Choices
    from tools.staff.bench import Job, open_bench
    from tools.staff.flashing import Erase, Flash, FlashImage
    from tools.staff.rounds import Round
    from tools.venues import active_number, check_fit

    if erase and (image or replace):
        raise click.UsageError("--erase goes with neither --image nor --replace.")
    if replace and item is None and not image:
        raise click.UsageError("Name the ITEM whose tag to --replace.")
    if chip and not replace and reader_path == "emulator":
        raise click.UsageError("An emulated tag changes its chip with ITEM --replace --chip CHIP.")
    venue, round_ = load_master(folder, "flash tags"), Round(as_json, count)
    choices = Choices(active_number(venue, item), chip, replace, force, open_, multi_block_reads)
    with open_bench(folder, venue, reader_path, round_.say) as bench:
        job: Job
        if image:
            dump = read_dump(image)
            job = FlashImage(bench, choices, dump)
            chip = chip or (venue.chip if venue.chip in dump.candidates else dump.candidates[0])
        elif erase:
            job = Erase(bench, choices)
        else:
            job = Flash(bench, choices, everything=everything or bench.emulated)
            check_fit(venue, chip, job.todo if chip else ())
        if bench.emulated and not job.todo and job.left:
            raise click.UsageError(
                "Name the ITEM whose emulated tag to write, or a real reader with --reader."
            )
        if replace:
            bench.bring_new_tag(next(iter(job.todo)), chip or venue.chip)
        if not job.left:
            round_.say("Every item has its tag. To flash one again, name its ITEM or give --all.")
        elif not erase:
            round_.say(
                f"Keep a copy of {folder / KEY_FILE} somewhere safe, away from this computer. "
                "Without it, tags with a password can never be changed."
            )
        round_.run(job, chip)
    round_.report({"left": list(job.todo)})
    round_.exit_if_unfinished()
