import signal
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

import click

from tagformat.text import printable
from tools.command_line import options

if TYPE_CHECKING:
    from socket import socket
    from wsgiref.types import WSGIApplication

    from emulator.sandbox.emulated_venue import EmulatedVenue
    from reader.core.ranking.totals import Totals

_PORT = 8765
_LENT_IDLE_S, _DESK_IDLE_S = 30 * 60.0, 60.0
_IDLE_CHECK_S = 1.0

port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=_PORT, show_default=True, metavar="N",
    help="On this machine only. 0 finds a free one.",
)  # fmt: skip
no_browser_option = click.option("--no-browser", is_flag=True, help="Only print the address.")
app_options = options.combined(
    click.option("--desk", is_flag=True, help="The reader stands on a desk, so visits are short."),
    click.option("--idle", "idle_s", type=click.FloatRange(1, 86_400), metavar="SECONDS",
                 help="A pause this long begins a new visit.  [default: 1800, or 60 at a desk]"),
    click.option("--repository", metavar="STORE|HOST:PORT",
                 help="Let visitors rate items, and keep that here."),
    click.option("--certificates", type=click.Path(exists=True, file_okay=False, path_type=Path),
                 help="For a repository that is reached with certificates."),
    port_option,
)  # fmt: skip


def check_options(
    reader_path: str, desk: bool, idle_s: float | None, repository: str | None, certificates: Path | None
) -> None:
    if reader_path == "emulator" and (desk or idle_s):
        raise click.UsageError("--desk and --idle are for a real reader. Name one with --reader.")
    if certificates and not repository:
        raise click.UsageError("--certificates needs --repository.")


@click.command()
@options.venue_argument
@options.reader_option
@app_options
@click.option("--sticks", metavar="usb|DIR",
              help="Take packs from USB sticks, or from those in DIR. VENUE may be new.")  # fmt: skip
@no_browser_option
def command(
    folder: Path,
    reader_path: str,
    desk: bool,
    idle_s: float | None,
    repository: str | None,
    certificates: Path | None,
    port: int,
    sticks: str | None,
    no_browser: bool,
) -> None:
    """Open the phone app on your own venue.

    With a real reader, the phone alone is shown, as that reader's display.
    """
    from reader.app.context import AppContext
    from reader.app.server import listen
    from reader.snapshot import Snapshot
    from reader.tap import Reader
    from reader.venue import Venue

    check_options(reader_path, desk, idle_s, repository, certificates)
    is_emulated = reader_path == "emulator"
    if sticks and is_emulated:
        raise click.UsageError("--sticks is for a real reader. Name one with --reader.")

    def open_reader() -> Reader:
        venue = Venue.load(folder)
        return Reader(venue, snapshot=Snapshot(venue, folder, emulated=is_emulated))

    def open_context() -> AppContext:
        context = AppContext(open_reader(), folder, warn=_warn)
        if repository:
            from tools.ratings.sending import open_ratings

            context.ratings = stack.enter_context(open_ratings(repository, certificates, folder, _warn))
        return context

    with ExitStack() as stack:
        listener = stack.enter_context(listen(port))
        if is_emulated:
            from emulator.sandbox.emulated_venue import EmulatedVenue

            return show_sandbox(EmulatedVenue(open_context()), folder, listener, no_browser)

        from reader.app.lent_device import LentDevice
        from reader.links.devices import open_device

        lent = LentDevice(idle_s or (_DESK_IDLE_S if desk else _LENT_IDLE_S))

        def use_folder() -> None:
            if lent.context:
                lent.change_reader(open_reader)
            else:
                lent.open(open_context())

        if sticks:
            from tools.sticks.watching import start_taking_sticks

            start_taking_sticks(sticks, folder, use_folder, lent.tell_staff)
        else:
            use_folder()
        device = stack.enter_context(open_device(reader_path, wait=True))
        Thread(target=keep_ending_visits, args=(lent.end_visit_if_idle,), daemon=True).start()
        title = lent.context.title if lent.context else "A device with no venue yet"
        _serve(lent, title, listener, no_browser, lambda: lent.watch(device))


def show_sandbox(
    emulated: "EmulatedVenue", content_folder: Path, listener: "socket", no_browser: bool
) -> None:
    """`content_folder` holds the venue's `media`."""
    from emulator.sandbox.routes import sandbox_app

    context = emulated.context

    def build_guide(totals: "Totals") -> Mapping[str, bytes]:
        from tools.guide.site import site_files

        return site_files(context.venue, content_folder, totals, emulated.evidence)

    app = sandbox_app(emulated, build_guide, content_folder)
    _serve(app, context.title, listener, no_browser, lambda: keep_ending_visits(emulated.end_idle_visits))


def _warn(message: str) -> None:
    click.echo(printable(message), err=True)


def keep_ending_visits(end_idle_visits: Callable[[], object]) -> None:
    """So that a visit leaves the disk when it ends, whether or not a page is open or anybody taps."""
    while True:
        time.sleep(_IDLE_CHECK_S)
        try:
            end_idle_visits()
        except OSError as error:
            _warn(f"A visit that has ended could not be erased: {error}")


def _serve(
    app: "WSGIApplication", title: str, listener: "socket", no_browser: bool, work: Callable[[], None]
) -> None:
    """Serve the page while `work` runs, until Ctrl-C or SIGTERM."""
    import webbrowser

    from reader.app.server import serving
    from reader.app.startup import tell_systemd_ready

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), serving(app, listener) as url:
        click.echo(f"{printable(title)} is open at {url} (Ctrl-C stops it).")
        tell_systemd_ready()
        if not no_browser:
            # Some browsers do not return until they are closed.
            Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        work()
