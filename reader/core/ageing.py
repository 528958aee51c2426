"""Ageing: old visitors fade, with no time stamp on any entry and no real clock.

Each bucket is halved once in every `half_life` taps of its own tag. The buckets take turns, so that one tap
rewrites few pages, and whose turn it is follows from the lifetime count alone. A busy tag forgets quickly,
and a quiet one keeps the little that it has.

Tags therefore age at different speeds, and a count carried from one to another has to be converted. That
needs to know how busy both are now. So visitors spread a venue-wide *epoch*, which the busiest tag advances,
and every tag halves its *pace*, a count of recent taps, when it hears of a new one.
"""

from typing import Any

from reader.core.draws import draw
from tagformat.head import EPOCHS, PACE_MODULUS, Head

_LONGEST_EPOCH = PACE_MODULUS // 2 - 12
_MOST_EPOCHS_BEHIND = 3


def weight(visits: Any, bucket: Any, buckets: Any, half_life: int | None) -> Any:
    """How many visits a bucket's counts stand for, after fading. Takes numbers or arrays."""
    if half_life is None:
        return visits + 0 * bucket
    first = half_life + bucket * half_life // buckets
    since = visits - first
    rounds = since // half_life
    # What is left of the start, which was not quite a half-life long, halves with each round.
    start = (first - 2 * half_life << 8 >> abs(rounds)) / 512
    faded = since + (1 - rounds) * half_life + start
    return visits + (since >= 0) * (faded - visits)


def halve_due_buckets(head: Head, half_life: int) -> None:
    if head.visits < half_life:
        return
    phase, buckets = head.visits % half_life, head.shape.buckets
    for index in range(-(-phase * buckets // half_life), -(-(phase + 1) * buckets // half_life)):
        halved = []
        for entry in head.bucket(index):
            # Odd counts round up as often as down, so that rare pairs are not biased away.
            up = draw(entry.item, head.visits) & 1
            before, just_before, after = ((count + up) // 2 for count in entry[1:4])
            halved.append(entry._replace(before=before, just_before=just_before, after=after))
            head.exact = False
        head.set_bucket(index, halved)


def keep_time(head: Head, met: list[Head], half_life: int) -> None:
    """Catch up with the tags that the visitor has met, or start the next epoch if this one is the busiest."""
    for other in met:
        ahead = (other.epoch - head.epoch) % EPOCHS
        # Epochs wrap. When two are far apart, the busier tag is the one in touch with the venue.
        far = _MOST_EPOCHS_BEHIND < ahead < EPOCHS - _MOST_EPOCHS_BEHIND
        if 0 < ahead <= _MOST_EPOCHS_BEHIND or (far and other.pace > head.pace):
            head.epoch = other.epoch
            head.pace = ((head.pace - 1) >> min(ahead, _MOST_EPOCHS_BEHIND)) + 1
    if head.pace >= 2 * min(half_life, _LONGEST_EPOCH):
        head.epoch = (head.epoch + 1) % EPOCHS
        head.pace = (head.pace + 1) // 2


def busier_by(found: Head, here: Head, half_life: int | None) -> float:
    """F_i / F_r, of late if counts age. `found` is tag i from before the visitor was counted there."""
    if half_life is None:
        return (found.visits + 1) / here.visits
    behind = (here.epoch - found.epoch) % EPOCHS
    return ((found.pace >> min(behind, _MOST_EPOCHS_BEHIND)) + 1) / max(1, here.pace)
