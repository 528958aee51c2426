"""The report of `tagtrail evaluate`, as JSON, a spreadsheet and plots."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from reader.storage.files import write_atomically
from tools.studies import charts
from tools.studies.evaluation.contenders import Result
from tools.studies.evaluation.scores import MEASURES
from tools.studies.evaluation.summary import LABELS, Report, chip_groups, lent
from tools.tables.writing import write_csv

_COLUMNS = ("table", "algorithm", "chip", "first_visitor", "last_visitor", "measure", "value", "low", "high")


def write(report: Report, results: Mapping[str, Result], visitors: Sequence[str], folder: Path) -> list[Path]:
    """`visitors` names each visit, in order of play."""
    ours, scope = report["algorithm"], f"{report['log']}: the top {report['top']}, with 95% intervals"
    algorithms = [(name, charts.style(name)["color"], row) for name, row in report["algorithms"].items()]
    chips = [
        (f"{', '.join(names)}\n{row['slots']} slots", charts.OURS, row) for names, row in chip_groups(report)
    ]
    plots = {
        "algorithms.png": _bars(f"{scope}. {ours} runs on {report['chip']}, {lent(report)}.", algorithms),
        "chips.png": _bars(f"{scope}. {ours} on each chip, {lent(report)}.", chips),
        "learning.png": _learning(f"{scope}, as visitors come.", report),
    }
    write_atomically(folder / "evaluation.json", f"{json.dumps(report, indent=1)}\n".encode(), public=True)
    write_csv(folder / "evaluation.csv", _COLUMNS, _rows(report))
    for name, figure in plots.items():
        charts.save(figure, folder / name)
    write_csv(
        folder / "per-visit.csv", ("visitor", "algorithm", "taps", *MEASURES), _per_visit(results, visitors)
    )
    return [folder / name for name in ("evaluation.json", "evaluation.csv", "per-visit.csv", *plots)]


def _per_visit(results: Mapping[str, Result], visitors: Sequence[str]) -> Iterator[tuple[object, ...]]:
    """Each measure is summed over the visit's scored taps."""
    for name, (card, _) in results.items():
        taps, sums = card.taps.tolist(), card.sums.T.round(6).tolist()
        scored = (visit for visit in range(card.warm, len(taps)) if taps[visit])
        yield from ((visitors[visit], name, taps[visit], *sums[visit]) for visit in scored)


def _rows(report: Report) -> Iterator[tuple[object, ...]]:
    ours, scored = report["algorithm"], (report["warm_up"] + 1, report["visitors"])
    # Only lent readers and the guide work from a chip's counts.
    chip_of = {
        name: report["chip"]
        for name, row in report["algorithms"].items()
        if row["settings"].keys() & {"readers", "rebuilds"}
    }
    tables = [
        ("algorithms", name, chip_of.get(name), *scored, row) for name, row in report["algorithms"].items()
    ]
    tables += [("chips", ours, chip, *scored, row) for chip, row in report["chips"].items()]
    tables += [
        ("learning", name, chip_of.get(name), span["first_visitor"], span["last_visitor"], row)
        for span in report["learning"]
        for name, row in span["algorithms"].items()
    ]
    for *keys, row in tables:
        yield from ((*keys, measure, *row[measure].values()) for measure in LABELS if measure in row)


def _bars(title: str, rows: Sequence[tuple[str, str, Report]]) -> Figure:
    figure, grid = charts.panels(title, 1, len(LABELS), (14, 1.3 + 0.5 * len(rows)), sharey=True)
    names, colours, figures = zip(*rows, strict=True)
    for axes, (measure, label) in zip(grid, LABELS.items(), strict=True):
        value, low, high = np.array([list(row[measure].values()) for row in figures]).T
        bars = axes.barh(names, value, 0.65, xerr=[value - low, high - value], color=colours, capsize=2)
        axes.bar_label(bars, fmt="%.3f", padding=3, fontsize="small")
        axes.set(title=label, xlim=(0, 1.3 * high.max() or 1))
        axes.set_xticks([tick for tick in axes.get_xticks() if tick <= min(1, axes.get_xlim()[1])])
        axes.grid(False, axis="y")
    grid[0].invert_yaxis()
    return figure


def _learning(title: str, report: Report) -> Figure:
    figure, grid = charts.panels(title, 2, 2, (11, 7.5), sharex=True)
    spans = report["learning"]
    visitors = [span["last_visitor"] for span in spans]
    for axes, measure in zip(grid.flat, MEASURES, strict=True):
        for name in report["algorithms"]:
            if name != "alg-tags":
                estimates = [list(span["algorithms"][name][measure].values()) for span in spans]
                front = {"zorder": 3, "linewidth": 2.2} if name == report["algorithm"] else {"linewidth": 1.2}
                charts.band(axes, visitors, estimates, name, **charts.style(name), **front)
        # The last count keeps its label, and one that would run into it gives way.
        ticks = [count for count in visitors if 1.7 * count < visitors[-1]] + visitors[-1:]
        charts.count_axis(axes, "visitors so far (a point covers those since the last)", ticks[::-2])
        axes.set(ylabel=LABELS[measure], ylim=(0, None))
    for axes in grid[0]:
        axes.set_xlabel("")
    charts.legend_below(figure)
    return figure
