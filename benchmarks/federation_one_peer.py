"""One centralised peer, fitted and scored on a split that `federation_peers.py` saved. Prints JSON.

Runs in a virtualenv of its own, with `scikit-surprise` and `lenskit` and without tagtrail:

    PEERS/bin/python benchmarks/federation_one_peer.py PEER SPLIT.npz

The clock covers building the peer's own data structure, fitting and predicting. It leaves out imports.
"""

import json
import resource
import sys
import time
from importlib.metadata import version

import numpy as np
import pandas as pd

COLUMNS = ["user_id", "item_id", "rating"]


def surprise_peer(name):
    import surprise

    def knn_baseline(**similarity):
        return surprise.KNNBaseline(k=40, sim_options=similarity, verbose=False)

    model = {
        "user-knn": lambda: knn_baseline(name="pearson_baseline"),
        "item-knn": lambda: knn_baseline(name="pearson_baseline", user_based=False),
        "means": lambda: surprise.KNNWithMeans(k=40, sim_options={"name": "pearson"}, verbose=False),
        "svd": lambda: surprise.SVD(random_state=0),
        "svd++": lambda: surprise.SVDpp(random_state=0, cache_ratings=True),
    }[name]()

    def run(train, test):
        model.fit(surprise.Dataset.load_from_df(train, surprise.Reader()).build_full_trainset())
        return [model.predict(user, item).est for user, item in zip(test.user_id, test.item_id, strict=True)]

    return run, version("scikit-surprise")


def lenskit_peer(name):
    from lenskit import batch
    from lenskit.als import BiasedMFScorer
    from lenskit.data import ItemListCollection, from_interactions_df
    from lenskit.knn import UserKNNScorer
    from lenskit.pipeline import predict_pipeline

    scorer = {"user-knn": lambda: UserKNNScorer(max_nbrs=40), "als": BiasedMFScorer}[name]()

    def run(train, test):
        pipeline = predict_pipeline(scorer)
        pipeline.train(from_interactions_df(train))
        asked = test[COLUMNS[:2]]
        scores = batch.predict(pipeline, ItemListCollection.from_df(asked, ["user_id"]), n_jobs=1).to_df()
        return asked.merge(scores, how="left", on=COLUMNS[:2]).score.fillna(train.rating.mean())

    return run, version("lenskit")


def main(peer, split_file):
    library, name = peer.split(":")
    run, release = {"surprise": surprise_peer, "lenskit": lenskit_peer}[library](name)
    split = np.load(split_file)
    train, test = (
        pd.DataFrame({column: split[f"{part}_{column}"] for column in COLUMNS}) for part in ("train", "test")
    )
    wall, cpu = time.perf_counter(), time.process_time()
    predicted = np.asarray(run(train, test), dtype=float)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    errors = np.clip(predicted, train.rating.min(), train.rating.max()) - test.rating.to_numpy()
    figures = {
        "release": release,
        "mae": np.abs(errors).mean(),
        "rmse": np.sqrt(np.square(errors).mean()),
        "seconds": wall,
        "cpu_seconds": cpu,
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
