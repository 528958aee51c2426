"""Paths: how many visitors went straight from one item to another.

A path is counted on the tag where it ends, and each tag's counts fade at that tag's own pace. So a count is
first turned into a share of the visits that it stands for, and then scaled to the tag's lifetime visits.
"""

from typing import NamedTuple

from reader.core import ageing
from reader.storage.backup import Backup


class Flow(NamedTuple):
    start: int
    end: int
    walks: int
    share: float
    """Of the visitors to `end`, those who came straight from `start`."""
    exact: bool
    """Whether `walks` is a plain count. Otherwise it supposes that the recent share has always held."""


def find_flows(backup: Backup) -> list[Flow]:
    """Between items that are in the catalogue, busiest first."""
    active, half_life = set(backup.venue.catalogue.active), backup.venue.settings.half_life
    flows = []
    for end, counters in backup.counters.items():
        head = counters.head
        if end not in active or not head.visits:
            continue
        buckets, fading = head.shape.buckets, None if head.exact else half_life
        for entry in head.entries():
            if entry.just_before and entry.item in active:
                stands_for = ageing.weight(head.visits, entry.item % buckets, buckets, fading)
                share = min(1.0, entry.just_before / stands_for)
                flows.append(Flow(entry.item, end, round(share * head.visits), share, head.exact))
    return sorted(flows, key=lambda flow: (-flow.walks, flow.start, flow.end))
