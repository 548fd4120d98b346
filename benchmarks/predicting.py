"""Predicting with a loaded light model beside a scikit-learn TF-IDF pipeline, both trained on GDTB."""

import tempfile
from time import process_time

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from timing import data_folder

import discoframe as df

MODELS = {
    "default": {},
    "naive-bayes": {"encoders": "stems:vocabulary=1600", "classifier": "naive-bayes"},
    "boosting": {"encoders": "words", "classifier": "boosting:rounds=300"},
}


def microseconds(predict, pairs, size):
    """The least time for each pair over three passes, in calls of `size` pairs."""
    times = []
    for _ in range(3):
        start = process_time()
        for first in range(0, len(pairs), size):
            predict(pairs[first : first + size])
        times.append(process_time() - start)
    return 1e6 * min(times) / len(pairs)


def main():
    train, dev = (df.read_pairs(data_folder() / "gum" / split / "rels") for split in ("train", "dev"))
    pairs = list(zip(dev.column("left"), dev.column("right"), strict=True))
    peer = make_pipeline(TfidfVectorizer(), LogisticRegression(max_iter=30, tol=0.01))
    peer.fit(map(" ".join, zip(train.column("left"), train.column("right"), strict=True)), train.column("label"))
    systems = {"scikit-learn": lambda batch: peer.predict_proba(map(" ".join, batch))}
    for name, options in MODELS.items():
        with tempfile.TemporaryDirectory() as folder:
            df.train(train, **options).save(folder)
            systems[name] = df.load(folder).predict
    costs = {
        name: [microseconds(predict, pairs, size) for size in (1, len(pairs))] for name, predict in systems.items()
    }
    print(f"{'µs a pair':14}{'one at a time':>22}{'all at once':>22}")
    for name, own in costs.items():
        cells = (f"{mine:12.0f}{theirs / mine:9.1f}×" for mine, theirs in zip(own, costs["scikit-learn"], strict=True))
        print(f"{name:14}", *cells, sep="")


if __name__ == "__main__":
    main()
