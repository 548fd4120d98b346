"""Build the packaged model of `analyze` from config.toml. It needs `discoframe fetch gum` and `fetch wordnet`."""

import argparse
import re
from collections import Counter
from functools import cache
from pathlib import Path

import gdtb
import tagging
from gdtb import CONFIG

import discoframe as df
from discoframe.plugin.spec import package_file

FOLDS = 5
MARK = re.compile(r"\[([^|\]]*)\|([\w.+-]+)\] ?")
"""In the examples, `[because|reason]` marks a connective, and `[|result]` an implicit relation."""

ANNOTATORS = ("prose", "small-tagger")
SENSES = package_file("discoframe_plugins:english/senses.toml")


def tagged(document, tagger):
    [split] = df.annotate(document, annotators=ANNOTATORS, jobs=1)
    return split.with_layers({"pos": tagger.tag([sentence.words for sentence in split.sentences])})


def candidates(document, miner):
    return list(df.mine(document, miners=miner, annotators=ANNOTATORS, jobs=1).records())


def labelled(record, senses):
    record.label, record.other_labels = senses[0] if senses else df.NO_RELATION, tuple(senses[1:])
    return record


def with_usual_senses(records):
    """Of a pair's several senses, the model learns the one that its cue has most often."""
    counts = Counter((record.cue, record.label) for record in records)
    for record in records:
        record.label = max([record.label, *record.other_labels], key=lambda label: counts[record.cue, label])
        record.other_labels = ()
    return records


def from_corpus(name, tagger):
    """The cued and the uncued pairs of a document, once with its paragraphs and once without."""
    gold, cued, uncued = gdtb.Gold(gdtb.corpus(), name), [], []
    for paragraphs in (True, False):
        document = tagged(df.Document(name, gdtb.text(gdtb.corpus(), name, paragraphs=paragraphs)), tagger)
        cued += [labelled(each, gdtb.senses(gold.at_cue(each))) for each in candidates(document, "possible-cues")]
        for record in candidates(document, "adjacent"):
            rows = gold.between(record)
            if not any(row.type == "explicit" for row in rows):
                uncued.append(labelled(record, gdtb.senses(rows)))
    return cued, uncued


def from_example(number, line, tagger):
    """A candidate that is not marked is no relation. Only a line that marks an implicit relation teaches those."""
    text, marks, done = "", {}, 0
    for mark in MARK.finditer(line):
        text += line[done : mark.start()]
        marks[len(text), bool(mark[1])] = [full_sense(mark[2])]
        text, done = text + (mark[1] and mark[1] + " " * mark[0].endswith(" ")), mark.end()
    document = tagged(df.Document(f"example {number}", text + line[done:]), tagger)
    implicit = candidates(document, "adjacent") if "[|" in line else []
    cued = [labelled(r, marks.pop((r.ranges.cue[-1][0], True), [])) for r in candidates(document, "possible-cues")]
    uncued = [labelled(record, marks.pop((record.context[1].start, False), [])) for record in implicit]
    if marks:
        raise SystemExit(f"{CONFIG['examples']}, line {number}: no miner proposes what is marked in: {line}")
    return cued, uncued


@cache
def full_sense(ending):
    plain = ["comparison.contrast", "comparison.similarity", "temporal.synchronous"]
    plain += ["expansion.conjunction", "expansion.disjunction", "expansion.equivalence"]
    known = [*df.Source(SENSES).toml()["roles"], *plain]
    return next(sense for sense in known if sense.endswith(f".{ending}"))


def build(folder):
    """Each document is tagged by a tagger that has not seen it, so that the models learn from tags as they will be."""
    names = list(filter(gdtb.is_source, gdtb.names(gdtb.corpus())))
    trees = list(df.read_documents([gdtb.conllu(gdtb.corpus(), name) for name in names]))
    dictionary, pairs = tagging.readings(), []
    for fold in range(FOLDS):
        tagger = tagging.train([t for i, t in enumerate(trees) if i % FOLDS != fold], dictionary, CONFIG["tagger"])
        pairs += [from_corpus(name, tagger) for name in names[fold::FOLDS]]
    tagger = tagging.train(trees, dictionary, CONFIG["tagger"])
    for number, line in enumerate(df.Source(Path(__file__).with_name(CONFIG["examples"])).lines(), 1):
        if line and not line.startswith("#"):
            # Twice, as each document is.
            pairs += [from_example(number, line.replace("\\n", "\n"), tagger)] * 2
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "tagger.safetensors").write_bytes(tagger.to_bytes())
    for name, parts in zip(("cued", "uncued"), zip(*pairs, strict=True), strict=True):
        records = df.PairSet.from_records(with_usual_senses([record for part in parts for record in part]))
        model = df.train(records, **CONFIG[name], annotators=ANNOTATORS, seed=CONFIG["seed"], jobs=1)
        model.save(folder / name)
        print(f"{name}: {len(records):,} pairs from {len(names)} documents and the examples")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=SENSES.parent)
    build(parser.parse_args().output)
