"""A whole tap."""

from dataclasses import dataclass, field

from .chance import draw
from .layout import Head, Label, varint
from .pack import secret
from .update import update


class Copies:
    """Both copies, read in full. A reader in a hurry would read less of a tag that is at rest."""

    def __init__(self, chip):
        self.chip, self.label = chip, Label(chip)
        label = self.label
        self.pages = range(0, label.head_size + label.ledger_size, chip.page)
        self.readings = [[self.read(side) for _ in range(2)] for side in (0, 1)]
        found = [(side, copy) for side in (1, 0) for copy in self.readings[side]]
        found += [
            (side, copy[:at] + other[at : at + chip.page] + copy[at + chip.page :])
            for side, copy in found
            if not label.is_whole(copy)
            for other in self.readings[1 - side]
            for at in self.pages
        ]
        whole = [(side, copy) for side, copy in found if label.is_whole(copy)]
        self.source, self.whole = max(whole, key=lambda one: varint(one[1], 3)[0])

    def read(self, side):
        return b"".join(self.chip.read_page(self.label.offset(side, at)) for at in self.pages)

    def differing(self, wanted, readings):
        size = self.chip.page
        return [
            at
            for at in self.pages
            if any(seen[at : at + size] != wanted[at : at + size] for seen in readings)
        ]

    def write(self, wanted):
        def put(side, pages, copy):
            for at in pages:
                self.chip.write_page(self.label.offset(side, at), copy[at : at + self.chip.page])

        source, other = self.source, 1 - self.source
        wrong_in_other = self.differing(self.whole, self.readings[other])
        weak = self.differing(self.whole, self.readings[source])
        put(source, [at for at in weak if at not in wrong_in_other], self.whole)
        pages = self.differing(wanted, self.readings[0] + self.readings[1])
        rest = [at for at in pages if at]
        for side in (other, source) if pages else ():
            if side == other and wanted != self.whole:
                put(side, pages, wanted)
            else:
                if rest and 0 not in self.differing(wanted, self.readings[side][:1]):
                    put(side, [0], bytes(self.chip.page))
                put(side, [*rest, 0], wanted)
            assert self.read(side) == wanted


@dataclass
class Stop:
    item: int
    head: Head
    trust: str | None


@dataclass
class Visit:
    seed: int
    stops: list = field(default_factory=list)
    done: set = field(default_factory=set)


def trust_in(chip, item, pack):
    uid, recorded = chip.link.uid, pack.tags.get(item)
    if not recorded.get(uid.hex().upper(), True) if recorded else pack.may_be_open:
        return "uid"
    return "password" if any(chip.offer(secret(key, uid)) for key in pack.tap_keys) else None


def tap(chip, visit, pack):
    """Returns whether it counted the visitor. After a cut it mends the tag, and does not count again."""
    if chip.link.uid in visit.done:
        return False
    copies = Copies(chip)
    label, earlier = copies.label, list(visit.stops)
    assert label.venue == pack.venue
    head, trust = Head(label, copies.whole), trust_in(chip, label.item, pack)
    is_new = label.item not in [stop.item for stop in earlier]
    if is_new:
        visit.stops.append(Stop(label.item, head, trust))
    if not trust:
        return False
    counts = is_new and draw(label.item, visit.seed) * head.w < 2**32 and head.F + head.w <= 2_097_151
    copies.write(update(label, copies.whole, earlier, pack) if counts else copies.whole)
    visit.done.add(chip.link.uid)
    return counts
