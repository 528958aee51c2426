"""What a large chip's ledger adds to `trail`, once staff rounds have put it into the readers' snapshots.

    python benchmarks/ledger_gain.py --data FOLDER [--left-out WEIGHTS] [--window N]

Every row has ten readers, and five staff rounds along the shop's log. One visit in six is scored. The
ledgers are exact counts, as the largest chips hold them.
"""

from collections import Counter, defaultdict
from pathlib import Path

import click
import numpy as np

from emulator.bare_heads import BareHeads
from emulator.measures import mark
from emulator.readers import Turn, in_turn, new_snapshots, rank_turns
from quality import load, networks
from reader.core.ranking.evidence import Evidence
from reader.core.ranking.ranker import Ranker
from reader.core.ranking.trail import Trail
from reader.core.settings import Settings
from tools.studies.evaluation.guides import periods
from tools.studies.evaluation.scores import per_tap

SHOP, STRIDE = "shop-online-retail", 6


def play(folder, chip, settings, ranking, with_ledgers):
    """The sums of hit, precision and next stop for each scored visit, and their taps."""
    venue, trial = load(folder, chip, settings)
    tags, ranker = BareHeads.of(venue), Ranker(venue.catalogue, settings, ranking, Evidence(trial.likeness))
    snapshots, before, lists = new_snapshots(10, trial.items), defaultdict(Counter), []
    scored, next_snapshot = range(trial.warm, len(trial), STRIDE), in_turn(snapshots)

    def turn(index):
        visit = trial[index].tolist()
        for place, item in enumerate(visit * with_ledgers):
            before[item].update(visit[max(0, place - settings.window) : place])
        walk, left = tags.turn(visit, next(next_snapshot))
        return Turn(walk if index in scored else walk._replace(asked=range(0)), left)

    for period in periods(trial):
        for item, head in tags.heads.items():
            ledger = dict(before[item])
            for totals in snapshots:
                totals.put(item, head, ledger)
        lists.append(rank_turns(ranker, map(turn, period), 3).items)
    taps = trial.taps[scored][trial.taps[scored] > 0]
    marks = mark([trial[index].tolist() for index in scored], np.concatenate(lists))
    return np.add.reduceat(marks[:3], taps.cumsum() - taps, 1), taps


@click.command(help=__doc__)
@click.option("--data", envvar="TAGTRAIL_DATA", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--left-out", type=click.Path(exists=True, path_type=Path))
@click.option("--window", default=6)
def main(data, left_out, window):
    ranking, lifetime = Trail(networks(left_out, SHOP)[0]), Settings(window=window, half_life=None)
    rows = {
        "ntag216, default": ("ntag216", Settings(), ranking, False),
        "desfire-32k, --half-life off, slots only": ("desfire-32k", lifetime, ranking, False),
        "desfire-32k, --half-life off, with ledgers": ("desfire-32k", lifetime, ranking, True),
    }
    first = None
    print("Hit, precision and next stop, each with its lead over the first row and that lead's 95% interval")
    for name, options in rows.items():
        sums, taps = play(data / SHOP, *options)
        first = sums if first is None else first
        leads = (per_tap(each, taps, least=-1) for each in sums - first)
        cells = (
            f"{total / taps.sum():.3f} ({lead.value:+.3f}, {lead.low:+.3f} to {lead.high:+.3f})"
            for total, lead in zip(sums.sum(1), leads, strict=True)
        )
        print(f"{name:<44}", *cells, flush=True)


if __name__ == "__main__":
    main()
