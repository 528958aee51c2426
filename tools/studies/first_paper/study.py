"""All the runs of all the experiments, gathered."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from emulator.user_model import Floats
from tools.studies.first_paper import samples
from tools.studies.first_paper.experiments import (
    ALGORITHMS,
    MEASURES,
    Validation,
    quality,
    similarity,
    validate,
)
from tools.studies.first_paper.samples import Sample, Viewings
from tools.studies.first_paper.theorems import Need, TheoremCheck, theorem_1, theorem_2
from tools.studies.parallel import Advance, run_all, unwatched

EARLY_VISITORS = 500
"""Where the paper quotes Kendall's tau."""


class Plan(NamedTuple):
    """The first three are the paper's. The long runs go further, to see where things tend."""

    runs: int = 10
    visitors: int = 10_000
    phases: tuple[int, int] = (100, 2_000)
    long_visitors: int = 500_000
    theorem_1_visitors: int = 100_000


QUICK = Plan(visitors=3_000, long_visitors=20_000, theorem_1_visitors=10_000)


class StudyResults(NamedTuple):
    """On one kind of data. Every array starts with an axis for the runs."""

    visitors: int
    validation: Validation
    checkpoints: list[int]
    taus: Floats
    phases: tuple[int, int]
    quality: Floats

    def curve(self, algorithm: str, measure: str, phase: int = -1) -> Floats:
        """The mean over runs, by the number of recommendations."""
        curve: Floats = self.quality[:, phase, ALGORITHMS.index(algorithm), MEASURES.index(measure)].mean(0)
        return curve


class Study(NamedTuple):
    plan: Plan
    synthetic: StudyResults
    real: StudyResults | None
    data: str | None
    """What the real visits are."""
    ordered: bool
    """Whether they have times to order them by."""
    long_checkpoints: list[int]
    long_taus: Floats
    accuracy_checkpoints: list[int]
    accuracy: TheoremCheck
    needs: list[Need]


def checkpoints(visitors: int) -> list[int]:
    steps = (step * 10**power for power in range(1, 9) for step in (5, 10, 20))
    return [*(step for step in steps if step < visitors), visitors]


def study(
    plan: Plan, viewings: Viewings | None, jobs: int | None = None, advance: Advance = unwatched
) -> Study:
    seeds = range(plan.runs)
    crowds = [[samples.synthetic(plan.visitors, seed) for seed in seeds]]
    if viewings:
        crowds.append([samples.real(viewings, plan.visitors, seed) for seed in seeds])
    sizes = [min(len(sample.visits) for sample in crowd) for crowd in crowds]
    # A small data set cannot spare the paper's 2,000 visitors for training.
    phases = [(min(plan.phases[0], size // 4), min(plan.phases[1], 2 * size // 3)) for size in sizes]
    long, accuracy_checkpoints = checkpoints(plan.long_visitors), checkpoints(plan.theorem_1_visitors)
    runs: list[Callable[[Advance], Any]] = [partial(_long_run, long), partial(theorem_2, plan.long_visitors)]
    runs += [partial(theorem_1, accuracy_checkpoints, seed) for seed in seeds]
    for crowd, size, its_phases in zip(crowds, sizes, phases, strict=True):
        runs += [partial(_run, crowd[seed], checkpoints(size), its_phases, seed) for seed in seeds]
    long_taus, needs, *rest = run_all(runs, jobs, advance)
    accuracies, *results = (rest[start : start + plan.runs] for start in range(0, len(rest), plan.runs))
    findings = []
    for result, size, its_phases in zip(results, sizes, phases, strict=True):
        validations, taus, qualities = zip(*result, strict=True)
        validation = Validation(*_by_run(validations))
        findings.append(
            StudyResults(size, validation, checkpoints(size), np.array(taus), its_phases, np.array(qualities))
        )
    return Study(
        plan=plan,
        synthetic=findings[0],
        real=findings[1] if viewings else None,
        data=viewings.description if viewings else None,
        ordered=viewings is not None and viewings.times is not None,
        long_checkpoints=long,
        long_taus=long_taus,
        accuracy_checkpoints=accuracy_checkpoints,
        accuracy=TheoremCheck(*_by_run(accuracies)),
        needs=needs,
    )


def _by_run(results: Sequence[Sequence[Any]]) -> list[Any]:
    return [np.array(field) for field in zip(*results, strict=True)]


def _run(
    sample: Sample, points: list[int], phases: tuple[int, int], seed: int, advance: Advance
) -> tuple[Validation, Floats, Floats]:
    result = validate(sample), similarity(sample, points), quality(sample, phases, seed)
    advance(1)
    return result


def _long_run(points: list[int], advance: Advance) -> Floats:
    return similarity(samples.synthetic(points[-1], 0), points, advance)
