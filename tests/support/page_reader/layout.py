"""The label, the head and the ledger."""

from dataclasses import dataclass
from zlib import crc32

from .chance import wins

COUNTS = [code + max(0, code - 512) ** 3 // 512 for code in range(1024)]
AFTERS = [code if code < 8 else (8 + code % 8) * 2 ** (code // 8 - 1) for code in range(128)]


def number(data):
    return int.from_bytes(data, "little")


def varint(data, at):
    size = next(size for size in (1, 2, 3) if data[at + size - 1] < 128)
    return sum((byte & 127) << 7 * place for place, byte in enumerate(data[at : at + size])), at + size


def count_code(count):
    return max(code for code, value in enumerate(COUNTS[: count + 1]) if value <= count)


def after_code(after):
    return min(range(128), key=lambda code: abs(AFTERS[code] - after))


class Label:
    def __init__(self, chip):
        def padded(size):
            return -(-size // chip.page) * chip.page

        opening = chip.read(0, 16)
        if chip.type == 4:
            end = 2 + int.from_bytes(opening[:2])
        else:
            at = (4 if opening[2] else 8) if chip.type == 5 else 5 if opening[0] == 1 else 0
            long = opening[at + 1] == 255
            end = at + (4 + int.from_bytes(opening[at + 2 : at + 4]) if long else 2 + opening[at + 1]) + 1
        data = chip.read(padded(end), 17)
        assert data[:3] == b"\xd7\x72\x01"
        self.venue, self.rated = number(data[3:7]), chip.rated
        self.item, at = varint(data, 7)
        self.cluster, at = varint(data, at)
        self.buckets, self.segments = data[at], data[at + 2]
        self.extra, self.ways = data[at + 1] >> 4, 2 * (data[at + 1] & 15)
        self.segment_size = data[at + 3] if self.segments else 0
        self.bytes = data[: at + 3 + (self.segments > 0)]
        self.digest_at = 8 + 6 * self.buckets * self.ways
        self.head_size = padded(self.digest_at + 4 * (self.segments > 0))
        self.ledger_size = self.segments * self.segment_size
        self.first = padded(padded(end) + len(self.bytes))

    def offset(self, side, at):
        """Where byte `at` of a copy is. A copy is handled as its head, followed by its ledger."""
        if at < self.head_size:
            return self.first + side * self.head_size + at
        return self.first + self.head_size + side * self.ledger_size + at

    def split(self, copy):
        return [
            copy[self.head_size + n * self.segment_size :][: self.segment_size] for n in range(self.segments)
        ]

    def seal(self, copy):
        return (crc32(self.bytes + copy[3 : self.head_size]) % 2**24).to_bytes(3, "little")

    def digest(self, segments):
        total = sum((2 * index + 1) * crc32(segment) for index, segment in enumerate(segments)) % 2**32
        return total.to_bytes(4, "little") if segments else b""

    def is_whole(self, copy):
        return copy[:3] == self.seal(copy) and copy[self.digest_at :].startswith(
            self.digest(self.split(copy))
        )


@dataclass
class Entry:
    before: int = 0
    just_before: int = 0
    after: int = 0
    next_parts: int = 0
    ratio: int = 32

    @property
    def weight(self):
        return self.before + self.just_before + self.after * (1 + self.next_parts / 31)


class Head:
    def __init__(self, label, data):
        self.label, self.F, clock = label, varint(data, 3)[0], number(data[6:8])
        self.R, self.epoch, self.inexact = (self.F - clock) % 1024, clock >> 10 & 31, clock >> 15
        self.entries = {}
        for slot in range(label.buckets * label.ways):
            six = data[8 + 6 * slot : 14 + 6 * slot]
            counts, key = map(number, (six[2:], six[:2]) if slot % 2 else (six[:4], six[4:]))
            if counts:
                self.entries[key % 2 ** (10 + label.extra) * label.buckets + slot // label.ways] = Entry(
                    COUNTS[counts & 1023],
                    COUNTS[counts >> 10 & 1023],
                    AFTERS[counts >> 20 & 127],
                    counts >> 27,
                    key >> 10 + label.extra << label.extra,
                )

    def store(self, i, entry):
        entry.before, entry.just_before = (
            COUNTS[count_code(entry.before)],
            COUNTS[count_code(entry.just_before)],
        )
        entry.after = AFTERS[after_code(entry.after)]
        entry.ratio = entry.ratio >> self.label.extra << self.label.extra
        self.entries[i] = entry
        if not (entry.before or entry.after):
            del self.entries[i]

    def placed(self, bucket):
        """The item in each way, or None."""
        buckets, ways = self.label.buckets, [None] * self.label.ways
        for i in sorted(i for i in self.entries if i % buckets == bucket):
            way = i // buckets % len(ways)
            while ways[way] is not None:
                way = (way + 1) % len(ways)
            ways[way] = i
        return ways

    def copy_with(self, segments):
        label, F = self.label, self.F
        data = bytes(3) + bytes([F & 127 | (F >= 2**7) << 7, F >> 7 & 127 | (F >= 2**14) << 7, F >> 14])
        data += ((F - self.R) % 1024 | self.epoch << 10 | self.inexact << 15).to_bytes(2, "little")
        for slot, i in enumerate(i for bucket in range(label.buckets) for i in self.placed(bucket)):
            counts = key = 0
            if entry := self.entries.get(i):
                counts = count_code(entry.before) | count_code(entry.just_before) << 10
                counts |= after_code(entry.after) << 20 | entry.next_parts << 27
                key = i // label.buckets | entry.ratio << 10
            words = counts.to_bytes(4, "little"), key.to_bytes(2, "little")
            data += b"".join(words[::-1] if slot % 2 else words)
        data = (data + label.digest(segments)).ljust(label.head_size, b"\0")
        return label.seal(data) + data[3:] + b"".join(segments)

    def stage(self, F):
        """w, and the F and S at which it begins."""
        stages = (1, 0, 0), (4, 5, 5), (12, 9, 6), (32, 21, 7), (64, 53, 8)
        tenth = self.label.rated // 10
        return max((w, f * tenth, s * tenth) for w, f, s in stages if f * tenth <= max(F, 0))

    @property
    def w(self):
        return self.stage(self.F)[0]

    @property
    def S(self):
        w, F, S = self.stage(self.F)
        return S + (self.F - F) // w

    @property
    def P(self):
        return self.R * self.stage(self.F - 1)[0]

    def W(self, S, item, H):
        if not H:
            return self.F
        t = H + item % self.label.buckets * H // self.label.buckets
        return S if t > S else H + (S - t) % H + 256 * (t - 2 * H) // 2 ** ((S - t) // H) / 512


class Segment:
    def __init__(self, label, index, data):
        assert number(data[:2]) == crc32(data[2:], index + 1) % 2**16
        self.label, self.index, self.counts = label, index, {}
        self.inexact, *digits = [half for byte in data[2:] for half in divmod(byte, 16)]
        position, value, is_gap = 0, 0, False
        for digit in digits:
            value = value * 8 + digit % 8
            if digit < 8:
                if value > 1 and not is_gap:
                    self.counts[position * label.segments + index] = value - 1
                position += value + 3 if is_gap else value != 1
                value, is_gap = 0, value == 1 and not is_gap

    def digits(self):
        numbers, position = [], 0
        for item, count in sorted(self.counts.items()):
            gap = item // self.label.segments - position
            numbers += [*([1, gap - 3] if gap >= 3 else [0] * gap), count + 1]
            position += gap + 1
        octals = [[int(digit) for digit in f"{n:o}"] for n in numbers]
        return [self.inexact, *(d for octal in octals for d in (*(8 + d for d in octal[:-1]), octal[-1]))]

    def fits(self):
        return len(self.digits()) <= 2 * (self.label.segment_size - 2)

    def trim(self):
        while not self.fits():
            del self.counts[min(self.counts, key=lambda item: (self.counts[item], item))]

    def add(self, items, w, F):
        new = [i for i in items if i not in self.counts]
        self.counts |= {i: self.counts.get(i, 0) + w for i in items}
        self.inexact |= w > 1
        if self.fits():
            return
        self.inexact, self.counts = 1, {i: count for i, count in self.counts.items() if i not in new}
        for i in new:
            m = min(self.counts.values(), default=0)
            self.counts[i] = w
            if not self.fits():
                del self.counts[i]
                if wins(i, F, w / (m + w)):
                    self.counts[i] = min(m + w, F)
                    self.trim()
        self.trim()

    def encode(self):
        text = "".join(f"{digit:x}" for digit in self.digits())
        payload = bytes.fromhex(text.ljust(2 * (self.label.segment_size - 2), "0"))
        return (crc32(payload, self.index + 1) % 2**16).to_bytes(2, "little") + payload
