"""Training `linear` beside a scikit-learn linear SVM: whole processes, on one core, tokenising counted.

Each side reads the same pairs file, learns from each span's unigrams, bigrams and first words, and saves its
model. Accuracy is on GDTB's dev split, and on a tenth of the mined documents.
"""

import argparse
import json
import pickle
import re
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from zlib import crc32

from timing import DISCOFRAME, best_of, data_folder

TOKEN = re.compile(r"\w+|[^\w\s]")
OPTIONS = {
    "stems, overlap": ["--encoder", "stems", "--encoder", "overlap", "--classifier", "linear"],
    "words": ["--encoder", "words", "--classifier", "linear"],
    "words, fixed cost": ["--encoder", "words", "--classifier", "linear:loss=hinge,cost=0.03,calibrate=false"],
}


def features(pair):
    for side in ("left", "right"):
        words = TOKEN.findall(pair[side].lower())
        yield from (f"{side} {word}" for word in words)
        yield from (f"{side} {one} {other}" for one, other in pairwise(words))
        yield from (f"{side}^{words[:1]}", f"{side}^{words[:2]}", f"{side}${words[-1:]}")


def read(path):
    with Path(path).open(encoding="utf-8") as file:
        pairs = list(map(json.loads, file))
    return pairs, [pair["label"] for pair in pairs]


def linear_svm(path, output):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    model = make_pipeline(TfidfVectorizer(analyzer=features, min_df=2, sublinear_tf=True), LinearSVC(C=0.3))
    Path(output).write_bytes(pickle.dumps(model.fit(*read(path))))


def compare(title, train, test, rounds):
    import discoframe as df

    with tempfile.TemporaryDirectory() as folder:
        path, peer = Path(folder, "train.jsonl"), Path(folder, "svm")
        train.save(path)
        test.save(Path(folder, "test.jsonl"))
        commands = {
            name: [*DISCOFRAME, "train", path, "-o", Path(folder, name), "--jobs", 1, *options]
            for name, options in OPTIONS.items()
        }
        costs = best_of(rounds, commands | {"scikit-learn": [sys.executable, __file__, "--peer", path, peer]})
        print(f"{title}, {len(train):,} pairs")
        print(f"{'':20}{'seconds':>8}{'× SVM':>7}{'memory MB':>11}{'model MB':>10}{'accuracy':>10}")
        for name, own in costs.items():
            if name in OPTIONS:
                size = sum(file.stat().st_size for file in Path(folder, name).iterdir())
                accuracy = df.evaluate(df.load(Path(folder, name)), test, jobs=1).accuracy
            else:
                size = peer.stat().st_size
                accuracy = pickle.loads(peer.read_bytes()).score(*read(Path(folder, "test.jsonl")))
            ratio = costs["scikit-learn"].seconds / own.seconds
            print(
                f"{name:20}{own.seconds:8.2f}{ratio:7.1f}{own.megabytes:11.0f}{size / 1e6:10.1f}{100 * accuracy:10.1f}"
            )


def main():
    import numpy as np

    import discoframe as df

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", help="mined pairs to draw from; by default, $DISCOFRAME_DATA/raw is mined")
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    gdtb = (df.read_pairs(data_folder() / "gum" / split / "rels") for split in ("train", "dev"))
    compare("GDTB", *gdtb, arguments.rounds)
    pairs = df.read_pairs(arguments.pairs) if arguments.pairs else df.mine(data_folder() / "raw")
    pairs = pairs.take(np.sort(np.random.default_rng(0).choice(len(pairs), arguments.size, replace=False)))
    held = np.array([crc32(doc.encode()) % 10 == 0 for doc in pairs.column("doc")])
    compare("Mined", pairs.take(~held), pairs.take(held), arguments.rounds)


if __name__ == "__main__":
    linear_svm(*sys.argv[2:]) if sys.argv[1:2] == ["--peer"] else main()
