"""How long it takes to prepare what lists rest on, and to use it, for a large invented catalogue.

python benchmarks/evidence_speed.py [--items 60000]
"""

import resource
import time

import click
import numpy as np

from reader.core.catalogue import Catalogue, Content, Item
from reader.core.ranking.evidence import Evidence, decode_evidence, encode_evidence
from reader.core.ranking.guide_rows import guide_rows
from reader.core.ranking.popularity import Shows, TouchCounts, recent_touches
from reader.core.ranking.ranker import Ranker
from reader.core.ranking.totals import Totals
from reader.core.settings import Settings
from reader.core.stop import Stop
from tagformat.head import Head
from tagformat.layout import Shape
from tools.evidence.likeness import likeness_of
from tools.evidence.pairs import LearntVisit, count_pairs

ROUNDS = 60


def zipf(rng, values, shape):
    odds = 1 / np.arange(2, values + 2)
    return rng.choice(values, shape, p=odds / odds.sum())


def invented(count, rng):
    """Every item has a name, 80 words of description, a maker, six keywords, a kind and a period."""
    words = ["".join(row) for row in rng.choice(list("abcdefghiklmnoprstuvw"), (50_000, 7))]
    items = []
    for number, row in enumerate(zipf(rng, len(words), (count, 93))):
        own = [words[place] for place in row]
        labels = {"maker": own[4], "keywords": tuple(own[5:11]), "kind": own[11][0], "period": own[12][0]}
        content = Content(description=" ".join(own[13:]), **labels)
        items.append(Item(str(number), " ".join(own[:4]), f"Room {number // 40}", content=(content,)))
    return Catalogue(items)


def timed(name, work, *arguments):
    start, result = time.process_time(), work(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(f"{name:<40}{time.process_time() - start:8.3f} CPU s{peak:8.0f} MB at most so far", flush=True)
    return result


@click.command(help=__doc__)
@click.option("--items", "count", default=60_000)
def main(count):
    rng, numbers = np.random.default_rng(0), np.arange(count)
    catalogue = invented(count, rng)
    likeness = timed("Likeness", likeness_of, catalogue)
    so_far = rng.poisson(rng.lognormal(1, 1, count), (ROUNDS, count)).cumsum(0).ravel()
    counts = TouchCounts(np.tile(numbers, ROUNDS), 30 * np.arange(1, ROUNDS + 1).repeat(count), so_far)
    shows = Shows(numbers, 0 * numbers, np.full(count, np.inf))
    touches = timed(f"Touches, from {ROUNDS} rounds", recent_touches, count, counts, shows)
    loans = [
        LearntVisit(row, False, "loans", n % 64)
        for n, row in enumerate(zipf(rng, count, (100_000, 5)).tolist())
    ]
    learnt = timed("Pairs, from 500,000 loans", count_pairs, count, loans)
    data = timed("Encoding", encode_evidence, Evidence(likeness, touches, learnt))
    evidence = timed(f"Decoding {len(data) / 1e6:.1f} MB", decode_evidence, data)
    ranker = timed("Starting a reader", Ranker, catalogue, Settings(), None, evidence)
    stops = [Stop(item, Head(Shape(28, 2))) for item in rng.integers(count, size=10).tolist()]
    timed("Its first list", ranker.recommend, stops)
    timed("100 more", lambda: [ranker.recommend(stops) for _ in range(100)])
    timed("The guide's rows", guide_rows, catalogue, Settings(), Totals(count), evidence)


if __name__ == "__main__":
    main()
