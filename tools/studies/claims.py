"""A paper's published claim, beside what we measured."""

from enum import StrEnum
from typing import NamedTuple


class Verdict(StrEnum):
    HOLDS = "holds"
    PARTLY = "holds in part"
    FAILS = "does not hold"
    UNTESTED = "not tested"

    @classmethod
    def of(cls, holds: object, partly: object = False) -> "Verdict":
        return cls.HOLDS if holds else cls.PARTLY if partly else cls.FAILS


class Claim(NamedTuple):
    where: str
    """The place in the paper."""
    published: str
    ours: str
    verdict: Verdict

    @property
    def holds(self) -> bool | None:
        """None if it was not tested."""
        return None if self.verdict is Verdict.UNTESTED else self.verdict is Verdict.HOLDS
