"""One contender's run through a log. Runs are independent, so each can have its own process."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from emulator.bare_heads import BareHeads
from emulator.measures import Ints
from emulator.readers import Turn, in_turn, new_snapshots, rank_turns
from reader.core.catalogue import Catalogue
from reader.core.ranking.guide_rows import GuideRows, add_rows, guide_rows
from reader.core.ranking.interface import Ranking
from reader.core.ranking.network import Network
from reader.core.ranking.ranker import Ranker
from reader.core.ranking.recommendation import NONE
from reader.core.ranking.totals import Row, Totals
from tools.studies.evaluation.rivals.base import Rival
from tools.studies.evaluation.rivals.paper import Paper
from tools.studies.evaluation.scores import Scorecard, Scorer
from tools.studies.evaluation.trial import Trial
from tools.studies.parallel import Advance, unwatched

GUIDE_REBUILDS = 5
_BATCH_STOPS = 2_000
_SCORES_FOR_TUNING = 1_000_000_000
"""With more scores than this to work out, a rival's setting is chosen on a sample of the visits."""
_CLOSE = 0.98


class Result(NamedTuple):
    card: Scorecard
    settings: dict[str, Any]


class Lent(NamedTuple):
    """Visitors take so many readers in turn. With 0, each has a reader that remembers nothing."""

    readers: int
    ranking: Ranking | None = None


class OwnPhones(NamedTuple):
    """The guide. It starts with no counts, and is rebuilt from all the tags at even steps along the log."""

    network: Network | None = None


def guide_periods(trial: Trial) -> list[range]:
    """The visits that each build of the guide serves."""
    bounds = [len(trial) * step // (GUIDE_REBUILDS + 1) for step in range(GUIDE_REBUILDS + 2)]
    return list(map(range, bounds, bounds[1:]))


def current_guide(catalogue: Catalogue, tags: BareHeads, network: Network | None = None) -> GuideRows:
    rows = ((item, Row(head)) for item, head in tags.heads.items())
    return guide_rows(catalogue, tags.settings, Totals(len(catalogue), rows), network=network)


def on_tags(
    trial: Trial, tags: BareHeads, contenders: Mapping[str, Lent | OwnPhones], advance: Advance = unwatched
) -> dict[str, Result]:
    """The reader's own UPDATE, once, and each contender's lists from the counts that it leaves."""
    scorers = {name: Scorer(trial, 1) for name in contenders}
    lent = {
        name: (
            Ranker(trial.catalogue, tags.settings, each.ranking),
            in_turn(new_snapshots(each.readers, trial.items)),
        )
        for name, each in contenders.items()
        if isinstance(each, Lent)
    }
    phones = {name: each for name, each in contenders.items() if isinstance(each, OwnPhones)}
    for period in guide_periods(trial):
        guides = {name: current_guide(trial.catalogue, tags, each.network) for name, each in phones.items()}
        for batch in trial.batches(_BATCH_STOPS, period):
            visits = [trial[index].tolist() for index in batch]
            turns = [tags.turn(visit, None) for visit in visits]
            for name, (ranker, snapshots) in lent.items():
                own = (Turn(walk._replace(totals=next(snapshots)), left) for walk, left in turns)
                scorers[name].add(batch, rank_turns(ranker, own, trial.top).items[None])
            for name, guide in guides.items():
                scorers[name].add(batch, _guide_lists(guide, visits, trial.top)[None])
            advance(len(batch) / len(trial))
    counting = {"window": tags.settings.window, "half_life": tags.settings.half_life}
    return {
        name: Result(
            scorers[name].cards()[0],
            counting
            | ({"readers": each.readers} if isinstance(each, Lent) else {"rebuilds": GUIDE_REBUILDS}),
        )
        for name, each in contenders.items()
    }


def _guide_lists(guide: GuideRows, visits: Sequence[list[int]], top: int) -> Ints:
    lists = [
        [item for item, _ in add_rows(guide, visit[:length], top)]
        for visit in visits
        for length in range(1, len(visit))
    ]
    return np.array([found + [NONE] * (top - len(found)) for found in lists], np.intp).reshape(-1, top)


def the_papers(trial: Trial, advance: Advance = unwatched) -> dict[str, Result]:
    cards = _play(Paper(trial), 1, advance)
    return {
        name: Result(card, {} if name == "alg" else {"window": None, "half_life": None})
        for (name,), card in zip(Paper.SETTINGS, cards, strict=True)
    }


def tuned(trial: Trial, name: str, kind: type[Rival], advance: Advance = unwatched) -> dict[str, Result]:
    """A rival under the setting that does best on the very taps that are scored, which favours it."""
    work = int(trial.taps.sum()) * trial.items * len(kind.SETTINGS)
    stride = 1 + work // _SCORES_FOR_TUNING if kind.MAY_TUNE_ON_SAMPLE else 1
    stride = min(stride, max(1, int(np.count_nonzero(trial.taps)) // 500))
    settings, share = kind.SETTINGS, 1 if stride == 1 else 0.5

    def best_first(stride: int) -> list[tuple[float, int, Scorecard]]:
        cards = _play(kind(trial, settings), stride, lambda done: advance(share * done))
        return sorted((-card.estimate(kind.TUNED_FOR).value, place, card) for place, card in enumerate(cards))

    if stride > 1:
        # A sample can't tell close settings apart, so a close second is run in full too.
        (best, first, _), (next_best, second, _), *_ = best_first(stride)
        settings = [settings[place] for place in sorted([first, second][: 1 + (next_best <= _CLOSE * best)])]
    _, place, card = best_first(1)[0]
    return {name: Result(card, settings[place]._asdict())}


def _play(rival: Rival, stride: int, advance: Advance) -> list[Scorecard]:
    """It learns from every visit, and gives lists for one in `stride` of those that can be scored."""
    trial = rival.trial
    scorer, asked = Scorer(trial, len(rival.settings)), set(np.flatnonzero(trial.taps)[::-stride].tolist())
    for batch in trial.batches(_BATCH_STOPS):
        for index in batch:
            visit = trial[index]
            if index in asked:
                scorer.add([index], rival.lists(visit))
            rival.learn(visit)
        advance(len(batch) / len(trial))
    return scorer.cards()
