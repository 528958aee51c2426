import signal
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tagformat.errors import TagtrailError
from tagformat.text import printable
from tools.command_line import options

if TYPE_CHECKING:
    from emulator.serve.server import Server

_NFCPY_PORT = 54321
_SAVE_EVERY_S = 0.2


@click.command()
@options.venue_argument
@click.argument("item")
@click.option("--as", "way", required=True, type=click.Choice(["udp", "pn532", "vpcd", "card"]),
              help="For nfcpy, for libnfc, for PC/SC programs, or for a phone.")  # fmt: skip
@click.option("--port", type=click.IntRange(0, 65535), help="udp: where to listen. vpcd: where it listens.")
@click.option("--path", type=click.Path(path_type=Path),
              help="pn532: the file to appear at, so that it can be stopped and started again.")  # fmt: skip
@click.option("--model", type=click.Choice(["acr1552u", "acr122u"]), default="acr1552u", show_default=True,
              help="vpcd: the reader to play.")  # fmt: skip
@click.option("--reader", default="usb", show_default=True, metavar="READER", help="card: the reader to use.")
@options.json_option
def command(
    folder: Path,
    item: str,
    way: str,
    port: int | None,
    path: Path | None,
    model: str,
    reader: str,
    as_json: bool,
) -> None:
    """Serve an item's emulated tag to other software, until Ctrl-C."""
    from emulator.serve.stored import StoredTag
    from reader.venue import Venue

    if path and way != "pn532":
        raise click.UsageError("--path goes with --as pn532.")
    venue = Venue.load(folder)
    number = venue.catalogue.number(item)
    server, advice = _server(way, port, path, model, reader)
    signals: list[int] = []
    with server:
        if venue.chip.tag_type not in server.tag_types:
            raise TagtrailError(
                f"A {venue.chip.name} is an ISO 15693 tag. Serve it --as vpcd, as an acr1552u."
            )
        tag = StoredTag(folder, venue, number, server)
        for ending in (signal.SIGINT, signal.SIGTERM):
            signal.signal(ending, lambda received, _: signals.append(received))
        if as_json:
            options.echo_json(
                {"item": item, "chip": venue.chip.name, "uid": tag.firmware.uid, "reader": server.path}
            )
        else:
            click.echo(f"Serving item {printable(item)}: {venue.chip.name}, UID {tag.firmware.uid}.")
            click.echo(advice.format(path=server.path, file=server.path.partition(":")[2]) + " Ctrl-C stops.")
        stopping = False
        while not stopping:
            time.sleep(_SAVE_EVERY_S)
            stopping = bool(signals) or server.failure is not None
            if not tag.synchronise():
                click.echo(
                    "Another command changed this tag at the same time. Its version is kept.", err=True
                )


def _server(way: str, port: int | None, path: Path | None, model: str, reader: str) -> tuple["Server", str]:
    """The server, and how to reach it."""
    if way == "udp":
        from emulator.serve.udp import UdpServer

        return UdpServer(_NFCPY_PORT if port is None else port), "Open {path} with nfcpy, or as --reader."
    if way == "vpcd":
        from emulator.serve.vpcd import VPCD_PORT, VpcdServer

        return VpcdServer(model, port or VPCD_PORT), "While pcscd runs with vpcd, use --reader auto."
    if way == "card":
        from emulator.serve.card import CardServer

        return CardServer(reader), "Hold a phone to the reader."
    if sys.platform == "win32":
        raise TagtrailError("Windows has no pseudo-terminals. Use --as udp.")
    from emulator.serve.pn532 import Pn532Server

    return Pn532Server(path), "Use --reader {path}, or LIBNFC_DEVICE=pn532_uart:{file} for libnfc."
