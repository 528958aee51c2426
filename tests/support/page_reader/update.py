"""UPDATE."""

from dataclasses import replace
from math import ceil, floor, log2

from .chance import draw, wins
from .layout import AFTERS, COUNTS, Entry, Head, Segment, after_code, count_code


def within(value, low, high):
    return min(max(value, low), high)


def keep_clock(head, stops, H):
    for stop in stops:
        a = (stop.head.epoch - head.epoch) % 32
        if 1 <= a <= 3:
            head.epoch, head.R = stop.head.epoch, ceil(head.R / 2**a)
        elif 4 <= a <= 15 and stop.head.P > head.P:
            head.epoch, head.R = stop.head.epoch, ceil(head.R / 2) if stop.head.P > 16 * head.P else head.R
    L, m = 2 * min(H, 500), max([head.w, *(stop.head.w for stop in stops)])
    if head.P >= L and (L * (m // 4) <= head.P or head.R >= 1000):
        head.epoch, head.R = (head.epoch + 1) % 32, ceil(head.R / 2)


def raised(head, i, c):
    if c <= 512:
        return c
    head.inexact, code = 1, count_code(c)
    lo, hi = COUNTS[code], COUNTS[min(code + 1, 1023)]
    return hi if hi <= head.F and draw(i, head.F) * (hi - lo) < 2**32 * (c - lo) else lo


def add_stop(head, stop, straight, step, pack):
    i, there, r, H = stop.item, stop.head, head.label.item, pack.half_life
    if i // head.label.buckets >= 2 ** (10 + head.label.extra):
        head.inexact = 1
        return
    if H:
        q = (there.P // 2 ** min(3, (head.epoch - there.epoch) % 32) + 1) / max(1, head.P)
    else:
        q = (there.F + 1) / head.F
    x = within(32 + 5 * log2(q), 0, 63)

    theirs, V = there.entries.get(r, Entry()), head.W(head.S, i, H)
    n, after = theirs.before, min(theirs.before, head.F)
    if H and max(head.F, there.F) >= H:
        after = round(min(n * (q * V / there.W(there.S + 1, r, H)), V))
    next_parts = round(31 * theirs.just_before / n) if after else 0

    old = head.entries.get(i, Entry())
    if stop.trust == "uid":
        code, most = after_code(old.after), 1 + floor(0.01 * V)
        low = min(old.after - most, AFTERS[max(code - 1, 0)])
        after = min(within(after, low, max(old.after + most, AFTERS[min(code + 1, 127)])), floor(V))
        x = within(x, old.ratio - 3, old.ratio + 3)
        if old.after:
            next_parts = within(next_parts, old.next_parts - 4, old.next_parts + 4)

    entry = replace(old, after=after, next_parts=next_parts if after else 0)
    if not (pack.algorithm == "trail" and i in head.entries and abs(old.ratio - x) < 2.5):
        entry.ratio = round(x)
    entry.before = raised(head, i, old.before + step)
    if straight:
        entry.just_before = min(raised(head, i, old.just_before + step), entry.before)

    if i not in head.entries and None not in (ways := head.placed(i % head.label.buckets)):
        head.inexact, lightest = 1, min(ways, key=lambda item: head.entries[item].weight)
        p = entry.weight / head.entries[lightest].weight
        if not (p > 1 or wins(i, head.S, 0.3 * p)):
            return
        del head.entries[lightest]
    head.store(i, entry)


def update(label, copy, earlier, pack):
    head, H = Head(label, copy), pack.half_life
    stops = [stop for stop in earlier[-(pack.window or 0) :] if stop.trust]
    w = head.w
    head.F, head.R, head.inexact = head.F + w, (head.R + 1) % 1024, head.inexact | (w > 1)
    if H:
        keep_clock(head, stops, H)
    for stop in stops:
        add_stop(head, stop, stop is earlier[-1], 1 if H else w, pack)
    for i, entry in list(head.entries.items()):
        if H and head.S >= H and i % label.buckets * H // label.buckets == head.S % H:
            up, head.inexact = draw(i, head.F) % 2, 1
            halves = ((count + up) // 2 for count in (entry.before, entry.just_before, entry.after))
            head.store(i, Entry(*halves, entry.next_parts, entry.ratio))
    segments = label.split(copy)
    for index, data in enumerate(segments):
        if items := [stop.item for stop in stops if stop.item % label.segments == index]:
            segment = Segment(label, index, data)
            segment.add(items, w, head.F)
            segments[index] = segment.encode()
    return head.copy_with(segments)
