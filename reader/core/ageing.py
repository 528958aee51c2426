"""Ageing: old visitors fade, with no time stamp on any entry and no real clock.

Each bucket is halved once in every `half_life` writes of its own tag. The buckets take turns, so that one tap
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
_WEIGHT_OF_A_USUAL_EPOCH = 4


def weight(writers: Any, bucket: Any, buckets: Any, half_life: int | None) -> Any:
    """How many visitors a bucket's counts are out of, after fading. Takes numbers or arrays.

    It is what a count would be if every visitor had added to it. With a half-life of H it climbs to 2H, is
    halved to H, and climbs again. `writers` is `Head.writers`, or `Head.visits` if there is no half-life.
    """
    if half_life is None:
        return writers + 0 * bucket
    first_halving = half_life + bucket * half_life // buckets
    later_halvings, since_halving = divmod(writers - first_halving, half_life)
    # The first halving comes before the count has reached 2H, and so leaves it short of H. Each later
    # halving halves that shortfall. Shifting whole numbers gives the same bits in Python and in numpy.
    shortfall = (first_halving - 2 * half_life << 8 >> abs(later_halvings)) / 512
    faded = half_life + since_halving + shortfall
    return writers + (writers >= first_halving) * (faded - writers)


def basis(head: Head, item: int, half_life: int | None, more: int = 0) -> float:
    """How many visitors a head's counts of an item are out of, once `more` have been added."""
    if half_life is None:
        return head.visits + more
    buckets = head.shape.buckets
    return float(weight(head.writers + more, item % buckets, buckets, half_life))


def halve_due_buckets(head: Head, half_life: int) -> None:
    writers, buckets = head.writers, head.shape.buckets
    if writers < half_life:
        return
    # Bucket b is due when `phase` is b * half_life // buckets. Solved for b, that is this range.
    phase = writers % half_life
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
            head.recent_writers = ((head.recent_writers - 1) >> min(ahead, _MOST_EPOCHS_BEHIND)) + 1
    if _ends_epoch(head, met, half_life):
        head.epoch = (head.epoch + 1) % EPOCHS
        head.recent_writers = (head.recent_writers + 1) // 2


def _ends_epoch(head: Head, met: list[Head], half_life: int) -> bool:
    full = 2 * min(half_life, _LONGEST_EPOCH)
    if head.pace < full:
        return False
    # Where tags sample their visitors, an epoch has to be longer, or a pace would rest on a few writers.
    stretch = max(each.weight for each in (head, *met)) // _WEIGHT_OF_A_USUAL_EPOCH
    return head.pace >= full * stretch or head.recent_writers >= 2 * _LONGEST_EPOCH


def busier_by(found: Head, here: Head, half_life: int | None) -> float:
    """F_i / F_r, of late if counts age. `found` is tag i from before the visitor was counted there."""
    if half_life is None:
        return (found.visits + 1) / here.visits
    behind = (here.epoch - found.epoch) % EPOCHS
    return ((found.pace >> min(behind, _MOST_EPOCHS_BEHIND)) + 1) / max(1, here.pace)
