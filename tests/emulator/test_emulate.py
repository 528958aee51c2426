"""`tagtrail emulate`, as a process of its own."""

import json
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest

from emulator.field import touch
from emulator.serve.pn532 import Pn532Server
from emulator.serve.stored import StoredTag
from emulator.store import open_tags
from reader.core.catalogue import Item
from reader.folder import create_folder
from reader.links.devices import open_device
from reader.venue import Venue
from tagformat.chips import CHIPS
from tagformat.errors import TagtrailError
from tests.support.rigs import PATIENCE_S, watchdog

COMMAND = [sys.executable, "-m", "tools", "emulate"]


def make_venue(folder, chip):
    venue = Venue.create([Item("007", "Bronze tools", url="https://example.org/007")], CHIPS[chip])
    create_folder(folder, venue)
    return venue


@contextmanager
def serving(folder, *arguments, ending=signal.SIGINT):
    with subprocess.Popen([*COMMAND, folder, "007", "--json", *arguments], stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())
        finally:
            process.send_signal(ending)
    assert process.returncode == 0


def scribble(tag, venue, text):
    tag.unlock(venue.tag_secrets(tag.uid)[0])
    tag.write(tag.chip.user_bytes - 16, text.ljust(16))


def stored(folder, venue):
    with open_tags(folder, venue, write=False) as tags:
        return tags[0].user_area()


@pytest.mark.parametrize(
    "chip, arguments, ending",
    [
        ("ntag216", ["--as", "pn532"], signal.SIGINT),
        ("st25ta64k", ["--as", "udp", "--port", "0"], signal.SIGTERM),
    ],
)
def test_the_tag_is_served_and_what_is_written_is_saved(chip, arguments, ending, tmp_path):
    venue = make_venue(tmp_path, chip)
    with serving(tmp_path, *arguments, ending=ending) as served, open_device(served["reader"]) as device:
        with watchdog(device):
            tag = next(device.arrivals())
        assert tag.uid == served["uid"]
        assert b"example.org/007" in tag.read(0, 64)
        scribble(tag, venue, b"from afar")
    assert b"from afar" in stored(tmp_path, venue)


def test_a_pn532_comes_back_at_the_same_path_also_after_a_kill(tmp_path):
    make_venue(folder := tmp_path / "venue", "ntag216")
    arguments = ["--as", "pn532", "--path", tmp_path / "reader"]
    with subprocess.Popen([*COMMAND, folder, "007", "--json", *arguments], stdout=subprocess.PIPE) as killed:
        first = json.loads(killed.stdout.readline())
        killed.kill()
    with serving(folder, *arguments) as again, open_device(first["reader"]) as device, watchdog(device):
        assert next(device.arrivals()).uid == again["uid"]
    assert not (tmp_path / "reader").is_symlink()


def test_a_pn532_is_never_put_in_place_of_a_file(tmp_path):
    (file := tmp_path / "notes").write_text("mine")
    with pytest.raises(TagtrailError, match="Can't serve at"), Pn532Server(file):
        pass
    assert file.read_text() == "mine"


def test_a_type_5_tag_goes_into_vpcd(tmp_path):
    make_venue(tmp_path, "slix2")
    with socket.create_server(("127.0.0.1", 0)) as vpcd:
        vpcd.settimeout(PATIENCE_S)
        with serving(tmp_path, "--as", "vpcd", "--port", str(vpcd.getsockname()[1])) as served:
            with vpcd.accept()[0] as card:
                card.sendall(bytes.fromhex("0005 FFCA000000"))
                reply = card.recv(12, socket.MSG_WAITALL)
            assert reply == b"\x00\x0a" + bytes.fromhex(served["uid"])[::-1] + b"\x90\x00"


def test_a_type_5_tag_is_refused_where_it_could_never_be_seen(tmp_path):
    make_venue(tmp_path, "slix2")
    result = subprocess.run([*COMMAND, tmp_path, "007", "--as", "pn532"], capture_output=True, text=True)
    assert result.returncode == 1
    assert "--as vpcd" in result.stderr


@pytest.mark.parametrize("client_writes_too", [False, True])
def test_what_another_command_stores_is_served_and_never_overwritten(client_writes_too, tmp_path, udp):
    venue = make_venue(tmp_path, "ntag216")
    served = StoredTag(tmp_path, venue, 0, udp)
    with open_tags(tmp_path, venue) as tags:
        scribble(touch(tags[0]), venue, b"other command")
    if client_writes_too:
        scribble(touch(served.firmware), venue, b"client")
    assert served.synchronise() == (not client_writes_too)
    assert b"other command" in udp.antenna.tag.user_area()
    assert b"other command" in stored(tmp_path, venue)
