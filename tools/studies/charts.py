"""What the plots have in common."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter
from numpy.typing import ArrayLike

from reader.storage.files import drafting

# Okabe and Ito's colours, which most people with colour blindness can tell apart.
OURS = "#D55E00"
BLUE, GREEN, GREY = "#0072B2", "#009E73", "#888888"
_STYLES = {
    "alg": (BLUE, "o"), "alg-tags": ("#9DC3DD", "."), "prob": ("#56B4E9", "v"), "rnd": (GREY, "x"),
    "popularity": ("#E69F00", "+"), "deshp": (GREEN, "s"), "markov": ("#CC79A7", "^"),
    "ease": ("#5B5B00", "<"), "stan": ("#000000", ">"),
    "tags-alone": ("#F0A070", "d"), "guide": ("#8C3D00", "p"), "guide-day-one": ("#D8BFA8", "1"),
}  # fmt: skip


def style(algorithm: str) -> dict[str, Any]:
    other = ("#B3805A", "2" if algorithm.endswith("-0") else "h") if "-lent-" in algorithm else (OURS, "D")
    colour, marker = _STYLES.get(algorithm, other)
    return {"color": colour, "marker": marker, "markersize": 4}


def save(figure: Figure, path: Path) -> None:
    with drafting(path, public=True) as draft:
        figure.savefig(draft)


def panels(
    title: str, rows: int, columns: int, size: tuple[float, float], **shared: Any
) -> tuple[Figure, Any]:
    figure = Figure(figsize=size, dpi=120, layout="constrained")
    # A title may hold a file's name, and a dollar sign in that is no formula.
    figure.suptitle(textwrap.fill(title, int(9 * size[0])), parse_math=False)
    grid = figure.subplots(rows, columns, **shared)
    for axes in figure.axes:
        axes.grid(color="0.92")
        axes.set_axisbelow(True)
        axes.spines[["top", "right"]].set_visible(False)
    return figure, grid


def band(axes: Axes, x: ArrayLike, estimates: ArrayLike, label: str, **look: Any) -> None:
    """A line through rows of a value, a low and a high."""
    value, low, high = np.asarray(estimates).T
    axes.plot(x, value, label=label, **look)
    axes.fill_between(x, low, high, color=look["color"], alpha=0.13, linewidth=0)


def count_axis(axes: Axes, label: str, ticks: Sequence[int] = ()) -> None:
    """A logarithmic x axis, in plain numbers."""
    axes.set(xscale="log", xlabel=label)
    if ticks:
        axes.set_xticks(ticks)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())


def legend_below(figure: Figure) -> None:
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=len(labels), frameon=False)
