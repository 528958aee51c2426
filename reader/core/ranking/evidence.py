"""All that lists rest on besides the counts on tags. The staff's computer prepares it, and a pack carries it.

It holds item numbers and figures, and none of the catalogue's words. tools/evidence works it out.
"""

import io
import zlib
from enum import IntEnum
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from tagformat.errors import TagtrailError
from tagformat.head_arrays import EMPTY

VERSION = 1


class Bond(IntEnum):
    """Why two items belong together. The numbers are stored."""

    WORDS = 0
    MAKER = 1
    KEYWORD = 2
    PERIOD = 3
    SALES = 4
    LOANS = 5
    VISITS = 6


ALIKE = np.dtype([("item", "<u2"), ("words", "<f2"), ("labels", "<f2"), ("bond", "u1"), ("keyword", "u1")])
"""How alike two items are by their names and descriptions, and by maker, keywords, kind and period.
For Bond.KEYWORD, `keyword` is the place of the shared one among the other item's."""
PAIRED = np.dtype([("item", "<u2"), ("together", "<f2"), ("straight", "<f2"), ("bond", "u1")])
"""The share of an item's learnt visits that also had the other item, and that went straight on to it."""
Table = NDArray[np.void]
"""A row of entries for each item, strongest first, filled up with entries for the item EMPTY."""


class Likeness(NamedTuple):
    alike: Table
    family: NDArray[np.int32]
    """By item: a number that it shares with its near-copies, such as the sizes of one shirt."""


class Learnt(NamedTuple):
    paired: Table
    uses: NDArray[np.float32]
    """By item: the learnt visits that had it, with the older ones faded."""


class Evidence(NamedTuple):
    """Any part may be missing. Items that were added after it was prepared are unknown to it."""

    likeness: Likeness | None = None
    touches: NDArray[np.float32] | None = None
    """By item: its recent touches, as if all items had been on show equally long. See popularity.py."""
    learnt: Learnt | None = None


NO_EVIDENCE = Evidence()


class EvidenceError(TagtrailError):
    """The bytes are damaged, or from a later version."""


def empty_table(kind: np.dtype[np.void], items: int, width: int) -> Table:
    table = np.zeros((items, width), kind)
    table["item"] = EMPTY
    return table


def encode_evidence(evidence: Evidence) -> bytes:
    """A NumPy .npz archive: `version`, and the arrays of each part that is there, by their names."""
    arrays = {"version": np.array(VERSION)}
    for part in (evidence.likeness, evidence.learnt):
        arrays |= part._asdict() if part else {}
    if evidence.touches is not None:
        arrays["touches"] = evidence.touches
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)  # type: ignore[arg-type]
    return file.getvalue()


def decode_evidence(data: bytes) -> Evidence:
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as archive:
            if archive["version"] != VERSION:
                raise EvidenceError("What the lists rest on was prepared by a newer tagtrail. Upgrade it.")

            def array(name: str, kind: np.dtype[np.generic]) -> NDArray[Any]:
                found = archive[name]
                if found.dtype != kind or found.ndim != (2 if kind.names else 1):
                    raise ValueError(f"{name} has the wrong form")
                return found

            whole, real = np.dtype("<i4"), np.dtype("<f4")
            return Evidence(
                Likeness(array("alike", ALIKE), array("family", whole)) if "alike" in archive else None,
                array("touches", real) if "touches" in archive else None,
                Learnt(array("paired", PAIRED), array("uses", real)) if "paired" in archive else None,
            )
    except (BadZipFile, EOFError, KeyError, NotImplementedError, OSError, ValueError, zlib.error) as error:
        raise EvidenceError("The file of what the lists rest on is damaged.") from error
