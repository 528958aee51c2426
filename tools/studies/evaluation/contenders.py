"""One contender's run through a log. Runs are independent, so each can have its own process."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from emulator.playback import Playback
from reader.core.ranking.ranker import Ranker
from reader.core.settings import Settings
from reader.core.stop import Stop
from tagformat.layout import Shape
from tools.studies.evaluation.rival import Rival
from tools.studies.evaluation.scores import Scorecard, Scorer
from tools.studies.evaluation.trial import Trial
from tools.studies.parallel import Advance, unwatched

_BATCH_STOPS = 2_000


class Result(NamedTuple):
    card: Scorecard
    settings: dict[str, Any]


def walked(trial: Trial, playback: Playback) -> Iterator[tuple[range, list[list[Stop]]]]:
    """Batches of visits, each with what its readers found on the tags."""
    for batch in trial.batches(_BATCH_STOPS):
        yield batch, list(playback.walks(trial[index].tolist() for index in batch))


def on_tags(
    trial: Trial, shapes: Sequence[Shape], rankings: Sequence[Settings], advance: Advance = unwatched
) -> list[Result]:
    """The reader's own UPDATE and ranking, on a head of each item's shape. `rankings` must count alike."""
    rankers, scorer = [Ranker(trial.catalogue, each) for each in rankings], Scorer(trial, len(rankings))
    for batch, walks in walked(trial, Playback(rankings[0], shapes.__getitem__)):
        scorer.add(batch, np.stack([each.rank(walks, trial.top, "all but last").items for each in rankers]))
        advance(len(batch) / len(trial))
    return [
        Result(card, {name: getattr(settings, name) for name in ("window", "half_life")})
        for card, settings in zip(scorer.cards(), rankings, strict=True)
    ]


def tuned(trial: Trial, kind: type[Rival], advance: Advance = unwatched) -> list[Result]:
    """A rival under the setting that does best on the very taps that are scored, which favours it."""
    rival, scorer = kind(trial), Scorer(trial, len(kind.SETTINGS))
    for batch in trial.batches(_BATCH_STOPS):
        for index in batch:
            visit = trial[index]
            if len(visit) > 1:
                scorer.add([index], rival.lists(visit))
            rival.learn(visit)
        advance(len(batch) / len(trial))
    results = [Result(card, each._asdict()) for card, each in zip(scorer.cards(), kind.SETTINGS, strict=True)]
    return [max(results, key=lambda result: result.card.estimate(kind.TUNED_FOR).value)]
