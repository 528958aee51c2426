"""A private certificate authority, and a folder of mutual TLS credentials for each member."""

import ipaddress
import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from federation.errors import InvalidError, MissingExtraError
from federation.network import AUTHORITY_FILE, CERTIFICATE_FILE, KEY_FILE

try:
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID
except ImportError as error:
    raise MissingExtraError("cryptography") from error

AUTHORITY_FOLDER = "authority"
_MEMBER_DAYS, _AUTHORITY_DAYS = 5 * 365, 20 * 365
_PEM = serialization.Encoding.PEM


def issue(folder: Path, members: Mapping[str, Sequence[str]]) -> list[Path]:
    """Write `folder/NAME` for each member, valid for loopback and for the hosts at which it is dialled.

    The authority in `folder` is made on first use and reused after that. Nothing is overwritten.
    """
    hosts = {name: [_host(host) for host in ("127.0.0.1", "::1", *more)] for name, more in members.items()}
    for name in members:
        if not re.fullmatch(r"\w[\w .-]*", name) or len(name.encode()) > 64 or name == AUTHORITY_FOLDER:
            raise InvalidError(f"'{name}' cannot name a member's folder. Use up to 64 letters and digits.")
        if (folder / name).exists():
            raise InvalidError(f"{folder / name} already exists. Remove it first to issue a new certificate.")
    authority, authority_key = _authority(folder / AUTHORITY_FOLDER)
    both_sides = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH])
    for name in members:
        key = ec.generate_private_key(ec.SECP256R1())
        certificate = (
            _draft(_name(name), key, _MEMBER_DAYS)
            .issuer_name(authority.subject)
            .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
            .add_extension(x509.SubjectAlternativeName(hosts[name]), critical=False)
            .add_extension(both_sides, critical=False)
            .sign(authority_key, hashes.SHA256())
        )
        _write_folder(folder / name, key, {CERTIFICATE_FILE: certificate, AUTHORITY_FILE: authority})
    return [folder / name for name in members]


def date_problem(folder: Path, notice: timedelta = timedelta()) -> str | None:
    """Why a member's certificate is not valid now, or won't be after `notice`. TLS itself tells nobody."""
    path, now = folder / CERTIFICATE_FILE, datetime.now(UTC)
    certificate = x509.load_pem_x509_certificate(path.read_bytes())
    start, end = certificate.not_valid_before_utc, certificate.not_valid_after_utc
    if now < start:
        return f"{path} is not valid until {start:%Y-%m-%d}. Check this machine's clock."
    if now + notice > end:
        return (
            f"{path} {'expired' if now > end else 'expires'} on {end:%Y-%m-%d}. Have a new one issued with "
            "`tagtrail federation certificates`."
        )
    return None


def _authority(folder: Path) -> tuple[x509.Certificate, ec.EllipticCurvePrivateKey]:
    if folder.exists():
        try:
            certificate = x509.load_pem_x509_certificate((folder / AUTHORITY_FILE).read_bytes())
            stored = serialization.load_pem_private_key((folder / KEY_FILE).read_bytes(), password=None)
        except (ValueError, TypeError) as error:
            raise InvalidError(f"the authority in {folder} is damaged. Restore it from a backup.") from error
        if not isinstance(stored, ec.EllipticCurvePrivateKey):
            raise InvalidError(f"the key in {folder} was not made by this command")
        return certificate, stored
    key, name = ec.generate_private_key(ec.SECP256R1()), _name("tagtrail federation authority")
    certificate = (
        _draft(name, key, _AUTHORITY_DAYS)
        .issuer_name(name)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .sign(key, hashes.SHA256())
    )
    _write_folder(folder, key, {AUTHORITY_FILE: certificate})
    return certificate, key


def _draft(subject: x509.Name, key: ec.EllipticCurvePrivateKey, days: int) -> x509.CertificateBuilder:
    now = datetime.now(UTC)
    return (
        x509.CertificateBuilder(
            subject_name=subject,
            public_key=key.public_key(),
            serial_number=x509.random_serial_number(),
        )
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=days))
    )


def _name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text)])


def _host(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host.strip("[]")))
    except ValueError:
        if not re.fullmatch(r"[A-Za-z0-9.-]+", host):
            raise InvalidError(f"'{host}' is not a host name or an IP address. Leave out any port.") from None
        return x509.DNSName(host)


def _write_folder(
    folder: Path, key: ec.EllipticCurvePrivateKey, certificates: Mapping[str, x509.Certificate]
) -> None:
    """The folder appears whole or not at all, and only its owner can enter it."""
    files = {name: certificate.public_bytes(_PEM) for name, certificate in certificates.items()}
    files[KEY_FILE] = key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        draft = Path(scratch) / "draft"
        draft.mkdir(mode=0o700)
        for name, content in files.items():
            (draft / name).touch(mode=0o600)
            with (draft / name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        draft.rename(folder)
