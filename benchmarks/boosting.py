"""Boosting against icsiboost (github.com/benob/icsiboost): agreement and speed, given the same tokens.

    python benchmarks/boosting.py /path/to/icsiboost

Both run 300 rounds on n-grams up to 3, on one core. icsiboost is handed its tokens ready made, as numbers;
DiscoFrame reads and tokenises the corpus itself.

GDTB: whole process against whole process, trained on train; the predictions are compared on dev.
A fold: five relations from GUM's RST trees, in ten folds by document. DiscoFrame's time is that of a whole
`discoframe run` of ten repeats, with its start-up, final model and report, over its hundred folds. icsiboost's
is the mean of its processes for the first repeat's folds, on which the predictions are compared.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import tomli_w
from peers.learning import Icsiboost
from timing import DISCOFRAME, best_of, cost, data_folder

import discoframe as df

CLASSIFIER = f"boosting:rounds={Icsiboost.ROUNDS},ngram={Icsiboost.NGRAM}"


def examples(pairs):
    sides = [view[pair] for view in df.encode(pairs, "words", jobs=1) for pair in range(len(view))]
    return [(*spans, label) for spans, label in zip(sides, pairs.column("label"), strict=True)]


def answers(peer, pairs):
    """Each line that icsiboost prints is the gold labels, then a score for each label."""
    text = "".join(peer.lines(examples(pairs)))
    answer = subprocess.run([*peer.command, "-C"], input=text, capture_output=True, text=True, check=True)
    scores = np.loadtxt(answer.stdout.splitlines())[:, len(peer.labels) :]
    return np.array(peer.labels)[scores.argmax(axis=1)]


def report(name, gold, ours, theirs, our_seconds, their_seconds):
    print(f"{name}: the predictions agree on {(ours == theirs).sum():,} of {len(gold):,} pairs")
    print(f"  icsiboost   accuracy {(theirs == gold).mean():.2%}  {their_seconds:7.3f} s")
    print(f"  DiscoFrame  accuracy {(ours == gold).mean():.2%}  {our_seconds:7.3f} s", end="  ")
    print(f"{their_seconds / our_seconds:.0f} times as fast", flush=True)


def gdtb(program, gum, folder, repeats):
    train, dev = (df.read_pairs(gum / part / "rels") for part in ("train", "dev"))
    peer = Icsiboost(program, folder / "gdtb", sorted(train.label_counts()))
    ours = [*DISCOFRAME, "train", gum / "train" / "rels", "-o", folder / "model", "--jobs", 1]
    ours += ["--encoder", "words", "--classifier", CLASSIFIER]
    cost(*ours)  # The first run after installing compiles the kernels.
    costs = best_of(repeats, {"ours": ours, "theirs": peer.training(examples(train))})
    predicted = np.array([prediction.label for prediction in df.load(folder / "model").predict(dev)])
    # icsiboost refuses a gold label that training lacks, and never looks at the others.
    unlabelled = [{"left": pair.left, "right": pair.right, "label": peer.labels[0]} for pair in dev.records()]
    theirs = answers(peer, df.PairSet.of(unlabelled))
    report("GDTB", np.array(dev.column("label")), predicted, theirs, costs["ours"].seconds, costs["theirs"].seconds)


def folds(program, gum, folder, repeats):
    config = {
        "jobs": 1,
        "data": {
            "gum": {
                "path": [str(gum / part / "rsd") for part in ("train", "dev")],
                "reader": "rst:local=true",
                "labels": "gum-sdrt",
                "filters": ["unmarked"],
                "per_label": {"contrast": 550, "explanation": 900, "continuation": 1100, "result": 460, "summary": 590},
            }
        },
        "model": {"encoders": ["words"], "classifier": CLASSIFIER},
        "evaluation": {"folds": 10, "repeats": 10},
    }
    (folder / "folds.toml").write_text(tomli_w.dumps(config))
    [outcome] = df.run(config, settings={"evaluation.repeats": 1}).outcomes
    pairs, numbers = outcome.pairs, outcome.folds[0]
    peer = Icsiboost(program, folder / "fold", sorted(pairs.label_counts()))
    ours, theirs = np.empty((2, len(pairs)), object)
    seconds = []
    for number in range(10):
        train, test = pairs.take(numbers != number), pairs.take(numbers == number)
        seconds.append(cost(*peer.training(examples(train))).seconds)
        theirs[numbers == number] = answers(peer, test)
        model = df.train(train, encoders=["words"], classifier=CLASSIFIER, jobs=1)
        ours[numbers == number] = [prediction.label for prediction in model.predict(test)]
    command = [*DISCOFRAME, "run", folder / "folds.toml", "-o", folder / "run"]
    run = min(cost(*command, DISCOFRAME_CACHE=tempfile.mkdtemp(dir=folder)) for _ in range(repeats))
    report("A fold", np.array(pairs.column("label")), ours, theirs, run.seconds / 100, np.mean(seconds))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("icsiboost", type=Path, help="the program, built elsewhere")
    parser.add_argument("--repeats", type=int, default=3, help="take the least time of this many runs")
    parser.add_argument("--only", choices=["gdtb", "folds"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in (gdtb, folds):
            if arguments.only in (None, part.__name__):
                part(arguments.icsiboost.resolve(), data_folder() / "gum", Path(scratch), arguments.repeats)
