from contextlib import suppress
from pathlib import Path
from threading import Thread

import click

_INTERRUPT_CHECK_S = 0.5


@click.command()
@click.argument("folder", metavar="[VENUE]", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option("--reader", "reader_path", default="auto", show_default=True, metavar="READER",
              help="auto, a name that `tagtrail doctor` gives, or emulator for a rehearsal.")  # fmt: skip
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any free one]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def command(folder: Path | None, reader_path: str, port: int, no_browser: bool) -> None:
    """Open the staff console: a page for setting up, tags, lent devices, the guide and reports.

    With no VENUE, it offers to make or open one.
    """
    import webbrowser

    from reader.app.server import listen
    from reader.links.drivers import require_reader_path
    from reader.storage.place import EMULATOR
    from tools.console.server import running_console

    if reader_path != EMULATOR:
        require_reader_path(reader_path)
    with (
        suppress(KeyboardInterrupt),
        listen(port) as listener,
        running_console(folder, reader_path, listener) as console,
    ):
        click.echo(f"The console is open at {console.url}")
        click.echo("Leave this window open while you work. Ctrl-C closes the console.")
        if not no_browser:
            # Some browsers do not return until they are closed.
            Thread(target=webbrowser.open, args=(console.launch_url,), daemon=True).start()
        # On Windows, Ctrl-C does not end a wait that has no time limit.
        while not console.closed.wait(_INTERRUPT_CHECK_S):
            pass
