"""A venue's choices about counting and recommending."""

from typing import Literal, NamedTuple

Algorithm = Literal["trail", "alg", "prob"]
ALGORITHMS: tuple[Algorithm, ...] = ("trail", "alg", "prob")


class Settings(NamedTuple):
    algorithm: Algorithm = "trail"
    window: int | None = 6
    """How many of the visitor's latest items a tap counts. None counts them all."""
    half_life: int | None = 200
    """A tag's counts halve each time it has had this many taps. None keeps them for life."""
    same_cluster: bool = False
    url: str = ""
    """A template for the link of an item that has none, with `{item}` for its id."""
    open: bool = False
    """Flash tags without a write password."""


def default_settings(algorithm: Algorithm = "trail") -> Settings:
    """The paper's algorithms count the whole history, for life."""
    return Settings() if algorithm == "trail" else Settings(algorithm, window=None, half_life=None)
