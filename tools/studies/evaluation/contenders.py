"""One contender's run through a log. Runs are independent, so each can have its own process."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from emulator.bare_heads import BareHeads
from emulator.readers import Turn, in_turn, new_snapshots, rank_turns
from reader.core.ranking.evidence import Evidence
from reader.core.ranking.guide_rows import guide_rows
from reader.core.ranking.interface import Ranking
from reader.core.ranking.network import Network
from reader.core.ranking.ranker import Ranker
from reader.core.settings import Settings
from tools.studies.evaluation.guides import (
    DAY_ONE,
    EVERYBODY_BORROWS,
    REBUILDS,
    Build,
    Mix,
    Phones,
    builds,
    evidence_before,
    periods,
    totals_of,
)
from tools.studies.evaluation.rivals.base import Rival
from tools.studies.evaluation.rivals.paper import Paper
from tools.studies.evaluation.scores import Scorecard, Scorer
from tools.studies.evaluation.trial import Trial
from tools.studies.parallel import Advance, unwatched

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
    """The guide. It starts with the catalogue alone, and is rebuilt at even steps along the log."""

    mix: Mix = EVERYBODY_BORROWS
    ranking: Ranking | None = None
    network: Network | None = None


def on_tags(
    trial: Trial, tags: BareHeads, contenders: Mapping[str, Lent | OwnPhones], advance: Advance = unwatched
) -> dict[str, Result]:
    """The reader's own UPDATE for every visitor, once, and each contender's lists from the counts that it
    leaves. `tags` are blank. A guide for which only some visitors teach the tags is for `on_phones`."""
    scorers = {name: Scorer(trial, 1) for name in contenders}
    lent = {
        name: (
            Ranker(trial.catalogue, tags.settings, each.ranking, Evidence(trial.likeness)),
            in_turn(new_snapshots(each.readers, trial.items)),
        )
        for name, each in contenders.items()
        if isinstance(each, Lent)
    }
    phones = {name: each for name, each in contenders.items() if isinstance(each, OwnPhones)}
    spans = periods(trial)
    for place, span in enumerate(spans):
        for name, each in phones.items():
            evidence = evidence_before(trial, spans[:place], each.mix)
            _serve(
                trial, tags.settings, Build(span, totals_of(tags, trial.items), evidence), each, scorers[name]
            )
        for batch in trial.batches(_BATCH_STOPS, span):
            turns = [tags.turn(trial[index].tolist(), None, bool(trial.asked[index])) for index in batch]
            for name, (ranker, snapshots) in lent.items():
                own = (Turn(walk._replace(totals=next(snapshots)), left) for walk, left in turns)
                scorers[name].add(batch, rank_turns(ranker, own, trial.top).items[None])
            advance(len(batch) / len(trial))
    return {name: _result(scorers[name], tags.settings, each) for name, each in contenders.items()}


def on_phones(
    trial: Trial, tags: BareHeads, name: str, phones: OwnPhones, advance: Advance = unwatched
) -> dict[str, Result]:
    """The guide, in a venue whose blank `tags` are taught only by those who borrow a device."""
    scorer = Scorer(trial, 1)
    for build in builds(trial, tags, phones.mix):
        _serve(trial, tags.settings, build, phones, scorer)
        advance(len(build.visits) / len(trial))
    return {name: _result(scorer, tags.settings, phones)}


def _serve(trial: Trial, settings: Settings, build: Build, phones: OwnPhones, scorer: Scorer) -> None:
    rows = guide_rows(trial.catalogue, settings, build.totals, build.evidence, phones.ranking, phones.network)
    guide = Phones(rows)
    for index in build.visits:
        if trial.asked[index]:
            scorer.add([index], guide.lists(trial[index], trial.top)[None])


def _result(scorer: Scorer, settings: Settings, contender: Lent | OwnPhones) -> Result:
    found: dict[str, Any] = {"window": settings.window, "half_life": settings.half_life}
    if isinstance(contender, Lent):
        found["readers"] = contender.readers
    else:
        found["rebuilds"] = 0 if contender.mix == DAY_ONE else REBUILDS
        found["lent_share"] = round(100 * contender.mix.lent_share, 6)
    return Result(scorer.cards()[0], found)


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
    scorer, asked = Scorer(trial, len(rival.settings)), set(np.flatnonzero(trial.asked)[::-stride].tolist())
    for batch in trial.batches(_BATCH_STOPS):
        for index in batch:
            visit = trial[index]
            if index in asked:
                scorer.add([index], rival.lists(visit))
            rival.learn(visit)
        advance(len(batch) / len(trial))
    return scorer.cards()
