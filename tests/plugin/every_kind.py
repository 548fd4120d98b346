"""A plugin with a component of every kind. Each notes the process that it runs in."""

from __future__ import annotations

import os
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np
from attrs import frozen
from loky import ProcessPoolExecutor

import discoframe as df

HERE = Path(__file__).parent


def note(kind):
    (HERE / "trace" / f"{kind} {os.getpid()}").touch()


@frozen
class Reader:
    def read(self, source):
        note("reader")
        yield from (df.Document(f"line {source.line}", line) for line in source.lines())


@frozen
class Annotator:
    requires: ClassVar = {"token"}
    provides: ClassVar = {"lemma"}

    def annotate(self, sentences, layers):
        note("annotator")
        return [{"lemma": [word.lower() for word in sentence.words]} for sentence in sentences]


@frozen
class Miner:
    requires: ClassVar = {"lemma"}

    def mine(self, document, seed):
        note("miner")
        left, right = (df.Span.of(document, [bounds]) for bounds in document.bounds[:2])
        yield df.Pair(left, right, label="WET" if "rain" in document.sentence(0).layer("lemma") else "DRY")


@frozen
class Narrowing:
    requires: ClassVar = {"token"}
    replayable: ClassVar = True

    def apply(self, pairs):
        return [pair.replace(right=pair.right.keep_tokens(lambda token: token.text.isalpha())) for pair in pairs]


@frozen
class Learning:
    def fit(self, data):
        note("filter")
        return Narrowing()


@frozen
class Encoder:
    requires: ClassVar = {"lemma"}
    case: Literal["lower", "upper"] = "lower"

    def encode(self, pairs):
        note("encoder")
        return pairs.symbols("lemma").map(getattr(str, self.case))


@frozen
class ByFirstSymbol:
    counts: np.ndarray

    def predict(self, views):
        found = self.counts[views[0].ids[views[0].offsets[:-1:2]]]
        return found / found.sum(axis=1, keepdims=True)

    def export(self):
        return {"counts": self.counts}


@frozen
class Classifier:
    def fit(self, data):
        note("classifier")
        counts = np.ones((len(data.batches[0].inputs[0].vocabulary), len(data.labels)))
        for batch in data.batches:
            [view] = batch.inputs
            np.add.at(counts, (view.ids[view.offsets[:-1:2]], batch.labels), 1)
        return ByFirstSymbol(counts)

    def restore(self, state):
        return ByFirstSymbol(state["counts"])


@frozen
class Parser:
    labels: ClassVar = ["next"]

    def parse(self, documents, threshold):
        for each in documents:
            relation = df.Relation.at(each.text, each.bounds[:1], each.bounds[1:2], label="next", type="implicit")
            yield each.replace(relations=(relation,))


@frozen
class Executor:
    def start(self, jobs):
        note("executor")
        return ProcessPoolExecutor(jobs)


@frozen
class Resource:
    def location(self):
        return None

    def fetch(self):
        return HERE / "labels.toml"


@df.hookimpl
def discoframe_readers():
    return {"theirs": df.Spec(Reader, suffixes=(".lines",))}


@df.hookimpl
def discoframe_annotators():
    return {"theirs": Annotator}


@df.hookimpl
def discoframe_miners():
    return {"theirs": Miner}


@df.hookimpl
def discoframe_filters():
    return {"theirs": Narrowing, "learning": Learning}


@df.hookimpl
def discoframe_encoders():
    return {"theirs": Encoder}


@df.hookimpl
def discoframe_classifiers():
    return {"theirs": Classifier}


@df.hookimpl
def discoframe_executors():
    return {"theirs": Executor}


@df.hookimpl
def discoframe_resources():
    return {"theirs": Resource}


@df.hookimpl
def discoframe_label_maps():
    return {"theirs": HERE / "labels.toml"}


@df.hookimpl
def discoframe_pattern_packs():
    return {"theirs": HERE / "pack.toml"}


@df.hookimpl
def discoframe_parsers():
    return {"theirs": Parser}
