"""Table 3: how well syntactic trimming finds the arguments that GDTB marks.

The cases are the explicit `W1 , but W2` and `W1 because W2` relations with both arguments inside the
cue's sentence. W1 is all of the sentence before the cue, and W2 all after it. The words that a rule
cuts are compared with the words outside the gold arguments. The connective and punctuation are not counted.
"""

import argparse
import os
from bisect import bisect_right
from pathlib import Path
from typing import NamedTuple

import numpy as np

import discoframe as df

RULES = {"none": [], "paper": ["syntax:rules=paper"], "clauses": ["syntax"]}
TREES = {"gum": "ptb", "stanza": "ptb:layers=token"}


class Case(NamedTuple):
    split: str
    pair: df.Pair
    words: set[int]
    """Where each counted word starts."""
    cut: set[int]


def cases(gum, reader):
    for split in ("train", "dev"):
        for document in df.read_documents(gum / split / "ptb", reader=reader):
            if (gum / split / "pdtb" / "raw" / document.id).read_text("utf-8").rstrip() != document.text:
                raise SystemExit(f"The trees of {document.id} do not spell the text that GDTB's offsets count.")
            for line in (gum / split / "pdtb" / "gold" / document.id).read_text("utf-8").splitlines():
                fields = line.split("|")
                if fields[0] == "Explicit" and fields[1]:
                    parts = [[tuple(map(int, p.split(".."))) for p in fields[i].split(";")] for i in (1, 14, 20)]
                    yield from case(split, document, parts[0], parts[1] + parts[2])


def case(split, document, connective, arguments):
    sentence = document.sentence(bisect_right([start for start, _ in document.bounds], connective[0][0]) - 1)
    if not all(sentence.start <= start and end <= sentence.end for start, end in connective + arguments):
        return
    words = {token.start for token in sentence.tokens if any(map(str.isalnum, token.text))}
    words -= inside(words, connective)
    for start, end in connective:
        text = document.text[start:end]
        but = document.text[start - 2 : end].lower().startswith(", but")
        because = text.lower().startswith("because") and min(words) < start
        if but or because:
            left, right = [
                df.Span.of(document, [side]) for side in [(sentence.start, start - 1), (end + 1, sentence.end)]
            ]
            cue = "but" if but else "because"
            pair = df.Pair(left, right, doc=document.id, label=cue, cue=cue, cue_ranges=((start, end),))
            yield Case(split, pair, words, words - inside(words, arguments))


def inside(words, ranges):
    return {word for word in words if any(start <= word < end for start, end in ranges)}


def counts(found, filters):
    """For each case: the words rightly cut, the words cut, the words to cut, and whether all is exactly right."""
    pairs = [each.pair.replace(meta={"case": number}) for number, each in enumerate(found)]
    trimmed = {pair.meta["case"]: pair for pair in (df.filter(pairs, filters, jobs=1) if filters else pairs)}
    rows = []
    for number, each in enumerate(found):
        pair = trimmed.get(number, each.pair)  # a sentence that could not be parsed counts as untrimmed
        cut = each.words - inside(each.words, pair.left.ranges + pair.right.ranges)
        rows.append([len(cut & each.cut), len(cut), len(each.cut), cut == each.cut, 1])
    return np.array(rows)


def scores(totals):
    """Precision, recall, F and the share of exact cases, in per cent, from sums of `counts`."""
    right, cut, wanted, exact, size = totals.T
    return 100 * np.array([right / np.maximum(cut, 1), right / wanted, 2 * right / (cut + wanted), exact / size])


def resampled(rows, documents, times=2000):
    """The scores of bootstrap samples of the documents. Every call draws the same samples."""
    names, groups = np.unique(documents, return_inverse=True)
    draws = np.random.default_rng(0).multinomial(len(names), np.full(len(names), 1 / len(names)), times)
    return scores(draws[:, groups] @ rows)


def interval(values):
    return "{:.1f} to {:.1f}".format(*np.percentile(values, [2.5, 97.5]))


def report(trees, found):
    results = {name: counts(found, filters) for name, filters in RULES.items()}
    for splits in (["train", "dev"], ["dev"]):
        for cue in ("but", "because"):
            chosen = [i for i, each in enumerate(found) if each.pair.cue == cue and each.split in splits]
            documents = [found[i].pair.doc for i in chosen]
            samples = {name: resampled(rows[chosen], documents) for name, rows in results.items()}
            print(f"\n{cue}: {len(chosen)} cases of {' and '.join(splits)}, trees from {trees}")
            print(f"{'rules':8} {'P':>5} {'R':>5} {'F':>5}  {'95% interval':14} {'exact':>5}  95% interval")
            for name, rows in results.items():
                p, r, f, exact = scores(rows[chosen].sum(axis=0))
                around_f, around_exact = interval(samples[name][2]), interval(samples[name][3])
                print(f"{name:8} {p:5.1f} {r:5.1f} {f:5.1f}  {around_f:14} {exact:5.1f}  {around_exact}")
            print(f"clauses less paper, F: {interval(samples['clauses'][2] - samples['paper'][2])}")
            print(f"clauses less none, exact: {interval(samples['clauses'][3] - samples['none'][3])}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trees", choices=TREES, help="only GUM's own trees, or only Stanza's")
    chosen = parser.parse_args().trees
    for trees in [chosen] if chosen else TREES:
        report(trees, list(cases(Path(os.environ["DISCOFRAME_DATA"]) / "gum", TREES[trees])))


if __name__ == "__main__":
    main()
