"""The master's word that it made a pack, and when.

It is an Ed25519 signature whose private key follows from the venue's key. A device holds only the public key,
so nothing on a stolen device can make a stick that the others accept.
"""

import hashlib
import hmac
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Self

import msgspec
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from tagformat.errors import TagtrailError

VERSION = 1
_LARGEST_FILE_BYTES = 4096


class NewerStickError(TagtrailError):
    """A later tagtrail made the stick."""


class _Versioned(msgspec.Struct, frozen=True):
    version: int


class Signature(_Versioned, frozen=True):
    public_key: bytes
    order: int
    """Higher for a newer pack. It is the time in microseconds, unless a clock has been wrong."""
    made: Annotated[datetime, msgspec.Meta(tz=True)]
    size: int
    sha256: str
    proof: bytes = b""

    @classmethod
    def of(cls, pack: Path, venue_key: bytes, made: datetime, after: int) -> Self:
        """`after` is the highest order of this venue's that is known."""
        private = _private_key(venue_key)
        order = max(round(made.timestamp() * 1e6), after + 1)
        date = made.astimezone(UTC).replace(microsecond=0)
        bare = cls(VERSION, public_key(venue_key), order, date, pack.stat().st_size, sha256_of(pack))
        return msgspec.structs.replace(bare, proof=private.sign(bare._statement()))

    def _statement(self) -> bytes:
        facts = self.version, self.order, self.made.isoformat(), self.size, self.sha256
        return " ".join(map(str, ("tagtrail stick", *facts))).encode()


def read_signature(path: Path) -> Signature | None:
    """None unless the file is there and was signed with the key that it names. Whose key is not checked."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        data = file.read(_LARGEST_FILE_BYTES)
    try:
        if msgspec.json.decode(data, type=_Versioned).version > VERSION:
            raise NewerStickError("This stick was made by a newer version of tagtrail.")
        found = msgspec.json.decode(data, type=Signature)
        Ed25519PublicKey.from_public_bytes(found.public_key).verify(found.proof, found._statement())
    except (msgspec.DecodeError, InvalidSignature, RecursionError, ValueError):
        return None
    return found


def public_key(venue_key: bytes) -> bytes:
    return _private_key(venue_key).public_key().public_bytes_raw()


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _private_key(venue_key: bytes) -> Ed25519PrivateKey:
    return Ed25519PrivateKey.from_private_bytes(hmac.digest(venue_key, b"tagtrail stick signature", "sha256"))
