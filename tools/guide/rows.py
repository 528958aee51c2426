"""The ranking's rows, in the few bytes that a slow connection allows. static/rows.js reads them.

A row is base64 of big-endian numbers. It begins with the item that a stop here counts as seeing, and the
family of its near-copies. Each score then has its item, its `step`, its `taste`, and a byte of notes: the
code of its reason, or _FIRST_KEYWORD plus the keyword that it names, with any of two flags added.
"""

import struct
from base64 import b64encode
from typing import Any

from reader.core.ranking.guide_rows import GuideRows, Score
from reader.core.ranking.ranker import MOST_NEAR_COPIES
from reader.core.ranking.reasons import AS_EARLIER, REASONS, Reason

_HEADER, _SCORE = struct.Struct(">HH"), struct.Struct(">HbbB")
_FIRST_KEYWORD, _OFFERED, _NEAR_COPY = 32, 64, 128


def encode_row(guide: GuideRows, number: int) -> str:
    header = _HEADER.pack(guide.shown_as[number], guide.family[number])
    scores = (_SCORE.pack(each.item, each.step, each.taste, _notes(each)) for each in guide.rows[number])
    return b64encode(header + b"".join(scores)).decode()


def _notes(score: Score) -> int:
    reason = _FIRST_KEYWORD + score.keyword if score.why is Reason.SAME_KEYWORD else score.why.code
    return reason + _OFFERED * score.is_offered + _NEAR_COPY * score.is_near_copy


def describe_sum(guide: GuideRows) -> dict[str, Any]:
    """All that the page needs besides the rows."""
    return {
        "fades": list(guide.fades),
        "reserve": [(each.item, each.why.code) for each in guide.reserve],
        "reasons": REASONS,
        "as_earlier": [AS_EARLIER[why].code for why in REASONS],
        "most_near_copies": MOST_NEAR_COPIES,
    }
