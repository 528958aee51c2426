"""Chips at the end of a `link`, which has a `uid`, `exchange(command)` and `reselect()`.

The commands that read and write are those of each chip's standard.
"""

from contextlib import suppress


class Ntag:
    type, page, rated = 2, 4, 100_000

    def __init__(self, link):
        self.link = link
        self.select()

    def select(self):
        pass

    def read(self, offset, size):
        return b"".join(self.read_page(at) for at in range(offset, offset + size, self.page))[:size]

    def read_page(self, offset):
        return self.link.exchange(bytes([0x30, 4 + offset // 4]))[:4]

    def write_page(self, offset, data):
        assert self.link.exchange(bytes([0xA2, 4 + offset // 4]) + data) == b"\x0a"

    def offer(self, secret):
        with suppress(Exception):  # The link raises for silence.
            if self.accepts(secret):
                return True
        self.link.reselect()
        self.select()
        return False

    def accepts(self, s):
        reply = self.link.exchange(b"\x1b" + s[0:4])
        if len(reply) != 2 or reply == bytes([s[4] | 1, s[5]]):
            return len(reply) == 2
        if len(self.link.exchange(b"\x1b" + bytes(255 - byte for byte in s[0:4]))) == 2:
            return False
        self.link.reselect()
        return len(self.link.exchange(b"\x1b" + s[0:4])) == 2


class St25ta(Ntag):
    type, page, rated, read_class = 4, 16, 1_000_000, 0xA2

    def select(self):
        self.link.exchange(bytes.fromhex("00a4040007d276000085010100"))
        self.link.exchange(bytes.fromhex("00a4000c02e103"))
        self.link.exchange(
            bytes.fromhex("00a4000c02") + self.link.exchange(bytes.fromhex("00b000000f"))[9:11]
        )

    def read_page(self, offset):
        return self.link.exchange(bytes([self.read_class, 0xB0, *offset.to_bytes(2), self.page]))[:-2]

    def write_page(self, offset, data):
        assert self.link.exchange(bytes([0, 0xD6, *offset.to_bytes(2), self.page]) + data) == b"\x90\x00"

    def accepts(self, s):
        return self.link.exchange(bytes.fromhex("0020000210") + s[0:16]) == b"\x90\x00"


class Desfire(St25ta):
    page, rated, read_class = 32, 500_000, 0

    def accepts(self, s):
        return False


class Slix2(Ntag):
    type, commands, address_bytes = 5, 0x20, 1

    def select(self):
        self.link.exchange(b"\x22\x25" + self.link.uid[::-1])

    def address(self, offset):
        return (offset // 4).to_bytes(self.address_bytes, "little")

    def read_page(self, offset):
        return self.link.exchange(bytes([0x12, self.commands]) + self.address(offset))[1:]

    def write_page(self, offset, data):
        assert self.link.exchange(bytes([0x12, self.commands + 1]) + self.address(offset) + data) == b"\0"

    def accepts(self, s):
        random = self.link.exchange(bytes.fromhex("12b204"))[1:]
        masked = bytes(a ^ b for a, b in zip(s[0:4], 2 * random, strict=True))
        return self.link.exchange(bytes.fromhex("12b30402") + masked) == b"\0"


class St25dv(Slix2):
    rated, commands, address_bytes = 1_000_000, 0x30, 2

    def accepts(self, s):
        return self.link.exchange(bytes.fromhex("12b30201") + s[0:8]) == b"\0"


CHIPS = {"ntag213": Ntag, "ntag216": Ntag, "st25ta64k": St25ta, "desfire-8k": Desfire}
CHIPS |= {"slix2": Slix2, "st25dv64k": St25dv}
