import signal
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any

import click

from tagformat.text import printable
from tools import options

if TYPE_CHECKING:
    from socket import socket

    from emulator.app.floor import Floor
    from emulator.app.kiosk import Kiosk
    from emulator.app.ratings import RatingService

_PORT = 8765
_LENT_IDLE_S, _DESK_IDLE_S = 30 * 60.0, 60.0


def page_options(command: Callable[..., Any]) -> Callable[..., Any]:
    port = click.option(
        "--port", type=click.IntRange(0, 65535), default=_PORT, show_default=True, metavar="N",
        help="On this machine only. 0 finds a free one.",
    )  # fmt: skip
    return port(click.option("--no-browser", is_flag=True, help="Only print the address.")(command))


@click.command()
@options.venue_argument
@options.reader_option
@click.option("--desk", is_flag=True, help="The reader stands on a desk, so visits are short.")
@click.option("--idle", "idle_s", type=click.FloatRange(1, 86_400), metavar="SECONDS",
              help="A pause this long begins a new visit.  [default: 1800, or 60 at a desk]")  # fmt: skip
@click.option("--repository", metavar="STORE|HOST:PORT", help="Let visitors rate items, and keep that here.")
@click.option("--certificates", type=click.Path(exists=True, file_okay=False, path_type=Path),
              help="For a repository whose desk has certificates.")  # fmt: skip
@page_options
def command(
    folder: Path,
    reader_path: str,
    desk: bool,
    idle_s: float | None,
    repository: str | None,
    certificates: Path | None,
    port: int,
    no_browser: bool,
) -> None:
    """Open the phone app on your own venue.

    With a real reader, the phone alone is shown, as that reader's display.
    """
    from emulator.app.floor import Floor
    from emulator.app.guide import Guide
    from emulator.app.kiosk import Kiosk
    from emulator.app.server import listen
    from reader.links.devices import open_device
    from reader.venue import Venue

    if reader_path == "emulator" and (desk or idle_s):
        raise click.UsageError("--desk and --idle are for a real reader. Name one with --reader.")
    if certificates and not repository:
        raise click.UsageError("--certificates needs --repository.")
    venue = Venue.load(folder)
    with ExitStack() as stack:
        listener = stack.enter_context(listen(port))
        ratings = _connect(stack, repository, certificates, folder) if repository else None
        guide = Guide(venue, folder.resolve().name, ratings)
        if reader_path == "emulator":
            show(Floor(guide, folder), listener, no_browser)
        else:
            device = stack.enter_context(open_device(reader_path))
            kiosk = Kiosk(guide, idle_s or (_DESK_IDLE_S if desk else _LENT_IDLE_S), desk=desk)
            show(kiosk, listener, no_browser, lambda: kiosk.watch(device))


def _connect(stack: ExitStack, repository: str, certificates: Path | None, folder: Path) -> "RatingService":
    from emulator.app.ratings import RatingService
    from federation.errors import FederationError

    try:
        from federation.client import Client

        client = stack.enter_context(Client(repository, certificates))
    except FederationError as error:
        raise click.ClickException(str(error)) from error
    return stack.enter_context(RatingService(client, folder))


def _wait() -> None:
    # Windows cannot interrupt an endless wait on a lock.
    while True:
        time.sleep(60)


def show(
    world: "Floor | Kiosk", listener: "socket", no_browser: bool, work: Callable[[], None] = _wait
) -> None:
    """Serve the page while `work` runs, until Ctrl-C or SIGTERM."""
    import webbrowser

    from emulator.app.server import serving

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), serving(world, listener) as url:
        click.echo(f"{printable(world.guide.name)} is open at {url} (Ctrl-C stops it).")
        if not no_browser:
            # Some browsers do not return until they are closed.
            Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        work()
