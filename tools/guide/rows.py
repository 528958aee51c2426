"""The ranking's rows, in the few bytes that a slow connection allows. static/rows.js reads them.

A row is base64 of big-endian 16-bit words. The first is the item that a stop here counts as seeing. Each
score then takes three: its item; its reason (5 bits) above its `latest` (11 bits); and its `earlier`.
Both numbers are stored plus 1024.
"""

import struct
from base64 import b64encode
from typing import Any

from reader.core.ranking.guide_rows import GuideRows
from reader.core.ranking.reasons import REASONS

_SCORE_BITS = 11
_SCORE_OFFSET = 1 << (_SCORE_BITS - 1)
_CODES = {reason: code for code, reason in enumerate(REASONS)}


def encode_row(guide: GuideRows, number: int) -> str:
    words = [guide.shown_as.get(number, number)]
    for item, latest, earlier, why in guide.rows[number]:
        words += item, (_CODES[why] << _SCORE_BITS) + latest + _SCORE_OFFSET, earlier + _SCORE_OFFSET
    return b64encode(struct.pack(f">{len(words)}H", *words)).decode()


def describe_sum(guide: GuideRows) -> dict[str, Any]:
    """All that the page needs besides the rows."""
    reserve = [(item, _CODES[why]) for item, why in guide.reserve]
    return {"fades": list(guide.fades), "reserve": reserve, "reasons": REASONS}
