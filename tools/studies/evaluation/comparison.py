"""A venue's algorithm on each chip, beside the paper's algorithms and the central rivals."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from emulator.playback import roomy_shape
from reader.core.catalogue import Catalogue
from reader.core.settings import default_settings
from reader.venue import Venue
from tagformat.chips import Chip
from tagformat.errors import TagtrailError
from tagformat.layout import NoRoomError, Shape
from tools.studies.evaluation.contenders import Result, on_tags, tuned
from tools.studies.evaluation.rivals import RIVALS, Deshp
from tools.studies.evaluation.scores import CONFIDENCE, MEASURES, Estimate
from tools.studies.evaluation.trial import Trial
from tools.studies.parallel import Advance, run_all, unwatched

Run = Callable[[Advance], list[Result]]
Shapes = tuple[Shape, ...]
# Below this, starting processes takes longer than the work.
_STOPS_WORTH_PROCESSES = 3_000
_LEAST_VISITS_IN_A_SPAN = 15


class NothingToScoreError(TagtrailError):
    """The log is too short, or nobody in it made two stops."""


def paper_run(trial: Trial) -> Run:
    """`alg` and `prob`, which count alike, on tags that are as good as unlimited."""
    # A reader fills a short list with what is close by. The paper knows no places.
    trial = copy(trial)
    trial.catalogue = Catalogue(item._replace(lat=None, lon=None) for item in trial.catalogue.items)
    rankings = [default_settings(name)._replace(same_cluster=trial.same_cluster) for name in ("alg", "prob")]
    return partial(on_tags, trial, [roomy_shape(trial.items)] * trial.items, rankings)


def compare(
    venue: Venue,
    visits: Iterable[Iterable[int]],
    other_chips: Sequence[Chip] = (),
    top: int = 3,
    jobs: int | None = None,
    advance: Advance = unwatched,
) -> dict[str, Any]:
    """The report that `tagtrail evaluate --json` prints. Visits are item numbers, in order of play."""
    settings = venue.settings
    trial = Trial(venue.catalogue, visits, top, settings.same_cluster)
    if not trial.scored_taps:
        raise NothingToScoreError(
            "No tap can be scored: that takes a visit with two stops, after the first fifth of the visitors. "
            f"Visitors in this log: {len(trial):,}. With two stops or more: {np.count_nonzero(trial.taps):,}."
        )
    chips = list(dict.fromkeys([venue.chip, *other_chips]))
    alike, too_small = _by_shape(venue, chips)
    runs: dict[str | Shapes, Run] = {"deshp": partial(tuned, trial, Deshp), "paper": paper_run(trial)}
    runs |= {shapes: partial(on_tags, trial, shapes, [settings]) for shapes in alike}
    runs |= {name: partial(tuned, trial, kind) for name, kind in RIVALS.items()}
    jobs = jobs or (None if len(trial.stops) >= _STOPS_WORTH_PROCESSES else 1)
    results = dict(zip(runs, run_all(list(runs.values()), jobs, advance), strict=True))

    ours = "trail" if settings.algorithm == "trail" else f"{settings.algorithm} on {venue.chip.name}"
    named = {ours: results[next(iter(alike))][0], "alg": results["alg"][0]}
    named["alg-tags"], named["prob"] = results["paper"]
    named |= {name: results[name][0] for name in RIVALS}
    by_chip: dict[str, Any] = {name: {"fits": False, "reason": reason} for name, reason in too_small.items()}
    for shapes, names in alike.items():
        figures = _plain(results[shapes][0].card.figures())
        row = {"fits": True, "slots": min(shape.slots for shape in shapes), **figures}
        by_chip |= dict.fromkeys(names, row)
    return {
        "visitors": len(trial),
        "items": trial.items,
        "warm_up": trial.warm,
        "scored": trial.scored_taps,
        "scored_visits": int(np.count_nonzero(trial.taps[trial.warm :])),
        "top": top,
        "same_cluster": settings.same_cluster,
        "confidence": CONFIDENCE,
        "algorithm": ours,
        "chip": venue.chip.name,
        "algorithms": {
            name: {**_plain(result.card.figures()), "settings": result.settings}
            for name, result in named.items()
        },
        "lead": {
            name: _plain({measure: named[ours].card.lead_over(card, measure) for measure in MEASURES})
            for name, (card, _) in named.items()
            if name != ours
        },
        "chips": {chip.name: by_chip[chip.name] for chip in chips},
        "learning": [_learning(named, span) for span in _spans(trial)],
    }


def _by_shape(venue: Venue, chips: Sequence[Chip]) -> tuple[dict[Shapes, list[str]], dict[str, str]]:
    """Chips that get the same heads give the same lists. Also why any other chip is too small."""
    alike, too_small = defaultdict(list), {}
    for chip in chips:
        try:
            shapes = [venue.blank_tag(number, chip)[1].label.shape for number in range(len(venue.catalogue))]
        except NoRoomError as error:
            if chip == venue.chip:
                raise
            too_small[chip.name] = str(error)
        else:
            alike[tuple(shape._replace(segments=0, segment_bytes=0) for shape in shapes)].append(chip.name)
    return alike, too_small


def _spans(trial: Trial) -> list[slice]:
    """Visitors up to 20, 50, 100, 200 and so on, joined where too few of them made two stops."""
    scorable, edges = np.concatenate([[0], (trial.taps > 0).cumsum()]), [0]
    for edge in (step * 10**power for power in range(1, 9) for step in (2, 5, 10)):
        if edge < len(trial):
            before, after = scorable[edge] - scorable[edges[-1]], scorable[-1] - scorable[edge]
            if min(before, after) >= _LEAST_VISITS_IN_A_SPAN:
                edges.append(edge)
    return [slice(*span) for span in pairwise([*edges, len(trial)])]


def _learning(named: dict[str, Result], span: slice) -> dict[str, Any]:
    algorithms = {
        name: _plain({measure: card.estimate(measure, span) for measure in MEASURES})
        for name, (card, _) in named.items()
    }
    return {"first_visitor": span.start + 1, "last_visitor": span.stop, "algorithms": algorithms}


def _plain(figures: dict[str, Estimate]) -> dict[str, dict[str, float]]:
    return {name: estimate._asdict() for name, estimate in figures.items()}
