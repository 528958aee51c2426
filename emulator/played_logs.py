"""Which visits a venue's emulated tags have counted from logs, so that none is counted twice.

A visit is known by a short keyed hash of its visitor and stops, from which it can't be read back.
"""

import hmac
import json
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from emulator.store import Tags
from reader.venue import Venue

Fingerprints = NDArray[np.uint64]
_STORED = "<u8"
# Logs that number their visitors afresh share a few short visits by chance. Exports that overlap share a run
# of them: the end of the one, or all of it, lies in the other.
_SHORTEST_RUN = 10


def fingerprints(venue: Venue, visits: Iterable[tuple[str, Sequence[int]]]) -> Fingerprints:
    """Of visitors and their stops. The stops are sorted, since a basket's order is drawn by chance."""
    key = venue.key or venue.id.to_bytes(4)
    texts = (json.dumps([visitor, sorted(stops)]).encode() for visitor, stops in visits)
    return np.frombuffer(b"".join(hmac.digest(key, text, "sha256")[:8] for text in texts), _STORED)


def played_before(tags: Tags, visits: Fingerprints) -> NDArray[np.bool_]:
    assert tags.database
    played = np.zeros(len(visits), bool)
    for (stored,) in tags.database.execute("SELECT fingerprints FROM played_logs"):
        earlier = np.frombuffer(stored, _STORED)
        shared = np.isin(visits, earlier)
        edges = np.flatnonzero(np.diff(shared, prepend=False, append=False))
        longest_run = np.diff(edges)[::2].max(initial=0)
        if longest_run >= _SHORTEST_RUN or 2 * shared.sum() > min(len(visits), len(earlier)):
            played |= shared
    return played


def note_played(tags: Tags, visits: Fingerprints) -> None:
    """Saved with the tags, or not at all."""
    assert tags.database
    tags.database.execute("INSERT INTO played_logs VALUES (?)", (np.sort(visits).astype(_STORED).tobytes(),))
