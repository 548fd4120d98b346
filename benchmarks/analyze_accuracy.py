"""How often `analyze` is right, from raw text: on GDTB, and on the causes of BECAUSE and SemEval-2010."""

import argparse
import json
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from timing import data_folder

import discoframe as df
from discoframe_plugins.readers.pdtb import PdtbReader

sys.path.insert(0, str(Path(__file__).parents[1] / "training"))
import gum

THRESHOLD, BINS = 0.3, 10
WORD = re.compile(r"\w+")


def f1(ours, theirs):
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total() or 1)


class Placed:
    """A relation as sets of words. Only a connective's own words are left out of its spans."""

    def __init__(self, text, relation):
        def words(ranges):
            return Counter(word.start() for start, end in ranges for word in WORD.finditer(text, start, end))

        self.explicit, self.score, self.type = relation.type == "explicit", relation.score, relation.type
        self.cue = words(relation.ranges.cue if self.explicit else ())
        self.spans = [words(ranges) - self.cue for ranges in (relation.ranges.left, relation.ranges.right)]
        self.classes = {label.partition(".")[0] for label in (relation.label, *relation.other_labels)}

    def agrees(self, gold, least, sense=True):
        spans = all(f1(ours, theirs) >= least for ours, theirs in zip(self.spans, gold.spans, strict=True))
        return self.cue == gold.cue and spans and (not sense or bool(self.classes & gold.classes))


def matched(found, gold, agree):
    """Whether each found item agrees with a gold one that no other has taken."""
    left, results = list(gold), []
    for each in found:
        results.append((match := next((g for g in left if agree(each, g)), None)) is not None)
        left = [g for g in left if g is not match]
    return results


def on_gdtb(model, split, names):
    gold = [
        each for name in names for each in PdtbReader().read_documents(df.Source(split / "pdtb" / "gold" / name, name))
    ]
    analyzer, documents = df.Analyzer(model=model, threshold=THRESHOLD, types=["explicit", "altlex", "implicit"]), []
    for each in gold:
        documents.append(
            [[Placed(each.text, r) for r in rows] for rows in (analyzer.analyze(each.text), each.relations)]
        )

    thresholds = model.fitted.export()["thresholds"]

    def count(kept, least, sense=True, shown=lambda r: True):
        pairs = [([r for r in ours if kept(r) and shown(r)], list(filter(kept, theirs))) for ours, theirs in documents]
        right = [hit for pair in pairs for hit in matched(*pair, lambda a, b: a.agrees(b, least, sense))]
        return np.array(right), [r.score for ours, _ in pairs for r in ours], sum(len(theirs) for _, theirs in pairs)

    def show(name, right, _, total):
        figures = right.mean(), right.sum() / total, 2 * right.sum() / (len(right) + total)
        print(f"{name:34}", *(f"{100 * figure:9.1f}" for figure in figures))

    def explicit(relation):
        return relation.explicit

    def uncued(relation):
        return not relation.explicit

    print(f"GDTB, {len(documents)} documents{'precision':>26}{'recall':>10}{'F1':>10}")
    show("all", *count(lambda r: True, 0.7))
    show("connectives", *(connectives := count(explicit, 0, sense=False)))
    show("explicit, with spans and class", *count(explicit, 0.7))
    show("uncued", *count(uncued, 0.7))
    show("uncued, at the default threshold", *count(uncued, 0.7, shown=lambda r: r.score >= thresholds[r.type]))
    exact = count(explicit, 1, sense=False)[0]
    print(f"connectives with both spans exact: {100 * exact.sum() / connectives[0].sum():.1f}")
    parts = {"explicit": count(explicit, 0)[:2], "uncued": count(uncued, 0.7)[:2]}
    parts["all"] = [np.concatenate(each) for each in zip(*parts.values(), strict=True)]
    parts["uncued with spans at 0.5"] = count(uncued, 0.5)[:2]
    print("calibration error:", ", ".join(f"{name} {calibration_error(*part):.3f}" for name, part in parts.items()))


def calibration_error(right, scores):
    bins = np.minimum(np.array(scores) * BINS, BINS - 1).astype(int)
    return np.abs(np.bincount(bins, right - np.array(scores))).sum() / len(scores)


def causes(model, corpus, labels):
    """For each sentence, the (cause, effect) pairs that were found and those that are wanted, as bags of words."""
    analyzer = df.Analyzer(model=model, labels=labels)
    for line in (data_folder() / "causal" / corpus / "dev.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        found = [
            (r.left, r.right)[:: -1 if r.roles[0] in ("effect", "outcome") else 1]
            for r in analyzer.analyze(row["text"])
        ]
        yield [
            [[Counter(WORD.findall(span.lower())) for span in pair] for pair in each] for each in (found, row["causes"])
        ]


def on_because(model):
    """The corpus counts conditions as causes."""
    rows = list(causes(model, "because", ["cause", "condition", "negative-condition"]))
    right = sum(sum(matched(wanted, found, lambda a, b: min(map(f1, a, b)) >= 0.5)) for found, wanted in rows)
    print(f"BECAUSE: F1 {200 * right / sum(len(found) + len(wanted) for found, wanted in rows):.1f}")


def on_semeval(model):
    """The corpus marks head nouns. Each must lie in its own span, and not in the other."""

    def holds(spans, nouns):
        return all(nouns[i] <= spans[i] and not nouns[i] <= spans[1 - i] for i in (0, 1))

    outcomes = [
        "found"
        if any(holds(f, nouns) for f in found)
        else "reversed"
        if any(holds(f[::-1], nouns) for f in found)
        else ""
        for found, wanted in causes(model, "semeval2010", ["cause"])
        for nouns in wanted
    ]
    print(
        "SemEval:",
        ", ".join(f"{100 * outcomes.count(name) / len(outcomes):.1f}% {name}" for name in ("found", "reversed")),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=df.load, default="default", help="accurate, or a parser's folder")
    parser.add_argument("--tuning", action="store_true", help="score the GUM train documents that no model learns from")
    arguments = parser.parse_args()
    split = data_folder() / "gum" / ("train" if arguments.tuning else "dev")
    on_gdtb(
        arguments.model, split, [name for name in gum.names(split) if not (arguments.tuning and gum.is_source(name))]
    )
    if not arguments.tuning:
        on_because(arguments.model)
        on_semeval(arguments.model)
