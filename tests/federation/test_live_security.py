import socket
import ssl
from pathlib import Path

import pytest

from federation.certificates import issue
from federation.channel import Agent
from federation.client import Client
from federation.errors import InvalidError, UnavailableError
from federation.network import Network, free_address
from federation.repository import Repository, RepositorySettings


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    issue(folder / "ours", {"north": ["north.example.org", "192.0.2.1"]})
    issue(folder / "ours", {"south": []})
    issue(folder / "theirs", {"stranger": [], "kiosk": []})
    # This stranger trusts our listener, so that only the listener's own check can keep it out.
    (folder / "theirs/stranger/authority.pem").write_bytes((folder / "ours/north/authority.pem").read_bytes())
    return folder


@pytest.mark.parametrize("side", ["listen", "connect"])
@pytest.mark.parametrize(
    "host", ["0.0.0.0", "[::]", "192.0.2.1", "north.example.org", "127.0.0.1.example.org"]
)
def test_beyond_loopback_requires_certificates(keys, side, host):
    """A `Network` is only a description. Nothing here is opened."""
    with pytest.raises(InvalidError, match="requires mutual TLS"):
        Network(**{side: (f"{host}:7447",)})
    settings = Network(**{side: (f"{host}:7447",)}, certificates=keys / "ours/north").settings()
    assert settings[side]["endpoints"] == [f"tls/{host}:7447"]


@pytest.mark.parametrize(
    "address", ["", "0", "70000", "tcp/127.0.0.1:1", "127.0.0.1:1#iface=eth0", "localhost"]
)
def test_an_address_is_a_host_and_a_port(address):
    with pytest.raises(InvalidError, match="not an address"):
        Network(listen=(address,))


def test_nothing_scouts_or_listens_unasked():
    settings = Network(connect=("7447",)).settings()
    assert not settings["scouting"]["multicast"]["enabled"] and not settings["scouting"]["gossip"]["enabled"]
    assert (settings["listen"]["endpoints"], settings["connect"]["endpoints"]) == ([], ["tcp/127.0.0.1:7447"])


def test_only_a_member_gets_anything(stack, stored, planted, keys, wire, eventually):
    hub = free_address()
    network = Network((hub,), certificates=keys / "ours/north")
    stack.enter_context(Repository(stored("north", planted()), RepositorySettings("north", network)))
    member = stack.enter_context(Agent("south", Network((), (wire.to(hub),), keys / "ours/south")))
    assert "north" in eventually(lambda: member.tune("ratings").ask("counts", {}, repr, 20).answers)
    assert b"raters" not in b"".join(wire.streams)

    for certificates in (None, keys / "theirs/stranger"):
        with pytest.raises(UnavailableError):
            Agent("stranger", Network((), (hub,), certificates), relay=False)
    Agent("south", Network((), (hub,), keys / "ours/south"), relay=False).close()

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(keys / "ours/north/authority.pem")
    with (
        socket.create_connection(("127.0.0.1", int(hub.split(":")[1])), timeout=20) as plain,
        pytest.raises(ssl.SSLError, match="CERTIFICATE_REQUIRED"),
        context.wrap_socket(plain, server_hostname="north.example.org") as without_certificate,
    ):
        without_certificate.recv(1)


def test_a_desk_has_an_authority_of_its_own(stack, stored, keys):
    address, partners = free_address(), Network(certificates=keys / "ours/north")
    with pytest.raises(InvalidError, match="authority of its own"):
        RepositorySettings("north", partners, Network((address,), (), keys / "ours/south"))
    settings = RepositorySettings("north", partners, Network((address,), (), keys / "theirs/kiosk"))
    stack.enter_context(Repository(stored("north", [("u", "a", 3)]), settings))
    with Client(address, keys / "ours/south") as partner, pytest.raises(UnavailableError):
        partner.forget("u", deadline_s=20)
    with Client(address, keys / "theirs/kiosk") as kiosk:
        assert kiosk.forget("u", deadline_s=20) == 1


def test_keys_are_private_and_never_overwritten(keys):
    assert {key.stat().st_mode & 0o777 for key in keys.rglob("key.pem")} == {0o600}
    for members, message in (
        ({"north": []}, "already exists"),
        ({"../north": []}, "cannot name"),
        ({"authority": []}, "cannot name"),
        ({"east": ["host:7447"]}, "Leave out any port"),
    ):
        with pytest.raises(InvalidError, match=message):
            issue(keys / "ours", members)
    with pytest.raises(InvalidError, match="must hold a member's"):
        Network(certificates=Path(keys))
