"""Training word-pair naive Bayes beside two peers, on one core, tokenising counted.

Every side reads the same pairs file, lower-cases and tokenises it, learns from every pair of a left and a
right word, and saves its model. The peers tokenise with one regular expression. Each side is timed
as a whole process, and again once its libraries are loaded.
"""

import argparse
import json
import pickle
import re
import sys
import tempfile
from importlib import import_module
from itertools import islice
from pathlib import Path
from random import Random
from time import process_time

from timing import DISCOFRAME, best_of, cost, data_folder

TOKEN = re.compile(r"\w+|[^\w\s]")
ENCODERS = ("stems:vocabulary=1600", "stems:vocabulary=6400", "words")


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


def library(path, output, labels, encoder):
    import discoframe as df

    import_module("discoframe_plugins.annotators.basic.words").intern_words(["a", "b"])  # small jobs do without it
    df.train(path, encoders=encoder, classifier="naive-bayes", jobs=1).save(output)


def timed(name, path, output, labels, *options):
    """Print the seconds of one side's work, after a small job has loaded its libraries and compiled code."""
    small = Path(f"{output}.jsonl")
    with Path(path).open("rb") as file:
        small.write_bytes(b"".join(islice(file, 0, None, 200)))
    globals()[name](small, output, labels.split(","), *options)
    start = process_time()
    globals()[name](path, output, labels.split(","), *options)
    print(process_time() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", help="mined pairs to draw from; by default, $DISCOFRAME_DATA/raw is mined")
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, path = Path(name), Path(name, "pairs.jsonl")
        if not (mined := arguments.pairs):
            cost(*DISCOFRAME, "mine", data_folder() / "raw", "-o", mined := folder / "mined.jsonl")
        with Path(mined).open("rb") as file, path.open("wb") as output:
            chosen = set(Random(0).sample(range(sum(1 for _ in file)), arguments.size))
            file.seek(0)
            output.writelines(line for number, line in enumerate(file) if number in chosen)
        script, labels = [sys.executable, __file__], "cause,contrast,no-relation"
        train = [*DISCOFRAME, "train", path, "-o", folder / "model", "--jobs", 1, "--classifier", "naive-bayes"]
        sides = {encoder: ["library", path, folder / "model", labels, encoder] for encoder in ENCODERS}
        sides["Vowpal Wabbit"] = ["vowpal_wabbit", path, folder / "vw", labels]
        sides["scikit-learn"] = ["hashed_naive_bayes", path, folder / "nb", labels]
        commands = {side: [*script, "--peer", *rest] for side, rest in sides.items()}
        whole = best_of(arguments.rounds, commands | {encoder: [*train, "--encoder", encoder] for encoder in ENCODERS})
        runs = [
            {side: float(cost(*script, "--timed", *rest).output) for side, rest in sides.items()}
            for _ in range(arguments.rounds)
        ]
    tables = {
        "once loaded": {side: min(run[side] for run in runs) for side in sides},
        "whole processes": {side: own.seconds for side, own in whole.items()},
    }
    for title, seconds in tables.items():
        print(f"{title:24}{'seconds':>8}{'× VW':>7}{'× scikit-learn':>16}{'peak MB':>9}")
        for side, own in seconds.items():
            vw, sklearn = (seconds[other] / own for other in ("Vowpal Wabbit", "scikit-learn"))
            print(f"{side:24}{own:8.2f}{vw:7.1f}{sklearn:16.1f}{whole[side].megabytes:9.0f}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--peer"]:
        globals()[sys.argv[2]](sys.argv[3], sys.argv[4], sys.argv[5].split(","))
    elif sys.argv[1:2] == ["--timed"]:
        timed(*sys.argv[2:])
    else:
        main()
