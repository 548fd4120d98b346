"""Components with one fault each. `FAULTS` gives each one's kind, and the check that must catch it."""

import itertools
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from attrs import Factory, field, frozen

import discoframe as df

FAULTS = {}
CALLS = itertools.count()


def fails(kind, check):
    def noted(cls):
        FAULTS[cls.__name__] = kind, check, cls
        return cls

    return noted


class Filter:
    def apply(self, pairs):
        return [self.judge(pair) for pair in pairs]

    def judge(self, pair):
        return pair


@fails("filter", "loading")
class Methodless:
    pass


@fails("filter", "options")
@frozen
class Unwritable(Filter):
    key: object = field(default=Factory(object))


@fails("filter", "ordinary input")
class Omitting:
    def apply(self, pairs):
        return [pair for pair in pairs if pair.label != "contrast"]


@fails("filter", "empty input")
class FirstLetter(Filter):
    def judge(self, pair):
        return pair if pair.left.text[0].isupper() else df.Drop("lower case")


@fails("filter", "non-ASCII input")
class Ascii(Filter):
    def judge(self, pair):
        return pair if len(pair.left.text.encode("ascii")) < 100 else df.Drop("long")


@fails("filter", "inputs unchanged")
class Scribbling(Filter):
    def judge(self, pair):
        if pair.meta:
            pair.meta["seen"] = True
        return pair


@fails("filter", "declared layers")
class Undeclared(Filter):
    def judge(self, pair):
        return pair if pair.left.tokens else df.Drop("no tokens")


@fails("filter", "declared layers")
class QuietlyUndeclared(Filter):
    requires = ("token",)

    def judge(self, pair):
        return df.Drop("a name") if any(token.pos == "NNP" for token in pair.left.tokens) else pair


@fails("filter", "ranges in bounds")
class Rewriting(Filter):
    def judge(self, pair):
        return pair.replace(left=df.Span(pair.left.text.upper(), pair.left.ranges, pair.left.sentences))


@fails("filter", "repeatable")
class Counting(Filter):
    def judge(self, pair):
        return df.Drop(str(next(CALLS)))


@fails("filter", "any batching")
class Longest:
    def apply(self, pairs):
        most = max(len(pair.left.text) for pair in pairs)
        return [df.Drop("longest") if len(pair.left.text) == most else pair for pair in pairs]


@fails("filter", "replaying")
class Peeking(Filter):
    replayable = True

    def judge(self, pair):
        return pair.replace(left=pair.left.narrow([])) if pair.label == "cause" else pair


class Encoder:
    def encode(self, pairs):
        return df.Symbols.from_pairs((self.cut(pair.left.text), self.cut(pair.right.text)) for pair in pairs)

    def cut(self, text):
        return text.split()


@fails("encoder", "another hash seed")
class Unordered(Encoder):
    def cut(self, text):
        return set(text.split())


@fails("encoder", "ordinary input")
class WrongView(Encoder):
    view = df.Dense


@fails("encoder", "inputs unchanged")
class InPlace:
    requires = ("token",)

    def encode(self, pairs):
        pairs.symbols().ids[:] = 0
        return Encoder().encode(pairs)


@frozen(slots=False)
class Known(Encoder):
    words: frozenset

    def cut(self, text):
        return [word for word in text.split() if word in self.words]

    def export(self):
        return {"words": sorted(self.words)}


class Learning:
    def fit(self, data):
        return Known(frozenset(" ".join(t for b in self.chosen(data) for t in b.inputs.column("left")).split()))

    def chosen(self, data):
        return data.batches

    def restore(self, state):
        return Known(frozenset(state["words"]))


@fails("encoder", "any batching")
class FirstBatch(Learning):
    def chosen(self, data):
        return data.batches[:1]


@fails("encoder", "saving")
class Forgetful(Learning):
    def restore(self, state):
        return Known(frozenset(state["words"][1:]))


@fails("encoder", "pickling")
class Locking(Learning):
    def fit(self, data):
        fitted = super().fit(data)
        vars(fitted)["lock"] = threading.Lock()
        return fitted


class Constant:
    row = (0.2, 0.3, 0.5)

    def fit(self, data):
        return self

    restore = fit

    def predict(self, views):
        return np.tile(self.row, (len(views[0]), 1))

    def export(self):
        return {}


@fails("classifier", "probabilities")
class Unnormalised(Constant):
    row = (1, 1, 1)


@fails("classifier", "probabilities")
class Negative(Constant):
    row = (-1, 1, 1)


@fails("classifier", "ordinary input")
class TwoColumns(Constant):
    row = (0.5, 0.5)


@fails("classifier", "saving")
class Objects(Constant):
    def export(self):
        return {"names": np.array([{}], object)}


@fails("classifier", "inputs unchanged")
class Reweighting(Constant):
    def fit(self, data):
        data.batches[0].weights[:] /= 2
        return self


@fails("miner", "ranges in bounds")
class OffByOne:
    def mine(self, document, seed):
        for first, second in itertools.pairwise(document.sentences):
            left = df.Span(first.text, ((first.start + 1, first.end + 1),), (first,))
            yield df.Pair(left, df.Span.of(document, [(second.start, second.end)]))


@fails("miner", "empty input")
class Opening:
    def mine(self, document, seed):
        yield df.Pair(*(df.Span.of(document, [document.bounds[i]]) for i in (0, 1)))


@fails("annotator", "ranges in bounds")
class ByteOffsets:
    provides = ("token",)

    def annotate(self, sentences, layers):
        return [{"token": [(0, len(sentence.text.encode()))]} for sentence in sentences]


@fails("annotator", "ordinary input")
class OneTag:
    requires, provides = ("token",), ("pos",)

    def annotate(self, sentences, layers):
        return [{"pos": ["NN"]} for _ in sentences]


@fails("annotator", "ranges in bounds")
class Overlapping:
    provides = ("sentence",)

    def annotate_document(self, document, layers):
        return {"sentence": [(0, len(document.text))] * 2}


@fails("reader", "empty input")
class Headed:
    def read(self, source):
        yield df.Document(source.text()[0], "")


@fails("reader", "non-ASCII input")
class AsciiReader:
    def read(self, source):
        yield df.Document("d", source.data().decode("ascii"))


@fails("reader", "ordinary input")
class Blind:
    def read(self, source):
        return []


@fails("reader", "ordinary input")
class TwoMinds:
    def read(self, source):
        yield df.Record("We left", "it froze")

    def read_in_bulk(self, source):
        yield df.RecordTable({"left": ["We left"], "right": ["it thawed"]})


@fails("reader", "damaged input")
class Trusting:
    def read(self, source):
        return [df.Pair.of(*line.split("|")) for line in source.lines() if line.startswith("We")]


@fails("reader", "compressed input")
class ByPath:
    def read(self, source):
        yield df.Document("d", source.path.read_text("latin-1"))


@fails("reader", "ranges in bounds")
class Misplaced:
    def read(self, source):
        yield df.Record("We left", "it froze", ranges=df.Ranges(((0, 2),), ((3, 5),)))


@fails("executor", "running tasks")
class Idle:
    def start(self, jobs):
        class Pool(ThreadPoolExecutor):
            def submit(self, function, *arguments):
                return super().submit(lambda: None)

        return Pool(1)


@fails("resource", "location")
class Absent:
    def location(self):
        return Path(os.devnull, "absent")

    fetch = location
