"""The screens' colours by day and by night, from a venue's one colour."""

import colorsys
from collections.abc import Iterable

_WHITE = "#ffffff"
_LEAST_CONTRAST = 4.6
"""WCAG 2 asks 4.5 of small text."""
_LEAST_NIGHT_LIGHTNESS = 0.68
"""A deep colour would glare on a dark ground, however readable."""
# For each of the near-greys, its lightness and the most saturation that it takes from the venue's colour.
_GREYS = {
    "light": {
        "paper": (0.975, 0.35), "card": (0.995, 0.35), "mat": (0.925, 0.3), "rule": (0.84, 0.2),
        "ink": (0.11, 0.2), "soft": (0.33, 0.1),
    },
    "dark": {
        "paper": (0.08, 0.16), "card": (0.12, 0.16), "mat": (0.15, 0.16), "rule": (0.23, 0.14),
        "ink": (0.92, 0.25), "soft": (0.69, 0.12),
    },
}  # fmt: skip


def themes(colour: str) -> dict[str, dict[str, str]]:
    """For `light` and `dark`, the value of each of theme.css's colours. All are `#rrggbb`.

    The accent is `colour` itself where that can be read, and otherwise the nearest shade that can.
    """
    hue, lightness, saturation = colorsys.rgb_to_hls(*_channels(colour))
    found = {}
    for scheme, greys in _GREYS.items():
        theme = {name: _hex(hue, light, min(most, saturation)) for name, (light, most) in greys.items()}
        start, end = (lightness, 0) if scheme == "light" else (max(lightness, _LEAST_NIGHT_LIGHTNESS), 1)
        shades = (_hex(hue, start + (end - start) * step / 100, saturation) for step in range(101))
        accent = _first_readable(shades, theme["mat"])
        found[scheme] = theme | {"accent": accent, "on-accent": _WHITE if end == 0 else theme["paper"]}
    return found


def contrast(one: str, other: str) -> float:
    """The ratio that WCAG 2 defines, from 1 to 21."""
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _first_readable(shades: Iterable[str], ground: str) -> str:
    return next(shade for shade in shades if contrast(shade, ground) >= _LEAST_CONTRAST)


def _luminance(colour: str) -> float:
    red, green, blue = (
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in _channels(colour)
    )
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def _channels(colour: str) -> list[float]:
    return [byte / 255 for byte in bytes.fromhex(colour.removeprefix("#"))]


def _hex(hue: float, lightness: float, saturation: float) -> str:
    return "#" + bytes(round(255 * c) for c in colorsys.hls_to_rgb(hue, lightness, saturation)).hex()
