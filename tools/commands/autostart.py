import sys
from pathlib import Path

import click

from tools.commands.app import app_options, check_options

_STICK_VENUE = "venue"


@click.command()
@click.argument("folder", metavar="VENUE", type=click.Path(path_type=Path), required=False)
@click.option("--reader", "reader_path", default="auto", show_default=True, metavar="READER",
              help="The reader that is plugged in, or a name that `tagtrail doctor` gives.")  # fmt: skip
@app_options
@click.option("--user", envvar="SUDO_USER", metavar="NAME",
              help="Who runs the app, if there is no VENUE.  [default: whoever ran sudo]")  # fmt: skip
@click.option("--remove", is_flag=True, help="Start as an ordinary computer again.")
@click.option("--root", type=click.Path(exists=True, file_okay=False, path_type=Path), default="/",
              help="Install into the system under this folder, such as an image's.")  # fmt: skip
def command(
    folder: Path | None,
    reader_path: str,
    desk: bool,
    idle_s: float | None,
    repository: str | None,
    certificates: Path | None,
    port: int,
    user: str | None,
    remove: bool,
    root: Path,
) -> None:
    """Make this machine start as a lent device, with the app on its whole screen.

    For Linux with systemd, such as Raspberry Pi OS. Run it with sudo. The device then waits for its first
    USB stick. With a VENUE, it shows that folder instead, as the folder's owner, and takes no sticks.
    """
    from reader.app.server import address
    from reader.app.startup import install_services, remove_services
    from reader.venue import Venue

    if sys.platform != "linux":
        raise click.ClickException("autostart is for Linux with systemd, such as Raspberry Pi OS.")
    try:
        if remove:
            removed = remove_services(root)
            return click.echo("Removed. Restart the device." if removed else "There was nothing to remove.")
        if reader_path == "emulator" or not port:
            raise click.UsageError("A lent device needs a real reader and a port other than 0.")
        check_options(reader_path, desk, idle_s, repository, certificates)
        if folder:
            Venue.load(folder)
            user = folder.owner()
        if not user or user == "root":
            cure = (
                f"Give {folder} to the device's user with chown." if folder else "Name its user with --user."
            )
            raise click.ClickException(f"A lent device's Chromium does not run as root. {cure}")
        is_file = repository and Path(repository).exists()
        given = {
            "--reader": reader_path,
            "--port": port,
            "--idle": idle_s,
            "--repository": Path(repository).resolve() if repository and is_file else repository,
            "--certificates": certificates and certificates.resolve(),
        }
        arguments = [f"{name}={value}" for name, value in given.items() if value] + ["--desk"] * desk
        venue = [str(folder.resolve())] if folder else [_STICK_VENUE, "--sticks=usb"]
        install_services(root, user, [*venue, *arguments, "--no-browser"], address(port), sticks=not folder)
    except PermissionError as error:
        raise click.ClickException(f"{error.filename}: permission denied. Run this with sudo.") from error
    then = "opens the app by itself" if folder else "takes its venue from a USB stick"
    click.echo(f"Installed. Restart the device, and it {then}.")
