"""From the venue's key to each tag's password.

    key --(generation)--> tap key --(UID)--> a tag's secret

Only the master folder has the key. A lent device has tap keys, from which no other generation follows.
"""

import hmac

KEY_BYTES = 32


def venue_id(key: bytes) -> int:
    return int.from_bytes(hmac.digest(key, b"tagtrail venue id", "sha256")[:4], "little")


def tap_key(key: bytes, generation: int) -> bytes:
    return hmac.digest(key, b"tagtrail tap key %d" % generation, "sha256")


def tag_secret(tap_key: bytes, uid: str) -> bytes:
    return hmac.digest(tap_key, bytes.fromhex(uid), "sha256")[:16]
