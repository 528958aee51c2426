"""Ageing: old visitors fade, with no time stamp on any entry and no real clock.

Three things on a tag take part, all in its head.

    writers   how many visitors have written to it. It says when the tag's counts are halved.
    pace      its recent taps. Two tags' paces say how much busier one is than the other.
    epoch     the venue's clock, as the tag last heard it. It says when the pace is halved.

Counts age by the tag's own taps
--------------------------------
Each bucket is halved once in every H (`half_life`) writes. The buckets take turns, so that one tap rewrites
few pages. With H = 200 and two buckets:

    writers     200   300   400   500   600
    halved      b0    b1    b0    b1    b0

A count means something only beside the number of visitors that it is out of, which fades in the same way.
That number is not stored: `basis` works it out from `writers`. A busy tag forgets quickly, and a quiet one
keeps the little that it has.

Paces age by the venue's clock
------------------------------
"30% of tag i's visitors came from r" becomes a share of r's visitors when it is multiplied by how much
busier i is than r. That takes two counts of taps that have faded together, so all paces are halved at the
same ticks. No tag can see another, so visitors carry the ticks. At each tap, `keep_time` sets the tag's epoch
beside those of the visitor's earlier stops, around a dial of 32:

    the other tag is                         it is taken for        so this tag takes its epoch, and
    1 to 3 ahead                             news of those ticks    halves its pace for each
    4 to 15 ahead, and 16 times as busy      ticks slept through    halves its pace once
    4 to 15 ahead, and only a little busier  another clock          keeps its pace

Any other tag is out of touch, and is ignored. Then, if this tag's pace has reached 2H, it is the busiest,
and starts the next epoch.

News travels only the way that people walk. The tags at an entrance never hear from those further in, so they
keep a slower clock of their own, and drift round the dial. That is why a clock never goes back, and why a far
jump costs a busy tag nothing: tags that followed both clocks in turn would soon have no pace left.
"""

from math import ceil
from typing import Any

from reader.core.draws import draw
from tagformat.head import EPOCHS, Head

_LONGEST_EPOCH = 500
"""Twice this still fits in a pace, which counts up to 1,023."""
NEAR_EPOCHS = 3
_MUCH_BUSIER = 16
_WEIGHT_OF_A_USUAL_EPOCH = 4
"""Tags that sample more thinly than one visitor in so many have longer epochs."""


def faded_visitors(writers: Any, bucket: Any, buckets: Any, half_life: int | None) -> Any:
    """How many visitors a bucket's counts are out of, after fading. Takes numbers or arrays.

    It is what a count would be if every visitor had added to it. With a half-life of H it climbs to 2H, is
    halved to H, and climbs again. `writers` is `Head.writers`, or `Head.visits` if there is no half-life.
    """
    if half_life is None:
        return writers + 0 * bucket
    first_halving = half_life + bucket * half_life // buckets
    later_halvings, since_halving = divmod(writers - first_halving, half_life)
    # The first halving comes before the count has reached 2H, and so leaves it short of H. Each later
    # halving halves that shortfall. It is kept in whole 256ths, so that every reader gets the same figure.
    shortfall = ((first_halving - 2 * half_life) * 256 >> abs(later_halvings)) / 256 / 2
    faded = half_life + since_halving + shortfall
    return writers + (writers >= first_halving) * (faded - writers)


def basis(head: Head, item: int, half_life: int | None, more: int = 0) -> float:
    """How many visitors a head's counts of an item are out of, once `more` have been added."""
    if half_life is None:
        return head.visits + more
    buckets = head.shape.buckets
    return float(faded_visitors(head.writers + more, item % buckets, buckets, half_life))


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
        if not (ahead := (other.epoch - head.epoch) % EPOCHS):
            continue
        is_near = ahead <= NEAR_EPOCHS
        if ahead < EPOCHS // 2 and (is_near or other.pace > head.pace):
            halvings = ahead if is_near else int(other.pace > _MUCH_BUSIER * head.pace)
            head.epoch, head.recent_writers = other.epoch, ceil(head.recent_writers / 2**halvings)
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
    return ((found.pace >> min(behind, NEAR_EPOCHS)) + 1) / (here.pace or 1)
