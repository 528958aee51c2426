from collections.abc import Callable
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

import click

from reader.storage.visit_files import IDLE_S, drop_ended_visits
from tagformat.text import printable
from tools.command_line import options
from tools.commands.app import keep_ending_visits

if TYPE_CHECKING:
    from reader.core.ranking.recommendation import Recommendation
    from reader.links.tag import Tag
    from reader.tap import Tap
    from reader.venue import Venue


_UNNAMED_IDLE_S = 60.0


@click.command()
@options.venue_argument
@click.argument("item", required=False)
@click.option("--visitor", metavar="NAME", help="Whose history to use. It is never on a tag.")
@options.top_option
@options.reader_option
@click.option("--pull-after", type=click.IntRange(0), metavar="WRITES",
              help="Take the emulated tag away in the write that follows this many.")  # fmt: skip
@click.option("--new-visit", is_flag=True, help="Forget this visitor's history first.")
@click.option("--idle", "idle_s", type=click.FloatRange(0), metavar="SECONDS",
              help="A pause this long begins a new visit.  "
                   "[default: 3 hours, or 60 at a real reader with no --visitor]")  # fmt: skip
@click.option("--count", type=click.IntRange(1), help="With a real reader, stop after this many taps.")
@options.json_option
def command(
    folder: Path,
    item: str | None,
    visitor: str | None,
    top: int,
    reader_path: str,
    pull_after: int | None,
    new_visit: bool,
    idle_s: float | None,
    count: int | None,
    as_json: bool,
) -> None:
    """Tap an item's tag: count the visit, and say where to go next.

    With a real reader there is no ITEM: it waits for tags until Ctrl-C. Unless a --visitor is named, anybody
    may be tapping, so a minute's pause ends the visit, and it is never written to disk.
    """
    from reader.history import HistoryFile, TimedHistory
    from reader.snapshot import Snapshot
    from reader.tap import Reader
    from reader.venue import Venue

    emulated = reader_path == "emulator"
    if emulated and item is None:
        raise click.UsageError("Name the ITEM to tap, or a real reader with --reader.")
    if not emulated and (item is not None or pull_after is not None):
        raise click.UsageError("ITEM and --pull-after are for the emulator. A real tag names its own item.")
    venue = Venue.load(folder)
    reader = Reader(venue, snapshot=(snapshot := Snapshot(venue, folder, emulated=emulated)))
    is_anybody, name = visitor is None and not emulated, "visitor" if visitor is None else visitor
    pause_s = (_UNNAMED_IDLE_S if is_anybody else IDLE_S) if idle_s is None else idle_s
    # A rehearsal must not leave its counts on real tags, nor pass for a visit to them.
    owner = f"emulator\0{name}" if emulated else name
    if new_visit:
        HistoryFile.erase(folder, owner)
    show = None if as_json else lambda here, found: _show_list(venue, here, found)

    def report(result: "Tap") -> None:
        if as_json:
            return options.echo_json(result.as_json(name))
        times = f"list ready in {result.first_ms:.0f} ms, done in {result.total_ms:.0f} ms"
        click.echo(f"{result.note or 'Counted.'} ({'Modelled' if result.modelled else 'Measured'}: {times}.)")

    if item is None:
        anybody = TimedHistory(pause_s)

        def serve(tag: "Tag") -> None:
            history = anybody.for_next_tap() if is_anybody else HistoryFile(folder, owner, pause_s)
            report(reader.tap(tag, history, top, on_ready=show))

        if is_anybody:
            click.echo(
                f"A pause of {pause_s:g} seconds begins a new visit. --visitor follows one person.", err=True
            )
        Thread(target=keep_ending_visits, args=(lambda: drop_ended_visits(folder),), daemon=True).start()
        return _wait_for_tags(venue, reader_path, count, serve)

    from emulator.field import touch
    from emulator.store import open_tags

    number = venue.catalogue.number(item)
    with open_tags(folder, venue) as tags:
        history = HistoryFile(folder, owner, pause_s, before_saving=tags.save)
        result = reader.tap(touch(tags[number], pull_after=pull_after), history, top, on_ready=show)
    snapshot.close()
    report(result)


def _wait_for_tags(
    venue: "Venue", reader_path: str, count: int | None, serve: Callable[["Tag"], None]
) -> None:
    from reader.links.devices import open_device
    from reader.links.tag import ReaderError, RefusedError, TagLostError
    from tagformat.errors import UnusableTagError

    served = 0
    with open_device(reader_path) as device:
        click.echo(f"Hold a tag near {device.name}. Ctrl-C stops.", err=True)
        try:
            for tag in device.arrivals(hint=venue.chip, notify=lambda notice: click.echo(notice, err=True)):
                try:
                    serve(tag)
                    served += 1
                except (UnusableTagError, TagLostError, RefusedError, ReaderError) as error:
                    click.echo(error, err=True)
                if served == count:
                    return
        except KeyboardInterrupt:
            return


def _show_list(venue: "Venue", here: str, found: "list[Recommendation]") -> None:
    catalogue = venue.catalogue
    name = catalogue.items[catalogue.numbers[here]].name if here in catalogue.numbers else here
    lines = [f"At {name}. {'Go next to:' if found else 'There is nothing left to recommend.'}"]
    lines += [f"  {place}. {one.name} ({one.item}). {one.reason}" for place, one in enumerate(found, 1)]
    click.echo("\n".join(map(printable, lines)))
