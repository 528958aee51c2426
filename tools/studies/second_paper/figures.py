"""Draws the paper's Figures 2 and 3, and writes its claims beside ours."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from federation.limits import TRAITS
from reader.storage.files import write_atomically
from tools.studies import charts
from tools.studies.claims import Claim
from tools.studies.second_paper.experiments import Experiments, claims
from tools.tables.writing import write_csv


def write(found: Experiments, folder: Path) -> list[Path]:
    judged = claims(found)
    written = [folder / "claims.md", folder / "runs.csv", folder / "figure-2.png"]
    rows = [f"| {claim.published} | {claim.ours} | {claim.verdict} |" for claim in judged]
    table = "\n".join(["| Published | Ours | Verdict |", "|---|---|---|", *rows, ""])
    write_atomically(written[0], table.encode(), public=True)
    write_csv(
        written[1],
        ["scheme", "run", "repositories", "mae"],
        (
            (scheme, run + 1, found.repositories[column], float(error))
            for scheme, errors in found.errors.items()
            for (run, column), error in np.ndenumerate(errors)
        ),
    )
    _draw(found, ("geographical", "topical"), "Figure 2: distribution", judged[:-1], written[2])
    if TRAITS[0] in found.errors:
        written.append(folder / "figure-3.png")
        _draw(found, ("geographical", *TRAITS), "Figure 3: pre-filtering", judged[-1:], written[3])
    return written


def _draw(
    found: Experiments, schemes: Sequence[str], title: str, judged: Sequence[Claim], path: Path
) -> None:
    figure = Figure(figsize=(11, 4.8), dpi=120, layout="constrained")
    axes, margin = figure.subplots(1, 2, width_ratios=[2, 1])
    places, width = np.arange(len(found.repositories)), 0.8 / len(schemes)
    axes.axhspan(0.14, 0.18, color="0.88", label="published range", zorder=0)
    for index, scheme in enumerate(schemes):
        spread = found.errors[scheme].std(axis=0) / found.scale_width
        offset = (index - (len(schemes) - 1) / 2) * width
        axes.bar(places + offset, found.normalised(scheme), width, yerr=spread, label=scheme)
    axes.set_xticks(places, [str(count) for count in found.repositories])
    runs = len(found.errors[schemes[0]])
    axes.set(xlabel="Repositories", ylabel=f"MAE / {found.scale_width:g}")
    axes.set_title(f"{title} (mean and standard deviation of {runs} runs)")
    axes.margins(y=0.15)
    axes.legend(loc="upper center", ncols=len(schemes) + 1, frameon=False, fontsize="small")
    notes = (
        "\n".join(
            textwrap.fill(line, 52)
            for line in (f"Published: {claim.published}", f"Ours: {claim.ours}", f"Verdict: {claim.verdict}.")
        )
        for claim in judged
    )
    margin.axis("off")
    margin.text(0, 1, "\n\n".join(notes), va="top", fontsize="small")
    charts.save(figure, path)
