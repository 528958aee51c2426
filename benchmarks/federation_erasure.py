"""What a partner learns from an erasure, and what erasures cost the other users' ratings.

    python benchmarks/federation_erasure.py DATA [--users 100] [--erase 20]

The first users of DATA fill one store, and are erased one by one. After each erasure the partner names as
many items as that person had among the shared ones: those that changed most. A blind partner names the most
rated items. For the gradients it sends the same model again, which the protocol never does.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from federation.factors import Counts, Fit
from federation.store import Store
from tools.studies.second_paper import conversion
from tools.tables.ratings import read_ratings


def received(store, model):
    """One row for each item of the model: raters, sum and gradient. An item that is not sent has zeros."""
    shared, rows = store.shared(), np.zeros((len(model.items), 2 + model.vectors.shape[1]))
    counts, sums = Counts.of(shared), model.round_sums(shared)
    rows[sums.columns] = np.c_[counts.raters, counts.sums, sums.gradients]
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--users", type=int, default=100)
    parser.add_argument("--erase", type=int, default=20)
    options = parser.parse_args()
    data, rng, right = read_ratings(options.data), np.random.default_rng(0), {}
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder) / "ratings.db", create=True, scale=conversion.scale(data))
        store.add(conversion.table(data, np.flatnonzero(data.users < options.users)))
        erased, first = data.user_ids[: options.erase], store.shared()
        fit = Fit([Counts.of(first)], store.scale)
        while not fit.done:
            fit.step([fit.model.round_sums(first)])
        after = received(store, fit.model)
        for user in erased:
            theirs = np.isin(fit.model.items, store.read([user]).items) & (after[:, 0] > 0)
            store.forget(user)
            before, after = after, received(store, fit.model)
            fall, raters = before - after, np.maximum(before[:, 0], 1)
            for name, suspicion in {
                "Blind": before[:, 0],
                "Counts that fall": fall[:, 0],
                "Sums that fall": fall[:, 1],
                "Gradients that move": np.linalg.norm(fall[:, 2:], axis=1),
                "Gradients that move, for their raters": np.linalg.norm(fall[:, 2:], axis=1) / raters**0.5,
            }.items():
                named = np.lexsort((rng.random(len(theirs)), -suspicion))[: theirs.sum()]
                right.setdefault(name, []).extend(theirs[named])
        others = [row for row in first.ratings if row[0] not in erased]
        withdrawn = 1 - store.totals().shared / len(others)
        raters = np.unique([item for _, item, _ in others], return_counts=True)[1]
    print("| Partner's guess | Right |\n|---|---|")
    for name, hits in right.items():
        print(f"| {name} | {np.mean(hits):.0%} |")
    print(f"Withdrawn: {withdrawn:.1%} of the others' shared ratings.", end=" ")
    print(f"{raters[raters < first.floor].sum() / len(others):.1%} are of items now below the floor.")


if __name__ == "__main__":
    main()
