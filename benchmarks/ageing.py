"""What time does to lists: a change of fashion, a long life, and tags so worn that only some visitors write.

python benchmarks/ageing.py [--data FOLDER] [--only fashion|life|wear]
"""

from pathlib import Path

import click
import numpy as np

from emulator import demo_venue
from emulator.bare_heads import BareHeads
from emulator.measures import mark, warm_up
from emulator.readers import in_turn, new_snapshots, rank_turns
from emulator.user_model import UserModel
from reader.core.catalogue import Catalogue
from reader.core.ranking.guide_rows import guide_rows
from reader.core.ranking.ranker import Ranker
from reader.core.ranking.tap_batch import Walk
from reader.core.settings import Settings
from reader.core.stop import Stop
from reader.venue import Venue
from tagformat.chips import CHIPS
from tagformat.sampling import weight_at
from tools.studies.evaluation.guides import Phones, totals_of
from train_ranking import load

STEP, READERS = 200, 10
CHIP = CHIPS["ntag216"]


class Player:
    """A venue's tags and lent readers, which go on from one call to the next."""

    def __init__(self, items, half_life=200):
        # The heads that ageing would get, so that nothing else differs.
        venue = Venue.create(items, CHIP)
        self.tags = BareHeads.of(venue)
        self.tags.settings = Settings(half_life=half_life)
        self._ranker = Ranker(venue.catalogue, self.tags.settings)
        self._snapshots = in_turn(new_snapshots(READERS, len(items)))

    def learn(self, visits):
        for visit in visits:
            totals = next(self._snapshots)
            for stop in self.tags.walk(visit):
                totals.put(stop.item, self.tags.heads[stop.item])

    def marks(self, visits):
        turns = (self.tags.turn(visit, next(self._snapshots)) for visit in visits)
        return mark(visits, rank_turns(self._ranker, turns, 3).items)

    def marks_without_counting(self, visits):
        walks = ([Stop(item, self.tags.head(item)) for item in visit] for visit in visits)
        return mark(visits, self._ranker.rank(map(Walk.before_end, walks, self._snapshots), 3).items)


def visitors_to_recover(mature, clusters, seeds):
    """After a reshuffle, until precision, averaged over the seeds, is back to 90% of its old level."""
    curves = []
    for seed in range(seeds):
        model = UserModel(100, clusters, seed=seed)
        early, late = model.visits(mature - 1000), model.visits(1000)
        model.reshuffle()
        later = [model.visits(STEP) for _ in range(mature // STEP)]
        for player in (Player(model.items), Player(model.items, None)):
            player.learn(early)
            old = player.marks(late).precision.mean()
            curves.append([player.marks(visits).precision.mean() / old for visits in later])
    means = np.reshape(curves, (seeds, 2, -1)).mean(0)
    return [f"{STEP * (np.argmax(curve >= 0.9) + 1):,}" if curve.max() >= 0.9 else "never" for curve in means]


def fashion(logs, seeds):
    print("Visitors until precision is back to 90%: with ageing, and without")
    for mature, clusters in ((3_000, 1), (10_000, 1), (10_000, 5)):
        found = visitors_to_recover(mature, clusters, seeds)
        print(f"  after {mature:,} visitors, {clusters} clusters:", *found, flush=True)
    print("Precision with ageing, and without")
    for name, (items, visits) in logs.items():
        first, found = warm_up(len(visits)), []
        for player in (Player(items), Player(items, None)):
            player.learn(visits[:first])
            found.append(player.marks(visits[first:]).precision.mean())
        print(f"  {name:<22}{found[0]:.4f}  {found[1]:.4f}  {found[0] / found[1] - 1:+.1%}", flush=True)


def long_life(visitors=120_000, between_checks=300):
    """The same later visitors are ranked again and again, and never counted."""
    player, scored, found = Player(demo_venue.items()), demo_venue.visits(300, 1), []
    visits, catalogue = demo_venue.visits(visitors, 0), Catalogue(demo_venue.items())
    for start in range(0, visitors, between_checks):
        player.learn(visits[start : start + between_checks])
        guide = Phones(guide_rows(catalogue, Settings(), totals_of(player.tags, len(catalogue))))
        lists = np.concatenate([guide.lists(np.array(visit), 3) for visit in scored])
        found.append(
            [player.marks_without_counting(scored).precision.mean(), mark(scored, lists).precision.mean()]
        )
    print(f"Precision in the built-in museum, every {between_checks} of {visitors:,} visitors")
    for name, checks in zip(("10 readers", "the guide"), np.array(found[2:]).T, strict=True):
        print(
            f"  {name:<12}median {np.median(checks):.3f}, worst {checks.min() / np.median(checks):.1%} of it"
        )


def wear(name, items, visits):
    """The log's even visits come again and again. At each age, the odd ones are ranked and not counted."""
    player, taught, scored = Player(items), visits[::2], visits[1::2]
    print(f"{name}: taps of the busiest tag, its writers' weight, and hit / precision / next stop")
    for taps in (10_000, 45_000, 70_000, 150_000, 400_000, 1_000_000):
        while max((head.visits for head in player.tags.heads.values()), default=0) < taps:
            player.learn(taught)
        cell = " / ".join(f"{each.mean():.3f}" for each in player.marks_without_counting(scored)[:3])
        print(f"  {taps:>9,}  {weight_at(taps, CHIP.endurance):>2}  {cell}", flush=True)


@click.command(help=__doc__)
@click.option("--data", envvar="TAGTRAIL_DATA", type=click.Path(exists=True, path_type=Path))
@click.option("--only", type=click.Choice(["fashion", "life", "wear"]))
@click.option("--seeds", default=4)
def main(data, only, seeds):
    logs = {path.parent.name: load(path.parent) for path in sorted(data.glob("*/visits.csv"))} if data else {}
    if only in (None, "life"):
        long_life()
    if only in (None, "fashion"):
        fashion(logs, seeds)
    if only in (None, "wear"):
        wear("The built-in museum", demo_venue.items(), demo_venue.visits(6000, 0))
        if name := next((name for name in logs if name.startswith("park")), None):
            wear(name, *logs[name])


if __name__ == "__main__":
    main()
