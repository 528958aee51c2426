"""The paper's two experiments, and each of its claims judged against our runs."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from federation.limits import TRAITS
from federation.ratings import Array
from tools.ratings import conversion
from tools.studies.claims import Claim, Verdict
from tools.studies.second_paper.trial import started
from tools.tables.ratings import RatingsTable

_SAME = 0.01
"""Normalised errors closer than this count as alike: a quarter of the range that the paper calls level."""


@dataclass(frozen=True)
class Experiments:
    repositories: list[int]
    errors: dict[str, Array]
    """By scheme, the MAE of each run (rows) at each number of repositories (columns)."""
    scale_width: float

    def normalised(self, scheme: str) -> Array:
        """The mean over runs, as a share of the scale. The paper's figures make sense only this way."""
        means: Array = self.errors[scheme].mean(axis=0) / self.scale_width
        return means


def run(data: RatingsTable, most_repositories: int, seeds: range, floor: int) -> Experiments:
    """At 1, 2, 4 and so on, up to `most_repositories`."""
    counts = sorted({most_repositories, *(2**power for power in range(most_repositories.bit_length()))})
    groups = [("geographical", *(TRAITS if data.people else ())), ("topical",)]
    errors: defaultdict[str, list[float]] = defaultdict(list)
    trials = [(seed, count, schemes) for seed in seeds for count in counts for schemes in groups]
    for seed, count, schemes in tqdm(trials, unit="trial", disable=None, leave=False):
        with started(data, count, seed, schemes, floor) as trial:
            for scheme in schemes:
                errors[scheme].append(trial.run(scheme).mae)
    low, high = conversion.scale(data)
    tables = {scheme: np.reshape(found, (len(seeds), len(counts))) for scheme, found in errors.items()}
    return Experiments(counts, tables, high - low)


def claims(found: Experiments) -> list[Claim]:
    geographical, topical = found.normalised("geographical"), found.normalised("topical")
    several = len(found.repositories) > 1
    gap = float(np.abs(geographical - geographical[0]).max())
    wins = found.errors["topical"][:, 1:] < found.errors["geographical"][:, 1:]
    return [
        Claim(
            "Figure 2",
            "Distributed filtering is as accurate as centralised.",
            f"Geographical MAE differs from one repository's by at most {gap * found.scale_width:.1e}.",
            Verdict.of(gap < _SAME) if several else Verdict.UNTESTED,
        ),
        Claim(
            "Figure 2",
            "MAE is about 0.14 to 0.18.",
            f"Geographical MAE is {_span(geographical * found.scale_width)}. As a share of the scale it is "
            f"{_span(geographical)}, which is what we judge, to the paper's two decimal places.",
            Verdict.of(all(0.14 <= round(error, 2) <= 0.18 for error in geographical)),
        ),
        Claim(
            "Figure 2",
            "Topical distribution slightly beats geographical, for any number of repositories.",
            f"Topical {_span(topical[1:])} against {_span(geographical)}. "
            f"Topical wins {wins.sum()} of {wins.size} trials."
            if several
            else "It takes two repositories or more.",
            Verdict.of((topical < geographical)[1:].all()) if several else Verdict.UNTESTED,
        ),
        _pre_filtering(found),
    ]


def _pre_filtering(found: Experiments) -> Claim:
    published = "Social pre-filtering generally improves accuracy."
    if TRAITS[0] not in found.errors:
        return Claim("Figure 3", published, "The data does not describe its users.", Verdict.UNTESTED)
    wins = np.array([found.errors[trait] < found.errors["geographical"] for trait in TRAITS])
    each = ", ".join(f"{trait} {_span(found.normalised(trait))}" for trait in TRAITS)
    return Claim(
        "Figure 3",
        published,
        f"By {each}, against {_span(found.normalised('geographical'))} with no filter. "
        f"A filter wins {wins.sum()} of {wins.size} trials.",
        Verdict.of(wins.mean() > 0.5),
    )


def _span(values: Array) -> str:
    return " to ".join(dict.fromkeys(f"{pick(values):.3f}" for pick in (min, max)))
