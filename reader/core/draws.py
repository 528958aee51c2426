"""Draws that look random and are the same on every reader, so that the same taps give the same tags."""

from typing import Any

_WORD = 0xFFFFFFFF
DRAWS = 2**32


def draw(first: Any, second: Any) -> Any:
    """A whole number below DRAWS, from two numbers or two uint64 arrays."""
    mixed = ((first + 1) * 0x9E3779B1 + (second + 1) * 0x7FEB352D) & _WORD
    mixed = ((mixed ^ mixed >> 16) * 0x85EBCA6B) & _WORD
    mixed = ((mixed ^ mixed >> 13) * 0xC2B2AE35) & _WORD
    return mixed ^ mixed >> 16
