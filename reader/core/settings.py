"""A venue's choices about counting and recommending."""

from typing import Any, Literal, NamedTuple

Algorithm = Literal["trail", "alg", "prob"]


class _Counting(NamedTuple):
    """How tags count for an algorithm, unless staff choose otherwise."""

    window: int | None
    half_life: int | None
    exact: bool


# The paper's algorithms count the whole history, for life.
_COUNTING: dict[Algorithm, _Counting] = {
    "trail": _Counting(window=6, half_life=200, exact=False),
    "alg": _Counting(window=None, half_life=None, exact=True),
    "prob": _Counting(window=None, half_life=None, exact=True),
}
ALGORITHMS = tuple(_COUNTING)


class Welcome(NamedTuple):
    """What greets visitors in one language."""

    language: str = ""
    """Empty for the venue's own."""
    text: str = ""
    """In the form that `reader.core.texts` describes."""
    link: str = ""


class Settings(NamedTuple):
    algorithm: Algorithm = "trail"
    window: int | None = _COUNTING["trail"].window
    """How many of the visitor's latest items a tap counts. None counts them all."""
    half_life: int | None = _COUNTING["trail"].half_life
    """A tag's counts halve each time it has had this many taps. None keeps them for life."""
    same_cluster: bool = False
    url: str = ""
    """A template for the link of an item that has none, with `{item}` for its id."""
    open: bool = False
    """Flash tags without a write password."""
    title: str = ""
    """The venue's name, as visitors see it."""
    guide: str = ""
    """Where the guide is published. If this is set, every tag links to the guide."""
    language: str = "en"
    """The language of the catalogue's columns that name none."""
    logo: str = ""
    """A picture in the `media` folder. It may be partly transparent, and shows well on white."""
    colour: str = ""
    """As `#rrggbb`. The screens' themes and the labels follow from it."""
    welcome: tuple[Welcome, ...] = ()

    @property
    def exact(self) -> bool:
        """Whether tags favour exact figures over quick taps: a slot for each item, and ratios kept fresh."""
        return _COUNTING[self.algorithm].exact


def revised_settings(old: Settings, chosen: dict[str, Any]) -> Settings:
    """With a new algorithm, what was left at the old one's defaults moves to the new one's."""
    was, now = default_settings(old.algorithm), default_settings(chosen.get("algorithm", old.algorithm))
    values = (new if own == default else own for own, default, new in zip(old, was, now, strict=True))
    return Settings._make(values)._replace(**chosen)


def default_settings(algorithm: Algorithm = "trail") -> Settings:
    return Settings(algorithm, _COUNTING[algorithm].window, _COUNTING[algorithm].half_life)
