"""What ageing buys after a change of fashion, and what it costs on real logs.

python benchmarks/ageing.py [--data FOLDER]
"""

from pathlib import Path

import click
import numpy as np

from emulator.measures import mark, warm_up
from emulator.playback import Playback
from emulator.user_model import UserModel
from reader.core.ranking.ranker import Ranker
from reader.core.settings import Settings
from reader.venue import Venue
from tagformat.chips import CHIPS

STEP = 200


def players(items):
    """The default, and the same heads with ageing off."""
    venue = Venue.create(items, CHIPS["ntag216"])
    for settings in (Settings(), Settings(half_life=None)):
        playback = Playback.of(venue)
        playback.settings = settings
        yield playback, Ranker(venue.catalogue, settings)


def precision(player, visits):
    playback, ranker = player
    return mark(visits, ranker.rank(playback.walks(visits), 3, "all but last").items).precision.mean()


def visitors_to_recover(mature, clusters, seeds):
    """After a reshuffle, until precision, averaged over the seeds, is back to 90% of its old level."""
    curves = []
    for seed in range(seeds):
        model = UserModel(100, clusters, seed=seed)
        early, late = model.visits(mature - 1000), model.visits(1000)
        model.reshuffle()
        later = [model.visits(STEP) for _ in range(mature // STEP)]
        for player in players(model.items):
            list(player[0].walks(early))
            old = precision(player, late)
            curves.append([precision(player, visits) / old for visits in later])
    means = np.reshape(curves, (seeds, 2, -1)).mean(0)
    return [f"{STEP * (np.argmax(curve >= 0.9) + 1):,}" if curve.max() >= 0.9 else "never" for curve in means]


@click.command(help=__doc__)
@click.option("--data", envvar="TAGTRAIL_DATA", type=click.Path(exists=True, path_type=Path))
@click.option("--seeds", default=6)
def main(data, seeds):
    print("Visitors until precision is back to 90%: with ageing, and without")
    for mature, clusters in ((3_000, 1), (10_000, 1), (10_000, 5), (30_000, 5)):
        found = visitors_to_recover(mature, clusters, seeds)
        print(f"  after {mature:,} visitors, {clusters} clusters:", *found, flush=True)
    if data:
        from train_ranking import load

        print("Precision with ageing, and without")
        for path in sorted(data.glob("*/visits.csv")):
            items, visits = load(path.parent)
            first, found = warm_up(len(visits)), []
            for player in players(items):
                list(player[0].walks(visits[:first]))
                found.append(precision(player, visits[first:]))
            print(f"  {path.parent.name:<22}{found[0]:.4f}  {found[1]:.4f}  {found[0] / found[1] - 1:+.1%}")


if __name__ == "__main__":
    main()
