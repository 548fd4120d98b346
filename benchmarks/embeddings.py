"""How much of a relation the `embeddings` of some encoders hold, and what they cost.

    python benchmarks/embeddings.py [MODEL...]

Each MODEL must have been fetched. A logistic regression on standardised vectors is cross-validated by document, in
five folds, on 2,000 random pairs of GDTB's training split. Vectors are computed in float32, with an empty cache.
"""

import os
import random
import sys
import tempfile
import time

from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import data_folder

import discoframe as df
from discoframe_plugins.encoders.embeddings import EmbeddingEncoder

PAIRS = 2000


def main(models):
    sample = random.Random(0).sample(list(df.read_pairs(data_folder() / "gum/train/rels")), PAIRS)
    [batch] = df.PairSet.of(sample).batches
    probe = make_pipeline(StandardScaler(), LogisticRegression(C=0.01, max_iter=300))
    for model in models:
        for joint in (False, True):
            encoder = EmbeddingEncoder(model=model, joint=joint, precision="float32", gpu=False)
            fitted = encoder.fit(df.Training(batches=[], labels=()))
            fitted.encode(df.PairSet.of([("Load", "it")]).batches[0])
            start = time.process_time()
            vectors = fitted.encode(batch).values
            speed = PAIRS / (time.process_time() - start)
            folds = {"groups": batch.column("doc"), "cv": GroupKFold(5)}
            accuracy = 100 * cross_val_score(probe, vectors, batch.column("label"), **folds).mean()
            print(
                f"{model:42} {'joint' if joint else 'apart'} {accuracy:5.1f}% {speed:5.0f} pairs per CPU s", flush=True
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ["DISCOFRAME_CACHE"] = cache
        main(sys.argv[1:] or [EmbeddingEncoder().model])
