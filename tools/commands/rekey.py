from pathlib import Path

import click

from tools import options
from tools.staff.options import count_option


@click.command()
@options.venue_argument
@options.reader_option
@click.option("--again", is_flag=True, help="Start over with yet another password, in an unfinished rekey.")
@click.option("--finish", is_flag=True, help="End an unfinished rekey, although tags are left.")
@count_option
@options.json_option
def command(
    folder: Path, reader_path: str, again: bool, finish: bool, count: int | None, as_json: bool
) -> None:
    """Change every tag's password, so that packs made until now stop working. Repeat it to resume."""
    from reader.storage.folder import load_master
    from tools.staff.bench import EMULATOR, EmulatorBench, open_bench
    from tools.staff.register import open_register
    from tools.staff.rekeying import Rekey, begin_rekey, end_rekey, left_behind, to_present
    from tools.staff.rounds import Round

    venue, round_ = load_master(folder, "change passwords"), Round(as_json, count)
    if finish and (again or len(venue.generations) == 1):
        raise click.UsageError("--finish ends a rekey that is under way, and goes without --again.")
    if reader_path == EMULATOR and not finish:
        with open_register(folder) as register:
            if any(holder.generation is not None for holder in register.holders().values()):
                raise click.ClickException(
                    "This venue has real tags, which share the emulated tags' passwords. Give --reader."
                )
    if not finish:
        venue = begin_rekey(folder, again=again)
    with open_bench(folder, venue, reader_path, round_.say) as bench:
        job = Rekey(bench, to_present(venue, bench.register), len(venue.catalogue.active))
        if finish:
            round_.skip(job)
        else:
            round_.run(job)
        venue = bench.venue
    # Real and emulated tags share the venue's passwords, so the old one goes only when neither needs it.
    with open_register(folder) as register:
        real = left_behind(venue, register)
    finished = finish or not (job.left or real)
    if finished:
        with open_bench(folder, venue, EMULATOR) as bench:
            assert isinstance(bench, EmulatorBench)
            list(bench.walk(Rekey(bench, bench.tags.in_use())))
        end_rekey(folder, venue.generations[0])
    left = real if finish else sorted({*job.todo, *real})
    round_.report({"left": left}, finished=finished, generation=venue.generations[0])
    round_.say("Refresh the readers that you still have with `tagtrail pack` and `tagtrail join`.")
    round_.exit_if_unfinished()
