"""Training word-pair naive Bayes beside two peers: whole processes, on one core, tokenising counted.

Every side reads the same pairs file, lower-cases and tokenises it, learns from every pair of a left and a
right word, and saves its model. The peers tokenise with one regular expression.
"""

import argparse
import json
import pickle
import re
import sys
import tempfile
from itertools import islice
from pathlib import Path

from timing import DISCOFRAME, best_of, data_folder

TOKEN = re.compile(r"\w+|[^\w\s]")


def examples(path):
    with Path(path).open(encoding="utf-8") as file:
        for pair in map(json.loads, file):
            yield TOKEN.findall(pair["left"].lower()), TOKEN.findall(pair["right"].lower()), pair["label"]


def hashed_naive_bayes(path, output, labels):
    from sklearn.feature_extraction import FeatureHasher
    from sklearn.naive_bayes import MultinomialNB

    hasher, model = FeatureHasher(2**22, input_type="string", alternate_sign=False), MultinomialNB(alpha=0.25)
    remaining = examples(path)
    while batch := list(islice(remaining, 20_000)):
        features = hasher.transform([f"{a} {b}" for a in left for b in right] for left, right, _ in batch)
        model.partial_fit(features, [label for *_, label in batch], classes=labels)
    Path(output).write_bytes(pickle.dumps(model))


def vowpal_wabbit(path, output, labels):
    from vowpalwabbit import Workspace

    escape, data = str.maketrans(":|", ";/"), Path(f"{output}.txt")
    with data.open("w", encoding="utf-8") as file:
        for left, right, label in examples(path):
            sides = (" ".join(words).translate(escape) for words in (left, right))
            file.write("{} |l {} |r {}\n".format(labels.index(label) + 1, *sides))
    Workspace(f"--oaa {len(labels)} -q lr -b 22 -d {data} -f {output} --quiet").finish()


def main():
    import numpy as np

    import discoframe as df

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", help="mined pairs to draw from; by default, $DISCOFRAME_DATA/raw is mined")
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    pairs = df.read_pairs(arguments.pairs) if arguments.pairs else df.mine(data_folder() / "raw")
    pairs = pairs.take(np.sort(np.random.default_rng(0).choice(len(pairs), arguments.size, replace=False)))
    labels = ",".join(sorted(pairs.label_counts()))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pairs.jsonl")
        pairs.save(path)
        train = [*DISCOFRAME, "train", path, "-o", Path(folder, "model"), "--jobs", 1, "--classifier", "naive-bayes"]
        peer = [sys.executable, __file__, "--peer"]
        commands = {
            "discoframe, 1,600 stems": [*train, "--encoder", "stems:vocabulary=1600"],
            "discoframe, 6,400 stems": [*train, "--encoder", "stems:vocabulary=6400"],
            "discoframe, all words": [*train, "--encoder", "words"],
            "Vowpal Wabbit": [*peer, "vowpal_wabbit", path, Path(folder, "vw"), labels],
            "scikit-learn": [*peer, "hashed_naive_bayes", path, Path(folder, "nb"), labels],
        }
        costs = best_of(arguments.rounds, commands)
    print(f"{'':26}{'seconds':>8}{'MB':>7}{'× VW':>7}{'× scikit-learn':>16}")
    for name, own in costs.items():
        vw, sklearn = (costs[other].seconds / own.seconds for other in ("Vowpal Wabbit", "scikit-learn"))
        print(f"{name:26}{own.seconds:8.2f}{own.megabytes:7.0f}{vw:7.1f}{sklearn:16.1f}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--peer"]:
        globals()[sys.argv[2]](sys.argv[3], sys.argv[4], sys.argv[5].split(","))
    else:
        main()
