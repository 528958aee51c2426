"""A venue's ranking on each chip, beside the guide, the paper's algorithms and the central rivals."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from emulator.bare_heads import BareHeads, trust_in
from reader.core.ranking.interface import Ranking
from reader.core.stop import Trust
from reader.venue import Venue
from tagformat.chips import Chip
from tagformat.errors import TagtrailError
from tagformat.layout import NoRoomError, Shape
from tagformat.sampling import is_sampled
from tools.evidence.own_ranking import load_ranking
from tools.studies.evaluation.contenders import Lent, OwnPhones, Result, on_phones, on_tags, the_papers, tuned
from tools.studies.evaluation.guides import DAY_ONE, Mix
from tools.studies.evaluation.rivals import RIVALS
from tools.studies.evaluation.rivals.paper import Paper
from tools.studies.evaluation.scores import CONFIDENCE, MEASURES, Estimate
from tools.studies.evaluation.trial import Trial
from tools.studies.parallel import Advance, run_all, unwatched

TAGS_ALONE, GUIDE = "tags-alone", "guide"
Run = Callable[[Advance], dict[str, Result]]
# Below this, starting processes takes longer than the work.
_STOPS_WORTH_PROCESSES = 3_000
_LEAST_VISITS_IN_A_SPAN = 15


class NothingToScoreError(TagtrailError):
    """The log is too short, or nobody in it made two stops."""


class ComparisonPlan(NamedTuple):
    other_chips: Sequence[Chip] = ()
    top: int = 3
    readers: int = 10
    own_ranking: str | None = None
    """`module:Name`, to run in place of the venue's algorithm."""
    slow_rivals: Collection[str] = ()
    """Rivals to run even if they are slow on this log."""
    lent_percents: Sequence[float] = (0, 10)
    """The guide gets a row for each of these shares of visitors who carry a lent device."""


class Comparison(NamedTuple):
    report: dict[str, Any]
    """What `tagtrail evaluate --json` prints."""
    results: dict[str, Result]


class _Tags(NamedTuple):
    """All that decides the counts on a chip. Chips that agree in it give the same lists."""

    shapes: tuple[Shape, ...]
    trust: Trust
    endurance: int

    def blank(self, venue: Venue) -> BareHeads:
        return BareHeads(venue.settings, self.shapes.__getitem__, self.trust, self.endurance)


def compare(
    venue: Venue,
    visits: Iterable[Iterable[int]],
    plan: ComparisonPlan,
    jobs: int | None = None,
    advance: Advance = unwatched,
) -> Comparison:
    """Visits are item numbers, in order of play."""
    settings = venue.settings
    trial = Trial(venue.catalogue, visits, plan.top, settings.same_cluster)
    if not trial.scored_taps:
        raise NothingToScoreError(
            "No tap can be scored: that takes a visit with two stops, after the first fifth of the visitors. "
            f"Visitors in this log: {len(trial):,}. With two stops or more: {np.count_nonzero(trial.taps):,}."
        )
    chips = list(dict.fromkeys([venue.chip, *plan.other_chips]))
    alike, too_small = _group_chips(venue, chips, int(np.bincount(trial.stops).max()))
    left_out = [
        name for name, kind in RIVALS.items() if name not in plan.slow_rivals and kind.is_slow_on(trial)
    ]
    # The longest runs go first.
    runs: list[Run] = [
        partial(_on_chip, trial, venue, tags, plan, place == 0) for place, tags in enumerate(alike)
    ]
    mixes = {f"{GUIDE}-day-one": DAY_ONE}
    mixes |= {f"{GUIDE}-lent-{percent:g}": Mix(percent / 100) for percent in sorted(plan.lent_percents)}
    runs += [partial(_on_phones, trial, venue, next(iter(alike)), plan, *each) for each in mixes.items()]
    runs += [partial(the_papers, trial)]
    runs += [partial(tuned, trial, name, kind) for name, kind in RIVALS.items() if name not in left_out]
    jobs = jobs or (None if len(trial.stops) >= _STOPS_WORTH_PROCESSES else 1)
    found = run_all(runs, jobs, advance)

    named = {name: result for results in (found[0], *found[len(alike) :]) for name, result in results.items()}
    ours = next(iter(named))
    by_chip: dict[str, Any] = {name: {"fits": False, "reason": reason} for name, reason in too_small.items()}
    for (tags, names), results in zip(alike.items(), found, strict=False):
        row = {"fits": True, "slots": min(shape.slots for shape in tags.shapes)}
        by_chip |= dict.fromkeys(names, row | _plain(results[ours].card.figures()))
    report = {
        "visitors": len(trial),
        "items": trial.items,
        "warm_up": trial.warm,
        "scored": trial.scored_taps,
        "scored_visits": int(np.count_nonzero(trial.taps[trial.warm :])),
        "top": plan.top,
        "readers": plan.readers,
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
        "left_out": left_out,
        "chips": {chip.name: by_chip[chip.name] for chip in chips},
        "learning": [_learning(named, span) for span in _spans(trial)],
    }
    return Comparison(report, named)


def _on_chip(
    trial: Trial, venue: Venue, tags: _Tags, plan: ComparisonPlan, is_first: bool, advance: Advance
) -> dict[str, Result]:
    # The paper's algorithms also have rows of their own, on tags with no limit.
    algorithm = venue.settings.algorithm
    is_the_papers = algorithm in (row.name for row in Paper.SETTINGS)
    name = f"{algorithm} on {venue.chip.name}" if is_the_papers else algorithm

    def lent(readers: int) -> Lent:
        return Lent(readers, _own_ranking(plan))

    contenders: dict[str, Lent | OwnPhones] = {plan.own_ranking or name: lent(plan.readers)}
    if is_first:
        contenders |= {TAGS_ALONE: lent(0), GUIDE: OwnPhones(ranking=_own_ranking(plan))}
        contenders.setdefault(name, Lent(plan.readers))
    return on_tags(trial, tags.blank(venue), contenders, advance)


def _on_phones(
    trial: Trial, venue: Venue, tags: _Tags, plan: ComparisonPlan, name: str, mix: Mix, advance: Advance
) -> dict[str, Result]:
    return on_phones(trial, tags.blank(venue), name, OwnPhones(mix, _own_ranking(plan)), advance)


def _own_ranking(plan: ComparisonPlan) -> Ranking | None:
    """A ranking may keep things between taps, so each row gets its own."""
    return load_ranking(plan.own_ranking) if plan.own_ranking else None


def _group_chips(
    venue: Venue, chips: Sequence[Chip], most_visits: int
) -> tuple[dict[_Tags, list[str]], dict[str, str]]:
    """The names of the chips that give the same lists. Also why any other chip is too small."""
    alike, too_small = defaultdict(list), {}
    for chip in chips:
        try:
            shapes = [venue.blank_tag(number, chip)[1].label.shape for number in range(len(venue.catalogue))]
        except NoRoomError as error:
            if chip == venue.chip:
                raise
            too_small[chip.name] = str(error)
        else:
            heads = tuple(shape._replace(segments=0, segment_bytes=0) for shape in shapes)
            endurance = chip.endurance if is_sampled(most_visits, chip.endurance) else 0
            alike[_Tags(heads, trust_in(chip, venue.settings), endurance)].append(chip.name)
    return alike, too_small


def _spans(trial: Trial) -> list[slice]:
    """Visitors up to 20, 50, 100, 200 and so on, joined where too few of them made two stops."""
    scorable, edges = np.concatenate([[0], trial.asked.cumsum()]), [0]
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
