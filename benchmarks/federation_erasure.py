"""What a partner learns from an erasure, and what erasures cost the other users' ratings.

    python benchmarks/federation_erasure.py DATA [--users 100] [--erase 20] [--later 6] [--runs 5]

The first users of DATA fill one store, and are erased one by one. For each erasure, a partner guesses what
that person rated: at once, and again after watching the later erasures. It makes two kinds of guess.

- It names as many items as that person had among the shared ones: those that changed most. A blind partner
  names the most rated. For the gradients it sends the same model again, which the protocol never does.
- It names the items that vanished. A blind partner names items that were just at the floor.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from federation.factors import Counts, Fit
from federation.store import Store
from tools.ratings import conversion
from tools.tables.ratings import read_ratings


@dataclass
class Erasures:
    received: np.ndarray
    """Before the first erasure and after each, for each item: raters, sum and gradient. Zeros if not sent."""
    theirs: list[np.ndarray]
    """For each erasure, which of the shared items that person had rated."""
    at_floor: list[np.ndarray]
    withdrawn: float
    below_floor: float


def received(store, model):
    shared, rows = store.shared(), np.zeros((len(model.items), 2 + model.vectors.shape[1]))
    counts, sums = Counts.of(shared), model.round_sums(shared)
    rows[sums.columns] = np.c_[counts.raters, counts.sums, sums.gradients]
    return rows


def erase(store, users, counted):
    """Erase `users`. The cost is taken after the first `counted` of them."""
    first = store.shared()
    fit = Fit([Counts.of(first)], store.scale)
    while not fit.done:
        fit.step([fit.model.round_sums(first)])
    items, seen, theirs, at_floor = fit.model.items, [received(store, fit.model)], [], []
    others = Counter(item for user, item, _ in first.ratings if user not in users[:counted])
    for number, user in enumerate(users, 1):
        raters = np.bincount(store.shared().ratings.on(items).columns, minlength=len(items))
        theirs.append(np.isin(items, store.read([user]).items) & (raters > 0))
        at_floor.append(raters == first.floor)
        store.forget(user)
        seen.append(received(store, fit.model))
        if number == counted:
            withdrawn = 1 - store.totals().shared / others.total()
    below_floor = sum(raters for raters in others.values() if raters < first.floor) / others.total()
    return Erasures(np.array(seen), theirs, at_floor, withdrawn, below_floor)


def changed_most(seen, number, later, count, rng):
    """Compares the averages of what came after erasure `number` and of as many replies before it."""

    def average(replies):
        return replies.sum(0) / np.maximum((replies[:, :, :1] > 0).sum(0), 1)

    before = average(seen[max(0, number - later) : number + 1]) * (seen[number, :, :1] > 0)
    fall, raters = before - average(seen[number + 1 : number + 2 + later]), np.maximum(before[:, 0], 1)
    moved = np.linalg.norm(fall[:, 2:], axis=1)
    for name, suspicion in {
        "Blind: the most rated": before[:, 0],
        "Counts that fall": fall[:, 0],
        "Sums that fall": fall[:, 1],
        "Gradients that move": moved,
        "Gradients that move, for their raters": moved / raters**0.5,
    }.items():
        yield name, np.lexsort((rng.random(len(raters)), -suspicion))[:count]


def vanished(seen, number, later):
    sent = seen[:, :, 0] > 0
    return sent[number] & ~sent[number + 1 : number + 2 + later].any(0)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    for option, default in (("--users", 100), ("--erase", 20), ("--later", 6), ("--runs", 5)):
        parser.add_argument(option, type=int, default=default)
    options = parser.parse_args()
    data, rng, runs = read_ratings(options.data), np.random.default_rng(0), []
    for _ in range(options.runs):
        with tempfile.TemporaryDirectory() as folder:
            store = Store(Path(folder) / "ratings.db", create=True, scale=conversion.scale(data))
            store.add(conversion.table(data, np.flatnonzero(data.users < options.users)))
            runs.append(erase(store, data.user_ids[: options.erase + options.later + 1], options.erase))
    heaviest = np.argmax([theirs.sum() for theirs in runs[0].theirs[: options.erase]])
    right = defaultdict(lambda: defaultdict(list))
    for run in runs:
        for number, theirs in enumerate(run.theirs[: options.erase]):
            for later in (0, options.later):
                guesses = dict(changed_most(run.received, number, later, theirs.sum(), rng))
                guesses["Blind: items at the floor"] = run.at_floor[number]
                guesses["Items that vanish"] = vanished(run.received, number, later)
                guesses["Items that vanish at the next erasure"] = vanished(run.received, number + 1, later)
                for name, named in guesses.items():
                    right[name][False, later].extend(theirs[named])
                    right[name][True, later].extend(theirs[named] if number == heaviest else ())
    print(f"| Partner's guess | Right at once | {options.later} erasures later | Heaviest rater | Later |")
    print("|---|---|---|---|---|")
    for name, hits in right.items():
        shares = (np.mean(hits[one, later]) for one in (False, True) for later in (0, options.later))
        print(f"| {name} | {' | '.join(f'{share:.0%}' for share in shares)} |")
    print(
        f"Withdrawn: {np.mean([run.withdrawn for run in runs]):.1%} of the others' shared ratings.", end=" "
    )
    print(f"{runs[0].below_floor:.1%} are of items now below the floor.")


if __name__ == "__main__":
    main()
