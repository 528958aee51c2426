"""The draws that all readers share."""

from math import ceil


def draw(a, b):
    x = ((a + 1) * 0x9E3779B1 + (b + 1) * 0x7FEB352D) % 2**32
    x = (x ^ x >> 16) * 0x85EBCA6B % 2**32
    x = (x ^ x >> 13) * 0xC2B2AE35 % 2**32
    return x ^ x >> 16


def wins(i, n, p):
    return draw(i, n // ceil(8 * p)) < 2**32 * p
