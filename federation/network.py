"""Where a process listens and connects, and the Zenoh settings that keep it to exactly that."""

import ipaddress
import json
import re
import socket
import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from federation.errors import InvalidError, MissingExtraError, UnavailableError
from federation.limits import MAX_MESSAGE_BYTES

try:
    import zenoh as zenoh  # The other modules take it from here, and so share the message below.
except ImportError as error:
    raise MissingExtraError("eclipse-zenoh") from error

AUTHORITY_FILE, CERTIFICATE_FILE, KEY_FILE = "authority.pem", "certificate.pem", "key.pem"
_ADDRESS = re.compile(r"(?:(?P<host>[A-Za-z0-9.-]+|\[[0-9A-Fa-f:.]+\]):)?(?P<port>[0-9]{1,5})")
_LEASE_MS = 3000  # A frozen partner is cut off after this long, so that nobody keeps waiting for it.


@dataclass(frozen=True)
class Network:
    """Addresses are `HOST:PORT`, or a bare `PORT` on loopback. With `certificates`, links are mutual TLS."""

    listen: tuple[str, ...] = ()
    connect: tuple[str, ...] = ()
    certificates: Path | None = None

    def __post_init__(self) -> None:
        for address in (*self.listen, *self.connect):
            check_address(address, self.certificates)
        if self.certificates is not None:
            _check_certificates(self.certificates)

    def settings(self, *, relay: bool = True) -> dict[str, Any]:
        """A relay passes messages on and keeps redialling, so that a link to any one member is enough."""
        protocol = "tcp" if self.certificates is None else "tls"

        def endpoints(addresses: tuple[str, ...]) -> list[str]:
            return ["{}/{}:{}".format(protocol, *split_address(address)) for address in addresses]

        link: dict[str, Any] = {
            "protocols": [protocol],
            "tx": {"lease": _LEASE_MS},
            # Above our own limit, so that a sender who passes that is told so. Past this, Zenoh drops it.
            "rx": {"max_message_size": 4 * MAX_MESSAGE_BYTES},
        }
        if self.certificates is not None:
            # Name checks stay on: Zenoh's dialling side also trusts the public authorities.
            link["tls"] = {
                "enable_mtls": True,
                "verify_name_on_connect": True,
                "close_link_on_expiration": True,
                "root_ca_certificate": str(self.certificates / AUTHORITY_FILE),
            }
            for side in ("listen", "connect"):
                link["tls"][f"{side}_certificate"] = str(self.certificates / CERTIFICATE_FILE)
                link["tls"][f"{side}_private_key"] = str(self.certificates / KEY_FILE)
        return {
            "mode": "router" if relay else "client",
            "listen": {"endpoints": endpoints(self.listen)},
            "connect": {
                "endpoints": endpoints(self.connect),
                "retry": {"period_init_ms": 100, "period_max_ms": 1000, "period_increase_factor": 2},
            },
            "scouting": {"multicast": {"enabled": False}, "gossip": {"enabled": False}, "delay": 0},
            "timestamping": {"enabled": False},
            "transport": {
                "shared_memory": {"enabled": False},
                "unicast": {"open_timeout": 2000},
                "link": link,
            },
        }

    def open(self, *, relay: bool = True) -> zenoh.Session:
        try:
            return zenoh.open(zenoh.Config.from_json5(json.dumps(self.settings(relay=relay))))
        except zenoh.ZError as error:
            if self.listen:
                raise UnavailableError(
                    f"cannot listen on {', '.join(self.listen)}: the port is in use, or the address is not "
                    "this machine's"
                ) from error
            raise UnavailableError(f"cannot connect to {', '.join(self.connect)}") from error


def is_address(text: str) -> bool:
    return _ADDRESS.fullmatch(text) is not None


def check_address(address: str, certificates: Path | None) -> None:
    host, _ = split_address(address)
    if certificates is None and not _is_loopback(host):
        raise InvalidError(
            f"{address} is beyond loopback, which requires mutual TLS. Make certificates with "
            "`tagtrail federation certificates`, and give this member its folder."
        )


def split_address(address: str) -> tuple[str, int]:
    match = _ADDRESS.fullmatch(address)
    if not match or not 0 < int(match["port"]) < 2**16:
        raise InvalidError(f"'{address}' is not an address. Write HOST:PORT, or a PORT on this machine.")
    host = match["host"] or "localhost"
    return "127.0.0.1" if host == "localhost" else host, int(match["port"])


def free_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def _check_certificates(folder: Path) -> None:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_verify_locations(folder / AUTHORITY_FILE)
        context.load_cert_chain(folder / CERTIFICATE_FILE, folder / KEY_FILE, password="")
    except OSError as error:
        raise InvalidError(
            f"{folder} must hold a member's {AUTHORITY_FILE}, {CERTIFICATE_FILE} and {KEY_FILE}, as "
            f"`tagtrail federation certificates` writes them ({error.strerror})"
        ) from error
