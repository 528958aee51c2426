"""The results of `tagtrail reproduce`: the paper's figures redrawn, their numbers, and the claims."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from emulator.user_model import Floats
from reader.storage.files import write_atomically
from tools.studies import charts
from tools.studies.evaluation.scores import per_tap
from tools.studies.first_paper.claims import claims
from tools.studies.first_paper.estimator import ESTIMATORS
from tools.studies.first_paper.experiments import ALGORITHMS, MEASURES, TOPS
from tools.studies.first_paper.study import EARLY_VISITORS, Study, StudyResults
from tools.studies.first_paper.theorems import EPSILON, THEOREM_2_DELTAS

_ESTIMATOR_LOOKS: tuple[dict[str, Any], ...] = (
    {"linestyle": "-", "marker": "o", "markersize": 3},
    {"linestyle": "--"},
)
_ESTIMATOR_NAMES = ("exact", "from tags")
_COLOURS = {"synthetic": charts.BLUE, "real": charts.OURS}


def summary(study: Study) -> dict[str, Any]:
    """Means over the runs, as plain values."""
    error = study.accuracy.error.mean(0)
    return {
        "runs": study.plan.runs,
        "data": study.data,
        "claims": [claim._asdict() for claim in claims(study)],
        "synthetic": _findings(study.synthetic),
        "real": _findings(study.real) if study.real else None,
        "long_run_tau": _by_estimator(study.long_checkpoints, study.long_taus),
        "theorem_1_error": _by_estimator(study.accuracy_checkpoints, error),
        "theorem_2": [need._asdict() for need in study.needs],
    }


def _by_estimator(visitors: list[int], values: Floats) -> dict[str, Any]:
    return {"visitors": visitors, **dict(zip(ESTIMATORS, values.T.tolist(), strict=True))}


def _findings(found: StudyResults) -> dict[str, Any]:
    return {
        "visitors": found.visitors,
        "validation": {name: np.mean(runs, 0).tolist() for name, runs in found.validation._asdict().items()},
        "tau": _by_estimator(found.checkpoints, found.taus.mean(0)),
        "quality": [
            {
                "training": visitors,
                "recommendations": list(TOPS),
                "algorithms": {
                    name: {measure: found.curve(name, measure, phase).tolist() for measure in MEASURES}
                    for name in ALGORITHMS
                },
            }
            for phase, visitors in enumerate(found.phases)
        ],
    }


def write(study: Study, folder: Path) -> list[Path]:
    results, runs = summary(study), f"mean of {study.plan.runs} runs, with 95% intervals"
    rows = ["Where | Published | Ours | Verdict", "--- | --- | --- | ---"]
    rows += [" | ".join(claim.values()) for claim in results["claims"]]
    texts = {
        "claims.md": "".join(f"| {row} |\n" for row in rows),
        "results.json": json.dumps(results, indent=1) + "\n",
    }
    plots = {"figure-5.png": _validation(study), "figure-6.png": _similarity(study, runs)}
    if study.real:
        plots["figure-7.png"] = _quality(study.real, f"Figure 7: samples of {study.data} ({runs})")
    plots["figure-8.png"] = _quality(study.synthetic, f"Figure 8: synthetic data ({runs})")
    plots["theorems.png"] = _theorems(study)
    for name, text in texts.items():
        write_atomically(folder / name, text.encode(), public=True)
    for name, figure in plots.items():
        charts.save(figure, folder / name)
    return [folder / name for name in (*texts, *plots)]


def _over_runs(runs: Floats) -> Floats:
    """The mean and its interval, for each column. One run has no interval to draw."""
    if len(runs) == 1:
        return runs.T.repeat(3, 1)
    return np.array([per_tap(column, np.ones(len(runs), np.intp)) for column in runs.T])


def _kinds(study: Study) -> list[tuple[str, StudyResults]]:
    return [("synthetic", study.synthetic), *([("real", study.real)] if study.real else [])]


def _validation(study: Study) -> Figure:
    figure, (weights, lengths) = charts.panels("Figure 5: validation of the model", 1, 2, (11, 4.4))
    for kind, found in _kinds(study):
        label = f"{kind}, best exponent {np.mean(found.validation.exponent):.2f}"
        for axes, shares, name in (
            (weights, found.validation.weights, label),
            (lengths, found.validation.lengths, f"{kind}, mean {np.mean(found.validation.mean_length):.1f}"),
        ):
            mean = shares.mean(0)
            axes.plot(
                np.flatnonzero(mean) + 1, mean[mean > 0], "o", markersize=3, color=_COLOURS[kind], label=name
            )
    law = 1 / np.arange(1, study.synthetic.validation.weights.shape[1] + 1)
    weights.plot(1 / law, law / law.sum(), color=charts.GREY, zorder=1, label="Zipf's law, exponent 1")
    weights.set(title="(a) Popularity", yscale="log", ylabel="share of the stops")
    lengths.set(title="(b) Length of a visit", yscale="log", ylabel="share of the visits")
    for axes, label in ((weights, "item's rank"), (lengths, "items visited")):
        charts.count_axis(axes, label)
        axes.legend(frameon=False, loc="lower left")
    return figure


def _similarity(study: Study, runs: str) -> Figure:
    figure, (short, long) = charts.panels("Figure 6: Kendall's tau, 100 items", 1, 2, (11, 4.6), sharey=True)
    for index, (name, look) in enumerate(zip(_ESTIMATOR_NAMES, _ESTIMATOR_LOOKS, strict=True)):
        for kind, found in _kinds(study):
            estimates = _over_runs(found.taus[:, :, index])
            charts.band(short, found.checkpoints, estimates, f"{kind}, {name}", color=_COLOURS[kind], **look)
        long.plot(study.long_checkpoints, study.long_taus[:, index], color=charts.BLUE, label=name, **look)
    for kind, tau in (("synthetic", 0.7), ("real", 0.8)):
        short.plot(EARLY_VISITORS, tau, "*", markersize=11, color=_COLOURS[kind], label=f"{kind}, published")
    short.set(title=runs.capitalize(), ylabel="Kendall's tau", ylim=(0, 1))
    long.set(title="One long synthetic run")
    for axes in (short, long):
        charts.count_axis(axes, "visitors")
        axes.legend(frameon=False, loc="lower right")
    return figure


def _quality(found: StudyResults, title: str) -> Figure:
    figure, grid = charts.panels(title, 2, len(MEASURES), (12, 7.2), sharex=True, sharey="col")
    for (phase, column), axes in np.ndenumerate(grid):
        # deshp comes first, because alg can lie right on top of it.
        for name in ("deshp", "alg", "prob", "rnd"):
            estimates = _over_runs(found.quality[:, phase, ALGORITHMS.index(name), column])
            look = charts.style(name) | ({"markersize": 7} if name == "deshp" else {})
            charts.band(axes, TOPS, estimates, name, **look)
        axes.set(title=f"{MEASURES[column]}, training phase {found.phases[phase]:,}", xticks=TOPS)
    for axes in grid[-1]:
        axes.set(xlabel="recommendations", ylim=(0, None))
    charts.legend_below(figure)
    return figure


def _theorems(study: Study) -> Figure:
    figure, (first, second) = charts.panels("The theorems, on the paper's own model", 1, 2, (11, 4.6))
    points, error = np.array(study.accuracy_checkpoints), study.accuracy.error.mean(0)
    for name, look, values in zip(_ESTIMATOR_NAMES, _ESTIMATOR_LOOKS, error.T, strict=True):
        first.plot(points, values, color=charts.BLUE, label=name, **look)
    first.plot(
        points,
        error[-1, 0] * (points[-1] / points) ** 0.5,
        ":",
        color=charts.GREY,
        label="1 / root of visitors",
    )
    first.set(title="Theorem 1", yscale="log", ylabel="mean relative error of R_i(r)")
    charts.count_axis(first, "visitors")

    needs = sorted(study.needs, key=lambda need: need.necessary)
    scale = np.array([need.visits / need.constant for need in needs])
    for delta, marker in zip(THEOREM_2_DELTAS, "os^", strict=True):
        chosen = [index for index, need in enumerate(needs) if need.delta == delta]
        visits = [needs[index].visits for index in chosen]
        second.plot(scale[chosen], visits, marker, color=charts.BLUE, label=f"needed for delta {delta}")
    second.plot(
        scale, [need.sufficient for need in needs], "_", color=charts.GREEN, label="the paper's upper bound"
    )
    second.plot(scale, [need.necessary for need in needs], "_", color=charts.OURS, label="its lower bound")
    second.set(title="Theorem 2", yscale="log", ylabel=f"visits to estimate F_i within {EPSILON:.0%}")
    charts.count_axis(second, "(1 / w_i) ln(1 / delta)")
    for axes in (first, second):
        axes.legend(frameon=False, fontsize="small")
    return figure
