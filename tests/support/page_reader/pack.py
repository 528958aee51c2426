"""The pack, and the keys."""

import hmac
import io
from dataclasses import dataclass, field
from zlib import crc32

import cbor2

from .layout import number


@dataclass
class Pack:
    venue: int
    tap_keys: list
    algorithm: str
    window: int | None
    half_life: int | None
    may_be_open: bool = False
    tags: dict = field(default_factory=dict)
    """For each item's number, the UID of each of its tags, and whether that has a password."""
    ids: list = field(default_factory=list)


def read_pack(data):
    kind, version, checksum, body = cbor2.load(io.BytesIO(data))
    assert (kind, version, checksum) == ("tagtrail pack", 3, crc32(body))
    pack = cbor2.loads(body)
    venue, settings = pack["venue"], pack["venue"]["settings"]
    no_password = venue["chip"].startswith(("desfire", "m24lr", "iso15693"))
    return Pack(
        venue["id"],
        pack["tap_keys"],
        *(settings[name] for name in ("algorithm", "window", "half_life")),
        settings["open"] or venue["had_no_passwords"] or no_password,
        {
            item: {uid: has_password for uid, has_password, emulated in tags if not emulated}
            for item, tags in pack["recorded_tags"].items()
        },
        [item[0] for item in venue["items"]],
    )


def venue_id(key):
    return number(hmac.digest(key, b"tagtrail venue id", "sha256")[:4])


def tap_key(key, generation):
    return hmac.digest(key, f"tagtrail tap key {generation}".encode(), "sha256")


def secret(tap_key, uid):
    return hmac.digest(tap_key, uid, "sha256")[:16]
