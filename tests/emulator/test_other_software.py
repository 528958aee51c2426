"""Software that knows nothing of tagtrail, reading our emulated tags."""

import os
import shutil
import socket
import subprocess
from queue import Empty, Queue
from random import Random

import ndef
import nfc
import nfc.tag.tt2
import nfc.tag.tt4
import pytest

from emulator.chips import new_tag
from emulator.field import touch
from emulator.serve.card import CardServer
from reader.links.tag import ReaderError
from tagformat.chips import CHIPS
from tests.support.rigs import PATIENCE_S

LINK = ndef.UriRecord("https://example.org/007")


def used_tag(name):
    """A link, other bytes to the end of the memory, and a password."""
    chip, message = CHIPS[name], b"".join(ndef.message_encoder([LINK]))
    framed = (
        bytes((3, len(message))) + message + b"\xfe"
        if chip.tag_type == 2
        else bytes((0, len(message))) + message
    )
    firmware = new_tag(chip, serial=0x0102030405)
    firmware.load_user_area(framed + Random(0).randbytes(chip.user_bytes - len(framed)))
    touch(firmware).protect(bytes(range(1, 17)))
    return firmware


@pytest.fixture
def libnfc(pn532, require):
    require(shutil.which("nfc-list"), "the package libnfc-bin")
    settings = {"LIBNFC_DEVICE": f"pn532_uart:{pn532.port}", "LIBNFC_AUTO_SCAN": "false"}
    return lambda *command: subprocess.check_output(command, env=os.environ | settings, text=True, timeout=60)


@pytest.mark.parametrize("name, shown", [("ntag216", "(SEL_RES): 00"), ("desfire-8k", "ATS: 75 77 81 02 80")])
def test_nfc_list_shows_the_tag(name, shown, pn532, libnfc):
    pn532.place(firmware := used_tag(name))
    listing = " ".join(libnfc("nfc-list", "-t", "1").split())
    assert "1 ISO14443A passive target" in listing
    assert firmware.uid_bytes.hex(" ") in listing
    assert shown in listing


@pytest.mark.parametrize("name", ["ntag213", "ntag215", "ntag216"])
def test_nfc_mfultralight_reads_an_ntag_byte_for_byte(name, pn532, libnfc, tmp_path):
    pn532.place(firmware := used_tag(name))
    assert name.upper() in libnfc("nfc-mfultralight", "r", tmp_path / "dump")
    assert (tmp_path / "dump").read_bytes() == firmware.image()


@pytest.mark.parametrize("name", ["ntag213", "ntag-i2c-2k", "st25ta64k", "desfire-32k"])
def test_stock_nfcpy_reads_the_link_over_udp(name, udp):
    udp.place(firmware := used_tag(name))
    with nfc.ContactlessFrontend(udp.path) as frontend:
        # nfcpy allows a READ 5 ms, and UDP has no sequence numbers: a late reply would pass for the next.
        exchange = frontend.exchange
        frontend.exchange = lambda data, timeout: exchange(data, PATIENCE_S if data[0] != 0x1A else timeout)
        tag = frontend.connect(rdwr={"targets": ["106A"], "on-connect": lambda tag: False})
        assert (tag.identifier, tag.ndef.records) == (firmware.uid_bytes, [LINK])


def test_the_udp_server_stays_on_loopback_and_shrugs_off_nonsense(udp):
    udp.place(used_tag("ntag213"))
    _, host, port = udp.path.split(":")
    assert host == "127.0.0.1"
    with socket.socket(type=socket.SOCK_DGRAM) as client:
        client.settimeout(PATIENCE_S)
        for datagram in (b"", b"\xff", b"106A zz", b"106A", b"212F 26", b"106A 26"):
            client.sendto(datagram, (host, int(port)))
        assert client.recv(100) == b"106A 4400"


def test_the_pn532_shrugs_off_nonsense(pn532):
    terminal = os.open(pn532.port, os.O_RDWR | os.O_NOCTTY)
    with os.fdopen(terminal, "r+b", buffering=0) as line:
        line.write(bytes.fromhex("5555 0000FF05AA 0000FF02FED4020000 0000FF02FED4EE3E00"))
        expected, received = bytes.fromhex("0000FF00FF00 0000FF01FF7F8100"), b""
        while len(received) < len(expected):
            received += line.read(100)
    assert received == expected


class Phone:
    """nfcpy's tag classes, talking to a PN532 that is in target mode."""

    max_send_data_size = max_recv_data_size = 256

    def __init__(self, chip):
        self.commands, self.replies = Queue(), Queue()
        self._as_initiator, chip.execute = chip.execute, self._as_target

    def exchange(self, frame, timeout):
        self.commands.put(bytes(frame))
        return bytearray(self.replies.get(timeout=PATIENCE_S))

    def _as_target(self, code, data):
        if code == 0x90:  # TgResponseToInitiator
            self.replies.put(data)
            return b"\x00"
        if code not in (0x8C, 0x88):  # TgInitAsTarget, TgGetInitiatorCommand
            return self._as_initiator(code, data)
        try:
            return b"\x00" + self.commands.get(timeout=0.3)
        except Empty:
            return b"\x10" if code == 0x8C else b"\x29"


@pytest.mark.parametrize("name", ["ntag213", "st25ta64k", "desfire-8k"])
def test_a_phone_reads_the_link_through_card_emulation(name, pn532):
    phone = Phone(pn532.chip)
    with CardServer(pn532.path) as card:
        card.place(used_tag(name))
        kind = nfc.tag.tt2.Type2Tag if CHIPS[name].tag_type == 2 else nfc.tag.tt4.Type4ATag
        assert kind(phone, nfc.clf.RemoteTarget("106A", sdd_res=b"\x08\x03\x04\x05")).ndef.records == [LINK]


def test_card_emulation_refuses_nfcpys_udp_driver_which_would_listen_everywhere():
    with pytest.raises(ReaderError, match="can't act as a card"):
        CardServer("udp:127.0.0.1:1")
