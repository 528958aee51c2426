"""`tagtrail doctor`."""

import re

import click

from reader.links.devices import open_device
from reader.links.diagnosis import AttachedReader, ReaderProblem, diagnose
from reader.links.tag import ReaderError
from tagformat.chips import CHIPS
from tools.command_line import options


@click.command()
@click.option(
    "--reader", "path", metavar="READER", help="Also open this reader, such as auto, and fail if it won't."
)
@options.json_option
def command(path: str | None, as_json: bool) -> None:
    """List the readers, and say what is wrong with any that can't be used."""
    opened, failure = None, None
    if path and path != "emulator":
        try:
            with open_device(path) as device:
                opened = AttachedReader(device.name, path, device.tag_types)
        except ReaderError as error:
            failure = ReaderProblem(f"--reader {path} does not work.", error.message)
    diagnosis = diagnose(known=[opened] if opened else [])
    if failure:
        diagnosis.problems.insert(0, failure)
    readers = [
        reader._asdict()
        | {"chips": [chip.name for chip in CHIPS.values() if chip.tag_type in reader.tag_types]}
        for reader in diagnosis.readers
    ]
    if as_json:
        problems = [problem._asdict() for problem in diagnosis.problems]
        options.echo_json({"readers": readers, "problems": problems, "notes": diagnosis.notes})
    else:
        for reader in readers:
            click.echo(f"{reader['name']}\n  --reader {_quoted(str(reader['path']))}")
            click.echo(f"  talks to {', '.join(reader['chips'])}")
        if readers:
            click.echo("--reader auto finds a reader by itself. Name one only to choose among several.")
        for problem in diagnosis.problems:
            click.echo(f"Problem: {problem.cause}\n  {problem.cure}")
        for note in diagnosis.notes:
            click.echo(f"Note: {note}")
    if failure:
        raise SystemExit(1)


def _quoted(path: str) -> str:
    """In double quotes if it needs any: cmd.exe would pass single ones on as part of the name."""
    return path if re.fullmatch(r"[\w:/.-]+", path) else f'"{path}"'
